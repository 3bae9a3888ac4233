"""How far the learner has read, and which wordings it has yet to compare."""

from collections.abc import Iterable, Sequence

from peewee import EXCLUDED, SQL, BaseQuery, Select, fn

from mind_tui.domain.items import Item
from mind_tui.domain.work import StoredEvent
from mind_tui.store.database import Store
from mind_tui.store.memories import read_up_to
from mind_tui.store.models.learning import (
    JudgedRow,
    LearnedMessageRow,
)
from mind_tui.store.models.meta import Cursor, CursorRow, IndexCursorRow, MetaRow
from mind_tui.store.models.work import EpisodeRow, EventRow
from mind_tui.store.statements import among, param, prepared

_BACKLOG_COUNTED = 10_000
_PROBLEM = "learning.problem."


class LearningProgress:
    def __init__(self, store: Store) -> None:
        self._store = store

    def position(self, cursor: Cursor) -> int:
        return int(self._store.scalar(_position(cursor)) or 0)

    def advance(self, cursor: Cursor, old: int, new: int) -> bool:
        """Inside a transaction. False if another process has moved it: the work is then theirs."""
        if self.position(cursor) != old:
            return False
        self._store.execute(_set_position(cursor), position=new)
        return True

    def unread_episodes(self) -> int:
        return int(self._store.scalar(_count_unread()))

    def read_among(self, events: Sequence[int]) -> set[int]:
        return set(self._store.scalars(_read_among(), ids=list(events)))

    def mark_read(self, event: int, *, awaits_extractor: bool) -> None:
        self._store.execute(_mark_read(), id=event, awaits_extractor=awaits_extractor)

    def are_intact(self, events: Sequence[StoredEvent]) -> bool:
        """Whether the events still have the words, episode and project that they were read with."""
        rows = self._store.rows(_as_read(), ids=[event.number for event in events])
        stored = {(row.id, row.project_id, row.episode_id, row.text) for row in rows}
        return stored == {(e.number, e.project_id, e.episode_id, e.text) for e in events}

    def problems(self) -> dict[str, str]:
        rows = self._store.rows(_problems())
        return {row.key.removeprefix(_PROBLEM): row.value for row in rows if row.value}

    def set_problem(self, part: str, problem: str) -> None:
        if self.problems().get(part, "") != problem:
            self._store.set_meta(_PROBLEM + part, problem)


def _table(cursor: Cursor) -> type[CursorRow | IndexCursorRow]:
    """Only the pass over episodes stores what an export holds."""
    return CursorRow if cursor is Cursor.EPISODES else IndexCursorRow


@prepared
def _position(cursor: Cursor) -> BaseQuery:
    row = _table(cursor)
    return row.select(row.position).where(row.name == cursor)


@prepared
def _set_position(cursor: Cursor) -> BaseQuery:
    row = _table(cursor)
    insert = row.insert(name=cursor, position=param("position"))
    return insert.on_conflict(conflict_target=[row.name], preserve=[row.position])


@prepared
def _count_unread() -> BaseQuery:
    unread = EpisodeRow.select(SQL("1")).where(EpisodeRow.change > read_up_to())
    return Select([unread.limit(_BACKLOG_COUNTED)], [fn.count(SQL("*"))])


@prepared
def _read_among() -> BaseQuery:
    row = LearnedMessageRow
    return row.select(row.id).where(among(row.id, param("ids")))


@prepared
def _mark_read() -> BaseQuery:
    """Nothing is written for an event that has been deleted meanwhile."""
    row = LearnedMessageRow
    event = EventRow.select(EventRow.id, param("awaits_extractor"))
    insert = row.insert_from(
        event.where(EventRow.id == param("id")), [row.id, row.awaits_extractor]
    )
    return insert.on_conflict_replace()


@prepared
def _as_read() -> BaseQuery:
    row = EventRow
    query = row.select(row.id, row.project_id, row.episode_id, row.text)
    return query.where(among(row.id, param("ids")))


@prepared
def _problems() -> BaseQuery:
    return MetaRow.select().where(fn.glob(f"{_PROBLEM}*", MetaRow.key))


class ComparisonQueue:
    """Which wordings still await the models' comparison with their neighbours."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def enlist(self, item: int, revision: int) -> None:
        self._store.execute(_enlist(), item=item, revision=revision)

    def drop(self, item: int) -> None:
        self._store.execute(_drop_unjudged(), item=item)

    def waiting(self, limit: int) -> list[int]:
        return self._store.scalars(_unjudged(), limit=limit)

    def finish(self, items: Iterable[Item]) -> None:
        """One that was reworded meanwhile stays in the queue."""
        each = [{"item": item.number, "revision": item.revision} for item in items]
        self._store.execute_many(_mark_judged(), each)


@prepared
def _enlist() -> BaseQuery:
    row = JudgedRow
    return row.insert(item_id=param("item"), revision=param("revision")).on_conflict(
        conflict_target=[row.item_id],
        update={row.revision: EXCLUDED.revision, row.judged: False},
        where=row.revision != EXCLUDED.revision,
    )


@prepared
def _drop_unjudged() -> BaseQuery:
    return JudgedRow.delete().where(JudgedRow.item_id == param("item"), ~JudgedRow.judged)


@prepared
def _unjudged() -> BaseQuery:
    query = JudgedRow.select(JudgedRow.item_id).where(~JudgedRow.judged)
    return query.order_by(JudgedRow.item_id).limit(param("limit"))


@prepared
def _mark_judged() -> BaseQuery:
    row = JudgedRow
    is_it = (row.item_id == param("item")) & (row.revision == param("revision"))
    return row.update(judged=True).where(is_it)
