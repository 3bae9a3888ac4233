"""The store as a file: whether it is whole, rewriting a damaged one, and compacting it.

This is plain SQL: PRAGMAs, `VACUUM` and SQLite's catalogue, for which Peewee has no queries.
"""

import shutil
import sqlite3
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from mind_tui.errors import StoreBusy, StoreError
from mind_tui.home import make_private
from mind_tui.store.database import Store, explain
from mind_tui.store.schema import COUNTERS, DERIVED


def damage(store: Store) -> str | None:
    """The first thing that SQLite finds wrong, in its own words."""
    try:
        report: str = store.sql.value("PRAGMA integrity_check(1)")
        if report != "ok":
            return report.removeprefix("*** in database main ***").strip()
        for row in store.sql.rows("SELECT * FROM pragma_foreign_key_check LIMIT 1"):
            return f"a row of {row.table} refers to a missing row of {row.parent}"
        if missing := _expected_parts() - _parts(store):
            return f"{min(missing)} is missing"
    except StoreBusy:
        raise
    except StoreError as error:
        return str(error.__cause__ or error)
    return None


def is_readable(store: Store) -> bool:
    """Quicker than `damage`: whether its pages are whole."""
    return bool(store.sql.value("PRAGMA quick_check(1)") == "ok")


def rewrite(path: Path, keep_as: Path) -> None:
    """Copy every row into a fresh store and put that in place, keeping the old bytes as `keep_as`.

    A derived table that cannot be read is left empty. If any other cannot, nothing is changed.
    """
    with tempfile.TemporaryDirectory(prefix="repair-", dir=path.parent) as scratch:
        # Before connecting: closing any descriptor of the file would drop SQLite's locks on it.
        kept = [Path(scratch, keep_as.name + ending) for ending in ("", "-wal")]
        shutil.copy(path, kept[0])
        with suppress(FileNotFoundError):
            shutil.copy(f"{path}-wal", kept[1])
        fresh = Store(Path(scratch, "fresh"))
        try:
            with closing(sqlite3.connect(path, timeout=3, isolation_level=None)) as old:
                old.execute("PRAGMA locking_mode = EXCLUSIVE")
                old.execute("PRAGMA cell_size_check = ON")
                old.executescript("BEGIN IMMEDIATE; COMMIT")
                _copy_rows(old, fresh)
                if found := damage(fresh):
                    raise StoreError(f"{path} has lost rows: {found}. It was left as it is.")
                make_private(keep_as.parent)
                for copy in filter(Path.exists, kept):
                    copy.replace(keep_as.with_name(copy.name))
                # Page by page under SQLite's lock, so a kill leaves the old store or the new.
                with closing(sqlite3.connect(fresh.path)) as new:
                    new.backup(old)
        except sqlite3.Error as error:
            raise explain(error, path) from error
        finally:
            fresh.close()


def size(store: Store) -> int:
    """In bytes."""
    sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return int(store.sql.value(sql))


def compact(store: Store, timeout: float = 10.0) -> str | None:
    """Rewrite the file and empty its log. Returns what hindered it, if anything.

    That frees disk space, and destroys deleted words. `secure_delete` is not enough for those: a
    page that SQLite has rearranged keeps old cells in its middle.
    """
    in_use = "another process is reading the store"
    if not _empty_log(store, timeout):
        return in_use
    try:
        store.sql.run("VACUUM")
    except StoreError as error:
        return f"the store could not be rewritten ({str(error).rstrip('.')})"
    return None if _empty_log(store, timeout) else in_use


def _empty_log(store: Store, timeout: float) -> bool:
    """In short tries, because writers queue behind a checkpoint that waits for a reader."""
    deadline = time.monotonic() + timeout
    with closing(sqlite3.connect(store.path, timeout=0.05)) as db:
        db.execute("PRAGMA wal_checkpoint(PASSIVE)")
        db.row_factory = sqlite3.Row
        while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()["busy"]:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.2)
    return True


def _parts(store: Store) -> set[str]:
    return {f"{part.type} {part.name}" for part in _catalogue(store)}


def _catalogue(store: Store) -> list[Any]:
    return store.sql.rows("SELECT type, name, sql FROM sqlite_master")


def _expected_parts() -> set[str]:
    try:
        with tempfile.TemporaryDirectory() as scratch, closing(Store(Path(scratch))) as fresh:
            return _parts(fresh)
    except (OSError, StoreError):  # no room to compare, which is no fault of the store's
        return set()


def _copy_rows(old: sqlite3.Connection, fresh: Store) -> None:
    tables = [part for part in _catalogue(fresh) if part.type == "table" and part.name != COUNTERS]
    virtual = tuple(table.name for table in tables if table.sql.startswith("CREATE VIRTUAL"))
    names = [table.name for table in tables if not table.name.startswith(virtual)]
    fresh.sql.run("PRAGMA foreign_keys = OFF")
    with fresh.writing():
        # The derived tables last: triggers have by then queued the work that refills a lost one.
        for name in sorted(names, key=lambda name: name.startswith(DERIVED)):
            try:
                with fresh.writing():
                    _copy_table(old, fresh, name)
            except (StoreError, sqlite3.Error) as error:
                if not name.startswith(DERIVED):
                    raise StoreError(
                        f"The table {name} is damaged ({error.__cause__ or error}), and it holds "
                        "what cannot be rebuilt. The store was left as it is."
                    ) from None
        fresh.sql.run(f"DELETE FROM {COUNTERS}")
        _copy_table(old, fresh, COUNTERS)


def _copy_table(old: sqlite3.Connection, fresh: Store, name: str) -> None:
    columns = [f'"{column.name}"' for column in fresh.db.get_columns(name)]
    listed, marks = ", ".join(columns), ", ".join("?" * len(columns))
    rows = old.execute(f'SELECT {listed} FROM "{name}" NOT INDEXED')
    fresh.sql.run_many(f'INSERT OR REPLACE INTO "{name}" ({listed}) VALUES ({marks})', rows)
