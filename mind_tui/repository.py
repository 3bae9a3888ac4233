"""Which repository a folder belongs to, read from git's own files.

Starting `git` would cost a hook more than everything else it does.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from mind_tui.remotes import behind_nickname, is_nickname, normalise_remote

_LARGEST_FILE = 16 * 1024 * 1024
_SECTION = r'\[(\w++)(?:\s++"(.*)")?\]'
_SETTING = r'(\w++)\s*+=\s*+"?(.*?)"?(?:(?<!\s)\s++[#;].*)?$'


@dataclass(frozen=True, slots=True)
class Checkout:
    root: str
    """The top of the working tree; outside git, the folder itself. Symlinks are resolved."""
    common_dir: str | None
    """The git directory that all worktrees share."""
    remote: str | None
    """Normalised, and so free of credentials."""
    exists: bool
    stamp: str | None = None
    """Tells this clone from any other, even one made later at the same path. Survives `mv`."""
    nickname: str | None = None
    """The remote as it is written, if that goes by an SSH alias or by git's `insteadOf`."""


def locate(path: str | os.PathLike[str]) -> Checkout:
    folder = real_folder(path)
    exists = os.path.isdir(folder)
    if (found := _own_git(folder)) is None:
        return Checkout(folder, None, None, exists)
    root, git_dir = found
    common = _common_dir(git_dir)
    remote, nickname = _remote(common)
    return Checkout(root, common, remote, exists, _stamp(common), nickname)


def superproject(place: Checkout) -> Checkout | None:
    """The repository of which this one is a submodule."""
    outer = place.common_dir and _own_git(os.path.dirname(place.root))
    if not outer or outer[0] == place.root:
        return None
    settings = _settings(os.path.join(outer[0], ".gitmodules"))
    paths = (os.path.join(outer[0], value) for *_, key, value in settings if key == "path")
    return locate(outer[0]) if place.root in map(os.path.normpath, paths) else None


def real_remote(url: str, common_dir: str | None = None) -> str | None:
    """Normalised. A mirror that stands in for a real host is not followed; a nickname is."""
    written = normalise_remote(url)
    if written and not is_nickname(written):
        return written
    user = os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git", "config")
    files = ["~/.gitconfig", user, *([os.path.join(common_dir, "config")] if common_dir else [])]
    settings = (each for file in files for each in _with_includes(file))
    return behind_nickname(url, ((v, base) for _, base, key, v in settings if key == "insteadof"))


def head_commit(path: str | os.PathLike[str]) -> str | None:
    found = _find_git(real_folder(path))
    if found is None:
        return None
    head = _read(found[1], "HEAD")
    if head.startswith("ref: "):
        name, common = head[5:], _common_dir(found[1])
        head = _read(common, name)
        if not head:
            packed = re.search(rf"^(\w+) {re.escape(name)}$", _read(common, "packed-refs"), re.M)
            head = packed[1] if packed else ""
    return head if re.fullmatch("[0-9a-f]{40,64}", head) else None


def head_branch(path: str | os.PathLike[str]) -> str | None:
    """The branch that is checked out there. None outside git, and when HEAD is detached."""
    found = _own_git(real_folder(path))
    # A repository in the reftable format keeps the placeholder `.invalid` in this file.
    named = re.fullmatch(r"ref:\s*refs/heads/([^.\s]\S*)", _read(found[1], "HEAD") if found else "")
    return named[1] if named else None


def real_folder(path: str | os.PathLike[str]) -> str:
    text = os.fspath(path).replace("\0", "")
    if re.match(r"[A-Za-z]:[\\/]", text) and os.name != "nt":
        return text.replace("\\", "/").rstrip("/")  # recorded on another system
    folder = os.path.realpath(os.path.expanduser(text))
    return os.path.dirname(folder) if os.path.isfile(folder) else folder


def _own_git(folder: str) -> tuple[str, str] | None:
    """A home folder kept in git says nothing about the projects below it."""
    found = _find_git(folder)
    return None if found and found[0] != folder and found[0] == real_folder("~") else found


def _find_git(folder: str) -> tuple[str, str] | None:
    """The nearest working tree at or above the folder, and its git directory."""
    while os.path.isabs(folder):
        marker = os.path.join(folder, ".git")
        if os.path.isfile(os.path.join(marker, "HEAD")):
            return folder, os.path.realpath(marker)
        pointer = _read(folder, ".git")
        if pointer.startswith("gitdir:"):
            return folder, os.path.realpath(os.path.join(folder, pointer[7:].strip()))
        parent = os.path.dirname(folder)
        if parent == folder:
            break
        folder = parent
    return None


def _common_dir(git_dir: str) -> str:
    return os.path.realpath(os.path.join(git_dir, _read(git_dir, "commondir")))


def _stamp(common_dir: str) -> str | None:
    """Git writes `description` when it makes a repository and never touches it again."""
    try:
        status = os.stat(os.path.join(common_dir, "description"))
    except OSError:
        return None
    return f"{status.st_mtime_ns}:{status.st_ino}"


def _remote(common_dir: str, hops: int = 3) -> tuple[str | None, str | None]:
    """`origin`, else the first that is not a template's or a parent's; and its nickname."""
    urls: dict[str, str] = {}
    for section, name, key, value in _settings(os.path.join(common_dir, "config")):
        if (section, key) == ("remote", "url"):
            urls.setdefault(name, value)
    own = [name for name in urls if name not in ("upstream", "template")]
    if not own:
        return None, None
    address = urls["origin" if "origin" in urls else own[0]]
    if ":" not in address:
        address = os.path.join(os.path.dirname(common_dir), address)
    written, remote = normalise_remote(address), real_remote(address, common_dir)
    if remote and os.path.isabs(remote):
        # A clone of a local repository is that repository, however that one is known.
        source = _find_git(remote)
        source_dir = _common_dir(source[1]) if source and source[0] == remote else remote
        found = _remote(source_dir, hops - 1) if hops else (None, None)
        return found if found[0] else (source_dir, None)
    return remote, written if written != remote else None


def _settings(path: str) -> Iterator[tuple[str, str, str, str]]:
    """Each section, subsection, key and value of one of git's configuration files."""
    section = name = ""
    for line in map(str.strip, _read(*os.path.split(path)).splitlines()):
        if line.startswith("["):
            header = re.match(_SECTION, line)
            section, name = (header[1].lower(), header[2] or "") if header else ("", "")
        elif setting := re.match(_SETTING, line):
            yield section, name, setting[1].lower(), setting[2]


def _with_includes(path: str) -> Iterator[tuple[str, str, str, str]]:
    """Whatever an include's condition: a nickname that is in use must be defined in one of them."""
    path = os.path.expanduser(path)
    for section, name, key, value in _settings(path):
        if section.startswith("include") and key == "path":
            yield from _settings(os.path.join(os.path.dirname(path), os.path.expanduser(value)))
        else:
            yield section, name, key, value


def _read(folder: str, name: str) -> str:
    path = os.path.join(folder, name)
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(_LARGEST_FILE).strip()
    except (OSError, ValueError):
        return ""
