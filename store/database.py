"""One SQLite file, shared by many processes and private to the user."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from peewee import PeeweeException, SqliteDatabase

from mind_tui import home as homes
from mind_tui.errors import StoreBusy, StoreError
from mind_tui.store import migrations
from mind_tui.store.engine import require_sqlite

FILE = "mind.db"
FAILURES = (sqlite3.Error, PeeweeException)
"""What a query may raise. `explain` turns one into a `StoreError`."""

REDACTED = "redacted"
"""The mark that holds the edition of the rules by which all that is stored was redacted."""

_IN_USE = ".in-use"
"""To SQLite a file cut to nothing is a new database. This mark tells the two apart."""
_PRAGMAS = {
    "foreign_keys": 1,
    "synchronous": "NORMAL",
    "secure_delete": "ON",
    "journal_size_limit": 32 << 20,
}


class Store:
    """Each thread gets its own connection."""

    def __init__(self, home: Path, busy_timeout: float = 30.0) -> None:
        self.home = Path(home)
        self.path = self.home / FILE
        self._busy_timeout = busy_timeout
        self._watcher: sqlite3.Connection | None = None
        self._watching = threading.Lock()
        require_sqlite()
        mark = self.home / _IN_USE
        try:
            homes.make_private(self.home)
            if not self.path.exists():
                mark.unlink(missing_ok=True)
                # SQLite gives its side files the mode of the store.
                self.path.touch(mode=0o600)
            elif mark.exists() and self.path.stat().st_size == 0:
                raise StoreError(
                    f"{self.path} is damaged (it is empty) and was left as it is. Restore a copy "
                    "from the backups folder, or delete the file to start afresh."
                )
        except OSError as error:
            raise StoreError(
                f"Cannot create the store in {self.home}: {error.strerror}. "
                "Set MIND_HOME to a folder that you can write to."
            ) from None
        self.db = SqliteDatabase(str(self.path), pragmas=_PRAGMAS, timeout=busy_timeout)
        try:
            with self._explained():
                self._reach_format()
            if not mark.exists():
                with suppress(OSError):
                    mark.touch(mode=0o600)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Close the calling thread's connection. A later query opens another."""
        self.db.close()
        with self._watching:
            if self._watcher is not None:
                self._watcher.close()
                self._watcher = None

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that takes the write lock up front. Nested, it is a savepoint."""
        with self._explained(), self.db.atomic("IMMEDIATE"):
            yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Several reads that see one state of the store. Do not write inside it."""
        with self._explained(), self.db.atomic():
            yield

    def run(self, sql: str, params: Sequence[Any] = ()) -> sqlite3.Cursor:
        try:
            return self._connection().execute(sql, params)
        except FAILURES as error:
            raise explain(error, self.path) from error

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> sqlite3.Cursor:
        with self._explained():
            return self._connection().executemany(sql, rows)

    def rows(self, sql: str, params: Sequence[Any] = ()) -> list[Any]:
        try:
            return self._connection().execute(sql, params).fetchall()
        except FAILURES as error:
            raise explain(error, self.path) from error

    def value(self, sql: str, params: Sequence[Any] = ()) -> Any:
        """The first column of the only row, or None."""
        rows = self.rows(sql, params)
        return rows[0][0] if rows else None

    def fetch(self, query: Any) -> list[Any]:
        """The rows of a Peewee query, as tuples."""
        with self._explained():
            return list(query.tuples().execute(self.db))

    def meta(self, key: str) -> str | None:
        value: str | None = self.value("SELECT value FROM meta WHERE key = ?", (key,))
        return value

    def set_meta(self, key: str, value: str) -> None:
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))

    def define(self, name: str, function: Callable[[Any], Any]) -> None:
        """Make a function of one argument callable from SQL on this thread's connection."""
        with suppress(sqlite3.OperationalError):  # already defined, and in use by a statement
            self._connection().create_function(name, 1, function, deterministic=True)

    def data_version(self) -> int:
        """A number that changes whenever anyone commits, this process included."""
        with self._watching, self._explained():
            if self._watcher is None:
                self._watcher = sqlite3.connect(self.path, check_same_thread=False)
            return int(self._watcher.execute("PRAGMA data_version").fetchone()[0])

    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection = self.db.connection()
        return connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except FAILURES as error:
            raise explain(error, self.path) from error

    def _reach_format(self) -> None:
        # The busy timeout does not cover the switch to WAL, so first starts can collide.
        deadline = time.monotonic() + self._busy_timeout
        while True:
            try:
                self._migrate()
                return
            except (StoreBusy, *FAILURES) as error:
                busy = isinstance(error, StoreBusy) or "locked" in str(error)
                if not busy or time.monotonic() > deadline:
                    raise
                time.sleep(0.005 + os.getpid() % 20 / 1000)

    def _migrate(self) -> None:
        found = self.value("PRAGMA user_version")
        if found > migrations.FORMAT:
            raise StoreError(
                f"{self.path} has format {found}, and this Mind reads up to "
                f"{migrations.FORMAT}. Upgrade Mind; the store was left as it is."
            )
        if found == 0 and self.value(
            "SELECT 1 FROM sqlite_master, pragma_user_version WHERE user_version = 0 LIMIT 1"
        ):
            raise StoreError(f"{self.path} is another program's database. It was left as it is.")
        if self.value("PRAGMA journal_mode") != "wal":
            self.value("PRAGMA journal_mode = WAL")
        if found < migrations.FORMAT:
            from mind_tui.store.migrations.upgrade import upgrade

            upgrade(self.db, self.path, migrations.FORMAT)
        if found == 0:
            from mind_tui.redaction import EDITION

            self.run("INSERT OR IGNORE INTO index_marks VALUES (?, ?)", (REDACTED, str(EDITION)))


def explain(error: BaseException, path: Path) -> StoreError:
    # A failed rollback can hide the failure that caused it.
    message = " ".join(map(str, _causes(error))).lower()
    if "locked" in message or "busy" in message:
        return StoreBusy(f"Another process is holding {path} for writing. Try again.")
    if "disk is full" in message:
        return StoreError(f"The disk that holds {path} is full. Free some space; nothing is lost.")
    if "disk i/o" in message:
        return StoreError(f"Cannot read or write {path}: the disk may be full or failing.")
    if "readonly" in message or "unable to open" in message:
        return StoreError(f"Cannot write to {path}: it or its folder is read-only.")
    if "malformed" in message or "not a database" in message or "corrupt" in message:
        return StoreError(
            f"{path} is damaged ({error}) and was left as it is. Run `mind doctor` for a remedy."
        )
    return StoreError(f"The store {path} failed: {error}.")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        if isinstance(error, FAILURES):
            yield error
        error = error.__cause__ or error.__context__
