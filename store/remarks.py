"""The person's latest remarks, and the cards that quote them."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from peewee import Tuple as Pair
from peewee import chunked

from mind_tui.domain.items import Source
from mind_tui.domain.remarks import Follows, Mood, Remark, StoredRemark
from mind_tui.domain.work import Role, StoredEvent
from mind_tui.store.database import Store
from mind_tui.store.models.items import EvidenceRow
from mind_tui.store.models.learning import RemarkRow
from mind_tui.store.models.work import EventRow

KEPT = 8_000
"""Remarks. A habit that has not shown among so many has lapsed."""

_AT_ONCE = 200
_LOOK_BACK = 500


class Citation(NamedTuple):
    item: int
    event: int
    start: int
    end: int


class Remarks:
    def __init__(self, store: Store) -> None:
        self._store = store

    def any_message_after(self, event: int) -> bool:
        later = EventRow.select(EventRow.id).where(EventRow.id > event)
        return bool(self._store.fetch(later.where(EventRow.role == Role.HUMAN.value).limit(1)))

    def lead_up(self, message: StoredEvent) -> Follows:
        row = EventRow
        earlier = (
            row.select(row.role, row.files.is_null(False))
            .where(row.session_id == message.session_id)
            .where(Pair(row.time, row.id) < Pair(message.time, message.number))
            .order_by(row.time.desc(), row.id.desc())
        )
        follows = Follows.NOTHING
        for role, edited in self._store.fetch(earlier.limit(_LOOK_BACK)):
            if edited:
                return Follows.EDITS
            if role != Role.HUMAN:
                follows = Follows.REPLY
            elif follows is Follows.REPLY:
                break
        return follows

    def commands_after(self, event: int, limit: int) -> list[str]:
        """The first that the client ran in the task which that message began."""
        row, asked = EventRow, EventRow.alias()
        episode = asked.select(asked.episode_id).where(asked.id == event)
        ran = row.select(row.command).where(
            (row.episode_id == episode) & row.command.is_null(False)
        )
        return [line for (line,) in self._store.fetch(ran.order_by(row.time, row.id).limit(limit))]

    def add(self, occasions: Iterable[StoredRemark]) -> None:
        """Inside a transaction. The oldest make room."""
        row = RemarkRow
        for some in chunked(occasions, _AT_ONCE):
            row.insert_many([_columns(one) for one in some]).execute(self._store.db)
        for (newest,) in self._store.fetch(row.select(row.id).order_by(row.id.desc()).limit(1)):
            row.delete().where(row.id <= newest - KEPT).execute(self._store.db)

    def drop(self, wordings: Collection[str]) -> None:
        RemarkRow.delete().where(RemarkRow.wording.in_(list(wordings))).execute(self._store.db)

    def without_vector(self, limit: int) -> dict[int, str]:
        row = RemarkRow
        waiting = row.select(row.id, row.wording).where(row.vector.is_null()).order_by(row.id)
        return dict(self._store.fetch(waiting.limit(limit)))

    def set_meaning(self, number: int, wording: str, practice: float, vector: bytes) -> None:
        row = RemarkRow
        same = (row.id == number) & (row.wording == wording)
        row.update(practice=practice, vector=vector).where(same).execute(self._store.db)

    def likely(self, least_practice: float, limit: int) -> list[StoredRemark]:
        """The latest that might be part of a habit, oldest first."""
        row, event = RemarkRow, EventRow
        said = (row.span_start, row.span_end, row.wording, row.mood)
        place = (event.id, event.session_id, event.project_id, event.time)
        query = (
            row.select(*said, *place, row.follows, row.complains, row.practice, row.vector)
            .join(event, on=event.id == row.event_id)
            .where(row.practice >= least_practice)
            .order_by(event.time.desc(), event.id.desc(), row.span_start.desc())
        )
        return [
            StoredRemark(Remark(start, end, text, Mood(mood)), e, s, p, at, Follows(follows), *rest)
            for start, end, text, mood, e, s, p, at, follows, *rest in reversed(
                self._store.fetch(query.limit(limit))
            )
        ]

    def citations(self, events: Collection[int]) -> list[Citation]:
        """Where cards rest on the person's words in these messages."""
        row = EvidenceRow
        cited = row.select(row.item_id, row.event_id, row.span_start, row.span_end).where(
            row.supports & (row.source == Source.HUMAN.value) & row.span_end.is_null(False)
        )
        return [
            Citation(*found)
            for some in chunked(events, _AT_ONCE)
            for found in self._store.fetch(cited.where(row.event_id.in_(some)))
        ]


def _columns(one: StoredRemark) -> dict[object, object]:
    row, remark = RemarkRow, one.remark
    return {
        row.event_id: one.event,
        row.span_start: remark.start,
        row.span_end: remark.end,
        row.wording: remark.wording,
        row.mood: remark.mood.value,
        row.follows: one.follows.value,
        row.complains: one.complains,
        row.practice: one.practice,
        row.vector: one.vector,
    }
