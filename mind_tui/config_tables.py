"""Which `[projects."KEY"]` tables of the settings cover a folder, and which of them decides.

A key is a project's name or UUID, or a path: of a folder, or of a remote. A path covers all that
lies below it, and the nearest wins. A folder may be reached by several routes (through a link, or
as a worktree of a repository elsewhere); what is switched off on any of them is off.
"""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from mind_tui.domain.work import Project
from mind_tui.remotes import normalise_remote
from mind_tui.repository import locate, real_folder, real_remote

Parts = tuple[str, ...]
Rank = tuple[int, bool]
"""Steps below the project's top, and whether the key spells them out. The higher, the nearer."""

_OWN: Rank = (0, True)


class _Route(NamedTuple):
    parts: Parts
    top: int
    """How many of the parts lead to the project's top. More than all, if it lies beyond a link."""


class Coverage:
    def __init__(
        self,
        keys: Iterable[str],
        path: str,
        project: Project | None = None,
        remote: str | None = None,
    ) -> None:
        """`remote` is what a client recorded, for a folder that is gone."""
        names = (project.name, project.uuid) if project else ()
        keys = sorted(keys, key=lambda key: key not in names)
        folders = dict.fromkeys((path, *([project.root] if project else [])))
        routes = dict.fromkeys(route for each in folders for route in _routes(each))
        recorded = (normalise_remote(remote), real_remote(remote)) if remote else ()
        routes |= dict.fromkeys(_whole(each) for each in recorded if each)
        real = [route.parts for route in routes]
        for holder in {folder_of(key) for key in keys if is_folder(key)}:
            routes |= dict.fromkeys(_through_links(holder, real))
        patterns = {key: _patterns(key) for key in keys}
        found = [{key: _rank(patterns[key], route) for key in keys} for route in routes]
        own = {key for key in keys if key in names or any(on[key] == _OWN for on in found)}
        self._ranks = [
            {key: rank for key in keys if (rank := _OWN if key in own else on[key])} for on in found
        ]

    @property
    def own(self) -> set[str]:
        """The keys that name this very project or a folder in it, and nothing else."""
        ranks = (each for on_route in self._ranks for each in on_route.items())
        return {key for key, (steps, spelt_out) in ranks if steps >= 0 and spelt_out}

    def deciding(self, tables: Mapping[str, Mapping[str, object]]) -> dict[str, str]:
        """For each setting that a covering table gives, the key of the table that counts."""
        decided: dict[str, str] = {}
        for ranks in self._ranks:
            nearest: dict[str, tuple[Rank, bool, int, str]] = {}
            for order, (key, rank) in enumerate(ranks.items()):
                for name, value in tables[key].items():
                    claim = rank, value is False, order, key
                    nearest[name] = max(claim, nearest.get(name, claim))
            for name, (_, is_off, _, key) in nearest.items():
                if name not in decided or (is_off and tables[decided[name]][name] is not False):
                    decided[name] = key
        return decided


def is_folder(key: str) -> bool:
    return _expanded(key).startswith("/")


def folder_of(key: str) -> str:
    """The folder that a key names, as far as its first wildcard."""
    fixed = takewhile(lambda part: not _is_wild(part), _expanded(key).split("/"))
    return os.path.normpath("/".join(fixed) or "/")


def _expanded(key: str) -> str:
    return os.path.expanduser(os.path.expandvars(key.strip().replace("\0", "")))


def _is_wild(part: str) -> bool:
    return "*" in part or "?" in part


def _split(path: str) -> Parts:
    """A folder's parts start with an empty one, so that no remote is taken for a folder."""
    path = path.casefold() if sys.platform == "darwin" else path
    return ("",) * path.startswith("/") + tuple(filter(None, path.split("/")))


def _patterns(key: str) -> set[Parts]:
    if not is_folder(key):
        remote = (normalise_remote(key) if ":" in key else None) or key.removesuffix(".git")
        spelt = {_split(each) for each in (key, remote.lower()) if "/" in each}
    else:
        fixed = folder_of(key)
        rest = _split(os.path.normpath(_expanded(key)))[len(_split(fixed)) :]
        spelt = {_split(folder) + rest for folder in (fixed, os.path.realpath(fixed))}
    return set(map(_without_open_end, spelt))


def _without_open_end(parts: Parts) -> Parts:
    """`clients/*` and `clients/**` say no more than `clients` does."""
    while len(parts) > 1 and parts[-1] in ("*", "**"):
        parts = parts[:-1]
    return parts


def _routes(path: str) -> Iterator[_Route]:
    place, real = locate(path), _split(real_folder(path))
    top = len(_split(place.root))
    yield _Route(real, top)
    if (common := place.common_dir) is not None:
        is_inside_tree = os.path.basename(common).startswith(".")
        main_tree = _split(os.path.dirname(common) if is_inside_tree else common)
        yield _Route(main_tree + real[top:], len(main_tree))
    yield from (_whole(remote) for remote in (place.remote, place.nickname) if remote)
    if os.path.isabs(path) and (spelt := _split(os.path.normpath(path))) != real:
        yield _beyond(spelt)


def _whole(remote: str) -> _Route:
    return _Route(parts := _split(remote), len(parts))


def _beyond(parts: Parts) -> _Route:
    return _Route(parts, len(parts) + 1)


def _through_links(holder: str, real: list[Parts]) -> Iterator[_Route]:
    """Clients report a folder by its real path, even if the person keeps it as a link in `holder`.

    A repository's links are not the person's, so they extend nothing.
    """
    if os.path.lexists(os.path.join(holder, ".git")):
        return
    try:
        with os.scandir(holder) as entries:
            links = [entry.path for entry in entries if entry.is_symlink()]
    except OSError:
        return
    for link in links:
        target = _split(os.path.realpath(link))
        if _split(os.path.realpath(holder))[: len(target)] != target:
            below = (parts[len(target) :] for parts in real if parts[: len(target)] == target)
            yield from (_beyond(_split(link) + rest) for rest in below)


def _rank(patterns: Iterable[Parts], route: _Route) -> Rank | None:
    ranks = (
        (depth - route.top, not any(map(_is_wild, pattern)))
        for pattern in patterns
        for depth in _depths(pattern, route.parts)
    )
    return max(ranks, default=None)


def _depths(pattern: Parts, parts: Parts) -> set[int]:
    """The lengths of those beginnings of `parts` that the pattern matches."""
    depths = {0}
    for wanted in pattern:
        if wanted == "**":
            depths = set(range(min(depths), len(parts) + 1))
        else:
            depths = {at + 1 for at in depths if at < len(parts) and _fits(parts[at], wanted)}
        if not depths:
            break
    return depths


def _fits(part: str, wanted: str) -> bool:
    if not _is_wild(wanted):
        return part == wanted
    return bool(part) and fnmatchcase(part, wanted.replace("[", "[[]"))


def describe_key(key: str) -> str:
    if is_uuid(key):
        return "the project's own setting"
    home = os.path.realpath(Path.home())
    is_below = home != "/" and Path(key).is_relative_to(home)
    return f"~{key.removeprefix(home)}" if is_below else key


def is_uuid(key: str) -> bool:
    return [len(part) for part in key.split("-")] == [8, 4, 4, 4, 12]
