"""The sightings behind pitfall cards, and which of those cards wait for a verdict."""

from collections.abc import Collection, Iterable
from typing import Any

from peewee import chunked

from mind_tui.domain.items import Status
from mind_tui.domain.pitfalls import Incident, IncidentKind
from mind_tui.domain.work import StoredEvent
from mind_tui.store.database import Store
from mind_tui.store.events import Events
from mind_tui.store.items import Items
from mind_tui.store.models.learning import IncidentRow
from mind_tui.store.models.work import EventRow

PITFALL = "pitfall"
"""The family of every pitfall card."""

_REMEMBERED = 400
_AT_ONCE = 500


_FINDINGS = (IncidentRow.command, IncidentRow.line, IncidentRow.summary, IncidentRow.quote)
_WRITTEN = (
    IncidentRow.sort,
    IncidentRow.subject,
    IncidentRow.event_id,
    IncidentRow.time,
    IncidentRow.target,
    *_FINDINGS,
)


class Incidents:
    def __init__(self, store: Store) -> None:
        self._store = store

    def lead_in(self, first: StoredEvent, limit: int) -> list[StoredEvent]:
        """The events of the session just before this one, in order."""
        found = Events(self._store).where(
            "e.session_id = ? AND (e.time, e.id) < (?, ?) ORDER BY e.time DESC, e.id DESC LIMIT ?",
            (first.session_id, first.time, first.number, limit),
        )
        return [event for event in reversed(found) if event.project_id == first.project_id]

    def add(self, incidents: Iterable[Incident]) -> None:
        """Inside a transaction. Seen again, a incident can gain its correction, but not lose it."""
        fields = (*_WRITTEN, IncidentRow.premise)
        for some in chunked(incidents, _AT_ONCE):
            rows = [
                (
                    s.sort,
                    s.subject,
                    s.event,
                    s.time,
                    s.tried,
                    s.worked,
                    s.said,
                    s.detail,
                    s.example,
                    s.premise,
                )
                for s in some
            ]
            IncidentRow.insert_many(rows, fields).on_conflict(
                conflict_target=(IncidentRow.event_id, IncidentRow.subject, IncidentRow.target),
                preserve=_FINDINGS,
                where=IncidentRow.command == "",
            ).execute(self._store.db)

    def about(self, subject: str, project_id: int) -> list[Incident]:
        """The latest sightings, oldest first."""
        query = self._select(project_id).where(IncidentRow.subject == subject)
        latest = query.order_by(IncidentRow.time.desc()).limit(_REMEMBERED)
        return self._incidents(latest)[::-1]

    def resting_on(self, premises: Collection[str], project_id: int) -> list[Incident]:
        """Those with one of these premises that nothing has disproved yet."""
        standing = self._select(project_id).where(~IncidentRow.disproved)
        return [
            incident
            for some in chunked(premises, _AT_ONCE)
            for incident in self._incidents(standing.where(IncidentRow.premise.in_(some)))
        ]

    def disprove(self, incident: Incident) -> None:
        same = (IncidentRow.event_id == incident.event) & (IncidentRow.premise == incident.premise)
        IncidentRow.update(disproved=True).where(same).execute(self._store.db)

    def was_forgotten(self, subject: str, project_id: int) -> bool:
        return Items(self._store).buried_at(f"{project_id} about {subject}") is not None

    def waiting(self, project_id: int) -> list[int]:
        """The project's pitfall cards that have no verdict."""
        rows = self._store.rows(
            "SELECT i.id FROM learned_cards c CROSS JOIN items i ON i.id = c.item_id "
            "WHERE c.family = ? AND c.family != '' AND i.project_id = ? AND i.status = ?",
            (PITFALL, project_id, Status.CANDIDATE.value),
        )
        return [number for (number,) in rows]

    def _select(self, project_id: int) -> Any:
        columns = (*_WRITTEN[:3], EventRow.session_id, *_WRITTEN[3:])
        return (
            IncidentRow.select(*columns, IncidentRow.premise, IncidentRow.disproved)
            .join(EventRow, on=EventRow.id == IncidentRow.event_id)
            .where(EventRow.project_id == project_id)
        )

    def _incidents(self, query: Any) -> list[Incident]:
        return [Incident(IncidentKind(sort), *rest) for sort, *rest in self._store.fetch(query)]
