"""Which repository a folder belongs to, read from git's own files.

Starting `git` would cost a hook more than everything else it does.
"""

import os
import re
from dataclasses import dataclass

_LARGEST_FILE = 16 * 1024 * 1024
_DEFAULT_PORTS = ("22", "80", "443", "9418")
_URL_SETTING = r'url\s*=\s*+"?(.*?)"?(?:(?<!\s)\s++[#;].*)?$'


@dataclass(frozen=True, slots=True)
class Place:
    root: str
    """The top of the working tree; outside git, the folder itself. Symlinks are resolved."""
    common_dir: str | None
    """The git directory that all worktrees share."""
    remote: str | None
    """Normalised, and so free of credentials."""
    exists: bool
    stamp: str | None = None
    """Tells this clone from any other, even one made later at the same path. Survives `mv`."""


def locate(path: str | os.PathLike[str]) -> Place:
    folder = real_folder(path)
    exists = os.path.isdir(folder)
    if (found := _own_git(folder)) is None:
        return Place(folder, None, None, exists)
    root, git_dir = found
    common = _common_dir(git_dir)
    return Place(root, common, _remote(common), exists, _stamp(common))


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


def normalise_remote(url: str) -> str | None:
    """One spelling for a repository, whatever the protocol: `host/owner/name`, or a path."""
    url = url.strip().removeprefix("file://")
    if os.path.isabs(url):
        return os.path.realpath(url).removesuffix("/.git")
    if "://" in url:
        # A password may hold a slash, so the host starts after the last `@`.
        host, _, path = url.partition("://")[2].rpartition("@")[2].partition("/")
        name, _, port = host.partition(":")
        host = name if port in _DEFAULT_PORTS or url.startswith("ssh") else host
    else:
        host, _, path = url.rpartition("@")[2].partition(":")
    path = re.split("[?#]", path)[0].strip("/").removesuffix(".git")
    return _without_ssh_forms(f"{host}/{path}".lower()) if host and path else None


def _without_ssh_forms(remote: str) -> str:
    """Some hosts serve SSH under another name, and Azure under another path too."""
    remote = re.sub(r"^(?:alt)?ssh\.(?=github\.com/|gitlab\.com/|bitbucket\.org/)", "", remote)
    azure = r"^ssh\.dev\.azure\.com/v3/([^/]+/[^/]+)/"
    return re.sub(azure, r"dev.azure.com/\1/_git/", remote)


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


def _remote(common_dir: str, hops: int = 3) -> str | None:
    """`origin`, else the only remote, else the first that is not a template's or a parent's."""
    urls: dict[str, str] = {}
    section = None
    for line in _read(common_dir, "config").splitlines():
        line = line.strip()
        if line.startswith("["):
            header = re.match(r'\[remote\s+"(.*)"\]', line, re.I)
            section = header[1] if header else None
        elif section and (url := re.match(_URL_SETTING, line, re.I)):
            urls.setdefault(section, url[1])
    own = [name for name in urls if name not in ("upstream", "template")]
    if not own:
        return None
    address = urls["origin" if "origin" in urls else own[0]]
    if ":" not in address:
        address = os.path.join(os.path.dirname(common_dir), address)
    remote = normalise_remote(address)
    if remote and os.path.isabs(remote):
        # A clone of a local repository is that repository, however that one is known.
        source = _find_git(remote)
        source_dir = _common_dir(source[1]) if source and source[0] == remote else remote
        return (_remote(source_dir, hops - 1) if hops else None) or source_dir
    return remote


def _read(folder: str, name: str) -> str:
    path = os.path.join(folder, name)
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(_LARGEST_FILE).strip()
    except (OSError, ValueError):
        return ""
