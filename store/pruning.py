"""Deleting old events that nothing cites. A trigger leaves each one's tombstone."""

import json
from dataclasses import dataclass

from mind_tui.store.database import Store
from mind_tui.store.pacing import Pacer
from mind_tui.store.references import references_to

_BATCH = 500


@dataclass(frozen=True, slots=True)
class Old:
    uncited: int
    cited: int


class Pruning:
    def __init__(self, store: Store, before: float, project_id: int | None) -> None:
        self._store = store
        # An episode goes whole or not at all, since half of one would be judged differently.
        self._old = (
            "e.time < ?1 AND (?2 IS NULL OR e.project_id = ?2) AND EXISTS "
            "(SELECT 1 FROM episodes p WHERE p.id = e.episode_id AND p.ended_at < ?1)"
        )
        self._bounds = (before, project_id)
        self._cited = f"({self._cites('events', 'e.id')} OR {self._proves_cited_episode()})"

    def survey(self) -> Old:
        sql = f"SELECT count(*), total({self._cited}) FROM events e WHERE {self._old}"
        old, cited = self._store.rows(sql, self._bounds)[0]
        return Old(old - int(cited), int(cited))

    def drop(self) -> tuple[int, int]:
        """Returns how many events and episodes went. Short transactions let hooks in between."""
        events = episodes = after = 0
        pacer = Pacer()
        while True:
            pacer.give_way()
            with self._store.writing():
                rows = self._store.rows(
                    f"SELECT e.id, e.episode_id FROM events e WHERE e.id > ?3 AND {self._old} "
                    f"AND NOT {self._cited} ORDER BY e.id LIMIT {_BATCH}",
                    (*self._bounds, after),
                )
                if not rows:
                    self._store.run(
                        "DELETE FROM unhelpful WHERE NOT stands AND time < ?1 "
                        "AND (?2 IS NULL OR project_id = ?2)",
                        self._bounds,
                    )
                    return events, episodes
                among = "id IN (SELECT value FROM json_each(?))"
                numbers, owners = (json.dumps(column) for column in zip(*rows, strict=True))
                events += self._store.run(f"DELETE FROM events WHERE {among}", (numbers,)).rowcount
                episodes += self._store.run(
                    f"DELETE FROM episodes WHERE {among} "
                    f"AND NOT {self._cites('episodes', 'episodes.id')}",
                    (owners,),
                ).rowcount
            after = rows[-1][0]

    def size(self) -> int:
        sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return int(self._store.value(sql))

    def compact(self) -> None:
        """Give the freed pages back to the disk."""
        self._store.run("VACUUM")
        self._store.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def _cites(self, target: str, number: str, *, besides: str = "") -> str:
        tests = [
            f'EXISTS (SELECT 1 FROM "{table}" r WHERE r."{column}" = {number})'
            for table, column, cascades in references_to(self._store, target)
            if not cascades and table != besides
        ]
        return f"({' OR '.join(tests) or 0})"

    def _proves_cited_episode(self) -> str:
        cited = self._cites("episodes", "e.episode_id", besides="events")
        return f"({cited} AND e.id IS (SELECT proof FROM episodes WHERE id = e.episode_id))"
