"""Which folders can be projects, where git does not say."""

import os
from pathlib import Path

from mind_tui.repository import locate

_TEMPORARY = ("/tmp", "/var/tmp", "/var/folders", "/private/tmp", "/private/var", "/dev/shm")
_FOR_ANYTHING = ("Desktop", "Documents", "Downloads")


def can_be_project(folder: str) -> bool:
    """Not `/`, the home or a client's own folder in it: clients start there for want of a place."""
    if not os.path.isdir(folder):
        return False
    place, home = locate(folder), Path(os.path.realpath(Path.home()))
    is_dotfolder = (root := Path(place.root)).parent == home and root.name.startswith(".")
    return not (home.is_relative_to(root) or (is_dotfolder and not place.common_dir))


def is_temporary(folder: str) -> bool:
    return any(Path(folder).is_relative_to(top) for top in _temporary())


def owns_its_subfolders(folder: str) -> bool:
    """One session in a folder that only holds projects, such as `~/code`, must not join them."""
    if not can_be_project(folder) or folder in _temporary() or Path(folder).name in _FOR_ANYTHING:
        return False
    return not any(Path(folder).glob("*/.git"))


def _temporary() -> tuple[str, ...]:
    chosen = os.environ.get("TMPDIR", "")
    return (*_TEMPORARY, os.path.realpath(chosen)) if os.path.isabs(chosen) else _TEMPORARY
