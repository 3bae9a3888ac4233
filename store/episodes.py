"""Reading episodes: one row a task. `ingestion` writes them."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from peewee import JOIN, BaseQuery, ColumnBase, ModelSelect

from mind_tui.domain.work import CommandRun, Episode
from mind_tui.store.database import Query, Store
from mind_tui.store.models.work import EpisodeRow, SessionRow
from mind_tui.store.statements import among, param, prepared

IN_ORDER = (EpisodeRow.started_at, EpisodeRow.first_event)
"""Within a session."""
NEWEST_FIRST = (EpisodeRow.ended_at.desc(), EpisodeRow.id.desc())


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

    def latest_change(self, *, closed: bool = False) -> int:
        """Of any episode, or of those that are closed."""
        return int(self._store.scalar(_latest_change(closed)) or 0)

    def branches(self, numbers: Iterable[int]) -> dict[int, str | None]:
        return {row.id: row.branch for row in self._store.rows(_branches(), ids=list(numbers))}

    def first_event(self, number: int) -> int | None:
        event: int | None = self._store.scalar(_first_event(), id=number)
        return event

    def index_again(self, number: int) -> None:
        """The write changes nothing, but a trigger queues the episode for the index."""
        self._store.execute(EpisodeRow.update(goal=EpisodeRow.goal).where(EpisodeRow.id == number))

    def _load(self, query: Query, /, **params: object) -> list[Episode]:
        return [_episode(row) for row in self._store.rows(query, **params)]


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
def _latest_change(closed: bool) -> BaseQuery:
    query = EpisodeRow.select(EpisodeRow.change).order_by(EpisodeRow.change.desc()).limit(1)
    return query.where(EpisodeRow.closed) if closed else query


@prepared
def _branches() -> BaseQuery:
    row = EpisodeRow
    return row.select(row.id, row.branch).where(among(row.id, param("ids")))


@prepared
def _first_event() -> BaseQuery:
    return EpisodeRow.select(EpisodeRow.first_event).where(EpisodeRow.id == param("id"))
