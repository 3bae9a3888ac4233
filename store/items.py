"""Reading beliefs and skills. They are written through the journal."""

import json
import time
from collections.abc import Iterable, Sequence
from typing import Any

from mind_tui.domain.filters import Filter, Order
from mind_tui.domain.items import Flag, Item, Kind, Revision, Status
from mind_tui.store import standing
from mind_tui.store.database import Store
from mind_tui.store.models.items import ItemTombstoneRow, RevisionRow

_COLUMNS = f"""
    i.id, i.uuid, i.kind, i.status, i.text, i.body, i.project_id,
    (SELECT name FROM projects WHERE id = i.project_id), i.paths, i.revision, i.proposer,
    i.channel, i.origin, i.batch, i.episode_id, i.created_at, i.updated_at, i.revalidated_at,
    i.stale, i.snoozed_until, i.confidence, i.worth,
    {standing.SUPPORTS}, {standing.PROOFS}, {standing.CONTRADICTIONS}, i.worded_by,
    {standing.RAISED_AT}, i.said_at, i.ends_at, i.undated,
    i.pinned, i.weak, i.expired, {standing.CONTESTED}, {standing.DISPUTED}
"""
_ORDERS = {Order.WORTH: "2 DESC, 1", Order.NEWEST: "1 DESC"}
_STORED_FLAGS = (Flag.PINNED, Flag.WEAK, Flag.EXPIRED, Flag.CONTESTED, Flag.DISPUTED)


class Items:
    """Where a method takes a project, it means that project and global scope."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def where(self, condition: str, params: Sequence[Any] = ()) -> list[Item]:
        """For the store's other modules. The table's alias is `i`."""
        rows = self._store.rows(f"SELECT {_COLUMNS} FROM items i WHERE {condition}", params)
        now = time.time()
        return [_item(row, now) for row in rows]

    def find(self, number: int) -> Item | None:
        return next(iter(self.where("i.id = ?", (number,))), None)

    def by_uuid(self, uuid: str) -> Item | None:
        return next(iter(self.where("i.uuid = ?", (uuid,))), None)

    def many(self, numbers: Iterable[int]) -> list[Item]:
        """In the order given, less those that do not exist."""
        wanted = list(numbers)
        rows = self.where("i.id IN (SELECT value FROM json_each(?))", (json.dumps(wanted),))
        found = {item.number: item for item in rows}
        return [found[number] for number in wanted if number in found]

    def in_scope(
        self, project_id: int | None, status: Status, kinds: Sequence[Kind] = ()
    ) -> list[Item]:
        of_kind = f"AND i.kind IN ({', '.join('?' * len(kinds))})" if kinds else ""
        return self.where(
            f"((i.project_id = ? AND i.status = ? {of_kind}) "
            f"OR (i.project_id IS NULL AND i.status = ? {of_kind})) ORDER BY i.id",
            (project_id, status, *kinds, status, *kinds),
        )

    def page(
        self,
        terms: Filter,
        project_id: int | None,
        offset: int = 0,
        limit: int | None = None,
        order: Order = Order.WORTH,
        everywhere: bool = False,
    ) -> list[Item]:
        return self.many(self.numbers(terms, project_id, offset, limit, order, everywhere))

    def numbers(
        self,
        terms: Filter,
        project_id: int | None,
        offset: int = 0,
        limit: int | None = None,
        order: Order = Order.WORTH,
        everywhere: bool = False,
    ) -> list[int]:
        sql, params = self._selection("i.id, i.worth", terms, project_id, everywhere)
        rows = self._store.rows(
            f"{sql} ORDER BY {_ORDERS[order]} LIMIT ? OFFSET ?",
            (*params, -1 if limit is None else limit, offset),
        )
        return [number for number, _ in rows]

    def count(self, terms: Filter, project_id: int | None, everywhere: bool = False) -> int:
        rows = self._store.rows(*self._selection("count(*)", terms, project_id, everywhere))
        return sum(count for (count,) in rows)

    def in_conflict(self, items: Sequence[Item]) -> set[str]:
        """The ids of those that have an open conflict."""
        ids = {item.number: item.id for item in items}
        rows = self._store.rows(
            "SELECT i.id FROM items i WHERE i.id IN (SELECT value FROM json_each(?)) "
            f"AND {standing.IN_CONFLICT}",
            (json.dumps(list(ids)),),
        )
        return {ids[number] for (number,) in rows}

    def overridden(self, project_id: int | None) -> dict[int, int]:
        """Each global belief that does not hold in this project, with the one that does."""
        return dict(
            self._store.rows(
                "SELECT l.other_id, l.item_id FROM links l CROSS JOIN items i ON i.id = l.item_id "
                "WHERE l.tie = 'overrides' AND i.status = 'accepted' AND i.project_id = ? "
                "AND (SELECT project_id IS NULL FROM items WHERE id = l.other_id) "
                "AND (i.ends_at IS NULL OR i.ends_at > ?)",
                (project_id, time.time()),
            )
        )

    def revisions(self, number: int) -> list[Revision]:
        row = RevisionRow
        content = (row.number, row.text, row.body, row.kind, row.project_id, row.paths)
        query = row.select(*content, row.actor, row.time, row.reason)
        rows = self._store.fetch(query.where(row.item_id == number).order_by(row.number))
        return [
            Revision(n, text, body, Kind(kind), project, paths, actor, at, reason)
            for n, text, body, kind, project, paths, actor, at, reason in rows
        ]

    def set_worth(self, worths: Iterable[tuple[int, float]]) -> None:
        """Not journalled: it only orders the queue."""
        with self._store.writing():
            self._store.run_many(
                "UPDATE items SET worth = ?2 WHERE id = ?1 AND worth != ?2", worths
            )

    def buried_at(self, fingerprint: str) -> float | None:
        """When the text with this fingerprint, or the item with this UUID, was forgotten."""
        query = ItemTombstoneRow.select(ItemTombstoneRow.time).where(
            ItemTombstoneRow.fingerprint == fingerprint
        )
        return next((float(at) for (at,) in self._store.fetch(query)), None)

    def bury(self, fingerprints: Iterable[str], now: float) -> None:
        rows = [{"fingerprint": fingerprint, "time": now} for fingerprint in fingerprints]
        ItemTombstoneRow.insert_many(rows).on_conflict_replace().execute(self._store.db)

    def _selection(
        self, columns: str, terms: Filter, project_id: int | None, everywhere: bool
    ) -> tuple[str, list[Any]]:
        from mind_tui.store.filters import conditions

        # The plus keeps SQLite from gathering a whole project by its index and then sorting it.
        scope = "" if everywhere else " AND (+i.project_id = ? OR +i.project_id IS NULL)"
        parts = conditions(self._store, terms, time.time())
        return (
            " UNION ALL ".join(f"SELECT {columns} FROM items i WHERE {c}{scope}" for c, _ in parts),
            [value for _, params in parts for value in (*params, *[project_id] * bool(scope))],
        )


def _paths(stored: str) -> tuple[str, ...]:
    return () if stored == "[]" else tuple(json.loads(stored))


def _item(row: Any, now: float) -> Item:
    kind, status = Kind(row[2]), Status(row[3])
    stale, snoozed_until, proofs = row[18], row[19], row[23]
    flags = {flag for flag, held in zip(_STORED_FLAGS, row[30:], strict=True) if held}
    if stale:
        flags.add(Flag.STALE)
    if snoozed_until is not None and snoozed_until > now:
        flags.add(Flag.SNOOZED)
    if row[28] is not None and row[28] <= now:
        flags.add(Flag.ENDED)
    if status is Status.ACCEPTED and kind is Kind.HYPOTHESIS and (not proofs or row[24]):
        flags.add(Flag.UNVERIFIED)
    if status is Status.ACCEPTED and kind is Kind.OBSERVATION and not proofs:
        flags.add(Flag.UNVERIFIED)
    values: list[Any] = [*row[:2], kind, status, frozenset(flags), *row[4:8], _paths(row[8])]
    return Item(*values, *row[9:30])
