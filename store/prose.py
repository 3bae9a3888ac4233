"""Where the store keeps people's words, and rewriting them wherever they are."""

import json
from collections.abc import Callable, Collection, Iterator
from typing import Any

from mind_tui.store.database import Store
from mind_tui.store.transfer import tables

COLUMNS = frozenset(
    (
        *("text", "quote", "command", "goal", "report", "reason", "summary", "action", "line"),
        *("output", "log", "stale", "target", "pattern", "task", "opening", "branch"),
    )
)
"""A column with one of these names holds prose. Statuses, ids and hashes are never rewritten."""
JSON_COLUMNS = frozenset(("body", "commands", "spec"))
_CHANGED_ROWS = ("before", "after")
_BATCH = 2000

Rewrite = Callable[[str], str]


def rewritten(column: str, value: Any, rewrite: Rewrite) -> Any:
    if not isinstance(value, str) or not value:
        return value
    if column in COLUMNS:
        return rewrite(value)
    if column not in JSON_COLUMNS and column not in _CHANGED_ROWS:
        return value
    try:
        old = json.loads(value)
    except ValueError:
        return rewrite(value)
    if column in _CHANGED_ROWS and isinstance(old, dict):
        new = {name: rewritten(name, inner, rewrite) for name, inner in old.items()}
    else:
        new = _within(old, rewrite)
    return value if new == old else json.dumps(new, ensure_ascii=False)


def rewrite_all(store: Store, rewrite: Rewrite, sparing: Collection[int] = ()) -> int:
    """Rewrite every table but the rows of the spared items. Returns how many rows changed."""
    changed = 0
    for table, all_columns in tables(store.db).items():
        columns = [c for c in all_columns if c in COLUMNS | JSON_COLUMNS or c in _CHANGED_ROWS]
        owner = "id" if table == "items" else "item_id" if "item_id" in all_columns else "NULL"
        for number, item, *old in (
            _rows(store, table, [owner, *map(_quoted, columns)]) if columns else ()
        ):
            new = [rewritten(c, value, rewrite) for c, value in zip(columns, old, strict=True)]
            if new != old and item not in sparing:
                assignments = ", ".join(f"{_quoted(column)} = ?" for column in columns)
                store.run(f'UPDATE "{table}" SET {assignments} WHERE rowid = ?', (*new, number))
                changed += 1
    return changed


def _rows(store: Store, table: str, columns: list[str]) -> Iterator[Any]:
    sql = f'SELECT rowid, {", ".join(columns)} FROM "{table}" WHERE rowid > ? ORDER BY 1 LIMIT ?'
    last = -1
    while batch := store.rows(sql, (last, _BATCH)):
        yield from batch
        last = batch[-1][0]


def _within(value: Any, rewrite: Rewrite) -> Any:
    if isinstance(value, dict):
        return {k: v if k == "base64" else _within(v, rewrite) for k, v in value.items()}
    if isinstance(value, list):
        return [_within(inner, rewrite) for inner in value]
    return rewrite(value) if isinstance(value, str) else value


def _quoted(column: str) -> str:
    return f'"{column}"'
