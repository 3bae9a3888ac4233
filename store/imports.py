"""What earlier imports have read, and what the present one has added."""

import os
from hashlib import blake2b
from pathlib import Path

from mind_tui.store.database import Store


class Imports:
    def __init__(self, store: Store) -> None:
        self._store = store

    def version_read(self, path: Path) -> str | None:
        sql = "SELECT version FROM index_imports WHERE file = ?"
        version: str | None = self._store.value(sql, (_key(path),))
        return version

    def mark_read(self, path: Path, version: str) -> None:
        self._store.run("INSERT OR REPLACE INTO index_imports VALUES (?, ?)", (_key(path), version))

    def latest_item(self) -> int:
        return int(self._store.value("SELECT max(id) FROM items") or 0)

    def candidates_after(self, item: int) -> int:
        sql = "SELECT count(*) FROM items WHERE id > ? AND +status = 'candidate'"
        return int(self._store.value(sql, (item,)))


def _key(path: Path) -> str:
    return blake2b(os.fsencode(os.path.realpath(path)), digest_size=16).hexdigest()
