"""Changing what a backup holds, and leaving it in the format that it has."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from peewee import SqliteDatabase

from mind_tui.errors import MindError
from mind_tui.home import make_private
from mind_tui.store import transfer
from mind_tui.store.database import FAILURES, FILE, Store
from mind_tui.store.migrations.upgrade import BACKUPS, upgrade

_SCRATCH = "rewriting"


def own(home: Path) -> list[Path]:
    """With what a killed copy left. Only one process at a time may go on to rewrite them."""
    shutil.rmtree(home / _SCRATCH, ignore_errors=True)
    found = (home / BACKUPS).glob("*")
    return sorted(path for path in found if not path.name.endswith(("-wal", "-shm", "-journal")))


@contextmanager
def rewriting(home: Path, backup: Path) -> Iterator[Store]:
    """Its rows as a store of today's format. They then go into a new file that takes its place.

    So no old page survives. Derived tables are left out: opening or restoring it rebuilds them.
    """
    scratch, made = home / _SCRATCH, backup.stat()
    try:
        make_private(scratch)
        with closing(SqliteDatabase(str(backup))) as old:
            store_format = old.execute_sql("PRAGMA user_version").fetchone()[0]
            if not store_format:
                raise MindError("it is not a store")
            columns = transfer.tables(old)
            keys = old.execute_sql("SELECT name, key FROM local_keys").fetchall()
            with transfer.staged(scratch, store_format, transfer.read(old, columns)) as store:
                yield store
                _write(scratch / FILE, store_format, transfer.read(store.db, columns), keys)
        os.utime(scratch / FILE, (made.st_atime, made.st_mtime))
        for ending in ("-wal", "-shm"):
            Path(f"{backup}{ending}").unlink(missing_ok=True)
        (scratch / FILE).replace(backup)
    except FAILURES as error:
        raise MindError(str(error)) from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _write(
    path: Path, store_format: int, contents: Iterator[transfer.Rows], keys: list[sqlite3.Row]
) -> None:
    path.touch(mode=0o600)
    with closing(SqliteDatabase(str(path))) as db:
        upgrade(db, path, store_format)
        transfer.fill(db, contents)
        db.connection().executemany("INSERT INTO local_keys VALUES (?, ?)", keys)
        db.execute_sql(transfer.LESSONS_LEARNED)
