"""Work by time: the latest sessions summed up from their episodes, and what a period holds."""

from typing import NamedTuple

from peewee import BaseQuery, ColumnBase, Select, fn

from mind_tui.domain.work import Role, SessionSummary
from mind_tui.language.session_titles import headline
from mind_tui.store import episodes, events
from mind_tui.store.database import Store
from mind_tui.store.models.requests import RequestRow
from mind_tui.store.models.work import EpisodeRow, EventRow
from mind_tui.store.sessions import Sessions
from mind_tui.store.statements import among, param, prepared

_PAGE = 500
_OPENING_TASKS = 8
_EMPTY_LIST = "[]"


class SessionSummaries:
    def __init__(self, store: Store) -> None:
        self._store = store

    def recent(
        self,
        project_id: int | None,
        limit: int,
        *,
        branch: str | None = None,
        since: float | None = None,
        until: float | None = None,
    ) -> list[SessionSummary]:
        """Newest first, in one project or in all.

        Only tasks on `branch`, and under way at some time from `since` to before `until`, count.
        """
        given = {"project": project_id, "branch": branch, "since": since, "until": until}
        bounds: dict[str, object] = {k: v for k, v in given.items() if v is not None}
        with self._store.reading():
            return [self._summary(session, bounds) for session in self._latest(bounds, limit)]

    def _latest(self, bounds: dict[str, object], limit: int) -> list[int]:
        """Walks back through time, since grouping would read every episode."""
        found: dict[int, None] = {}
        reached = float("inf")
        while len(found) < limit:
            rows = self._store.rows(
                _earlier_tasks(*bounds), reached=reached, seen=list(found), limit=_PAGE, **bounds
            )
            found |= dict.fromkeys(row.session_id for row in rows)
            if len(rows) < _PAGE:
                break
            reached = rows[-1].ended_at
        return list(found)[:limit]

    def _summary(self, number: int, bounds: dict[str, object]) -> SessionSummary:
        session = Sessions(self._store).get(number)
        tasks = self._store.rows(_tasks_of_session(*bounds), session=number, **bounds)
        opening = self._store.rows(_goals(), ids=[task.id for task in tasks[:_OPENING_TASKS]])
        last_work = next((task.id for task in reversed(tasks) if task.worked), None)
        episode = episodes.Episodes(self._store).find(last_work) if last_work else None
        return SessionSummary(
            number=number,
            client=session.client,
            name=session.name,
            project_id=tasks[-1].project_id,
            branch=next((task.branch for task in reversed(tasks) if task.branch), None),
            started_at=tasks[0].started_at,
            ended_at=max(task.ended_at for task in tasks),
            summary=headline(
                [task.goal for task in opening], [path for task in opening for path in task.files]
            ),
            tasks=len(tasks),
            outcome=episode.standing if episode else "",
        )


def _within(bounds: tuple[str, ...]) -> list[ColumnBase]:
    conditions = {
        "project": EpisodeRow.project_id == param("project"),
        "branch": EpisodeRow.branch == param("branch"),
        "since": EpisodeRow.ended_at >= param("since"),
        "until": EpisodeRow.started_at < param("until"),
    }
    return [conditions[name] for name in bounds]


@prepared
def _earlier_tasks(*bounds: str) -> BaseQuery:
    task = EpisodeRow
    return (
        task.select(task.session_id, task.ended_at)
        .where(task.ended_at <= param("reached"), ~among(task.session_id, param("seen")))
        .where(True, *_within(bounds))
        .order_by(*episodes.NEWEST_FIRST)
        .limit(param("limit"))
    )


@prepared
def _tasks_of_session(*bounds: str) -> BaseQuery:
    task = EpisodeRow
    # Inside a function, so that no index but the session's can be chosen.
    counts = fn.min(True, True, *_within(bounds))
    worked = (task.commands != _EMPTY_LIST) | (task.files != _EMPTY_LIST)
    return (
        task.select(task.id, task.project_id, task.branch, task.started_at, task.ended_at)
        .select_extend(worked.alias("worked"))
        .where(task.session_id == param("session"), counts)
        .order_by(*episodes.IN_ORDER)
    )


@prepared
def _goals() -> BaseQuery:
    task = EpisodeRow
    query = task.select(task.goal, task.files).where(among(task.id, param("ids")))
    return query.order_by(*episodes.IN_ORDER)


class PromptEvent(NamedTuple):
    event: int
    time: float
    text: str


class TimeRange:
    """From `since` to before `until`, in one project or in all."""

    def __init__(self, store: Store, project_id: int | None, since: float, until: float) -> None:
        self._store, self._project_id = store, project_id
        self._since, self._until = since, until

    def prompts(self, session: int) -> list[PromptEvent]:
        row = EventRow
        query = self._select(row, row.id.alias("event"), row.time, row.text).where(
            row.session_id == session,
            row.role == Role.HUMAN,
            row.time >= self._since,
            row.time < self._until,
        )
        return self._store.build(PromptEvent, query.order_by(*events.IN_ORDER))

    def before(self) -> float | None:
        """The last moment of work or of a request before the period."""
        moments: list[float] = []
        for row, time in ((EpisodeRow, EpisodeRow.ended_at), (RequestRow, RequestRow.time)):
            earlier = self._select(row, time).where(time < self._since)
            moments += self._store.scalars(earlier.order_by(time.desc()).limit(1))
        return max(moments, default=None)

    def after(self) -> float | None:
        """The first such moment after it."""
        task, request = EpisodeRow, RequestRow
        tasks = self._select(task, task.started_at, task.ended_at)
        tasks = tasks.where(task.ended_at >= self._until).order_by(task.ended_at)
        requests = self._select(request, request.time).where(request.time >= self._until)
        moments: list[float] = self._store.scalars(requests.order_by(request.time).limit(1))
        if first := self._store.row(tasks.limit(1)):
            moments.append(first.started_at if first.started_at >= self._until else first.ended_at)
        return min(moments, default=None)

    def _select(
        self, row: type[EventRow | EpisodeRow | RequestRow], *columns: ColumnBase
    ) -> Select:
        query = row.select(*columns)
        return query.where(row.project_id == self._project_id) if self._project_id else query
