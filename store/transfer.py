"""The whole store as rows, out and in: exports, restores, and rewriting a backup.

Derived tables stay behind, since they are rebuilt. This is plain SQL, because the rows may be of
an older format than the models describe, and must pass through exactly as they are stored.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from peewee import SqliteDatabase

from mind_tui.errors import MindError, Refused, StoreError
from mind_tui.home import make_private
from mind_tui.store import migrations
from mind_tui.store.database import FAILURES, FILE, Store
from mind_tui.store.migrations.upgrade import BACKUPS, copy, upgrade
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.work import EventRow
from mind_tui.store.schema import COUNTERS, DERIVED, LOCAL_KEYS, durable_tables

SQLITE_HEADER = b"SQLite format 3\0"

_SCRATCH = "rewriting"
_NOT_DERIVED = f"WHERE name NOT GLOB '{DERIVED}*'"
_LESSONS_LEARNED = "UPDATE index_lessons SET due = 0"
"""What restored episodes had to teach is already in the restored K-lines."""


@dataclass(frozen=True, slots=True)
class TableRows:
    table: str
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]


def dump(store: Store) -> Iterator[TableRows]:
    """One consistent state, however long the reader takes."""
    with store.reading():
        yield from _read(store.db, durable_tables(store.db))


def _read(db: SqliteDatabase, wanted: dict[str, list[str]]) -> Iterator[TableRows]:
    for table, columns in wanted.items():
        kept = _NOT_DERIVED if table == COUNTERS else ""
        sql = f'SELECT {_listed(columns)} FROM "{table}" NOT INDEXED {kept} ORDER BY 1'
        yield TableRows(table, columns, db.execute_sql(sql))


@contextmanager
def staged(folder: Path, store_format: int, contents: Iterable[TableRows]) -> Iterator[Store]:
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
                _fill(db, contents)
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
    if any(store.exists(row.select(row.id)) for row in (EventRow, ItemRow)):
        raise Refused(
            "a whole store is restored only into an empty one, and this one is in use. "
            "Set MIND_HOME to a new folder"
        )


def replace_contents(store: Store, source: Store) -> None:
    """All of it or none of it."""
    with store.writing():
        require_empty(store)
        store.sql.run("PRAGMA defer_foreign_keys = ON")
        derived = ("index_learning_cursors", "index_imports", "index_phrases")
        for table in (*durable_tables(store.db), LOCAL_KEYS, *derived):
            store.sql.run(f'DELETE FROM "{table}"')
        _fill(store.db, dump(source))
        store.sql.run(_LESSONS_LEARNED)


def _fill(db: SqliteDatabase, contents: Iterable[TableRows]) -> None:
    known = durable_tables(db)
    with db.atomic():
        for each in contents:
            table, columns = each.table, each.columns
            if table not in known or not set(columns) <= set(known[table]):
                raise MindError(f"it holds a table or column that its format lacks: {table}")
            if table == COUNTERS:
                db.execute_sql(f"DELETE FROM {COUNTERS} {_NOT_DERIVED}")
            marks = ", ".join("?" * len(columns))
            sql = f'INSERT INTO "{table}" ({_listed(columns)}) VALUES ({marks})'
            db.connection().executemany(sql, each.rows)
        orphans = db.execute_sql('SELECT "table", parent FROM pragma_foreign_key_check LIMIT 1')
        for table, parent in orphans.fetchall():
            raise MindError(f"a row of {table} points at a row of {parent} that is missing")


def is_backup(start: bytes) -> bool:
    """Whether a file that starts with these bytes is a store, and not some other database."""
    return start.startswith(SQLITE_HEADER) and b"item_tombstones" in start


def own_backups(home: Path) -> list[Path]:
    """With what a killed copy left. Only one process at a time may go on to rewrite them."""
    shutil.rmtree(home / _SCRATCH, ignore_errors=True)
    found = (home / BACKUPS).glob("*")
    return sorted(path for path in found if not path.name.endswith(("-wal", "-shm", "-journal")))


@contextmanager
def rewriting_backup(home: Path, backup: Path) -> Iterator[Store]:
    """Its rows as a store of today's format. They then go into a new file that takes its place.

    So no old page survives. Derived tables are left out: opening or restoring it rebuilds them.
    """
    scratch, made = home / _SCRATCH, backup.stat()
    try:
        make_private(scratch)
        with closing(SqliteDatabase(str(backup))) as old:
            store_format = old.user_version
            if not store_format:
                raise MindError("it is not a store")
            columns = durable_tables(old)
            keys = old.execute_sql("SELECT name, key FROM local_keys").fetchall()
            with staged(scratch, store_format, _read(old, columns)) as store:
                yield store
                _write_backup(scratch / FILE, store_format, _read(store.db, columns), keys)
        os.utime(scratch / FILE, (made.st_atime, made.st_mtime))
        for ending in ("-wal", "-shm"):
            Path(f"{backup}{ending}").unlink(missing_ok=True)
        (scratch / FILE).replace(backup)
    except FAILURES as error:
        raise MindError(str(error)) from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _write_backup(
    path: Path, store_format: int, contents: Iterator[TableRows], keys: list[sqlite3.Row]
) -> None:
    path.touch(mode=0o600)
    with closing(SqliteDatabase(str(path))) as db:
        upgrade(db, path, store_format)
        _fill(db, contents)
        db.connection().executemany("INSERT INTO local_keys VALUES (?, ?)", keys)
        db.execute_sql(_LESSONS_LEARNED)


def _listed(columns: Sequence[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)
