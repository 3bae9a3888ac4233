"""Whether a path leads out of the repository that holds it.

A repository's links are its author's, who may be a stranger. Whoever reads or writes a path in a
project asks here first.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from mind_tui.errors import Refused
from mind_tui.repository import locate

AnyPath = str | os.PathLike[str]

_MOST_HOPS = 40


class LeadsOut(Refused):
    """The message names the real target."""


def way_out(path: AnyPath, root: AnyPath | None = None, *, given: bool = False) -> Path | None:
    """The real target, if it lies outside a repository that led to it, or in git's own files.

    `root` is the top of the project, which outside git nothing marks. A path that Mind or the
    repository chose must stay below it. One that the person has `given` may be anywhere, but is
    held to the same rule from any repository's link on: they knew the name, and not the link.
    """
    path, top = Path(path).absolute(), Path(os.path.realpath(root)) if root else None
    links = list(_links_on(path))
    if len(links) > _MOST_HOPS:
        return links[-1]
    target = Path(os.path.realpath(path))
    holders = [(link, _tree_of(link, top)) for link in links]
    if top and not given:
        holders.append((top, top))
    for holder, tree in holders:
        if tree and not _stays(target, tree) and not _is_persons(holder, tree, path):
            return target
    return None


def require_inside(path: AnyPath, root: AnyPath | None = None, *, given: bool = False) -> None:
    if target := way_out(path, root, given=given):
        raise LeadsOut(f"{path} {leads_to(target)}. If you mean it, give that real path.")


def leads_to(target: Path) -> str:
    if target.is_symlink():
        return f"is a loop of links, at {target}"
    where = "among git's own files" if _is_gits(target) else "outside its project"
    return f"leads to {target}, {where}, so Mind does not follow it"


def _links_on(path: Path) -> Iterator[Path]:
    """Each link that opening the path would pass, by the real name of its folder."""
    reached, ahead, hops = Path("/"), list(reversed(path.parts)), 0
    while ahead and hops <= _MOST_HOPS:
        step = Path(os.path.normpath(reached / ahead.pop()))
        if os.path.islink(step):
            yield step
            ahead += reversed(step.readlink().parts)
            hops += 1
        else:
            reached = step


def _tree_of(link: Path, top: Path | None) -> Path | None:
    place = locate(link.parent)
    if place.common_dir:
        return Path(place.root)
    return top if top and link.is_relative_to(top) else None


def _stays(target: Path, tree: Path) -> bool:
    if target.is_relative_to(tree):
        return not _is_gits(target.relative_to(tree))
    # Worktrees often share a file that is not committed, by a link to the main one's.
    repository = locate(tree).common_dir
    return bool(repository) and locate(target).common_dir == repository and not _is_gits(target)


def _is_gits(path: Path) -> bool:
    return any(part.lower() == ".git" for part in path.parts)


def _is_persons(holder: Path, tree: Path, path: Path) -> bool:
    """The home and its dotfiles are, even if kept in git. A repository cloned among them is not."""
    home = Path(os.path.realpath(Path.home()))
    if holder.is_relative_to(home) and home.is_relative_to(tree):
        return True
    spelt = Path(os.path.normpath(path))
    below = [spelt.relative_to(each) for each in (Path.home(), home) if spelt.is_relative_to(each)]
    if not (below and below[0].parts and below[0].parts[0].startswith(".")):
        return False
    dotfolder = Path(os.path.realpath(home / below[0].parts[0]))
    is_plain = tree.is_relative_to(dotfolder) and not locate(tree).common_dir
    return is_plain or dotfolder.is_relative_to(tree)
