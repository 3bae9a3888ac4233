"""Sessions, and where they come from: which turns are copies, and which runs a program started."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from peewee import BaseQuery, ModelSelect

from mind_tui.domain.work import Role
from mind_tui.store.database import Store
from mind_tui.store.models.capture import HeadlessRunRow, TurnOwnerRow
from mind_tui.store.models.work import EventRow, SessionRow
from mind_tui.store.statements import among, param, prepared


class StoredSession(NamedTuple):
    id: int
    client: str
    name: str
    project_id: int


class SessionName(NamedTuple):
    """A session as its client knows it. A trace or a headless run has no more than this."""

    client: str
    name: str


class Sessions:
    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, session: int) -> StoredSession:
        [found] = self._store.build(StoredSession, _by_id(), id=session)
        return found

    def find(self, client: str, name: str) -> StoredSession | None:
        found = self._store.build(StoredSession, _by_name(), client=client, name=name)
        return next(iter(found), None)

    def names(self, sessions: Iterable[int]) -> dict[int, str]:
        return {row.id: row.name for row in self._store.rows(_names(), ids=list(sessions))}

    def of_turn(self, turn: str | None) -> StoredSession | None:
        """The session that first held a prompt with this id."""
        number = self._store.scalar(_first_of_turn(), turn=turn)
        return self.get(number) if number else None

    def add(self, client: str, name: str, project: int) -> StoredSession:
        number = self._store.add(SessionRow, client=client, name=name, project_id=project)
        return StoredSession(id=number, client=client, name=name, project_id=project)

    def due(self, limit: int) -> list[int]:
        """Sessions whose episodes lag behind their events."""
        return self._store.scalars(_due(), limit=limit)


class TurnOwners:
    """The session in which each turn was first seen, so that a fork's copy is not stored again."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def session_of(self, turn: str) -> int | None:
        session: int | None = self._store.scalar(_owner(), turn=turn)
        return session

    def add(self, sessions: Mapping[str, int]) -> None:
        owners = ({"turn": turn, "session": session} for turn, session in sessions.items())
        self._store.execute_many(_insert_owner(), owners)


class HeadlessRuns:
    def __init__(self, store: Store) -> None:
        self._store = store

    def is_by_program(self, client: str, session: str) -> bool:
        return bool(self._store.scalar(_by_program(), client=client, session=session))

    def add(self, client: str, session: str, template: str, *, by_program: bool) -> None:
        insert = HeadlessRunRow.insert(
            client=client, session=session, template=template, by_program=by_program
        )
        self._store.execute(insert.on_conflict_replace())

    def sharing(self, template: str, limit: int) -> list[SessionName]:
        """The earliest runs that opened in this way."""
        run = HeadlessRunRow
        query = run.select(run.client, run.session.alias("name")).where(run.template == template)
        return self._store.build(SessionName, query.order_by(run.id).limit(limit))


def _select() -> "ModelSelect[SessionRow]":
    row = SessionRow
    return row.select(row.id, row.client, row.name, row.project_id)


@prepared
def _by_id() -> BaseQuery:
    return _select().where(SessionRow.id == param("id"))


@prepared
def _by_name() -> BaseQuery:
    return _select().where(SessionRow.client == param("client"), SessionRow.name == param("name"))


@prepared
def _names() -> BaseQuery:
    row = SessionRow
    return row.select(row.id, row.name).where(among(row.id, param("ids")))


@prepared
def _first_of_turn() -> BaseQuery:
    row = EventRow
    query = row.select(row.session_id).where(row.turn == param("turn"), row.role == Role.HUMAN)
    return query.order_by(row.id).limit(1)


@prepared
def _due() -> BaseQuery:
    query = SessionRow.select(SessionRow.id).where(SessionRow.due_time.is_null(False))
    return query.order_by(SessionRow.id).limit(param("limit"))


@prepared
def _owner() -> BaseQuery:
    return TurnOwnerRow.select(TurnOwnerRow.session_id).where(TurnOwnerRow.turn == param("turn"))


@prepared
def _insert_owner() -> BaseQuery:
    row = TurnOwnerRow
    return row.insert(turn=param("turn"), session_id=param("session")).on_conflict_ignore()


@prepared
def _by_program() -> BaseQuery:
    run = HeadlessRunRow
    is_it = (run.client == param("client")) & (run.session == param("session"))
    return run.select(run.by_program).where(is_it)
