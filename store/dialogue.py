"""What was said in sessions, and how much of it the extractor has read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from peewee import ColumnBase, fn

from mind_tui.domain.work import Role, StoredEvent
from mind_tui.store.database import Store
from mind_tui.store.events import IN_ORDER, Events
from mind_tui.store.models.items import EvidenceRow
from mind_tui.store.models.journal import ChangeRow, JournalRow
from mind_tui.store.models.learning import ExtractedMessageRow, LearnedMessageRow
from mind_tui.store.models.work import EventRow, SessionRow
from mind_tui.store.statements import among, unindexed


@dataclass(frozen=True, slots=True)
class UnreadMessage:
    number: int
    session_id: int
    project_id: int
    time: float


@dataclass(frozen=True, slots=True)
class SessionSpan:
    id: int
    client: str
    name: str
    first: float
    last: float


class Dialogue:
    def __init__(self, store: Store) -> None:
        self._store = store

    def unread(self) -> list[UnreadMessage]:
        """The person's messages that the extractor has not read, oldest first."""
        return self._unread(EventRow.role == Role.HUMAN)

    def waiting(self) -> list[UnreadMessage]:
        """The messages that are to be sent to it unasked, oldest first."""
        learned = LearnedMessageRow
        marked = learned.select(learned.id).where(learned.awaits_extractor)
        return self._unread(EventRow.id.in_(marked) & (EventRow.role != Role.TOOL))

    def still_unread(self, numbers: Sequence[int]) -> list[UnreadMessage]:
        return self._unread(among(EventRow.id, numbers))

    def mark_read(self, numbers: Collection[int]) -> None:
        extracted, learned = ExtractedMessageRow, LearnedMessageRow
        events = EventRow.select(EventRow.id).where(among(EventRow.id, numbers))
        self._store.execute(extracted.insert_from(events, [extracted.id]).on_conflict_ignore())
        done = learned.update(awaits_extractor=False).where(among(learned.id, numbers))
        self._store.execute(done)

    def of_session(self, session: int, project_id: int) -> list[StoredEvent]:
        """What the person and the client said, in order."""
        row = EventRow
        return Events(self._store).where(
            row.session_id == session, row.project_id == project_id, row.role != Role.TOOL
        )

    def latest_sessions(self, project_id: int, limit: int) -> list[SessionSpan]:
        """Of the sessions last begun, those in which the person spoke here. Last heard first."""
        event, session = EventRow, SessionRow
        recent = session.select(session.id).order_by(session.id.desc()).limit(limit)
        first, last = fn.min(event.time), fn.max(event.time)
        query = (
            event.select(session.id, session.client, session.name)
            .select_extend(first.alias("first"), last.alias("last"))
            .join(session)
            .where(event.session_id.in_(recent), unindexed(event.project_id) == project_id)
            .where(event.role == Role.HUMAN)
            .group_by(event.session_id)
            .order_by(last.desc())
        )
        return self._store.build(SessionSpan, query)

    def cards_quoting(self, event: int, start: int, end: int) -> list[int]:
        row = EvidenceRow
        overlaps = (row.event_id == event) & (row.span_start < end) & (row.span_end > start)
        return self._store.scalars(row.select(row.item_id).where(overlaps).distinct())

    def was_touched(self, item: int) -> bool:
        """Whether the person has ever done anything to the card."""
        changes = ChangeRow.select(ChangeRow.id).join(JournalRow)
        return self._store.exists(changes.where(ChangeRow.item_id == item, JournalRow.by_person))

    def _unread(self, condition: ColumnBase) -> list[UnreadMessage]:
        event, extracted = EventRow, ExtractedMessageRow
        query = (
            event.select(event.id.alias("number"), event.session_id, event.project_id, event.time)
            .where(condition, event.id.not_in(extracted.select(extracted.id)))
            .order_by(*IN_ORDER)
        )
        return self._store.build(UnreadMessage, query)
