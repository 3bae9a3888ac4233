"""Signatures of what a person approved. The key never travels, so a restore approves nothing."""

import hmac
import json
import os
from collections.abc import Sequence

from mind_tui.store.database import Store
from mind_tui.store.models.checks import LocalKeyRow
from mind_tui.store.statements import Expr, param, prepared


class Signer:
    """Remembers the key, so it lives for one query or one change."""

    def __init__(self, store: Store, key_name: str) -> None:
        self._store, self._key_name = store, key_name
        self._key: str | None = None

    def sign(self, signed: Sequence[object]) -> str:
        new_key = LocalKeyRow.insert(name=self._key_name, key=os.urandom(32).hex())
        self._store.execute(new_key.on_conflict_ignore())
        return self._signature(signed)

    def has_signed(self, signed: Sequence[object], signature: str) -> bool:
        return bool(signature) and signature == self._signature(signed)

    def _signature(self, signed: Sequence[object]) -> str:
        self._key = self._key or self._store.scalar(_key(), name=self._key_name)
        if not self._key:
            return ""
        return hmac.new(self._key.encode(), json.dumps(signed).encode(), "sha256").hexdigest()


@prepared
def _key() -> Expr:
    return LocalKeyRow.select(LocalKeyRow.key).where(LocalKeyRow.name == param("name"))
