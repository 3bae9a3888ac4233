"""What the word index has yet to take in."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from mind_tui.domain.index import MemoryTable
from mind_tui.store.database import Store

_MARK = "ifnull((SELECT value FROM index_marks WHERE name = 'events'), 0)"


class Backlog:
    def __init__(self, store: Store) -> None:
        self._store = store

    def size(self) -> int:
        """An upper bound: event ids can have gaps."""
        return int(
            self._store.value(
                "SELECT (SELECT count(*) FROM index_changes) + "
                f"max(0, ifnull((SELECT max(id) FROM events), 0) - {_MARK})"
            )
        )

    def next(self, source: MemoryTable, limit: int) -> list[int]:
        """Row numbers that changed, the newest first; then events that are new, in order."""
        rows = self._store.rows(
            "SELECT number FROM index_changes WHERE source = ? ORDER BY number DESC LIMIT ?",
            (int(source), limit),
        )
        if source is MemoryTable.EVENT and not rows:
            sql = f"SELECT id FROM events WHERE id > {_MARK} ORDER BY id LIMIT ?"
            rows = self._store.rows(sql, (limit,))
        return [number for (number,) in rows]

    def done(self, source: MemoryTable, numbers: Sequence[int]) -> None:
        self._store.run(
            "DELETE FROM index_changes WHERE source = ? "
            "AND number IN (SELECT value FROM json_each(?))",
            (int(source), json.dumps(numbers)),
        )
        if source is MemoryTable.EVENT:
            sql = f"INSERT OR REPLACE INTO index_marks VALUES ('events', max(?, {_MARK}))"
            self._store.run(sql, (max(numbers),))

    def has_changes(self, source: MemoryTable) -> bool:
        """Whether something that was indexed has since changed or gone."""
        sql = "SELECT 1 FROM index_changes WHERE source = ? LIMIT 1"
        return bool(self._store.value(sql, (int(source),)))

    def start_over(self) -> None:
        run = self._store.run
        run("DELETE FROM index_marks WHERE name = 'events'")
        run("DELETE FROM index_changes")
        run("INSERT INTO index_changes SELECT 0, id FROM items")
        run("INSERT INTO index_changes SELECT 1, id FROM episodes")


@contextmanager
def writing_within(store: Store, seconds: float) -> Iterator[None]:
    """A write that a reader can do without, so it gives up on a held lock sooner than usual."""
    usual = int(store.value("PRAGMA busy_timeout"))
    store.value(f"PRAGMA busy_timeout = {min(usual, int(seconds * 1000))}")
    try:
        with store.writing():
            yield
    finally:
        store.value(f"PRAGMA busy_timeout = {usual}")
