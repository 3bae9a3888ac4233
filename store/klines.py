"""Stored K-lines and their links."""

import json
from collections.abc import Collection
from typing import Any

from mind_tui.domain.ids import Prefix
from mind_tui.domain.society import StoredKLine
from mind_tui.store.database import Store

_SELECT = """
SELECT k.id, k.project_id, k.form, k.symbol, k.parts, k.learned, k.agents,
       l.item_id, i.kind, l.episode_id, l.weight
FROM klines k LEFT JOIN kline_links l ON l.kline_id = k.id LEFT JOIN items i ON i.id = l.item_id
"""
_IN_HAND = 10
_IN_SCOPE = "(k.project_id IS NULL OR k.project_id = ?)"


class KLines:
    def __init__(self, store: Store) -> None:
        self._store = store

    def under(
        self, keys: Collection[str], project_id: int | None, least: float = 0.0
    ) -> list[StoredKLine]:
        """Those in scope that are filed under any of these keys, without their fainter links."""
        clause = (
            f"k.lookup IN (SELECT value FROM json_each(?)) AND {_IN_SCOPE} "
            "AND coalesce(l.weight, 1) >= ?"
        )
        return self._where(clause, (json.dumps(list(keys)), project_id, least))

    def in_scope(self, project_id: int | None, *, everywhere: bool = False) -> list[StoredKLine]:
        return self._where(f"? OR {_IN_SCOPE}", (everywhere, project_id))

    def get(self, number: int) -> StoredKLine | None:
        return next(iter(self._where("k.id = ?", (number,))), None)

    def work_in_hand(
        self, client: str, session: str, project_id: int | None
    ) -> tuple[list[str], list[str]]:
        """The files that a session has just changed, and the commands that it has just run."""
        rows = self._store.rows(
            "SELECT e.files, e.commands FROM sessions s JOIN episodes e ON e.session_id = s.id "
            "WHERE s.client = ? AND s.name = ? AND +e.project_id = ? "
            "AND (e.files != '[]' OR e.commands != '[]') ORDER BY e.started_at DESC LIMIT 1",
            (client, session, project_id),
        )
        files, runs = map(json.loads, rows[0] if rows else ("[]", "[]"))
        return files[-_IN_HAND:], [command for _, command, _ in runs[-_IN_HAND:]]

    def link_rows(self, number: int) -> list[int]:
        rows = self._store.rows("SELECT id FROM kline_links WHERE kline_id = ?", (number,))
        return [row for (row,) in rows]

    def add_learned(self, columns: dict[str, Any]) -> int:
        """Learning is not journalled: it is nobody's decision, and any K-line can be removed."""
        sql = f"INSERT INTO klines ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        return self._store.run(sql, list(columns.values())).lastrowid or 0

    def weigh(self, number: int, item: int, weight: float) -> None:
        """Set a learned link. At 0 it goes, and a K-line goes with its last link."""
        run = self._store.run
        run("DELETE FROM kline_links WHERE kline_id = ? AND item_id = ?", (number, item))
        if weight > 0:
            sql = "INSERT INTO kline_links (kline_id, item_id, weight) VALUES (?, ?, ?)"
            run(sql, (number, item, weight))
        else:
            run(
                "DELETE FROM klines WHERE id = ?1 AND learned "
                "AND NOT EXISTS (SELECT 1 FROM kline_links WHERE kline_id = ?1)",
                (number,),
            )

    def _where(self, clause: str, params: tuple[Any, ...]) -> list[StoredKLine]:
        found: dict[int, StoredKLine] = {}
        for row in self._store.rows(f"{_SELECT} WHERE {clause} ORDER BY k.id, l.id", params):
            number, project, form, symbol, parts, learned, agents, item, kind, episode, weight = row
            if number not in found:
                matched, woken = tuple(json.loads(parts)), tuple(json.loads(agents))
                found[number] = StoredKLine(
                    number, project, form, symbol, matched, bool(learned), woken, {}
                )
            if item is not None:
                prefix = Prefix.SKILL if kind == "skill" else Prefix.BELIEF
                found[number].links[prefix.of(item)] = weight
            elif episode is not None:
                found[number].links[Prefix.EPISODE.of(episode)] = weight
        return list(found.values())
