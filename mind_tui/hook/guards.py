"""A hook before a tool call or at a finish, put to the guards."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from mind_tui.beliefs.guards.matching import edited_by, within
from mind_tui.beliefs.guards.tripping import Trip, Tripwire
from mind_tui.capture.excerpts import identifier
from mind_tui.capture.projects import resolve, top_of
from mind_tui.capture.spool import Spool
from mind_tui.clients.hook_request import HookRequest
from mind_tui.config import Config
from mind_tui.domain.context import Trace
from mind_tui.domain.work import Project
from mind_tui.errors import StoreBusy
from mind_tui.repository import locate
from mind_tui.shell.invocations import invocations

if TYPE_CHECKING:
    from mind_tui.mind import Mind

_SPOOL_WAIT = 0.2
_MORE_TRIES = 2
"""For the write lock. A guard that has matched is worth a longer wait than a trace is."""


def stop(
    mind: "Mind", request: HookRequest, project: Project | None, settings: Config
) -> Trace | None:
    """Its text is the reason to give the client. None lets the action pass."""
    trips = list(_before_tool(mind, request, project) if request.intends else ())
    if request.finishes and project and settings.capture:
        trips = _at_finish(mind, request, project)
    if not trips:
        return None
    from mind_tui.recall.context.guarding import Guarding, HeldUp

    origin = request.origin
    held_up = HeldUp(
        origin.client,
        identifier(origin.session),
        identifier(request.context_owner),
        origin.turn and identifier(origin.turn),
        origin.time,
        private=not settings.capture or project is None,
    )
    guarding = Guarding(mind.store, mind.config)
    for _ in range(_MORE_TRIES):
        with suppress(StoreBusy):
            return guarding.fire(trips, held_up)
    return guarding.fire(trips, held_up)


def _before_tool(mind: "Mind", request: HookRequest, project: Project | None) -> Iterator[Trip]:
    assert request.intends is not None
    tripwire, line, cwd = Tripwire(mind.store), request.intends.command, request.intends.cwd
    if line:
        for owner, folders in _by_project(mind, line, request, project).items():
            if owner == project or mind.config.for_project(owner).inject:
                yield from tripwire.command(line, folders, owner)
    files = edited_by(line, request.intends.files) if cwd else ()
    if cwd and files and tripwire.watches_paths():
        for file in files:
            for path, owner in _places(mind, os.path.join(cwd, os.path.expanduser(file)), cwd):
                if owner is None or mind.config.for_project(owner).inject:
                    yield from tripwire.edit(path, owner)


def _by_project(
    mind: "Mind", line: str, request: HookRequest, project: Project | None
) -> dict[Project | None, set[str]]:
    """The folders that a line goes to. One outside any repository or project is the session's."""
    found: dict[Project | None, set[str]] = defaultdict(set)
    start = request.intends and request.intends.cwd
    for folder in {each.works_in for each in invocations(line)}:
        whole = os.path.normpath(os.path.join(start or "/", os.path.expanduser(folder)))
        owner = project
        if start and not f"{whole}/".startswith(f"{request.origin.cwd}/") and os.path.isdir(whole):
            other = resolve(mind.store, whole, create=False)
            owner = other if other or locate(whole).common_dir else project
        found[owner].add(folder)
    return found


def _places(mind: "Mind", file: str, cwd: str) -> Iterator[tuple[str, Project | None]]:
    """The file within its own project, which may not be the session's; and what it links to."""
    for path in {os.path.normpath(file), os.path.realpath(file)}:
        folder = os.path.dirname(path)
        while not os.path.isdir(folder):
            folder = os.path.dirname(folder)
        owner = resolve(mind.store, folder, create=False)
        if relative := within(owner.root if owner else top_of(mind.store, cwd), path):
            yield relative, owner


def _at_finish(mind: "Mind", request: HookRequest, project: Project) -> list[Trip]:
    tripwire, spool = Tripwire(mind.store), Spool(mind.home)
    if not tripwire.watches_finishes(project):
        return []
    spool.drain(mind.store, mind.config, _SPOOL_WAIT)
    if spool.pending(before=request.origin.time):  # the run that passed may be among them
        return []
    origin = request.origin
    turn = origin.turn and identifier(origin.turn)
    return tripwire.finish(origin.client, identifier(origin.session), turn, project)
