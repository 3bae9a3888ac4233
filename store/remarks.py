"""The person's latest remarks, and the cards that quote them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from peewee import BaseQuery, Tuple, fn

from mind_tui.domain.items import Source
from mind_tui.domain.remarks import Follows, Remark, StoredRemark
from mind_tui.domain.work import Role, StoredEvent
from mind_tui.store.database import Store
from mind_tui.store.events import IN_ORDER, NEWEST_FIRST
from mind_tui.store.models.items import EvidenceRow
from mind_tui.store.models.learning import RemarkRow
from mind_tui.store.models.work import EventRow
from mind_tui.store.statements import Expr, among, param, prepared

KEPT = 8_000
"""Remarks. A habit that has not shown among so many has lapsed."""

_LOOK_BACK = 500


@dataclass(frozen=True, slots=True)
class Citation:
    item: int
    event: int
    start: int
    end: int


class RemarkIndex:
    def __init__(self, store: Store) -> None:
        self._store = store

    def any_message_after(self, event: int) -> bool:
        return bool(self._store.scalar(_message_after(), id=event))

    def lead_up(self, message: StoredEvent) -> Follows:
        """What the client had done since the person's message before this one."""
        follows = Follows.NOTHING
        for row in self._store.rows(
            _earlier(), session=message.session_id, time=message.time, id=message.number
        ):
            if row.edited:
                return Follows.EDITS
            if not row.by_person:
                follows = Follows.REPLY
            elif follows is Follows.REPLY:
                break
        return follows

    def commands_after(self, event: int, limit: int) -> list[str]:
        """The first that the client ran in the task which that message began."""
        row = EventRow
        episode = row.select(row.episode_id).where(row.id == event)
        ran = row.select(row.command).where(row.episode_id == episode, row.command.is_null(False))
        return self._store.scalars(ran.order_by(*IN_ORDER).limit(limit))

    def add(self, remarks: Iterable[StoredRemark]) -> None:
        """Inside a transaction. The oldest make room."""
        row = RemarkRow
        for remark in remarks:
            self._store.add(row, **_columns(remark))
        self._store.execute(row.delete().where(row.id <= row.select(fn.max(row.id) - KEPT)))

    def drop(self, wordings: Collection[str]) -> None:
        self._store.execute(RemarkRow.delete().where(among(RemarkRow.wording, wordings)))

    def without_vector(self, limit: int) -> dict[int, StoredRemark]:
        return {row.id: _remark(row) for row in self._store.rows(_without_vector(), limit=limit)}

    def set_meaning(self, number: int, said: StoredRemark) -> bool:
        """False if the remark has gone, or has other words."""
        meaning = {"wording": said.remark.wording, "practice": said.practice, "vector": said.vector}
        return bool(self._store.execute(_set_meaning(), id=number, **meaning))

    def likely(self, least_practice: float, limit: int) -> list[StoredRemark]:
        """The latest that might be part of a habit, oldest first."""
        query = _select_remarks().where(RemarkRow.practice >= least_practice)
        query = query.order_by(*NEWEST_FIRST, RemarkRow.span_start.desc())
        return [_remark(row) for row in reversed(self._store.rows(query.limit(limit)))]

    def citations(self, events: Collection[int]) -> list[Citation]:
        """Where cards rest on the person's words in these messages."""
        row = EvidenceRow
        query = (
            row.select(row.item_id.alias("item"), row.event_id.alias("event"))
            .select_extend(row.span_start.alias("start"), row.span_end.alias("end"))
            .where(row.supports, row.source == Source.HUMAN, row.span_end.is_null(False))
            .where(among(row.event_id, events))
        )
        return self._store.build(Citation, query)


def _select_remarks() -> Expr:
    place = EventRow.session_id, EventRow.project_id, EventRow.time
    return RemarkRow.select(RemarkRow, *place).join(EventRow)


def _remark(row: Any) -> StoredRemark:
    return StoredRemark(
        remark=Remark(start=row.span_start, end=row.span_end, wording=row.wording, mood=row.mood),
        event=row.event_id,
        session=row.session_id,
        project=row.project_id,
        time=row.time,
        follows=row.follows,
        complains=row.complains,
        practice=row.practice,
        vector=row.vector,
    )


def _columns(stored: StoredRemark) -> dict[str, object]:
    return {
        "event_id": stored.event,
        "span_start": stored.remark.start,
        "span_end": stored.remark.end,
        "wording": stored.remark.wording,
        "mood": stored.remark.mood,
        "follows": stored.follows,
        "complains": stored.complains,
        "practice": stored.practice,
        "vector": stored.vector,
    }


@prepared
def _message_after() -> BaseQuery:
    row = EventRow
    return row.select(row.id).where(row.id > param("id"), row.role == Role.HUMAN).limit(1)


@prepared
def _earlier() -> BaseQuery:
    row = EventRow
    by_person, edited = row.role == Role.HUMAN, row.files.is_null(False)
    return (
        row.select(by_person.alias("by_person"), edited.alias("edited"))
        .where(row.session_id == param("session"))
        .where(Tuple(*IN_ORDER) < Tuple(param("time"), param("id")))
        .order_by(*NEWEST_FIRST)
        .limit(_LOOK_BACK)
    )


@prepared
def _without_vector() -> Expr:
    row = RemarkRow
    waiting = _select_remarks().where(row.vector.is_null())
    return waiting.order_by(row.id).limit(param("limit"))


@prepared
def _set_meaning() -> BaseQuery:
    row = RemarkRow
    is_unchanged = (row.id == param("id")) & (row.wording == param("wording"))
    return row.update(practice=param("practice"), vector=param("vector")).where(is_unchanged)
