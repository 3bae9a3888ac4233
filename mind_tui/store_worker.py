"""A store held open by a thread of a long-lived process, and reopened when it changes on disk."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

from mind_tui import config as configuration
from mind_tui.config import Config
from mind_tui.domain.meaning import Embedder
from mind_tui.errors import StoreError
from mind_tui.mind import Mind
from mind_tui.store.database import FAILURES, FILE, Store, explain
from mind_tui.wire.client import unpack_switches

T = TypeVar("T")


def settings(home: str, switches: bytes = b"") -> Config:
    """The config as the process with these switches sees it, read again whenever it changes."""
    return _load(home, switches, fingerprint(os.path.join(home, configuration.FILE)))


def fingerprint(path: str) -> tuple[int, int, int] | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size


@lru_cache(maxsize=32)
def _load(home: str, switches: bytes, _version: object) -> Config:
    return configuration.load(home, unpack_switches(switches))


class ReopeningMind:
    """For one thread. A store that cannot be opened is tried again at the next use."""

    def __init__(self, home: str, busy_timeout: float) -> None:
        self._home = home
        self._busy_timeout = busy_timeout
        self._store: Store | None = None
        self._inode: int | None = None
        self._config: Config | None = None
        self._minds: dict[str | None, Mind] = {}

    def get(self, embedder: Embedder | None = None) -> Mind:
        if self._inode != self._inode_on_disk():  # restored, repaired or removed
            self.close()
        if (config := settings(self._home)) is not self._config:
            self._config, self._minds = config, {}
        if self._store is None:
            if not os.path.isdir(self._home):
                raise StoreError(f"{self._home} has been removed.")
            self._store = Store(config.home, self._busy_timeout)
            self._inode = self._inode_on_disk()
        model = embedder.name if embedder else None
        if model not in self._minds:
            config = replace(config, semantic=embedder is not None)
            self._minds[model] = Mind(self._store, config, embedder)
        return self._minds[model]

    def close(self) -> None:
        store, self._store, self._minds = self._store, None, {}
        if store is not None:
            store.close()

    def _inode_on_disk(self) -> int | None:
        found = fingerprint(os.path.join(self._home, FILE))
        return found[0] if found else None


class StoreWorker:
    """Runs jobs one at a time on a thread that keeps the store open, so its caches stay warm."""

    def __init__(self, home: str, busy_timeout: float) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._minds = ReopeningMind(home, busy_timeout)

    def submit(self, job: Callable[[Mind], T], embedder: Embedder | None = None) -> Future[T]:
        def run() -> T:
            mind = self._minds.get(embedder)
            try:
                return job(mind)
            except FAILURES as error:
                raise explain(error, mind.store.path) from error

        return self._thread.submit(run)

    def close(self) -> None:
        self._thread.submit(self._minds.close)
        self._thread.shutdown(wait=False)
