"""Stored vectors, as a log that a cache in any process can follow, and the queue that feeds it.

This is plain SQL, like the word index that it keeps step with, and for the reason given there.
"""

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


class VectorChange(NamedTuple):
    id: int
    """Its place in the log."""
    key: int
    vector: bytes | None
    """None if the document has left the partition."""


class VectorLog:
    def __init__(self, store: Store) -> None:
        self._sql = store.sql

    def edition(self) -> Edition:
        value = self._sql.value("SELECT value FROM index_marks WHERE name = 'vectors'")
        return Edition(*json.loads(value)) if value else Edition("", 0.0, "")

    def start_over(self, model: str, baseline: float) -> None:
        for sql in (
            "DELETE FROM index_vectors",
            "DELETE FROM index_unembedded",
            "INSERT INTO index_unembedded (sort, key) "
            "SELECT shelf % 8, key FROM index_documents WHERE embeddable",
        ):
            self._sql.run(sql)
        edition = json.dumps(Edition(model, baseline, os.urandom(6).hex()))
        self._sql.run("INSERT OR REPLACE INTO index_marks VALUES ('vectors', ?)", (edition,))

    def since(self, partition: int, after: int) -> list[VectorChange]:
        """The next page of a partition's changes."""
        _, rows = self._sql.fetch(
            f"SELECT {', '.join(VectorChange._fields)} FROM index_vectors "
            "WHERE shelf = ? AND id > ? ORDER BY id LIMIT ?",
            (partition, after, _PAGE),
        )
        return list(map(VectorChange._make, rows))

    def waiting(self, limit: int, up_to: IndexKind = IndexKind.EVENT) -> list[int]:
        """Keys that lack a vector: beliefs first, and the newest first within each kind."""
        rows = self._sql.rows(
            "SELECT key FROM index_unembedded WHERE sort <= ? ORDER BY sort, key DESC LIMIT ?",
            (int(up_to), limit),
        )
        return [row.key for row in rows]

    def backlog(self) -> int:
        return int(self._sql.value("SELECT count(*) FROM index_unembedded"))

    def count(self) -> int:
        return int(self._sql.value("SELECT count(vector) FROM index_vectors"))

    def put(self, done: Sequence[int], vectors: Sequence[tuple[Document, bytes]]) -> None:
        self._unqueue(done)
        self._append(vectors)

    def follow(self, old: Sequence[Document], new: Sequence[Document]) -> None:
        """Keep step with the word index. A memory that only changed partition keeps its vector."""
        now = {document.key: document for document in new}
        changes: list[tuple[Document, bytes | None]] = []
        self._unqueue([document.key for document in old])
        for before in old:
            vector = self._sql.value(
                "SELECT vector FROM index_vectors WHERE key = ? AND shelf = ?",
                (before.key, before.partition),
            )
            if vector is None:
                continue
            changes.append((before, None))
            after = now.get(before.key)
            if after is not None and after.terms == before.terms:
                changes.append((now.pop(after.key), vector))
        self._append(changes)
        self._sql.run_many(
            "INSERT OR IGNORE INTO index_unembedded (sort, key) VALUES (?, ?)",
            [(int(d.sort), d.key) for d in now.values() if d.embeddable],
        )

    def _append(self, vectors: Sequence[tuple[Document, bytes | None]]) -> None:
        self._sql.run_many(
            "INSERT OR REPLACE INTO index_vectors (key, shelf, vector) VALUES (?, ?, ?)",
            [(document.key, document.partition, vector) for document, vector in vectors],
        )

    def _unqueue(self, keys: Sequence[int]) -> None:
        self._sql.run(
            "DELETE FROM index_unembedded WHERE sort IN (SELECT value FROM json_each(?)) "
            "AND key IN (SELECT value FROM json_each(?))",
            (json.dumps(list(IndexKind)), json.dumps(keys)),
        )
