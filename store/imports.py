"""What earlier imports have read, and what the present one has added."""

import os
from hashlib import blake2b
from pathlib import Path

from peewee import BaseQuery, fn

from mind_tui.domain.items import Status
from mind_tui.store.database import Store
from mind_tui.store.models.capture import ImportedFileRow
from mind_tui.store.models.items import ItemRow
from mind_tui.store.statements import param, prepared, unindexed


class Imports:
    def __init__(self, store: Store) -> None:
        self._store = store

    def version_read(self, path: Path) -> str | None:
        version: str | None = self._store.scalar(_version(), file=_key(path))
        return version

    def mark_read(self, path: Path, version: str) -> None:
        self._store.execute(_set_version(), file=_key(path), version=version)

    def latest_item(self) -> int:
        return int(self._store.scalar(ItemRow.select(fn.max(ItemRow.id))) or 0)

    def candidates_after(self, item: int) -> int:
        waiting = unindexed(ItemRow.status) == Status.CANDIDATE
        return self._store.count(ItemRow.select(ItemRow.id).where(ItemRow.id > item, waiting))


def _key(path: Path) -> str:
    return blake2b(os.fsencode(os.path.realpath(path)), digest_size=16).hexdigest()


@prepared
def _version() -> BaseQuery:
    row = ImportedFileRow
    return row.select(row.version).where(row.file == param("file"))


@prepared
def _set_version() -> BaseQuery:
    row = ImportedFileRow
    return row.insert(file=param("file"), version=param("version")).on_conflict_replace()
