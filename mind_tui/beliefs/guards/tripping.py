"""Which armed guards an action sets off."""

from collections.abc import Container
from functools import partial
from typing import NamedTuple

from mind_tui.beliefs.guards.matching import matches_command, matches_path
from mind_tui.domain.guards import Guard, GuardKind
from mind_tui.domain.work import Project
from mind_tui.store.database import Store
from mind_tui.store.guards import Firings, GuardRows

_EVENTS_READ = 1000
"""Of a session. An edit that lies further back holds up no finish."""


class Trip(NamedTuple):
    guard: Guard
    project: Project | None
    action: str
    """The command, the path, or what was left undone."""


class Tripwire:
    def __init__(self, store: Store) -> None:
        self._store, self._rows = store, GuardRows(store)

    def watches_paths(self) -> bool:
        return self._rows.has_any(GuardKind.PATH)

    def watches_finishes(self, project: Project) -> bool:
        return bool(self._rows.armed(GuardKind.BEFORE_FINISH, project.id))

    def command(self, line: str, folders: Container[str], project: Project | None) -> list[Trip]:
        """For the commands of the line that work in those folders."""
        matches = partial(matches_command, line=line, folders=folders)
        found = self._rows.armed(GuardKind.COMMAND, project.id if project else None, matches)
        return [Trip(guard, project, line) for guard in found]

    def edit(self, path: str, project: Project | None) -> list[Trip]:
        matches = partial(matches_path, path=path)
        found = self._rows.armed(GuardKind.PATH, project.id if project else None, matches)
        return [Trip(guard, project, path) for guard in found]

    def finish(self, client: str, session: str, turn: str | None, project: Project) -> list[Trip]:
        """None of them, if the client has been sent back in this turn."""
        from mind_tui.beliefs.guards.finishing import starts_turn, unverified
        from mind_tui.store.actions import RecordedActions
        from mind_tui.store.items import Items

        events = RecordedActions(self._store).latest(client, session, _EVENTS_READ)
        began = max((event.time for event in events if starts_turn(event)), default=0.0)
        for firing in Firings(self._store).in_session(client, session):
            is_other_turn = firing.time < began or (turn and firing.turn not in (None, turn))
            if firing.kind is GuardKind.BEFORE_FINISH and not is_other_turn:
                return []
        here = [event for event in events if event.project_id == project.id]
        guards = self._rows.armed(GuardKind.BEFORE_FINISH, project.id)
        paths = {i.number: i.paths for i in Items(self._store).many([g.item for g in guards])}
        return [
            Trip(guard, project, lack)
            for guard in guards
            if (lack := unverified(guard.condition.pattern, here, paths[guard.item], project.root))
        ]
