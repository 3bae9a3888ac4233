"""The questions that a handoff asks. A session's start waits for them, so each is bounded."""

from collections.abc import Collection, Sequence
from functools import reduce
from itertools import takewhile
from operator import or_
from typing import Any

from mind_tui.domain.work import TO_DO, CommandRun, Episode, Role
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.models.work import EpisodeRow, EventRow

SEARCHED = 2000
"""Among how many of a branch's latest tasks a subject is looked for."""
LISTS_READ = 400


class Handoffs:
    def __init__(self, store: Store) -> None:
        self._store = store

    def latest(
        self, project_id: int | None, branch: str | None, limit: int, since: float = 0.0
    ) -> list[Episode]:
        """Newest first. Tasks on no known branch count until one is known to be on another."""
        newest = _newest(project_id).where(EpisodeRow.ended_at >= since).limit(limit)
        anywhere = takewhile(lambda row: row[1] in (None, branch), self._store.fetch(newest))
        here = self._store.fetch(newest.where(_on(branch)))
        return self._episodes({number for number, _ in (*anywhere, *here)})[:limit]

    def last_anywhere(self, project_id: int | None) -> list[Episode]:
        return self._found(_newest(project_id).limit(1))

    def mentioning(
        self, project_id: int | None, branch: str | None, parts: Collection[str], limit: int
    ) -> list[Episode]:
        """Newest first: those with any of these in the request or in a changed file's name."""
        task = EpisodeRow
        among = _newest(project_id).where(_on(branch)).select(task.id).limit(SEARCHED)
        holds = (column.contains(part) for part in parts for column in (task.goal, task.files))
        query = task.select(task.id).where(task.id.in_(among), reduce(or_, holds))
        return self._found(query.order_by(task.ended_at.desc()).limit(limit))

    def of_session(self, like: Episode, limit: int) -> list[Episode]:
        """Newest first: this task, and those after it in its session, project and branch."""
        task = EpisodeRow
        query = task.select(task.id).where(
            task.session_id == like.session_id, task.started_at >= like.started_at
        )
        found = self._found(query.order_by(task.started_at).limit(limit))
        return [e for e in found if (e.project_id, e.branch) == (like.project_id, like.branch)]

    def edited_after(self, episode: Episode, run: CommandRun) -> bool:
        ran = EventRow.alias()
        ran_at = ran.select(ran.time).where(ran.id == run.event)
        edits = EventRow.select(EventRow.id).where(
            EventRow.episode_id == episode.number,
            EventRow.files.is_null(False),
            (EventRow.time > ran_at) | ((EventRow.time == ran_at) & (EventRow.id > run.event)),
        )
        return bool(self._store.fetch(edits.limit(1)))

    def output(self, run: CommandRun) -> str:
        query = EventRow.select(EventRow.text).where(EventRow.id == run.event)
        return "".join(text for (text,) in self._store.fetch(query))

    def is_cut_off(self, episode: Episode) -> bool:
        """The last thing in it is not the client's word."""
        event = EventRow
        query = event.select(event.role, event.tool).where(
            event.episode_id == episode.number, event.tool.is_null() | (event.tool != TO_DO)
        )
        last = self._store.fetch(query.order_by(event.time.desc(), event.id.desc()).limit(1))
        return last != [(Role.AGENT.value, None)] if last else not episode.report

    def to_dos(self, episodes: Sequence[int]) -> list[tuple[int, str]]:
        """In order: each writing of the client's list, with the episode that holds it."""
        query = EventRow.select(EventRow.episode_id, EventRow.text).where(
            EventRow.episode_id.in_(episodes), EventRow.tool == TO_DO
        )
        newest = query.order_by(EventRow.time.desc(), EventRow.id.desc()).limit(LISTS_READ)
        return self._store.fetch(newest)[::-1]

    def _found(self, query: Any) -> list[Episode]:
        return self._episodes([row[0] for row in self._store.fetch(query)])

    def _episodes(self, numbers: Collection[int]) -> list[Episode]:
        found = Episodes(self._store).many(numbers)
        return sorted(found, key=lambda episode: (-episode.ended_at, -episode.number))


def _newest(project_id: int | None) -> Any:
    task = EpisodeRow
    query = task.select(task.id, task.branch).where(task.project_id == project_id)
    return query.order_by(task.ended_at.desc(), task.id.desc())


def _on(branch: str | None) -> Any:
    return EpisodeRow.branch == branch if branch else EpisodeRow.branch.is_null()
