"""Which project each event of a session goes to."""

import os
from dataclasses import replace

from mind_tui.capture.projects import resolve
from mind_tui.domain.work import Event, Project
from mind_tui.repository import locate
from mind_tui.store.database import Store
from mind_tui.store.events import Session
from mind_tui.store.projects import Projects


class Placement:
    """Remembers its answers, so it lives for one batch of events."""

    def __init__(self, store: Store, forced: Project | None, fallback: str | None) -> None:
        self._store = store
        self._forced = forced
        self._fallback = fallback
        self._found: dict[tuple[str | None, str | None, int | None], Project | None] = {}

    def project(self, event: Event, session: Session | None) -> Project | None:
        """None when nothing says where the event happened."""
        if self._forced:
            return self._forced
        key = (event.cwd, event.remote, session.project_id if session else None)
        if key not in self._found:
            self._found[key] = self._look_up(*key)
        return self._found[key]

    def _look_up(self, cwd: str | None, remote: str | None, began: int | None) -> Project | None:
        start = Projects(self._store).get(began) if began else None
        if start and cwd:
            # Outside git nothing marks a project's top, but a session's start does.
            place = locate(cwd)
            if place.common_dir is None and _within(place.root, start.root):
                return start
        elif start:
            return start
        folder = cwd or self._fallback
        return resolve(self._store, folder, remote=remote) if folder else None


def with_relative_files(event: Event, project: Project) -> Event:
    """Paths from the top of the working tree, which mean the same in every clone."""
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
