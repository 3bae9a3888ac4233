"""The incidents behind pitfall cards."""

from collections.abc import Collection, Iterable

from peewee import BaseQuery, Field, ModelSelect, Tuple

from mind_tui.domain.pitfalls import Incident
from mind_tui.domain.work import StoredEvent
from mind_tui.store.database import Store
from mind_tui.store.events import IN_ORDER, NEWEST_FIRST, Events, select_events
from mind_tui.store.items import Items
from mind_tui.store.models.learning import IncidentRow
from mind_tui.store.models.work import EventRow
from mind_tui.store.statements import among, param, prepared

PITFALL = "pitfall"
"""The family of every pitfall card."""

_REMEMBERED = 400
_COLUMNS: dict[str, Field] = {
    "sort": IncidentRow.sort,
    "subject": IncidentRow.subject,
    "event": IncidentRow.event_id,
    "time": IncidentRow.time,
    "tried": IncidentRow.target,
    "worked": IncidentRow.command,
    "said": IncidentRow.line,
    "detail": IncidentRow.summary,
    "example": IncidentRow.quote,
    "premise": IncidentRow.premise,
}
"""By the fields of an `Incident`. The columns have the names that forgetting looks for."""


class Incidents:
    def __init__(self, store: Store) -> None:
        self._store = store

    def events_before(self, first: StoredEvent, limit: int) -> list[StoredEvent]:
        """The events of the session just before this one, in order."""
        found = Events(self._store).load(
            _before(), session=first.session_id, time=first.time, id=first.number, limit=limit
        )
        return [event for event in reversed(found) if event.project_id == first.project_id]

    def add(self, incidents: Iterable[Incident]) -> None:
        """Inside a transaction. Seen again, one can gain its correction, but not lose it."""
        rows = [{name: getattr(incident, name) for name in _COLUMNS} for incident in incidents]
        self._store.execute_many(_insert(), rows)

    def about(self, subject: str, project_id: int) -> list[Incident]:
        """The latest, oldest first."""
        return self._store.build(Incident, _about(), subject=subject, project=project_id)[::-1]

    def resting_on(self, premises: Collection[str], project_id: int) -> list[Incident]:
        """Those with one of these premises that nothing has disproved yet."""
        return self._store.build(Incident, _resting(), premises=list(premises), project=project_id)

    def disprove(self, incident: Incident) -> None:
        row = IncidentRow
        alike = (row.event_id == incident.event) & (row.premise == incident.premise)
        self._store.execute(row.update(disproved=True).where(alike))

    def was_forgotten(self, subject: str, project_id: int) -> bool:
        return Items(self._store).buried_at(f"{project_id} about {subject}") is not None


@prepared
def _before() -> BaseQuery:
    is_earlier = Tuple(*IN_ORDER) < Tuple(param("time"), param("id"))
    query = select_events(EventRow.session_id == param("session"), is_earlier)
    return query.order_by(*NEWEST_FIRST).limit(param("limit"))


@prepared
def _insert() -> BaseQuery:
    row = IncidentRow
    return row.insert({column: param(name) for name, column in _COLUMNS.items()}).on_conflict(
        conflict_target=(row.event_id, row.subject, row.target),
        preserve=(row.command, row.line, row.summary, row.quote),
        where=row.command == "",
    )


def _select() -> "ModelSelect[IncidentRow]":
    columns = (column.alias(name) for name, column in _COLUMNS.items())
    query = IncidentRow.select(
        *columns, IncidentRow.disproved, EventRow.session_id.alias("session")
    )
    return query.join(EventRow).where(EventRow.project_id == param("project"))


@prepared
def _about() -> BaseQuery:
    query = _select().where(IncidentRow.subject == param("subject"))
    return query.order_by(IncidentRow.time.desc()).limit(_REMEMBERED)


@prepared
def _resting() -> BaseQuery:
    return _select().where(~IncidentRow.disproved, among(IncidentRow.premise, param("premises")))
