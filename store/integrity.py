"""Whether a store is whole, and rewriting one in which only derived data is damaged."""

import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from mind_tui.errors import StoreBusy, StoreError
from mind_tui.home import make_private
from mind_tui.store.database import Store, explain

DERIVED = "index_"

_IDS = "sqlite_sequence"
_COLUMNS = "SELECT name FROM pragma_table_info(?)"


def damage(store: Store) -> str | None:
    """The first thing that SQLite finds wrong, in its own words."""
    try:
        report: str = store.value("PRAGMA integrity_check(1)")
        if report != "ok":
            return report.removeprefix("*** in database main ***").strip()
        if broken := store.rows('SELECT "table", parent FROM pragma_foreign_key_check LIMIT 1'):
            return "a row of {} refers to a missing row of {}".format(*broken[0])
        if missing := _expected_parts() - _parts(store):
            return f"{min(missing)} is missing"
    except StoreBusy:
        raise
    except StoreError as error:
        return str(error.__cause__ or error)
    return None


def is_readable(store: Store) -> bool:
    """Quicker than `damage`: whether its pages are whole."""
    return bool(store.value("PRAGMA quick_check(1)") == "ok")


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


def _parts(store: Store) -> set[str]:
    return {name for (name,) in store.rows("SELECT type || ' ' || name FROM sqlite_master")}


def _expected_parts() -> set[str]:
    try:
        with tempfile.TemporaryDirectory() as scratch, closing(Store(Path(scratch))) as fresh:
            return _parts(fresh)
    except (OSError, StoreError):  # no room to compare, which is no fault of the store's
        return set()


def _copy_rows(old: sqlite3.Connection, fresh: Store) -> None:
    tables = fresh.rows("SELECT name FROM sqlite_master WHERE type = 'table' AND name != ?", [_IDS])
    virtual = fresh.rows("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL%'")
    names = [name for (name,) in tables if not name.startswith(tuple(v for (v,) in virtual))]
    fresh.run("PRAGMA foreign_keys = OFF")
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
        fresh.run(f"DELETE FROM {_IDS}")
        _copy_table(old, fresh, _IDS)


def _copy_table(old: sqlite3.Connection, fresh: Store, name: str) -> None:
    columns = [f'"{column}"' for (column,) in fresh.rows(_COLUMNS, [name])]
    listed, marks = ", ".join(columns), ", ".join("?" * len(columns))
    rows = old.execute(f'SELECT {listed} FROM "{name}" NOT INDEXED')
    fresh.run_many(f'INSERT OR REPLACE INTO "{name}" ({listed}) VALUES ({marks})', rows)
