"""The latest sessions, each summed up from its episodes."""

from typing import Any

from peewee import fn

from mind_tui.domain.work import SessionSummary
from mind_tui.language.session_titles import headline
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.models.work import EpisodeRow, SessionRow

_PAGE = 500
_OPENING_TASKS = 8
_NONE = "[]"


class Sittings:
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
        conditions = (
            (project_id, EpisodeRow.project_id == project_id),
            (branch, EpisodeRow.branch == branch),
            (since, EpisodeRow.ended_at >= since),
            (until, EpisodeRow.started_at < until),
        )
        wanted = [condition for given, condition in conditions if given is not None]
        with self._store.reading():
            return [self._sitting(session, wanted) for session in self._latest(wanted, limit)]

    def _latest(self, wanted: list[Any], limit: int) -> list[int]:
        """Walks back through time, since grouping would read every episode."""
        found: dict[int, None] = {}
        reached = float("inf")
        while len(found) < limit:
            rows = self._store.fetch(
                EpisodeRow.select(EpisodeRow.session_id, EpisodeRow.ended_at)
                .where(EpisodeRow.ended_at <= reached, EpisodeRow.session_id.not_in(list(found)))
                .where(True, *wanted)
                .order_by(EpisodeRow.ended_at.desc(), EpisodeRow.id.desc())
                .limit(_PAGE)
            )
            found |= dict.fromkeys(session for session, _ in rows)
            if len(rows) < _PAGE:
                break
            reached = rows[-1][1]
        return list(found)[:limit]

    def _sitting(self, session: int, wanted: list[Any]) -> SessionSummary:
        task = EpisodeRow
        # As a column and not a condition, so that no index but the session's can be chosen.
        counts = fn.min(True, True, *wanted)
        worked = (task.commands != _NONE) | (task.files != _NONE)
        columns = task.id, task.project_id, task.branch, task.started_at, task.ended_at, worked
        tasks = self._store.fetch(
            task.select(*columns)
            .where(task.session_id == session, counts)
            .order_by(task.started_at, task.first_event)
        )
        numbers, projects, branches, starts, ends, work = zip(*tasks, strict=True)
        opening = self._store.fetch(
            task.select(task.goal, task.files)
            .where(task.id.in_(numbers[:_OPENING_TASKS]))
            .order_by(task.started_at, task.first_event)
        )
        last_work = next((n for n, did in zip(numbers[::-1], work[::-1], strict=True) if did), None)
        episode = Episodes(self._store).find(last_work) if last_work else None
        [(client, name)] = self._store.fetch(
            SessionRow.select(SessionRow.client, SessionRow.name).where(SessionRow.id == session)
        )
        return SessionSummary(
            number=session,
            client=client,
            name=name,
            project_id=projects[-1],
            branch=next(filter(None, reversed(branches)), None),
            started_at=starts[0],
            ended_at=max(ends),
            summary=headline(
                [goal for goal, _ in opening],
                [path for _, files in opening for path in files],
            ),
            tasks=len(tasks),
            outcome=episode.standing if episode else "",
        )
