"""What erasing has yet to do to this file. Plain SQL: a hook asks too.

It is kept in a derived table, so that no export carries it into another store.
"""

from mind_tui.redaction import EDITION
from mind_tui.store.database import REDACTED, Store

_RESIDUE, _NEWS = "residue", "redaction news"


class Owed:
    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def redaction(self) -> bool:
        """Whether any of it was written under earlier rules."""
        return int(self._get(REDACTED) or 0) < EDITION

    def note_redacted(self) -> None:
        self._set(REDACTED, str(EDITION))

    @property
    def residue(self) -> bool:
        """Whether erased words may still be in the indexes or in unused bytes."""
        return bool(self._get(_RESIDUE))

    def note_residue(self, left: bool) -> None:
        self._set(_RESIDUE, "left" if left else "")

    @property
    def news(self) -> str:
        """What redaction changed, until the person has been told."""
        return self._get(_NEWS)

    def note_news(self, news: str) -> None:
        self._set(_NEWS, news)

    def _get(self, name: str) -> str:
        return str(self._store.value("SELECT value FROM index_marks WHERE name = ?", (name,)) or "")

    def _set(self, name: str, value: str) -> None:
        self._store.run("INSERT OR REPLACE INTO index_marks VALUES (?, ?)", (name, value))
