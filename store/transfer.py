"""The whole store as rows, out and in. Derived tables stay behind: they are rebuilt."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from peewee import SqliteDatabase

from mind_tui.errors import MindError, Refused, StoreError
from mind_tui.store import migrations
from mind_tui.store.database import FILE, Store
from mind_tui.store.migrations.upgrade import copy, upgrade

_COUNTERS = "sqlite_sequence"
"""Travels too, so that an id is not reused after a restore."""
_LOCAL = "local_keys"
"""Signs the approvals of checks. Without it, a restored check needs approval again."""
LESSONS_LEARNED = "UPDATE index_lessons SET due = 0"
"""What restored episodes had to teach is already in the restored K-lines."""


class Rows(NamedTuple):
    table: str
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]


def tables(db: SqliteDatabase) -> dict[str, list[str]]:
    """Each table that holds what cannot be derived, with its columns. The counters come last."""
    found: dict[str, list[str]] = {}
    for table, column in db.execute_sql(
        "SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c "
        "WHERE m.type = 'table' AND m.name NOT GLOB 'index_*' AND m.name NOT GLOB 'sqlite_stat*' "
        "AND m.name != ? ORDER BY m.name = ?, m.name, c.cid",
        (_LOCAL, _COUNTERS),
    ):
        found.setdefault(table, []).append(column)
    return found


def dump(store: Store) -> Iterator[Rows]:
    """One consistent state, however long the reader takes."""
    with store.reading():
        yield from read(store.db, tables(store.db))


def read(db: SqliteDatabase, wanted: dict[str, list[str]]) -> Iterator[Rows]:
    for table, columns in wanted.items():
        kept = "WHERE name NOT GLOB 'index_*'" if table == _COUNTERS else ""
        sql = f'SELECT {_listed(columns)} FROM "{table}" NOT INDEXED {kept} ORDER BY 1'
        yield Rows(table, columns, db.execute_sql(sql))


@contextmanager
def staged(folder: Path, store_format: int, contents: Iterable[Rows]) -> Iterator[Store]:
    """A scratch store built in the format that the rows came from, then migrated like any other."""
    if store_format > migrations.FORMAT:
        raise MindError(
            f"it holds store format {store_format}, and this Mind reads up to "
            f"{migrations.FORMAT}. Upgrade Mind"
        )
    with TemporaryDirectory(prefix="restoring-", dir=folder) as scratch:
        path = Path(scratch, FILE)
        with closing(SqliteDatabase(str(path), pragmas={"synchronous": 0})) as db:
            upgrade(db, path, store_format)
            try:
                fill(db, contents)
            except (sqlite3.IntegrityError, sqlite3.ProgrammingError, OverflowError) as error:
                raise MindError(f"its rows do not fit the store ({error})") from None
        with closing(Store(Path(scratch))) as store:
            yield store


@contextmanager
def staged_copy(folder: Path, backup: Path) -> Iterator[Store]:
    """A backup, opened without changing it."""
    with TemporaryDirectory(prefix="restoring-", dir=folder) as scratch:
        try:
            copy(backup, Path(scratch, FILE))
            store = Store(Path(scratch))
        except (sqlite3.Error, StoreError) as error:
            cause = str(error).replace(str(Path(scratch, FILE)), "it")
            raise MindError(f"not a backup that can be read: {cause}") from None
        with closing(store):
            yield store


def require_empty(store: Store) -> None:
    if store.value("SELECT 1 FROM events UNION ALL SELECT 1 FROM items LIMIT 1"):
        raise Refused(
            "a whole store is restored only into an empty one, and this one is in use. "
            "Set MIND_HOME to a new folder"
        )


def replace_contents(store: Store, source: Store) -> None:
    """All of it or none of it."""
    with store.writing():
        require_empty(store)
        store.run("PRAGMA defer_foreign_keys = ON")
        derived = ("index_learning_cursors", "index_imports", "index_phrases")
        for table in (*tables(store.db), _LOCAL, *derived):
            store.run(f'DELETE FROM "{table}"')
        fill(store.db, dump(source))
        store.run(LESSONS_LEARNED)


def fill(db: SqliteDatabase, contents: Iterable[Rows]) -> None:
    known = tables(db)
    with db.atomic():
        for table, columns, rows in contents:
            if table not in known or not set(columns) <= set(known[table]):
                raise MindError(f"it holds a table or column that its format lacks: {table}")
            if table == _COUNTERS:
                db.execute_sql(f"DELETE FROM {_COUNTERS} WHERE name NOT GLOB 'index_*'")
            marks = ", ".join("?" * len(columns))
            sql = f'INSERT INTO "{table}" ({_listed(columns)}) VALUES ({marks})'
            db.connection().executemany(sql, rows)
        if orphan := db.execute_sql("PRAGMA foreign_key_check").fetchone():
            raise MindError(f"a row of {orphan[0]} points at a row of {orphan[2]} that is missing")


def _listed(columns: Sequence[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)
