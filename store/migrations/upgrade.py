"""Bring a store to a later format: a backup, then one transaction for each step."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from mind_tui import home

if TYPE_CHECKING:
    from peewee import SqliteDatabase

SCRIPTS = Path(__file__).parent
BACKUPS = "backups"


def upgrade(db: "SqliteDatabase", path: Path, target: int, scripts: Path = SCRIPTS) -> None:
    is_first = True
    while True:
        with db.atomic("IMMEDIATE"):
            # Read under the write lock: another process may have just done this step.
            current = db.execute_sql("PRAGMA user_version").fetchone()[0]
            if current >= target:
                return
            if current and is_first:
                copy(path, path.parent / BACKUPS / f"format-{current}.db")
            for script in sorted((scripts / f"v{current + 1}").glob("*.sql")):
                for statement in _statements(script.read_text(encoding="utf-8")):
                    db.execute_sql(statement)
            db.execute_sql(f"PRAGMA user_version = {current + 1}")
        is_first = False


def copy(path: Path, destination: Path) -> None:
    """A consistent copy of a store that may be in use. It appears whole or not at all."""
    if not destination.parent.exists():
        home.make_private(destination.parent)
    partial = destination.with_name(destination.name + ".partial")
    partial.unlink(missing_ok=True)
    partial.touch(mode=0o600)
    source, target = sqlite3.connect(path), sqlite3.connect(partial)
    try:
        source.backup(target)
        target.close()
        partial.replace(destination)
    finally:
        source.close()
        target.close()
        partial.unlink(missing_ok=True)


def _statements(script: str) -> Iterator[str]:
    """One at a time, because `executescript` would commit the surrounding transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
