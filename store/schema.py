"""What a database file says of its own tables.

This is plain SQL: it reads SQLite's catalogue, which is right for a file of an older format too.
"""

from dataclasses import dataclass

from peewee import SqliteDatabase

from mind_tui.store.database import Store

DERIVED = "index_"
"""Begins the name of every table that can be rebuilt from the others."""
COUNTERS = "sqlite_sequence"
"""The highest id that each table has used. It travels too, so that no id is used twice."""
LOCAL_KEYS = "local_keys"
"""Signs checks and guards. It never travels, so a restored one needs approval again."""


@dataclass(frozen=True, slots=True)
class Reference:
    table: str
    column: str
    cascades: bool


def durable_tables(db: SqliteDatabase) -> dict[str, list[str]]:
    """Each table that holds what cannot be derived, with its columns. The counters come last."""
    found: dict[str, list[str]] = {}
    for table, column in db.execute_sql(
        "SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c "
        "WHERE m.type = 'table' AND m.name NOT GLOB ? AND m.name NOT GLOB 'sqlite_stat*' "
        "AND m.name != ? ORDER BY m.name = ?, m.name, c.cid",
        (f"{DERIVED}*", LOCAL_KEYS, COUNTERS),
    ):
        found.setdefault(table, []).append(column)
    return found


def references_to(store: Store, target: str) -> list[Reference]:
    """The columns that hold ids of `target`, derived tables aside."""
    rows = store.sql.rows(
        'SELECT m.name, k."from" AS source, k.on_delete '
        "FROM sqlite_master m, pragma_foreign_key_list(m.name) k "
        "WHERE m.type = 'table' AND k.\"table\" = ? AND m.name NOT GLOB ?",
        (target, f"{DERIVED}*"),
    )
    return [Reference(row.name, row.source, cascades=row.on_delete == "CASCADE") for row in rows]
