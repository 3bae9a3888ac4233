"""A forked session begins with a copy of another's turns. They happened once, and count once."""

import re
from dataclasses import replace

from mind_tui.capture.excerpts import identifier
from mind_tui.domain.work import Event
from mind_tui.store.database import Store
from mind_tui.store.sessions import Sessions, TurnOwners

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_MOST_TURNS = 50_000


class Forks:
    """Lives for one file. A turn belongs to the session in which it was first seen."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._sessions = Sessions(store)
        self._owners = TurnOwners(store)
        self._unowned: dict[str, tuple[str, str]] = {}
        self._latest: tuple[str | None, str | None] = (None, None)

    def placed(self, event: Event) -> Event:
        if event.lineage != self._latest[0]:
            self._latest = event.lineage, self._owner(event)
        owner = self._latest[1]
        return replace(event, session=owner) if owner and owner != event.session else event

    def remember(self) -> None:
        """Once the file's events are stored."""
        sessions = {name: self._sessions.find(*name) for name in set(self._unowned.values())}
        owners = {turn: s.id for turn, name in self._unowned.items() if (s := sessions[name])}
        if owners:
            with self._store.writing():
                self._owners.add(owners)

    def _owner(self, event: Event) -> str | None:
        # An id of any other form may be unique only within its session.
        if not (event.lineage and _UUID.fullmatch(event.lineage)):
            return None
        if number := self._owners.session_of(event.lineage):
            return self._sessions.get(number).name
        # Hooks see no records, but they know the turn by its prompt's id.
        seen = self._sessions.of_turn(event.turn) if _UUID.fullmatch(event.turn or "") else None
        name = seen.name if seen else identifier(event.session)
        if len(self._unowned) < _MOST_TURNS:
            self._unowned[event.lineage] = event.client, name
        return name if seen else None
