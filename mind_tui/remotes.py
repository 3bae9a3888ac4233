"""One spelling for a repository's address, whatever protocol or nickname reaches it."""

import os
import re
from collections.abc import Iterable, Iterator

_DEFAULT_PORTS = ("22", "80", "443", "9418")
_SSH_SETTING = r"(?im)^[ \t]*+(host|hostname|match|include)[ \t=]++([^#\n]*+)"
_LARGEST_FILE = 256 * 1024
_DEEPEST_INCLUDE = 3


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


def is_nickname(remote: str) -> bool:
    """Whether the host of a normalised remote is no name that DNS could have."""
    host = remote.partition("/")[0].partition(":")[0]
    _, dot, last = host.rpartition(".")
    return bool(host) and not (dot and last.isalnum())


def behind_nickname(url: str, rewrites: Iterable[tuple[str, str]]) -> str | None:
    """The remote that git and SSH really go to. `rewrites` are git's: (`insteadOf`, its base)."""
    fitting = [(len(prefix), base) for prefix, base in rewrites if url.startswith(prefix)]
    length, base = max(fitting, default=(0, ""))
    remote = normalise_remote(base + url[length:])
    if remote is None or not is_nickname(remote):
        return remote
    nickname, _, path = remote.partition("/")
    return _without_ssh_forms(f"{_ssh_host(nickname)}/{path}")


def _ssh_host(nickname: str) -> str:
    from fnmatch import fnmatchcase

    applies = True
    for key, values in _ssh_settings("config", _DEEPEST_INCLUDE):
        if key == "hostname" and applies and values:
            return values[0].replace("%h", nickname)
        if key != "hostname":
            fitting = [each for each in values if fnmatchcase(nickname, each.removeprefix("!"))]
            applies = bool(fitting) and not any(each.startswith("!") for each in fitting)
    return nickname


def _ssh_settings(pattern: str, depth: int) -> Iterator[tuple[str, list[str]]]:
    from glob import glob

    for path in sorted(glob(os.path.join(os.path.expanduser("~/.ssh"), pattern))):
        if not (os.path.isfile(path) and os.access(path, os.R_OK)):
            continue
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            text = file.read(_LARGEST_FILE)
        for key, values in re.findall(_SSH_SETTING, text.replace('"', "")):
            if key.lower() != "include":
                yield key.lower(), values.lower().split()
            elif depth:
                for included in values.split():
                    yield from _ssh_settings(os.path.expanduser(included), depth - 1)
