"""Which project each event of a session goes to."""

import os
from dataclasses import replace

from mind_tui.capture.excerpts import identifier
from mind_tui.capture.folders import is_temporary
from mind_tui.capture.projects import resolve
from mind_tui.clients.events import Origin
from mind_tui.domain.work import REFUSED_EDIT, Event, Project
from mind_tui.repository import locate, superproject
from mind_tui.store.database import Store
from mind_tui.store.projects import Projects
from mind_tui.store.sessions import Sessions, StoredSession


class Placement:
    """Remembers its answers, so it lives for one batch of events."""

    def __init__(self, store: Store, forced: Project | None, fallback: str | None) -> None:
        self._store = store
        self._forced = forced
        self._fallback = fallback
        self._found: dict[tuple[str | None, str | None, int | None], Project | None] = {}

    def project(self, event: Event, session: StoredSession | None) -> Project | None:
        """None when nothing says where the event happened."""
        if self._forced:
            return self._forced
        key = (event.cwd, event.remote, session.project_id if session else None)
        if key not in self._found:
            self._found[key] = self._look_up(*key)
        return self._found[key]

    def _look_up(self, cwd: str | None, remote: str | None, began: int | None) -> Project | None:
        start = Projects(self._store).get(began) if began else None
        if start and (not cwd or stays_in(self._store, start, cwd, remote)):
            return start
        folder = cwd or self._fallback
        return resolve(self._store, folder, remote=remote) if folder else None


def session_project(store: Store, origin: Origin, began_in: str) -> Project | None:
    """For a hook: the session's project, if the folder does not take the work elsewhere."""
    if session := Sessions(store).find(origin.client, identifier(origin.session)):
        start: Project | None = Projects(store).get(session.project_id)
    else:
        start = resolve(store, began_in, create=False) if began_in else None
    is_there = start and origin.cwd and stays_in(store, start, origin.cwd)
    return start if is_there else None


def stays_in(store: Store, start: Project, cwd: str, remote: str | None = None) -> bool:
    """Whether a session that began in a project is still at work on it in this folder."""
    place = locate(cwd)
    if _within(place.root, start.root) and (place.common_dir is None or superproject(place)):
        return True  # outside git nothing marks a project's top, but a session's start does
    is_scratch = is_temporary(place.root) and not is_temporary(start.root)
    if place.common_dir is None and is_scratch:
        return True
    # A folder that is gone may have been another repository.
    is_no_project = place.common_dir is None and (place.exists or is_temporary(place.root))
    return (is_scratch or is_no_project) and not resolve(store, cwd, create=False, remote=remote)


def with_relative_files(event: Event, project: Project) -> Event:
    """Paths from the top of the working tree, which mean the same in every clone."""
    if event.tool == REFUSED_EDIT:
        [path] = with_relative_files(replace(event, tool=None, files=(event.text,)), project).files
        return replace(event, text=path)
    if not event.files:
        return event
    cwd = event.cwd or project.root
    paths = (os.path.normpath(os.path.join(cwd, path)) for path in event.files)
    files = dict.fromkeys(_relative(path, project.root, cwd) for path in paths)
    return replace(event, files=tuple(files))


def _relative(path: str, root: str, cwd: str) -> str:
    if not _within(path, root):
        root = locate(cwd).root  # another worktree, or the same one by way of a link
    if not _within(path, root) and _within(real := os.path.realpath(path), root):
        path = real
    return path.removeprefix(root + os.sep)


def _within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + os.sep)
