"""Whether a belief's path patterns match anything in its project."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice

from mind_tui.beliefs.names.tree import INSTALLED, MOST_LOOSE_FILES
from mind_tui.domain.items import Item
from mind_tui.language import globs
from mind_tui.store.database import Store
from mind_tui.store.projects import Projects

_MOST_MATCHES = 400_000


def scope_warning(store: Store, item: Item) -> str:
    """Empty when each of its patterns matches a file."""
    project = Projects(store).get(item.project_id) if item.project_id and item.paths else None
    if project and (idle := idle_patterns(item.paths, project.root)):
        return f"No file in {project.name} matches {', '.join(idle)}."
    return ""


def idle_patterns(patterns: Sequence[str], root: str) -> list[str]:
    """Those that match no file. None is named where the folder is gone, or too large to list."""
    if not os.path.isdir(root):
        return []
    wanted = [pattern for pattern in patterns if not pattern.startswith("!")]
    forms = sum(len(globs.alternatives(pattern)) for pattern in wanted)
    most = min(MOST_LOOSE_FILES, _MOST_MATCHES // max(forms, 1))
    listings = {
        base: list(islice(_paths(root, base), most)) for base in set(map(globs.base, wanted))
    }
    return [
        pattern
        for pattern in wanted
        if len(paths := listings[globs.base(pattern)]) < most
        and not any(globs.matches(pattern, path) for path in paths)
    ]


def _paths(root: str, base: str) -> Iterator[str]:
    """Git is not asked, since a rule may well be about files that it ignores."""
    top = os.path.join(root, base)
    if ".." in base.split("/") or not os.path.lexists(top):
        return
    if base:
        yield base
    for folder, folders, names in os.walk(top):
        within = os.path.relpath(folder, root)
        yield from (f"{within}/{name}".removeprefix("./") for name in (*folders, *names))
        folders[:] = [name for name in folders if name not in (".git", *INSTALLED)]
