"""Reading what stands for and against an item."""

from dataclasses import dataclass
from typing import Any

from mind_tui.domain.items import Evidence, Source
from mind_tui.store.database import Store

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
        return [
            n for (n,) in self._store.rows("SELECT id FROM evidence WHERE item_id = ?", (item,))
        ]

    def repeats(self, number: int) -> list[int]:
        """This row and the others from its occasion, which count as one with it."""
        rows = self._store.rows(
            "SELECT b.id FROM evidence a JOIN evidence b "
            "USING (item_id, supports, source, occasion) WHERE a.id = ?",
            (number,),
        )
        return [n for (n,) in rows]

    def has(self, item: int, supports: bool, source: Source, occasion: str) -> bool:
        """Removed rows count: a link that the person took away is not made again."""
        return bool(
            self._store.value(
                "SELECT 1 FROM evidence WHERE item_id = ? AND supports = ? AND removed IN (0, 1) "
                "AND source = ? AND occasion = ? LIMIT 1",
                (item, supports, source, occasion),
            )
        )

    def latest(self) -> int:
        return int(self._store.value("SELECT max(id) FROM evidence") or 0)

    def sighting(self, event: int) -> Sighting | None:
        sql = "SELECT session_id, episode_id, time FROM events WHERE id = ?"
        return next((Sighting(*row) for row in self._store.rows(sql, (event,))), None)

    def _where(self, condition: str, value: Any) -> list[Evidence]:
        rows = self._store.rows(
            "SELECT n.id, n.item_id, n.source, n.supports, n.quote, n.actor, n.time, n.revision, "
            "n.event_id, v.episode_id, coalesce(v.project_id, n.project_id), n.check_run_id "
            f"FROM evidence n LEFT JOIN events v ON v.id = n.event_id WHERE {condition}",
            (value,),
        )
        return [Evidence(row[0], row[1], Source(row[2]), bool(row[3]), *row[4:]) for row in rows]
