"""What Mind needs of the SQLite that Python was built with."""

import sqlite3
import sys
from contextlib import closing

from mind_tui.errors import StoreError

OLDEST = (3, 34)
"""The first in which FTS5 can check the integrity of a table without content."""
_PROBES = {"FTS5": "SELECT fts5_source_id()", "JSON": "SELECT json('0')"}


class UnfitSqlite(StoreError):
    """No store can be opened with this Python."""


def require_sqlite() -> None:
    """Touches no file, and takes a tenth of a millisecond."""
    if sqlite3.sqlite_version_info < OLDEST:
        raise _unfit("")
    with closing(sqlite3.connect(":memory:")) as db:
        for feature, probe in _PROBES.items():
            try:
                db.execute(probe)
            except sqlite3.OperationalError:
                raise _unfit(f" without {feature}") from None


def _unfit(lack: str) -> UnfitSqlite:
    return UnfitSqlite(
        f"Mind needs SQLite {OLDEST[0]}.{OLDEST[1]} or later with {' and '.join(_PROBES)}, and "
        f"{sys.executable} has {sqlite3.sqlite_version}{lack}. Install Mind with another Python, "
        "such as one from python.org, uv or conda-forge."
    )
