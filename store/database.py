"""One SQLite file, shared by many processes and private to the user.

A `Store` runs the queries that are built from `store.models`, on the calling thread's connection:

| Method | Gives |
|---|---|
| `select` | Model instances, which mypy knows. |
| `rows`, `row` | Tuples with their columns as attributes: for joins, expressions and many rows. |
| `build` | Instances of a class whose parameters have the names of the columns. |
| `scalars`, `scalar`, `count`, `exists` | The first column, or one value. |
| `add`, `insert`, `execute`, `execute_many` | The new row's id, or how many rows were changed. |

Give an expression a name with `.alias()`. Where a method takes `**params`, the query may be a
`prepared` one: see `store.statements`. `store.sql` runs plain SQL, for what Peewee cannot say or
is measurably too slow for: here, the PRAGMAs. Every failure of SQLite is raised as a `StoreError`.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from peewee import (
    SQL,
    BaseQuery,
    Model,
    ModelSelect,
    PeeweeException,
    Select,
    SelectQuery,
    SqliteDatabase,
    fn,
)

from mind_tui import home as homes
from mind_tui.errors import (
    ConstraintViolated,
    DuplicateRow,
    StatementFailed,
    StoreBusy,
    StoreDamaged,
    StoreError,
)
from mind_tui.store import migrations
from mind_tui.store.engine import require_sqlite
from mind_tui.store.models.fields import Table
from mind_tui.store.models.meta import IndexMarkRow, MetaRow
from mind_tui.store.statements import (
    CompiledQuery,
    Expr,
    compile_query,
    inserting,
    named,
    param,
    prepared,
)

Query = BaseQuery | CompiledQuery
_Params = Sequence[Any] | Mapping[str, Any]
_M = TypeVar("_M", bound=Model)
_T = TypeVar("_T")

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


class PlainSql:
    """SQL as text. A module that uses it says why in its docstring."""

    def __init__(self, db: SqliteDatabase, path: Path) -> None:
        self._db, self._path = db, path

    def run(self, sql: str, params: _Params = ()) -> sqlite3.Cursor:
        try:
            return self._connection().execute(sql, params)
        except FAILURES as error:
            raise explain(error, self._path) from error

    def run_many(self, sql: str, rows: Iterable[_Params]) -> sqlite3.Cursor:
        try:
            return self._connection().executemany(sql, rows)
        except FAILURES as error:
            raise explain(error, self._path) from error

    def rows(self, sql: str, params: _Params = ()) -> list[Any]:
        """Tuples with their columns as attributes. Name an expression with `AS`."""
        return named(*self.fetch(sql, params))

    def value(self, sql: str, params: _Params = ()) -> Any:
        """The first column of the first row, or None."""
        _, rows = self.fetch(sql, params)
        return rows[0][0] if rows else None

    def fetch(self, sql: str, params: _Params) -> tuple[Any, list[Any]]:
        """The cursor's description, and its bare rows."""
        try:
            cursor = self._connection().execute(sql, params)
            return cursor.description, cursor.fetchall()
        except FAILURES as error:
            raise explain(error, self._path) from error

    def define(self, name: str, function: Callable[[Any], Any]) -> None:
        """Make a function of one argument callable from SQL on this thread's connection."""
        with suppress(sqlite3.OperationalError):  # already defined, and in use by a statement
            self._connection().create_function(name, 1, function, deterministic=True)

    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection = self._db.connection()
        return connection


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
        self.sql = PlainSql(self.db, self.path)
        try:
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

    def select(self, query: "ModelSelect[_M]") -> list[_M]:
        return self.build(query.model, query)

    def rows(self, query: Query, /, **params: Any) -> list[Any]:
        statement = compile_query(query)
        description, rows = self.sql.fetch(statement.sql, statement.arguments(params))
        return named(description, statement.decode(rows))

    def row(self, query: Query, /, **params: Any) -> Any:
        """The first row, or None."""
        return next(iter(self.rows(query, **params)), None)

    def build(self, kind: Callable[..., _T], query: Query, /, **params: Any) -> list[_T]:
        return [kind(**row._asdict()) for row in self.rows(query, **params)]

    def scalars(self, query: Query, /, **params: Any) -> list[Any]:
        statement = compile_query(query)
        _, rows = self.sql.fetch(statement.sql, statement.arguments(params))
        return [row[0] for row in statement.decode(rows)]

    def scalar(self, query: Query, /, **params: Any) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.scalars(query, **params)), None)

    def count(self, query: SelectQuery) -> int:
        return int(self.scalar(Select([query], [fn.count(SQL("*"))])))

    def exists(self, query: SelectQuery) -> bool:
        return bool(self.scalar(Select(columns=[fn.EXISTS(query)])))

    def insert(self, query: Query, /, **params: Any) -> int:
        """The id of the last row inserted, or 0 if a conflict was ignored."""
        statement = compile_query(query)
        cursor = self.sql.run(statement.sql, statement.arguments(params))
        return (cursor.lastrowid or 0) if cursor.rowcount else 0

    def add(self, model: type[Table], /, **values: object) -> int:
        """Insert one row, and return its id. The statement is compiled once for these fields."""
        return self.insert(inserting(model, *values), **values)

    def execute(self, query: Query, /, **params: Any) -> int:
        """An insert, update or delete. Returns how many rows it changed."""
        statement = compile_query(query)
        return self.sql.run(statement.sql, statement.arguments(params)).rowcount

    def execute_many(self, statement: CompiledQuery, each: Iterable[Mapping[str, Any]]) -> int:
        """A prepared write, once for each set of parameters."""
        return self.sql.run_many(statement.sql, map(statement.arguments, each)).rowcount

    def meta(self, key: str) -> str | None:
        value: str | None = self.scalar(_meta(), key=key)
        return value

    def set_meta(self, key: str, value: str) -> None:
        self.execute(_set_meta(), key=key, value=value)

    def data_version(self) -> int:
        """A number that changes whenever anyone commits, this process included."""
        with self._watching, self._explained():
            if self._watcher is None:
                self._watcher = sqlite3.connect(self.path, check_same_thread=False)
            return int(self._watcher.execute("PRAGMA data_version").fetchone()[0])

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
                with self._explained():
                    self._migrate()
                return
            except StoreBusy:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.005 + os.getpid() % 20 / 1000)

    def _migrate(self) -> None:
        found = self.sql.value("PRAGMA user_version")
        if found > migrations.FORMAT:
            raise StoreError(
                f"{self.path} has format {found}, and this Mind reads up to "
                f"{migrations.FORMAT}. Upgrade Mind; the store was left as it is."
            )
        if found == 0 and self.sql.value(
            "SELECT 1 FROM sqlite_master, pragma_user_version WHERE user_version = 0 LIMIT 1"
        ):
            raise StoreError(f"{self.path} is another program's database. It was left as it is.")
        if self.sql.value("PRAGMA journal_mode") != "wal":
            self.sql.value("PRAGMA journal_mode = WAL")
        if found < migrations.FORMAT:
            from mind_tui.store.migrations.upgrade import upgrade

            upgrade(self.db, self.path, migrations.FORMAT)
        if found == 0:
            from mind_tui.redaction import EDITION

            mark = IndexMarkRow.insert(name=REDACTED, value=str(EDITION))
            self.execute(mark.on_conflict_ignore())


@prepared
def _meta() -> Expr:
    return MetaRow.select(MetaRow.value).where(MetaRow.key == param("key"))


@prepared
def _set_meta() -> Expr:
    return MetaRow.replace(key=param("key"), value=param("value"))


def explain(error: BaseException, path: Path) -> StoreError:
    """By SQLite's result codes. A failed rollback can hide its cause, so all in the chain count."""
    extended = set(_result_codes(error))
    codes = {code & 0xFF for code in extended}
    if codes & {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED}:
        return StoreBusy(f"Another process is holding {path} for writing. Try again.")
    if sqlite3.SQLITE_FULL in codes:
        return StoreError(f"The disk that holds {path} is full. Free some space; nothing is lost.")
    if sqlite3.SQLITE_IOERR in codes:
        return StoreError(f"Cannot read or write {path}: the disk may be full or failing.")
    if codes & {sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN}:
        return StoreError(f"Cannot write to {path}: it or its folder is read-only.")
    if codes & {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}:
        return StoreDamaged(
            f"{path} is damaged ({error}) and was left as it is. Run `mind doctor` for a remedy."
        )
    message = f"The store {path} failed: {error}."
    if extended & {sqlite3.SQLITE_CONSTRAINT_UNIQUE, sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY}:
        return DuplicateRow(message)
    if sqlite3.SQLITE_CONSTRAINT in codes:
        return ConstraintViolated(message)
    return (StatementFailed if sqlite3.SQLITE_ERROR in codes else StoreError)(message)


def _result_codes(error: BaseException | None) -> Iterator[int]:
    while error is not None:
        # Errors that Python's module raises by itself have no code.
        if (code := getattr(error, "sqlite_errorcode", None)) is not None:
            yield code
        error = error.__cause__ or error.__context__
