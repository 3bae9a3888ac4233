"""What happened in a span of time: the prompts, the requests, and the work on either side."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from mind_tui.domain.context import Decision, Fate
from mind_tui.domain.work import Role
from mind_tui.store.database import Store
from mind_tui.store.models.requests import DecisionRow, RequestRow
from mind_tui.store.models.work import EpisodeRow, EventRow


class Said(NamedTuple):
    event: int
    time: float
    text: str


class Span:
    """From `since` to before `until`, in one project or in all."""

    def __init__(self, store: Store, project_id: int | None, since: float, until: float) -> None:
        self._store, self._project_id = store, project_id
        self._since, self._until = since, until

    def prompts(self, session: int) -> list[Said]:
        row = EventRow
        query = self._scoped(row, row.id, row.time, row.text).where(
            row.session_id == session,
            row.role == Role.HUMAN,
            row.time >= self._since,
            row.time < self._until,
        )
        return [Said(*found) for found in self._store.fetch(query.order_by(row.time, row.id))]

    def before(self) -> float | None:
        """The last moment of work or of a request before the span."""
        moments = [
            moment
            for row, time in ((EpisodeRow, EpisodeRow.ended_at), (RequestRow, RequestRow.time))
            for (moment,) in self._store.fetch(
                self._scoped(row, time).where(time < self._since).order_by(time.desc()).limit(1)
            )
        ]
        return max(moments, default=None)

    def after(self) -> float | None:
        """The first such moment after it."""
        task, request = EpisodeRow, RequestRow
        tasks = self._scoped(task, task.started_at, task.ended_at).order_by(task.ended_at)
        requests = self._scoped(request, request.time).order_by(request.time)
        rows = [
            *self._store.fetch(tasks.where(task.ended_at >= self._until).limit(1)),
            *self._store.fetch(requests.where(request.time >= self._until).limit(1)),
        ]
        return min((time for row in rows for time in row if time >= self._until), default=None)

    def _scoped(self, row: type[EventRow | EpisodeRow | RequestRow], *columns: Any) -> Any:
        query = row.select(*columns)
        return query.where(row.project_id == self._project_id) if self._project_id else query


def sent_in(store: Store, requests: Sequence[int]) -> dict[int, list[Decision]]:
    """What each request sent, without the reasons."""
    row, sent = DecisionRow, defaultdict(list)
    query = row.select(row.request_id, row.memory, row.line).order_by(row.id)
    chosen = query.where(row.request_id.in_(requests), row.fate == Fate.SENT)
    for request, memory, line in store.fetch(chosen):
        sent[request].append(Decision(memory, Fate.SENT, "", line))
    return sent
