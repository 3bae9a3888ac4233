"""Reading what stands for and against an item."""

from dataclasses import dataclass
from typing import Any

from peewee import fn

from mind_tui.domain.items import Evidence, Source
from mind_tui.store.database import Store
from mind_tui.store.models.items import EvidenceRow

_STRENGTH = {source: rank for rank, source in enumerate(Source)}


@dataclass(frozen=True, slots=True)
class Sighting:
    """Where and when an event took place."""

    session_id: int
    episode_id: int | None
    time: float


class EvidenceRows:
    def __init__(self, store: Store) -> None:
        self._store = store

    def of_item(self, item: int) -> list[Evidence]:
        """One piece for each occasion: the strongest first, then the newest."""
        found = self._where(
            "n.id IN (SELECT max(id) FROM evidence WHERE item_id = ? AND NOT removed "
            "GROUP BY supports, source, occasion)",
            item,
        )
        return sorted(found, key=lambda piece: (_STRENGTH[piece.source], -piece.time))

    def find(self, number: int) -> Evidence | None:
        return next(iter(self._where("n.id = ? AND NOT n.removed", number)), None)

    def numbers(self, item: int) -> list[int]:
        return self._numbers(EvidenceRow.item_id == item)

    def repeats(self, number: int) -> list[int]:
        """This row and the others from its occasion, which count as one with it."""
        row = EvidenceRow
        query = row.select(row.item_id, row.supports, row.source, row.occasion)
        (key,) = self._store.fetch(query.where(row.id == number))
        return self._on_occasion(*key)

    def has(self, item: int, supports: bool, source: Source, occasion: str) -> bool:
        """Removed rows count: a link that the person took away is not made again."""
        return bool(self._on_occasion(item, supports, source, occasion))

    def latest(self) -> int:
        return int(self._store.fetch(EvidenceRow.select(fn.max(EvidenceRow.id)))[0][0] or 0)

    def sighting(self, event: int) -> Sighting | None:
        sql = "SELECT session_id, episode_id, time FROM events WHERE id = ?"
        return next((Sighting(*row) for row in self._store.rows(sql, (event,))), None)

    def _on_occasion(self, item: int, supports: bool, source: str, occasion: str) -> list[int]:
        row = EvidenceRow
        same_side = (row.item_id == item) & (row.supports == supports)
        return self._numbers(same_side & (row.source == source) & (row.occasion == occasion))

    def _numbers(self, condition: Any) -> list[int]:
        return [
            n for (n,) in self._store.fetch(EvidenceRow.select(EvidenceRow.id).where(condition))
        ]

    def _where(self, condition: str, value: Any) -> list[Evidence]:
        rows = self._store.rows(
            "SELECT n.id, n.item_id, n.source, n.supports, n.quote, n.actor, n.time, n.revision, "
            "n.event_id, v.episode_id, coalesce(v.project_id, n.project_id), n.check_run_id, "
            # The occasion still names the session when its event has been forgotten.
            "coalesce(v.session_id, CASE WHEN n.occasion GLOB 'session *' "
            "THEN CAST(substr(n.occasion, 9) AS INTEGER) END), n.span_start, n.span_end "
            f"FROM evidence n LEFT JOIN events v ON v.id = n.event_id WHERE {condition}",
            (value,),
        )
        return [_evidence(row) for row in rows]


def _evidence(row: Any) -> Evidence:
    number, item, source, supports, *rest, start, end = row
    rest.append(None if start is None or end is None else (start, end))
    return Evidence(number, item, Source(source), bool(supports), *rest)
