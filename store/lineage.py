"""Where sessions come from: which turns are copies, and which runs a program started."""

from collections.abc import Mapping
from typing import NamedTuple

from peewee import chunked

from mind_tui.store.database import Store
from mind_tui.store.models.capture import HeadlessRunRow, TurnOwnerRow


class Run(NamedTuple):
    client: str
    session: str


class TurnOwners:
    def __init__(self, store: Store) -> None:
        self._store = store

    def session_of(self, turn: str) -> int | None:
        owner = TurnOwnerRow.select(TurnOwnerRow.session_id).where(TurnOwnerRow.turn == turn)
        return next((session for (session,) in self._store.fetch(owner)), None)

    def add(self, sessions: Mapping[str, int]) -> None:
        for rows in chunked(sessions.items(), 400):
            query = TurnOwnerRow.insert_many(rows, [TurnOwnerRow.turn, TurnOwnerRow.session_id])
            query.on_conflict_ignore().execute(self._store.db)


class HeadlessRuns:
    def __init__(self, store: Store) -> None:
        self._store = store

    def is_programs(self, client: str, session: str) -> bool:
        run = HeadlessRunRow
        named = run.select().where(run.client == client, run.session == session, run.by_program)
        return bool(self._store.fetch(named))

    def add(self, client: str, session: str, template: str, *, by_program: bool) -> None:
        row = {"client": client, "session": session, "template": template, "by_program": by_program}
        HeadlessRunRow.insert(row).on_conflict_replace().execute(self._store.db)

    def sharing(self, template: str, limit: int) -> list[Run]:
        """The earliest runs that opened in this way."""
        run = HeadlessRunRow
        found = run.select(run.client, run.session).where(run.template == template)
        return [Run(*row) for row in self._store.fetch(found.order_by(run.id).limit(limit))]
