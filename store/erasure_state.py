"""What erasing and redacting have yet to do to this file.

It is kept in a derived table, so that no export carries it into another store.
"""

from peewee import BaseQuery

from mind_tui.redaction import EDITION
from mind_tui.store.database import REDACTED, Store
from mind_tui.store.models.meta import IndexMarkRow
from mind_tui.store.statements import param, prepared

_RESIDUE, _NEWS = "residue", "redaction news"


class ErasureState:
    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def needs_redaction(self) -> bool:
        """Whether anything was written under earlier rules."""
        return int(self._get(REDACTED) or 0) < EDITION

    def note_redacted(self) -> None:
        self._set(REDACTED, str(EDITION))

    @property
    def has_residue(self) -> bool:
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
        return str(self._store.scalar(_mark(), name=name) or "")

    def _set(self, name: str, value: str) -> None:
        self._store.execute(IndexMarkRow.insert(name=name, value=value).on_conflict_replace())


@prepared
def _mark() -> BaseQuery:
    return IndexMarkRow.select(IndexMarkRow.value).where(IndexMarkRow.name == param("name"))
