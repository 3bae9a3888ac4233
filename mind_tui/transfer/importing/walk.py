"""The files under a folder, and the order in which to read them."""

import os
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from mind_tui.beliefs.names.tree import GitTree
from mind_tui.clients.instruction_files import is_instructions
from mind_tui.files.links import way_out
from mind_tui.repository import locate

_NEVER_HOLD_SESSIONS = {".git", ".hg", ".venv", "venv", "node_modules", "__pycache__", ".tox"}
_KEPT_IN = {".mind", ".claude", ".cursor", ".agents", ".github"}
_AT_THE_TOP = ("*", ".claude/*", ".claude/rules/**/*", ".cursor/rules/**/*", ".github/**/*")
"""Looked for directly, since people have git ignore their own."""
_MOST_IGNORED = 2000


def files_under(
    folder: Path, unreadable: Callable[[OSError], None] | None = None
) -> Iterator[Path]:
    """Links to folders are listed but not followed, since they can form a loop."""
    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(set(folders) - _NEVER_HOLD_SESSIONS)
        links = [name for name in folders if os.path.islink(Path(parent, name))]
        yield from (Path(parent, name) for name in sorted(names + links))


def instruction_files_of(folder: str) -> list[Path]:
    """Those at the top of the folder's project and, in git, those in its subfolders."""
    place = locate(folder)
    top = Path(place.root)
    if top == Path.home().resolve():  # its files hold everywhere, and are the clients' usual ones
        return []
    found = {file for pattern in _AT_THE_TOP for file in top.glob(pattern)}
    if place.common_dir:
        found.update(top / name for name in GitTree(place.root).files.fields if _may_instruct(name))
    ignored = IgnoredCopies(top)
    return sorted(f for f in found if is_instructions(f) and f.is_file() and not ignored.holds(f))


def _may_instruct(name: str) -> bool:
    """Cheap, since a repository may list a million files."""
    return name.lower().endswith((".md", ".mdc", "rules"))


class IgnoredCopies:
    """Folders that git ignores hold builds, checkouts and other people's code, with their rules."""

    def __init__(self, folder: Path) -> None:
        self._place = locate(folder)
        self._asked = Path(os.path.realpath(folder))

    def holds(self, path: Path) -> bool:
        """Not so a client's own folder, nor one that the person asked for."""
        if not (is_instructions(path) or path.name == "SKILL.md"):
            return False
        within = Path(os.path.realpath(path.parent))
        is_checkout = locate(within).root != self._place.root
        return any(
            within.is_relative_to(folder)
            and not self._asked.is_relative_to(folder)
            and (is_checkout or _KEPT_IN.isdisjoint(folder.relative_to(self._place.root).parts))
            for folder in self._folders
        )

    @cached_property
    def _folders(self) -> list[Path]:
        if self._place.common_dir is None:
            return []
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        tree = GitTree(self._place.root)
        listed = [name for name in tree.git("ls-files", *options).fields if name.endswith("/")]
        # Git also lists a folder that is not ignored itself, if all of its files are.
        asked = tree.git("check-ignore", "--", *listed[:_MOST_IGNORED]).lines if listed else []
        return [Path(self._place.root, name) for name in asked]


def is_named_as_json(path: Path) -> bool:
    return not {".json", ".jsonl", ".ndjson"}.isdisjoint(map(str.lower, path.suffixes))


def is_expected(path: Path) -> bool:
    """Whether its name says that Mind should read it, so that a failure to is worth telling."""
    is_log = is_named_as_json(path) and path.suffix != ".json"
    return is_log or is_instructions(path) or path.name in ("SKILL.md", "team.toml")


def is_projects(path: Path) -> bool:
    """Whether it is what a project keeps for Mind or a client, or a folder for that."""
    folders = path.parts[-3:]
    return is_instructions(path) or path.name == "SKILL.md" or not _KEPT_IN.isdisjoint(folders)


def outside_target(path: Path, root: str) -> Path | None:
    """Outside git, a link to a transcript is the person's way of gathering them."""
    return way_out(path, root if is_projects(path) else None, given=True)


def is_subagents(path: Path) -> bool:
    return path.parent.name == "subagents" or path.name.startswith("agent-")


def status_of(path: Path) -> tuple[int, int]:
    """Size and time of change; zeros for a file that has gone, which reading it will report."""
    try:
        status = path.stat()
    except OSError:
        return 0, 0
    return status.st_size, status.st_mtime_ns
