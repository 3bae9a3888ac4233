"""The files under a folder, and the order in which to read them."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

_NEVER_HOLD_SESSIONS = {".git", ".hg", ".venv", "venv", "node_modules", "__pycache__", ".tox"}


def files_under(
    folder: Path, unreadable: Callable[[OSError], None] | None = None
) -> Iterator[Path]:
    """Links to folders are not followed, since they can form a loop."""
    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(set(folders) - _NEVER_HOLD_SESSIONS)
        yield from (Path(parent, name) for name in sorted(names))


def is_subagents(path: Path) -> bool:
    return path.parent.name == "subagents" or path.name.startswith("agent-")


def status_of(path: Path) -> tuple[int, int]:
    """Size and time of change; zeros for a file that has gone, which reading it will report."""
    try:
        status = path.stat()
    except OSError:
        return 0, 0
    return status.st_size, status.st_mtime_ns
