"""The questions that a handoff asks. A session's start waits for them, so each is bounded."""

from collections.abc import Collection, Sequence
from functools import reduce
from itertools import takewhile
from operator import or_
from typing import NamedTuple

from peewee import BaseQuery

from mind_tui.domain.work import TO_DO, CommandRun, Episode, Role
from mind_tui.store import episodes, events
from mind_tui.store.database import Query, Store
from mind_tui.store.models.work import EpisodeRow, EventRow
from mind_tui.store.statements import among, param, prepared, same

SEARCHED = 2000
"""Among how many of a branch's latest tasks a subject is looked for."""
LISTS_READ = 400


class ToDoWrite(NamedTuple):
    """One writing of the client's to-do list."""

    episode: int
    text: str


class Handoffs:
    def __init__(self, store: Store) -> None:
        self._store = store

    def latest(
        self, project_id: int | None, branch: str | None, limit: int, since: float = 0.0
    ) -> list[Episode]:
        """Newest first. Tasks on no known branch count until one is known to be on another."""
        bounds = {"project": project_id, "since": since, "limit": limit}
        newest = self._store.rows(_latest(on_branch=False), **bounds)
        anywhere = takewhile(lambda row: row.branch in (None, branch), newest)
        here = self._store.rows(_latest(on_branch=True), branch=branch or None, **bounds)
        return self._episodes({row.id for row in (*anywhere, *here)})[:limit]

    def last_anywhere(self, project_id: int | None) -> list[Episode]:
        query = _latest(on_branch=False)
        return self._found(query, project=project_id, since=float("-inf"), limit=1)

    def mentioning(
        self, project_id: int | None, branch: str | None, parts: Collection[str], limit: int
    ) -> list[Episode]:
        """Newest first: those with any of these in the request or in a changed file's name."""
        task = EpisodeRow
        searched = (
            task.select(task.id)
            .where(task.project_id == project_id, task.branch == (branch or None))
            .order_by(*episodes.NEWEST_FIRST)
            .limit(SEARCHED)
        )
        holds = (column.contains(part) for part in parts for column in (task.goal, task.files))
        query = task.select(task.id).where(task.id.in_(searched), reduce(or_, holds))
        return self._found(query.order_by(task.ended_at.desc()).limit(limit))

    def of_session(self, like: Episode, limit: int) -> list[Episode]:
        """Newest first: this task, and those after it in its session, project and branch."""
        found = self._found(_from_on(), session=like.session_id, start=like.started_at, limit=limit)
        return [e for e in found if (e.project_id, e.branch) == (like.project_id, like.branch)]

    def edited_after(self, episode: Episode, run: CommandRun) -> bool:
        return bool(self._store.scalar(_edit_after(), episode=episode.number, event=run.event))

    def output(self, run: CommandRun) -> str:
        return str(self._store.scalar(_output(), event=run.event) or "")

    def is_cut_off(self, episode: Episode) -> bool:
        """The last thing in it is not the client's word."""
        if (last := self._store.row(_last_event(), episode=episode.number)) is None:
            return not episode.report
        return last.role is not Role.AGENT or last.tool is not None

    def to_dos(self, numbers: Sequence[int]) -> list[ToDoWrite]:
        """In these episodes, in order."""
        return self._store.build(ToDoWrite, _to_dos(), episodes=list(numbers))[::-1]

    def _found(self, query: Query, /, **params: object) -> list[Episode]:
        return self._episodes(self._store.scalars(query, **params))

    def _episodes(self, numbers: Collection[int]) -> list[Episode]:
        found = episodes.Episodes(self._store).many(numbers)
        return sorted(found, key=lambda episode: (-episode.ended_at, -episode.number))


@prepared
def _latest(*, on_branch: bool) -> BaseQuery:
    task = EpisodeRow
    query = (
        task.select(task.id, task.branch)
        .where(task.project_id == param("project"), task.ended_at >= param("since"))
        .order_by(*episodes.NEWEST_FIRST)
        .limit(param("limit"))
    )
    return query.where(same(task.branch, param("branch"))) if on_branch else query


@prepared
def _from_on() -> BaseQuery:
    task = EpisodeRow
    query = task.select(task.id).where(
        task.session_id == param("session"), task.started_at >= param("start")
    )
    return query.order_by(task.started_at).limit(param("limit"))


@prepared
def _edit_after() -> BaseQuery:
    row = EventRow
    ran_at = row.select(row.time).where(row.id == param("event"))
    is_later = (row.time > ran_at) | ((row.time == ran_at) & (row.id > param("event")))
    edits = row.select(row.id).where(row.episode_id == param("episode"), row.files.is_null(False))
    return edits.where(is_later).limit(1)


@prepared
def _output() -> BaseQuery:
    return EventRow.select(EventRow.text).where(EventRow.id == param("event"))


@prepared
def _last_event() -> BaseQuery:
    row = EventRow
    query = row.select(row.role, row.tool).where(
        row.episode_id == param("episode"), row.tool.is_null() | (row.tool != TO_DO)
    )
    return query.order_by(*events.NEWEST_FIRST).limit(1)


@prepared
def _to_dos() -> BaseQuery:
    row = EventRow
    query = row.select(row.episode_id.alias("episode"), row.text).where(
        among(row.episode_id, param("episodes")), row.tool == TO_DO
    )
    return query.order_by(*events.NEWEST_FIRST).limit(LISTS_READ)
