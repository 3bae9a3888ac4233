"""Episodes: one row a task, rewritten as the task goes on."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from peewee import JOIN, BaseQuery, ColumnBase, ModelSelect, Tuple, fn

from mind_tui.domain.work import CommandRun, Episode, StoredEvent
from mind_tui.store.database import Query, Store
from mind_tui.store.events import Position
from mind_tui.store.models.work import EpisodeRow, EventRow, SessionRow
from mind_tui.store.statements import among, param, prepared

IN_ORDER = (EpisodeRow.started_at, EpisodeRow.first_event)
"""Within a session."""
NEWEST_FIRST = (EpisodeRow.ended_at.desc(), EpisodeRow.id.desc())

_COUNTER = "episode_change"


class ChangedEpisode(NamedTuple):
    change: int
    """Rises across the store whenever an episode is written."""
    episode: Episode


class Episodes:
    def __init__(self, store: Store) -> None:
        self._store = store

    def find(self, number: int) -> Episode | None:
        return next(iter(self.many([number])), None)

    def many(self, numbers: Iterable[int]) -> list[Episode]:
        wanted = list(numbers)
        return self._load(_by_ids(), ids=wanted) if wanted else []

    def of_session(self, session: int) -> list[Episode]:
        return self._load(_of_session(), session=session)

    def recent(self, project_id: int, limit: int) -> list[Episode]:
        query = _select(EpisodeRow.project_id == project_id)
        return self._load(query.order_by(EpisodeRow.ended_at.desc()).limit(limit))

    def page(self, project_id: int | None, offset: int, limit: int) -> list[Episode]:
        """Newest first, in one project or in all."""
        chosen = _in_project(project_id).order_by(*NEWEST_FIRST).offset(offset).limit(limit)
        return self._load(_select(EpisodeRow.id.in_(chosen)).order_by(*NEWEST_FIRST))

    def count(self, project_id: int | None = None) -> int:
        return self._store.count(_in_project(project_id))

    def changed(self, after: int, limit: int) -> list[ChangedEpisode]:
        """Episodes written since the change numbered `after`."""
        rows = self._store.rows(_changed(), after=after, limit=limit)
        return [ChangedEpisode(row.change, _episode(row)) for row in rows]

    def branches(self, numbers: Iterable[int]) -> dict[int, str | None]:
        return {row.id: row.branch for row in self._store.rows(_branches(), ids=list(numbers))}

    def first_event(self, number: int) -> int | None:
        event: int | None = self._store.scalar(_first_event(), id=number)
        return event

    def index_again(self, number: int) -> None:
        """The write changes nothing, but a trigger queues the episode for the index."""
        self._store.execute(EpisodeRow.update(goal=EpisodeRow.goal).where(EpisodeRow.id == number))

    def start_before(self, session: int, position: Position) -> Position | None:
        """Where the episode that holds this position begins."""
        found = self._store.build(Position, _start_before(), session=session, **position._asdict())
        return next(iter(found), None)

    def save(self, episode: Episode, task: Sequence[StoredEvent]) -> None:
        """Write a task's episode. It keeps the id of the first that began among these events."""
        begun = self._begun_in(task)
        number, absorbed = next(iter(begun), None), begun[1:]
        values = {
            "project_id": episode.project_id,
            "first_event": task[0].number,
            "started_at": episode.started_at,
            "ended_at": episode.ended_at,
            "goal": episode.goal,
            "report": episode.report,
            "commands": [(run.event, run.command, run.exit_code) for run in episode.commands],
            "files": episode.files,
            "outcome": episode.outcome.value,
            "basis": episode.basis.value,
            "proof": episode.proof,
            "commit_hash": episode.commit,
            "closed": episode.closed,
            "branch": episode.branch,
            "change": self._next_change(),
        }
        if number is None:
            number = self._store.insert(_insert(*values), **values)
        else:
            self._store.execute(_update(*values), id=number, **values)
        joining = [event.number for event in task if event.episode_id != number]
        self._store.execute(_assign_events(), episode=number, ids=joining)
        for other in absorbed:
            self._store.execute(EpisodeRow.delete().where(EpisodeRow.id == other))

    def close_all(self, session: int) -> None:
        row = EpisodeRow
        still_open = row.select(row.id).where(row.session_id == session, ~row.closed)
        for number in self._store.scalars(still_open):
            close = row.update(closed=True, change=self._next_change())
            self._store.execute(close.where(row.id == number))

    def _load(self, query: Query, /, **params: object) -> list[Episode]:
        return [_episode(row) for row in self._store.rows(query, **params)]

    def _begun_in(self, task: Sequence[StoredEvent]) -> list[int]:
        members = {event.number for event in task}
        # An episode whose first event was pruned or forgotten goes to the first task that asks.
        return [
            number
            for number in dict.fromkeys(event.episode_id for event in task)
            if number
            for first in self._store.scalars(_first_event_if_stored(), id=number)
            if first is None or first in members
        ]

    def _next_change(self) -> int:
        # Kept apart from the rows, so that it does not fall when the latest are pruned.
        highest = self._store.scalar(_highest_change()) or 0
        change = max(highest, int(self._store.meta(_COUNTER) or 0)) + 1
        self._store.set_meta(_COUNTER, str(change))
        return change


def _episode(row: Any) -> Episode:
    return Episode(
        number=row.id,
        session_id=row.session_id,
        project_id=row.project_id,
        client=row.client,
        started_at=row.started_at,
        ended_at=row.ended_at,
        goal=row.goal,
        report=row.report,
        commands=tuple(
            CommandRun(event, command, exit_code)
            for event, command, exit_code in json.loads(row.commands)
        ),
        files=row.files,
        outcome=row.outcome,
        basis=row.basis,
        proof=row.proof,
        commit=row.commit_hash,
        closed=row.closed,
        branch=row.branch,
    )


def _select(*conditions: ColumnBase) -> "ModelSelect[EpisodeRow]":
    """The cross join makes SQLite start from the episodes."""
    query = EpisodeRow.select(EpisodeRow, SessionRow.client).join(SessionRow, JOIN.CROSS)
    return query.where(SessionRow.id == EpisodeRow.session_id, *conditions)


def _in_project(project_id: int | None) -> "ModelSelect[EpisodeRow]":
    query = EpisodeRow.select(EpisodeRow.id)
    return query if project_id is None else query.where(EpisodeRow.project_id == project_id)


@prepared
def _by_ids() -> BaseQuery:
    return _select(among(EpisodeRow.id, param("ids"))).order_by(EpisodeRow.id)


@prepared
def _of_session() -> BaseQuery:
    return _select(EpisodeRow.session_id == param("session")).order_by(*IN_ORDER)


@prepared
def _changed() -> BaseQuery:
    query = _select(EpisodeRow.change > param("after"))
    return query.order_by(EpisodeRow.change).limit(param("limit"))


@prepared
def _branches() -> BaseQuery:
    row = EpisodeRow
    return row.select(row.id, row.branch).where(among(row.id, param("ids")))


@prepared
def _first_event() -> BaseQuery:
    return EpisodeRow.select(EpisodeRow.first_event).where(EpisodeRow.id == param("id"))


@prepared
def _first_event_if_stored() -> BaseQuery:
    stored = EventRow.select(EventRow.id).where(EventRow.id == EpisodeRow.first_event)
    return EpisodeRow.select(stored).where(EpisodeRow.id == param("id"))


@prepared
def _start_before() -> BaseQuery:
    row = EpisodeRow
    return (
        row.select(row.started_at.alias("time"), row.first_event.alias("event"))
        .where(row.session_id == param("session"))
        .where(Tuple(*IN_ORDER) <= Tuple(param("time"), param("event")))
        .order_by(row.started_at.desc(), row.first_event.desc())
        .limit(1)
    )


@prepared
def _highest_change() -> BaseQuery:
    return EpisodeRow.select(fn.max(EpisodeRow.change))


@prepared
def _insert(*columns: str) -> BaseQuery:
    """The session, and any merge that moved it, are those of the first event."""
    values = EventRow.select(*map(param, columns), EventRow.session_id, EventRow.merged_from)
    return EpisodeRow.insert_from(
        values.where(EventRow.id == param("first_event")),
        [*columns, EpisodeRow.session_id, EpisodeRow.merged_from],
    )


@prepared
def _update(*columns: str) -> BaseQuery:
    values = {column: param(column) for column in columns}
    return EpisodeRow.update(**values).where(EpisodeRow.id == param("id"))


@prepared
def _assign_events() -> BaseQuery:
    return EventRow.update(episode_id=param("episode")).where(among(EventRow.id, param("ids")))
