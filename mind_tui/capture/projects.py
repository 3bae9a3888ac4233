"""Which project a folder belongs to.

A repository is known by its remote, else by its clone; anything else by its path. Each sighting
leaves aliases, so that the project is still found once a remote is added or the folder has gone.
A submodule, or a subfolder outside git, belongs to the project around it unless it has its own.
"""

import os
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Literal, overload

from mind_tui.capture.excerpts import masked_path
from mind_tui.capture.folders import owns_its_subfolders
from mind_tui.domain.work import Project
from mind_tui.repository import Checkout, locate, real_remote, superproject
from mind_tui.store.database import Store
from mind_tui.store.projects import Alias, AliasKind, Projects

Folder = str | os.PathLike[str]


@dataclass(frozen=True, slots=True)
class _Match:
    project_id: int | None
    outgrown: int | None = None
    """A project that held this folder's history before it turned out to be `project_id`."""
    left_remote: str | None = None
    """A remote that no clone of the project uses any longer."""


@overload
def resolve(
    store: Store, path: Folder, *, create: Literal[True] = True, remote: str | None = None
) -> Project: ...
@overload
def resolve(
    store: Store, path: Folder, *, create: bool, remote: str | None = None
) -> Project | None: ...
def resolve(
    store: Store, path: Folder, *, create: bool = True, remote: str | None = None
) -> Project | None:
    """The folder's project. `remote` is what a client recorded, for a folder that is gone.

    Without `create`, nothing is written.
    """
    return _resolve(store, _enclosing(Projects(store), _located(path, remote)), create)


def top_of(store: Store, path: Folder) -> str:
    """Where the folder's project begins, which its scopes and files are relative to."""
    return _enclosing(Projects(store), locate(path)).root


def set_apart(store: Store, path: Folder) -> Project | None:
    """Make the folder a project of its own, even inside another."""
    return _resolve(store, locate(path), create=True)


def _resolve(store: Store, found: Checkout, create: bool) -> Project | None:
    projects, place = Projects(store), _masked(found)
    match = _match(projects, place)
    if create and not _is_settled(projects, place, match):
        with store.writing():  # and look again, since another process may have got there first
            match = _Match(_settle(store, place, _match(projects, place)))
    if match.project_id is None:
        return None
    project = projects.get(match.project_id)
    return replace(project, root=found.root) if found.exists else project


def foresee(store: Store, path: Folder, remote: str | None = None) -> Project:
    """The folder's project or, unrecorded and with the id 0, the one that it would become."""
    if known := resolve(store, path, create=False, remote=remote):
        return known
    place = _enclosing(Projects(store), _located(path, remote))
    return Project(0, "", _free_name(Projects(store), _main_tree(place)), place.root)


def _located(path: Folder, remote: str | None) -> Checkout:
    found = locate(path)
    is_gone = not (found.exists or found.common_dir)
    return replace(found, remote=real_remote(remote)) if remote and is_gone else found


def _masked(place: Checkout) -> Checkout:
    return replace(
        place,
        root=masked_path(place.root),
        common_dir=place.common_dir and masked_path(place.common_dir),
        remote=place.remote and masked_path(place.remote),
    )


def _enclosing(projects: Projects, place: Checkout) -> Checkout:
    if place.common_dir:
        while (outer := superproject(place)) and not _same_clone(projects, _masked(place)):
            place = outer
    elif place.exists:
        for folder in map(str, (place.root, *PurePosixPath(place.root).parents)):
            if _outside_git(projects, _masked(outer := replace(place, root=folder))):
                return outer if outer == place or owns_its_subfolders(folder) else place
    return place


def _match(projects: Projects, place: Checkout) -> _Match:
    if place.common_dir is None:
        return _Match(_outside_git(projects, place))
    identity = place.remote or place.common_dir
    shared = projects.alias(AliasKind.REMOTE, identity) or projects.alias(
        AliasKind.CLONE, place.remote
    )
    shared = shared or (
        projects.alias(AliasKind.REMOTE, place.nickname) if place.nickname else None
    )
    clone = _same_clone(projects, place)
    if clone and not place.remote and not clone.remote:
        return _Match(clone.project_id)
    earlier = clone or projects.alias(AliasKind.PATH, place.root)
    if earlier and not clone and _is_repository(projects, earlier.project_id):
        earlier = None  # another repository used to be here
    if earlier and clone and clone.remote not in (None, place.remote):
        return _with_new_remote(projects, place, clone, shared)
    if shared and earlier and not earlier.remote:
        differ = projects.get(shared.project_id) != projects.get(earlier.project_id)
        return _Match(shared.project_id, outgrown=earlier.project_id if differ else None)
    found = shared or earlier
    return _Match(found.project_id if found else None)


def _outside_git(projects: Projects, place: Checkout) -> int | None:
    if shared := projects.alias(AliasKind.REMOTE, place.remote):
        return shared.project_id
    if exact := projects.alias(AliasKind.PATH, place.root):
        # A repository that has moved away says nothing about what is at its path now.
        is_another = (place.remote or place.exists) and _is_repository(projects, exact.project_id)
        return None if is_another else exact.project_id
    if not place.exists and not place.remote:
        for parent in PurePosixPath(place.root).parents:
            above = projects.alias(AliasKind.PATH, str(parent))
            if above and _is_repository(projects, above.project_id) and not os.path.isdir(parent):
                return above.project_id
    return None


def _same_clone(projects: Projects, place: Checkout) -> Alias | None:
    """This clone as last seen, here or before it was moved."""
    made = _made(place.stamp)
    here = projects.alias(AliasKind.CLONE, place.common_dir)
    if here and not _is_replaced(here, place):
        return here
    for other in projects.clones_made_at(made) if made else ():
        # A move to another disk keeps the time but not the inode.
        is_same = other.stamp == place.stamp or _title(other.value) == _title(place.common_dir)
        if is_same and _made(locate(os.path.dirname(other.value)).stamp) != made:
            return other
    return None


def _is_replaced(clone: Alias, place: Checkout) -> bool:
    return bool(clone.stamp) and _made(clone.stamp) != _made(place.stamp)


def _made(stamp: str | None) -> str:
    return (stamp or "").partition(":")[0]


def _is_repository(projects: Projects, project_id: int) -> bool:
    """In its own right, and not just by being merged with one."""
    kinds = (AliasKind.CLONE, AliasKind.REMOTE)
    return any(a.project_id == project_id for k in kinds for a in projects.aliases(project_id, k))


def _with_new_remote(
    projects: Projects, place: Checkout, clone: Alias, shared: Alias | None
) -> _Match:
    """Either the repository has moved, or a copy of a template is becoming its own project."""
    project = projects.get(clone.project_id)
    others = [each for each in projects.aliases(project.id, AliasKind.CLONE) if each != clone]
    places = [locate(os.path.dirname(other.value)) for other in others]
    remotes = {each.remote or each.common_dir for each in places} - {None, place.remote}
    if shared:
        # Once every clone has gone to one remote, nothing is left to keep the two apart.
        was_renamed = not remotes and projects.get(shared.project_id).id != project.id
        return _Match(shared.project_id, outgrown=project.id if was_renamed else None)
    if _title(clone.remote) == _title(place.remote):  # another host or owner
        return _Match(project.id, left_remote=None if clone.remote in remotes else clone.remote)
    is_first = _main_tree(place) == project.root
    if clone.remote in remotes or (remotes and not is_first):
        return _Match(None)
    return _Match(project.id, left_remote=clone.remote)


def _main_tree(place: Checkout) -> str:
    common = place.common_dir or ""
    return os.path.dirname(common) if common.endswith("/.git") else place.root


def _wanted(place: Checkout, project_id: int) -> list[Alias]:
    aliases = [Alias(project_id, AliasKind.PATH, place.root)]
    if place.common_dir:
        aliases.append(
            Alias(project_id, AliasKind.CLONE, place.common_dir, place.stamp, place.remote)
        )
    if place.remote:
        aliases.append(Alias(project_id, AliasKind.REMOTE, place.remote))
    return aliases


def _is_settled(projects: Projects, place: Checkout, match: _Match) -> bool:
    if match.project_id is None or match.outgrown:
        return False
    project = projects.get(match.project_id)
    return not _has_moved(project, place) and all(
        _is_known(projects, alias, project) for alias in _wanted(place, match.project_id)
    )


def _is_known(projects: Projects, alias: Alias, project: Project) -> bool:
    stored = projects.alias(alias.kind, alias.value)
    if stored is None or (stored.stamp, stored.remote) != (alias.stamp, alias.remote):
        return False
    return projects.get(stored.project_id).id == project.id


def _has_moved(project: Project, place: Checkout) -> bool:
    return place.exists and place.root != project.root and not os.path.isdir(project.root)


def _settle(store: Store, place: Checkout, match: _Match) -> int:
    projects = Projects(store)
    # Worktrees come and go, so the project is named and rooted after the main one.
    root = _main_tree(place)
    number = match.project_id or projects.add(_free_name(projects, root), root)
    project = projects.get(number)
    if match.outgrown:
        from mind_tui.capture.merging import merge
        from mind_tui.domain.items import MIND

        merge(store, projects.get(match.outgrown), project, MIND, "They are one repository.")
    if match.left_remote:
        projects.drop_alias(AliasKind.REMOTE, match.left_remote)
    if _has_moved(project, place):
        projects.set_root(project.id, root)
    former = projects.alias(AliasKind.CLONE, place.common_dir)
    if former and _is_replaced(former, place):
        # It may only have moved, and be recognised by its stamp when it is next seen.
        projects.set_alias(replace(former, value=f"{former.value} {former.stamp}"))
    for alias in _wanted(place, number):
        if not _is_known(projects, alias, project):
            projects.set_alias(alias)
    return number


def _title(folder: str | None) -> str:
    return os.path.basename((folder or "").removesuffix("/.git"))


def _free_name(projects: Projects, root: str) -> str:
    name = _title(root) or root
    if projects.holder_of(name):
        name = f"{_title(os.path.dirname(root))}/{name}"
    free, number = name, 1
    while projects.holder_of(free):
        number += 1
        free = f"{name}-{number}"
    return free
