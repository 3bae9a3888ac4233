"""What was said in sessions, and how much of it the extractor has read."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from peewee import chunked, fn

from mind_tui.domain.work import Role, StoredEvent
from mind_tui.store.database import Store
from mind_tui.store.events import Events
from mind_tui.store.models.items import EvidenceRow
from mind_tui.store.models.journal import ChangeRow, JournalRow
from mind_tui.store.models.learning import ExtractedMessageRow, LearnedMessageRow
from mind_tui.store.models.work import EventRow, SessionRow

_AT_ONCE = 500


class Message(NamedTuple):
    number: int
    session_id: int
    project_id: int
    time: float


class SessionSpan(NamedTuple):
    id: int
    client: str
    name: str
    first: float
    last: float


class Dialogue:
    def __init__(self, store: Store) -> None:
        self._store = store

    def unread(self) -> list[Message]:
        """The person's messages that the extractor has not read, oldest first."""
        return self._unread(EventRow.role == Role.HUMAN.value)

    def waiting(self) -> list[Message]:
        """The messages that are to be sent to it unasked, oldest first."""
        marked = LearnedMessageRow.select(LearnedMessageRow.id).where(
            LearnedMessageRow.awaits_extractor
        )
        return self._unread(EventRow.id.in_(marked) & (EventRow.role != Role.TOOL.value))

    def still_unread(self, numbers: Sequence[int]) -> list[Message]:
        return self._unread(EventRow.id.in_(numbers))

    def mark_read(self, numbers: Collection[int]) -> None:
        for some in chunked(numbers, _AT_ONCE):
            rows = [(number,) for number in some]
            insert = ExtractedMessageRow.insert_many(rows, fields=[ExtractedMessageRow.id])
            insert.on_conflict_ignore().execute(self._store.db)
            done = LearnedMessageRow.update(awaits_extractor=False).where(
                LearnedMessageRow.id.in_(some)
            )
            done.execute(self._store.db)

    def of_session(self, session: int, project_id: int) -> list[StoredEvent]:
        """What the person and the client said, in order."""
        return Events(self._store).where(
            "e.session_id = ? AND e.project_id = ? AND e.role != 'tool' ORDER BY e.time, e.id",
            (session, project_id),
        )

    def latest_sessions(self, project_id: int, limit: int) -> list[SessionSpan]:
        """Of the sessions last begun, those in which the person spoke here. Last heard first."""
        event, session = EventRow, SessionRow
        recent = session.select(session.id).order_by(session.id.desc()).limit(limit)
        times = (fn.min(event.time), fn.max(event.time))
        query = (
            event.select(session.id, session.client, session.name, *times)
            .join(session, on=session.id == event.session_id)
            .where(event.session_id.in_(recent), event.project_id + 0 == project_id)
            .where(event.role == Role.HUMAN.value)
            .group_by(event.session_id)
            .order_by(times[1].desc())
        )
        return [SessionSpan(*row) for row in self._store.fetch(query)]

    def cards_quoting(self, event: int, start: int, end: int) -> list[int]:
        row = EvidenceRow
        overlaps = (row.event_id == event) & (row.span_start < end) & (row.span_end > start)
        return [n for (n,) in self._store.fetch(row.select(row.item_id).where(overlaps).distinct())]

    def was_touched(self, item: int) -> bool:
        """Whether the person has ever done anything to the card."""
        query = (
            ChangeRow.select(ChangeRow.id)
            .join(JournalRow, on=JournalRow.id == ChangeRow.entry_id)
            .where(ChangeRow.item_id == item, JournalRow.by_person)
        )
        return bool(self._store.fetch(query.limit(1)))

    def _unread(self, condition: Any) -> list[Message]:
        event = EventRow
        query = (
            event.select(event.id, event.session_id, event.project_id, event.time)
            .where(condition, event.id.not_in(ExtractedMessageRow.select(ExtractedMessageRow.id)))
            .order_by(event.time, event.id)
        )
        return [Message(*row) for row in self._store.fetch(query)]
