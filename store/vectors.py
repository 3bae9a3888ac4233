"""Stored vectors, as a log that a cache in any process can follow, and the queue that feeds it."""

import json
import os
from collections.abc import Sequence
from typing import NamedTuple

from mind_tui.domain.index import Document, IndexKind
from mind_tui.store.database import Store

_PAGE = 8192


class Edition(NamedTuple):
    model: str
    """The model that made the vectors. Empty before any has."""
    baseline: float
    """The cosine that it gives to texts with nothing in common."""
    token: str
    """Changes whenever the vectors start over."""


class VectorLog:
    def __init__(self, store: Store) -> None:
        self._store = store

    def edition(self) -> Edition:
        value = self._store.value("SELECT value FROM index_marks WHERE name = 'vectors'")
        return Edition(*json.loads(value)) if value else Edition("", 0.0, "")

    def start_over(self, model: str, baseline: float) -> None:
        run = self._store.run
        run("DELETE FROM index_vectors")
        run("DELETE FROM index_unembedded")
        run(
            "INSERT INTO index_unembedded SELECT shelf % 8, key FROM index_documents "
            "WHERE embeddable"
        )
        edition = json.dumps(Edition(model, baseline, os.urandom(6).hex()))
        run("INSERT OR REPLACE INTO index_marks VALUES ('vectors', ?)", (edition,))

    def since(self, partition: int, after: int) -> list[tuple[int, int, bytes | None]]:
        """The next page of a partition's changes: their place, key, and vector or None if gone."""
        return self._store.rows(
            "SELECT id, key, vector FROM index_vectors WHERE shelf = ? AND id > ? "
            "ORDER BY id LIMIT ?",
            (partition, after, _PAGE),
        )

    def waiting(self, limit: int, up_to: IndexKind = IndexKind.EVENT) -> list[int]:
        """Keys that lack a vector: beliefs first, and the newest first within each sort."""
        rows = self._store.rows(
            "SELECT key FROM index_unembedded WHERE sort <= ? ORDER BY sort, key DESC LIMIT ?",
            (int(up_to), limit),
        )
        return [key for (key,) in rows]

    def backlog(self) -> int:
        return int(self._store.value("SELECT count(*) FROM index_unembedded"))

    def count(self) -> int:
        return int(self._store.value("SELECT count(vector) FROM index_vectors"))

    def put(self, done: Sequence[int], vectors: Sequence[tuple[Document, bytes]]) -> None:
        self._unqueue(done)
        self._append([(document.key, document.partition, vector) for document, vector in vectors])

    def follow(self, old: Sequence[Document], new: Sequence[Document]) -> None:
        """Keep step with the word index. A memory that only changed partition keeps its vector."""
        now = {document.key: document for document in new}
        kept: list[tuple[int, int, bytes | None]] = []
        self._unqueue([document.key for document in old])
        for before in old:
            vector = self._store.value(
                "SELECT vector FROM index_vectors WHERE key = ? AND shelf = ?",
                (before.key, before.partition),
            )
            if vector is None:
                continue
            kept.append((before.key, before.partition, None))
            after = now.get(before.key)
            if after is not None and after.terms == before.terms:
                kept.append((after.key, now.pop(after.key).partition, vector))
        self._append(kept)
        self._store.run_many(
            "INSERT OR IGNORE INTO index_unembedded VALUES (?, ?)",
            [(int(d.sort), d.key) for d in now.values() if d.embeddable],
        )

    def _append(self, rows: Sequence[tuple[int, int, bytes | None]]) -> None:
        self._store.run_many(
            "INSERT OR REPLACE INTO index_vectors (key, shelf, vector) VALUES (?, ?, ?)", rows
        )

    def _unqueue(self, keys: Sequence[int]) -> None:
        self._store.run(
            "DELETE FROM index_unembedded WHERE sort IN (SELECT value FROM json_each(?)) "
            "AND key IN (SELECT value FROM json_each(?))",
            (json.dumps(list(IndexKind)), json.dumps(keys)),
        )
