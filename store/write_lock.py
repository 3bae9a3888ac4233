"""Sharing SQLite's one write lock, so that a long job starves no hook. PRAGMAs are plain SQL."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from mind_tui.store.database import Store

BRIEF = 0.1
"""Seconds for which a job may hold the lock without anybody noticing."""
_PAUSE = 0.11  # SQLite has no queue: a writer that has waited a while asks every 100 ms


class WriteThrottle:
    """Leaves the lock free for a moment after every `stretch` seconds of a long job."""

    def __init__(self, stretch: float = 1.0) -> None:
        self._stretch = stretch
        self._since = time.monotonic()

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._since > self._stretch

    def pause_if_due(self) -> None:
        """Call between transactions."""
        if self.is_due:
            time.sleep(_PAUSE)
            self._since = time.monotonic()


def in_short_transactions(store: Store, steps: Iterable[Callable[[], object]]) -> None:
    """Take the steps so that no other writer has to wait long."""
    waiting = deque(steps)
    while waiting:
        with store.writing():
            throttle = WriteThrottle(BRIEF)
            while waiting and not throttle.is_due:
                waiting.popleft()()
        if waiting:
            throttle.pause_if_due()


@contextmanager
def writing_within(store: Store, seconds: float) -> Iterator[None]:
    """A write that a reader can do without, so it gives up on a held lock sooner than usual."""
    usual = int(store.sql.value("PRAGMA busy_timeout"))
    store.sql.value(f"PRAGMA busy_timeout = {min(usual, int(seconds * 1000))}")
    try:
        with store.writing():
            yield
    finally:
        store.sql.value(f"PRAGMA busy_timeout = {usual}")
