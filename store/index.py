"""The word index. All of it is derived, and can be dropped and built again."""

import json
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from mind_tui.domain.index import LENGTH_CLASSES, Document
from mind_tui.store.database import Store

_DOCUMENT = "d.key, d.shelf, d.length, d.terms, d.gist, d.session_id, d.position, d.asks"
_MERGED_AT_ONCE = 100
_EACH = "(SELECT value FROM json_each(?))"


class Index:
    def __init__(self, store: Store) -> None:
        self._store = store

    def frequencies(
        self, partitions: Sequence[int], terms: Sequence[str]
    ) -> dict[tuple[int, str], int]:
        """How many documents on each partition hold each term. Zeroes are left out."""
        rows = self._store.rows(
            f"SELECT shelf, term, documents FROM index_terms WHERE shelf IN {_EACH} "
            f"AND term IN {_EACH}",
            (json.dumps(partitions), json.dumps(terms, ensure_ascii=False)),
        )
        return {(partition, term): documents for partition, term, documents in rows}

    def completions(self, partitions: Sequence[int], start: str, limit: int) -> list[str]:
        """Terms that begin so, the commonest first."""
        rows = self._store.rows(
            f"SELECT term FROM (SELECT term, documents FROM index_terms WHERE shelf IN {_EACH} "
            "AND term >= ? AND term < ? LIMIT 5000) "
            "GROUP BY term ORDER BY sum(documents) DESC LIMIT ?",
            (json.dumps(partitions), start, start + "\U0010ffff", limit),
        )
        return [term for (term,) in rows]

    def sizes(self, partitions: Sequence[int] | None = None) -> dict[int, tuple[int, int]]:
        """The number of documents on each partition that has any, and their total length."""
        sql = "SELECT shelf, documents, length FROM index_shelves WHERE documents > 0"
        rows = (
            self._store.rows(sql)
            if partitions is None
            else self._store.rows(f"{sql} AND shelf IN {_EACH}", (json.dumps(partitions),))
        )
        return {partition: (documents, length) for partition, documents, length in rows}

    def postings(self, partition: int, term: str, limit: int) -> list[int]:
        """The newest postings of a term. One JSON array is much cheaper than as many rows."""
        found: list[int] = json.loads(
            self._store.value(
                "SELECT json_group_array(rowid) FROM (SELECT rowid FROM index_postings "
                "WHERE index_postings MATCH ? ORDER BY rowid DESC LIMIT ?)",
                (f'"{partition}x{term}"', limit),
            )
        )
        return found

    def documents(self, keys: Iterable[int]) -> list[Document]:
        sql = f"SELECT {_DOCUMENT} FROM index_documents d WHERE key IN {_EACH}"
        return [Document(*row) for row in self._store.rows(sql, (json.dumps(list(keys)),))]

    def neighbours(self, keys: Iterable[int], reach: int, known: Iterable[int]) -> list[Document]:
        """The events within `reach` places of these in their sessions, bar those known."""
        rows = self._store.rows(
            f"SELECT {_DOCUMENT} FROM index_documents d WHERE key IN ("
            "SELECT near.key FROM index_documents own JOIN index_documents near "
            "ON near.session_id = own.session_id "
            "AND near.position BETWEEN own.position - ? AND own.position + ? "
            f"WHERE own.key IN {_EACH} EXCEPT SELECT value FROM json_each(?))",
            (reach, reach, json.dumps(list(keys)), json.dumps(list(known))),
        )
        return [Document(*row) for row in rows]

    def replace(self, keys: Iterable[int], documents: Sequence[Document]) -> list[Document]:
        """Drop what is held under `keys`, add `documents`, and return what was dropped."""
        run_many, old = self._store.run_many, self.documents(keys)
        places = {document.key: (document.session_id, document.position) for document in old}
        counts: Counter[tuple[int, str]] = Counter()
        sizes: dict[int, tuple[int, int]] = {}
        rows: dict[int, list[tuple[int, str]]] = {-1: [], 1: []}
        for sign, changed in ((-1, old), (1, sorted(documents))):
            for document in changed:
                partition, distinct = document.partition, dict.fromkeys(document.terms.split())
                counts.update({(partition, term): sign for term in distinct})
                number, length = sizes.get(partition, (0, 0))
                sizes[partition] = (number + sign, length + sign * document.length)
                rank = min(15, bisect_left(LENGTH_CLASSES, document.length))
                tokens = " ".join(f"{partition}x{term}" for term in distinct)
                rows[sign].append((document.key * 16 + rank, tokens))
        run_many(
            "INSERT INTO index_postings (index_postings, rowid, terms) VALUES ('delete', ?, ?)",
            rows[-1],
        )
        run_many("INSERT INTO index_postings (rowid, terms) VALUES (?, ?)", rows[1])
        run_many("DELETE FROM index_documents WHERE key = ?", [(d.key,) for d in old])
        run_many(
            "INSERT INTO index_documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            self._placed(documents, places),
        )
        changes = sorted((*where, change) for where, change in counts.items() if change)
        run_many(
            "INSERT INTO index_terms VALUES (?, ?, ?) "
            "ON CONFLICT (shelf, term) DO UPDATE SET documents = documents + excluded.documents",
            changes,
        )
        run_many(
            "DELETE FROM index_terms WHERE shelf = ? AND term = ? AND documents <= 0",
            [(partition, term) for partition, term, change in changes if change < 0],
        )
        run_many(
            "INSERT INTO index_shelves VALUES (?, ?, ?) ON CONFLICT (shelf) DO UPDATE "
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
                before = self._store.value("SELECT total_changes()")
                self._store.run(merge, (pages,))
                changed = self._store.value("SELECT total_changes()") - before
            pages = _MERGED_AT_ONCE
            yield

    def is_sound(self) -> bool:
        """Whether the postings can be read and the totals agree with the documents."""
        self._store.run("INSERT INTO index_postings (index_postings) VALUES ('integrity-check')")
        counted = self._store.rows(
            "SELECT shelf, count(*), sum(length) FROM index_documents GROUP BY shelf"
        )
        return self.sizes() == {partition: (count, length) for partition, count, length in counted}

    def clear(self) -> None:
        # FTS5 cannot even open a table whose list of segments is damaged, so that is reset by hand.
        self._store.run("REPLACE INTO index_postings_data VALUES (10, zeroblob(7))")
        self._store.run("INSERT INTO index_postings (index_postings) VALUES ('delete-all')")
        for table in ("index_documents", "index_terms", "index_shelves"):
            self._store.run(f"DELETE FROM {table}")

    def _placed(
        self, documents: Sequence[Document], places: dict[int, tuple[int | None, int]]
    ) -> list[Document]:
        """An event keeps its place in its session, or takes the next."""
        last: dict[int, int] = {}
        for session, position in places.values():
            if session is not None:
                last[session] = max(position, last.get(session) or self._last_place(session))
        placed = []
        for document in sorted(documents):
            if (session := document.session_id) is not None:
                was_in, position = places.get(document.key, (None, 0))
                if was_in != session:
                    position = last[session] = (last.get(session) or self._last_place(session)) + 1
                document = document._replace(position=position)
            placed.append(document)
        return placed

    def _last_place(self, session: int) -> int:
        sql = "SELECT max(position) FROM index_documents WHERE session_id = ?"
        return int(self._store.value(sql, (session,)) or 0)
