"""The work that a filter's dates, session and branch leave. An event follows its episode."""

from peewee import ColumnBase, ModelSelect, fn

from mind_tui.domain.filters import Field, Filter, Term
from mind_tui.store import episodes, events
from mind_tui.store.database import Store
from mind_tui.store.models.items import EvidenceRow
from mind_tui.store.models.work import EpisodeRow, EventRow, SessionRow


class WorkFilter:
    """`project_id` None is every project."""

    def __init__(self, store: Store, terms: Filter, project_id: int | None = None) -> None:
        self._store, self._terms, self._project_id = store, terms, project_id

    def episodes(self, offset: int = 0, limit: int | None = None) -> list[int]:
        """The newest first."""
        query = self._episodes().order_by(*episodes.NEWEST_FIRST)
        return self._store.scalars(query.offset(offset).limit(limit))

    def count_episodes(self) -> int:
        return self._store.count(self._episodes())

    def events(self, newest: int | None = None) -> list[int]:
        """All of them in any order, or so many of the newest."""
        query = self._events()
        if newest is not None:
            query = query.order_by(*events.NEWEST_FIRST).limit(newest)
        return self._store.scalars(query)

    def cited_by(self) -> "ModelSelect[EvidenceRow]":
        """A query for the items that have evidence in this work."""
        return EvidenceRow.select(EvidenceRow.item_id).where(
            EvidenceRow.event_id.in_(self._events()), ~EvidenceRow.removed
        )

    def _episodes(self) -> "ModelSelect[EpisodeRow]":
        wanted = [self._condition(term) for term in self._terms]
        if self._project_id is not None:
            wanted.append(EpisodeRow.project_id == self._project_id)
        return EpisodeRow.select(EpisodeRow.id).where(True, *wanted)

    def _events(self) -> "ModelSelect[EventRow]":
        dates = (
            EventRow.time >= float(term.value)
            if term.field is Field.SINCE
            else EventRow.time < float(term.value)
            for term in self._terms
            if term.field in (Field.SINCE, Field.UNTIL)
        )
        return EventRow.select(EventRow.id).where(EventRow.episode_id.in_(self._episodes()), *dates)

    def _condition(self, term: Term) -> ColumnBase:
        if term.field is Field.SINCE:
            return EpisodeRow.ended_at >= float(term.value)
        if term.field is Field.UNTIL:
            return EpisodeRow.started_at < float(term.value)
        if term.field is Field.SESSION:
            condition = EpisodeRow.session_id.in_(self._sessions(term.value))
        else:
            condition = EpisodeRow.branch == term.value
        return ~fn.coalesce(condition, False) if term.negated else condition

    def _sessions(self, start: str) -> "ModelSelect[SessionRow]":
        """A whole name means that session alone, even if other names begin with it."""
        exact = SessionRow.select(SessionRow.id).where(SessionRow.name == start)
        if self._store.exists(exact):
            return exact
        begins = fn.substr(SessionRow.name, 1, len(start)) == start
        return SessionRow.select(SessionRow.id).where(begins)
