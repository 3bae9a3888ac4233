"""Reading how items stand to one another, and which are about the same subject."""

from collections.abc import Callable, Iterable

from mind_tui.domain.items import Tie
from mind_tui.language.tokens import fold
from mind_tui.store import standing
from mind_tui.store.database import Store
from mind_tui.store.models.items import LinkRow

_PER_TERM = 200


class Links:
    def __init__(self, store: Store) -> None:
        self._store = store

    def targets(self, item: int, *ties: Tie) -> list[int]:
        return self._ends("other_id", "item_id", item, ties)

    def sources(self, item: int, *ties: Tie) -> list[int]:
        return self._ends("item_id", "other_id", item, ties)

    def between(self, one: int, other: int) -> list[tuple[int, Tie]]:
        """The links in either direction, each with its row."""
        pair = LinkRow.item_id.in_((one, other)) & LinkRow.other_id.in_((one, other))
        rows = self._store.fetch(LinkRow.select(LinkRow.id, LinkRow.tie).where(pair))
        return [(number, Tie(tie)) for number, tie in rows]

    def touching(self, item: int, tie: Tie) -> list[tuple[int, int]]:
        """Each link of that sort in either direction: its row, and the item at the other end."""
        return self._store.rows(
            "SELECT id, other_id FROM links WHERE item_id = ?1 AND +tie = ?2 "
            "UNION SELECT id, item_id FROM links WHERE other_id = ?1 AND +tie = ?2",
            (item, tie),
        )

    def open_conflicts(self, item: int) -> list[int]:
        rows = self._store.rows(
            "SELECT DISTINCT o.id FROM items i CROSS JOIN links l "
            "ON l.item_id = i.id OR l.other_id = i.id "
            "CROSS JOIN items o ON o.id = l.item_id + l.other_id - i.id "
            f"WHERE i.id = ? AND +{standing.OPEN_CONFLICT} ORDER BY o.id",
            (item,),
        )
        return [number for (number,) in rows]

    def disputed_in(self, project_id: int | None) -> set[int]:
        """The global beliefs that a claim of this project disputes."""
        rows = self._store.rows(
            "SELECT i.id FROM links l CROSS JOIN items o ON o.id IN (l.item_id, l.other_id) "
            "CROSS JOIN items i ON i.id = l.item_id + l.other_id - o.id "
            f"WHERE o.project_id = ? AND i.project_id IS NULL AND {standing.OPEN_CONFLICT} "
            f"{standing.MAY_DISPUTE}",
            (project_id,),
        )
        return {number for (number,) in rows}

    def _ends(self, wanted: str, given: str, item: int, ties: tuple[Tie, ...]) -> list[int]:
        rows = self._store.rows(
            f"SELECT DISTINCT {wanted} FROM links "
            f"WHERE {given} = ? AND +tie IN ({', '.join('?' * len(ties))}) ORDER BY id",
            (item, *ties),
        )
        return [number for (number,) in rows]


class Subjects:
    """A derived index from the terms of a belief's subject to the belief."""

    def __init__(self, store: Store, terms_of: Callable[[str], Iterable[str]]) -> None:
        self._store = store
        self._terms_of = terms_of

    def due(self) -> int:
        return int(self._store.value("SELECT count(*) FROM index_subjects_due"))

    def catch_up(self, limit: int = 2000) -> int:
        with self._store.writing():
            rows = self._store.rows(
                "SELECT d.item_id, coalesce(i.project_id, 0), i.text, i.kind "
                "FROM index_subjects_due d JOIN items i ON i.id = d.item_id "
                "ORDER BY d.item_id DESC LIMIT ?",
                (limit,),
            )
            done = [(row[0],) for row in rows]
            self._store.run_many("DELETE FROM index_subjects WHERE item_id = ?", done)
            self._store.run_many("DELETE FROM index_subjects_due WHERE item_id = ?", done)
            self._store.run_many(
                "INSERT OR IGNORE INTO index_subjects VALUES (?, ?, ?)",
                (
                    (term, scope, item)
                    for item, scope, text, kind in rows
                    if kind != "skill"
                    for term in self._terms_of(text)
                ),
            )
            self._store.run_many(
                "INSERT OR REPLACE INTO index_folded VALUES (?, ?)",
                ((item, fold(text)) for item, _, text, _ in rows if not text.isascii()),
            )
        return len(rows)

    def rebuild(self) -> None:
        with self._store.writing():
            self._store.run("DELETE FROM index_subjects")
            self._store.run("INSERT OR IGNORE INTO index_subjects_due SELECT id FROM items")

    def near(self, text: str, project_id: int | None, limit: int = 60) -> list[int]:
        """The beliefs in scope that share most with the text; a rare term counts for more.

        Only a term's newest entries are read, so the cost does not grow with the store.
        """
        self.catch_up()
        scores: dict[int, float] = {}
        for term in self._terms_of(text):
            for scope in {0, project_id or 0}:
                rows = self._store.rows(
                    "SELECT item_id FROM index_subjects WHERE term = ? AND scope = ? "
                    "ORDER BY item_id DESC LIMIT ?",
                    (term, scope, _PER_TERM),
                )
                for (item,) in rows:
                    scores[item] = scores.get(item, 0) + len(rows) ** -0.5
        return sorted(scores, key=lambda item: (-scores[item], -item))[:limit]
