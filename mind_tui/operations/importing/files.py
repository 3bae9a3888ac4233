"""The files under a folder, and the order in which to read them."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from mind_tui.clients.instruction_files import is_instructions
from mind_tui.links import way_out

_NEVER_HOLD_SESSIONS = {".git", ".hg", ".venv", "venv", "node_modules", "__pycache__", ".tox"}
_KEPT_IN = {".mind", ".claude", ".cursor", ".agents", ".github"}


def files_under(
    folder: Path, unreadable: Callable[[OSError], None] | None = None
) -> Iterator[Path]:
    """Links to folders are listed but not followed, since they can form a loop."""
    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(set(folders) - _NEVER_HOLD_SESSIONS)
        links = [name for name in folders if os.path.islink(Path(parent, name))]
        yield from (Path(parent, name) for name in sorted(names + links))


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
