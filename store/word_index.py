"""The word index, and what it has yet to take in. All of it is derived, and can be built again.

This is plain SQL. Peewee cannot give FTS5 its commands, and it takes about 0.4 ms to build a query,
which a prompt with no daemon would pay for each of some twenty statements here and in `vectors`.
"""

import json
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mind_tui.domain.index import LENGTH_CLASSES, Document, MemoryTable
from mind_tui.store.database import Store

_COLUMNS = ", ".join("shelf" if name == "partition" else name for name in Document._fields)
"""In the order of a `Document`, so that the hundreds which a search reads need no decoding."""
_MERGED_AT_ONCE = 100
_EACH = "(SELECT value FROM json_each(?))"
_LAST_INDEXED_EVENT = "ifnull((SELECT value FROM index_marks WHERE name = 'events'), 0)"


class PartitionSize(NamedTuple):
    documents: int
    length: int
    """Of all its documents, in terms."""


class WordIndex:
    def __init__(self, store: Store) -> None:
        self._store, self._sql = store, store.sql

    def frequencies(
        self, partitions: Sequence[int], terms: Sequence[str]
    ) -> dict[tuple[int, str], int]:
        """How many documents hold each term, by partition and term. Zeroes are left out."""
        rows = self._sql.rows(
            f"SELECT shelf, term, documents FROM index_terms WHERE shelf IN {_EACH} "
            f"AND term IN {_EACH}",
            (json.dumps(partitions), json.dumps(terms, ensure_ascii=False)),
        )
        return {(row.shelf, row.term): row.documents for row in rows}

    def completions(self, partitions: Sequence[int], start: str, limit: int) -> list[str]:
        """Terms that begin so, the commonest first."""
        rows = self._sql.rows(
            f"SELECT term FROM (SELECT term, documents FROM index_terms WHERE shelf IN {_EACH} "
            "AND term >= ? AND term < ? LIMIT 5000) "
            "GROUP BY term ORDER BY sum(documents) DESC LIMIT ?",
            (json.dumps(partitions), start, start + "\U0010ffff", limit),
        )
        return [row.term for row in rows]

    def sizes(self, partitions: Sequence[int] | None = None) -> dict[int, PartitionSize]:
        """Of each partition that has any documents."""
        sql = "SELECT shelf, documents, length FROM index_shelves WHERE documents > 0"
        if partitions is None:
            return self._sizes(sql)
        return self._sizes(f"{sql} AND shelf IN {_EACH}", json.dumps(partitions))

    def postings(self, partition: int, term: str, limit: int) -> list[int]:
        """The newest postings of a term. One JSON array is much cheaper than as many rows."""
        found: list[int] = json.loads(
            self._sql.value(
                "SELECT json_group_array(rowid) FROM (SELECT rowid FROM index_postings "
                "WHERE index_postings MATCH ? ORDER BY rowid DESC LIMIT ?)",
                (f'"{partition}x{term}"', limit),
            )
        )
        return found

    def documents(self, keys: Iterable[int]) -> list[Document]:
        return self._documents(_EACH, json.dumps(list(keys)))

    def neighbours(self, keys: Iterable[int], places: int, known: Iterable[int]) -> list[Document]:
        """The events within so many places of these in their sessions, bar those known."""
        near = (
            "(SELECT near.key FROM index_documents own JOIN index_documents near "
            "ON near.session_id = own.session_id "
            "AND near.position BETWEEN own.position - ? AND own.position + ? "
            f"WHERE own.key IN {_EACH} EXCEPT SELECT value FROM json_each(?))"
        )
        return self._documents(near, places, places, json.dumps([*keys]), json.dumps([*known]))

    def replace(self, keys: Iterable[int], documents: Sequence[Document]) -> list[Document]:
        """Drop what is held under `keys`, add `documents`, and return what was dropped."""
        run_many, old = self._sql.run_many, self.documents(keys)
        counts: Counter[tuple[int, str]] = Counter()
        sizes: dict[int, tuple[int, int]] = {}
        postings: dict[int, list[tuple[int, str]]] = {-1: [], 1: []}
        for sign, changed in ((-1, old), (1, sorted(documents))):
            for document in changed:
                partition, distinct = document.partition, dict.fromkeys(document.terms.split())
                counts.update({(partition, term): sign for term in distinct})
                number, length = sizes.get(partition, (0, 0))
                sizes[partition] = (number + sign, length + sign * document.length)
                rank = min(15, bisect_left(LENGTH_CLASSES, document.length))
                tokens = " ".join(f"{partition}x{term}" for term in distinct)
                postings[sign].append((document.key * 16 + rank, tokens))
        run_many(
            "INSERT INTO index_postings (index_postings, rowid, terms) VALUES ('delete', ?, ?)",
            postings[-1],
        )
        run_many("INSERT INTO index_postings (rowid, terms) VALUES (?, ?)", postings[1])
        run_many("DELETE FROM index_documents WHERE key = ?", [(d.key,) for d in old])
        run_many(
            f"INSERT INTO index_documents ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            self._positioned(documents, old),
        )
        changes = sorted((*where, change) for where, change in counts.items() if change)
        run_many(
            "INSERT INTO index_terms (shelf, term, documents) VALUES (?, ?, ?) "
            "ON CONFLICT (shelf, term) DO UPDATE SET documents = documents + excluded.documents",
            changes,
        )
        run_many(
            "DELETE FROM index_terms WHERE shelf = ? AND term = ? AND documents <= 0",
            [(partition, term) for partition, term, change in changes if change < 0],
        )
        run_many(
            "INSERT INTO index_shelves (shelf, documents, length) VALUES (?, ?, ?) "
            "ON CONFLICT (shelf) DO UPDATE "
            "SET documents = documents + excluded.documents, length = length + excluded.length",
            [(partition, *size) for partition, size in sizes.items()],
        )
        return old

    def compact(self) -> Iterator[None]:
        """Merge FTS5's segments, a little at each step. Until then a deleted term stays."""
        merge = "INSERT INTO index_postings (index_postings, rank) VALUES ('merge', ?)"
        pages, changed = -_MERGED_AT_ONCE, 2  # a negative number takes in every segment
        while changed >= 2:
            with self._store.writing():
                connection = self._store.db.connection()
                before = connection.total_changes
                self._sql.run(merge, (pages,))
                changed = connection.total_changes - before
            pages = _MERGED_AT_ONCE
            yield

    def is_sound(self) -> bool:
        """Whether the postings can be read and the totals agree with the documents."""
        self._sql.run("INSERT INTO index_postings (index_postings) VALUES ('integrity-check')")
        return self.sizes() == self._sizes(
            "SELECT shelf, count(*) AS documents, sum(length) AS length "
            "FROM index_documents GROUP BY shelf"
        )

    def clear(self) -> None:
        # FTS5 cannot even open a table whose list of segments is damaged, so that is reset by hand.
        self._sql.run("REPLACE INTO index_postings_data VALUES (10, zeroblob(7))")
        self._sql.run("INSERT INTO index_postings (index_postings) VALUES ('delete-all')")
        for table in ("index_documents", "index_terms", "index_shelves"):
            self._sql.run(f"DELETE FROM {table}")

    def _sizes(self, sql: str, *params: object) -> dict[int, PartitionSize]:
        rows = self._sql.rows(sql, params)
        return {row.shelf: PartitionSize(row.documents, row.length) for row in rows}

    def _documents(self, keys: str, *params: object) -> list[Document]:
        sql = f"SELECT {_COLUMNS} FROM index_documents WHERE key IN {keys}"
        _, rows = self._sql.fetch(sql, params)
        return list(map(Document._make, rows))

    def _positioned(self, documents: Sequence[Document], old: Sequence[Document]) -> list[Document]:
        """An event keeps its position in its session, or takes the next."""
        before = {document.key: document for document in old}
        last: dict[int, int] = {}
        for document in old:
            if (session := document.session_id) is not None:
                last[session] = max(document.position, last.get(session) or self._last(session))
        positioned = []
        for document in sorted(documents):
            if (session := document.session_id) is not None:
                if (was := before.get(document.key)) and was.session_id == session:
                    position = was.position
                else:
                    position = last[session] = (last.get(session) or self._last(session)) + 1
                document = document._replace(position=position)
            positioned.append(document)
        return positioned

    def _last(self, session: int) -> int:
        sql = "SELECT max(position) FROM index_documents WHERE session_id = ?"
        return int(self._sql.value(sql, (session,)) or 0)


class IndexBacklog:
    """Triggers queue the rows that change. New events are those past a mark."""

    def __init__(self, store: Store) -> None:
        self._sql = store.sql

    def size(self) -> int:
        """An upper bound: event ids can have gaps."""
        return int(
            self._sql.value(
                "SELECT (SELECT count(*) FROM index_changes) + "
                f"max(0, ifnull((SELECT max(id) FROM events), 0) - {_LAST_INDEXED_EVENT})"
            )
        )

    def next(self, table: MemoryTable, limit: int) -> list[int]:
        """Row numbers that changed, the newest first; then events that are new, in order."""
        rows = self._changes(table, limit)
        if table is MemoryTable.EVENT and not rows:
            sql = f"SELECT id FROM events WHERE id > {_LAST_INDEXED_EVENT} ORDER BY id LIMIT ?"
            return [row.id for row in self._sql.rows(sql, (limit,))]
        return rows

    def done(self, table: MemoryTable, numbers: Sequence[int]) -> None:
        sql = f"DELETE FROM index_changes WHERE source = ? AND number IN {_EACH}"
        self._sql.run(sql, (int(table), json.dumps(numbers)))
        if table is MemoryTable.EVENT:
            sql = f"REPLACE INTO index_marks VALUES ('events', max(?, {_LAST_INDEXED_EVENT}))"
            self._sql.run(sql, (max(numbers),))

    def has_changes(self, table: MemoryTable) -> bool:
        """Whether something that was indexed has since changed or gone."""
        return bool(self._changes(table, 1))

    def start_over(self) -> None:
        for sql in (
            "DELETE FROM index_marks WHERE name = 'events'",
            "DELETE FROM index_changes",
            f"INSERT INTO index_changes SELECT {MemoryTable.ITEM:d}, id FROM items",
            f"INSERT INTO index_changes SELECT {MemoryTable.EPISODE:d}, id FROM episodes",
        ):
            self._sql.run(sql)

    def _changes(self, table: MemoryTable, limit: int) -> list[int]:
        sql = "SELECT number FROM index_changes WHERE source = ? ORDER BY number DESC LIMIT ?"
        return [row.number for row in self._sql.rows(sql, (int(table), limit))]
