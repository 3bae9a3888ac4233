"""Keeps a long run of transactions from starving other writers."""

import time

BRIEF = 0.1
"""The stretch of a job that nobody should notice."""
_PAUSE = 0.11  # SQLite has no queue: a writer that has waited a while asks every 100 ms


class Pacer:
    def __init__(self, stretch: float = 1.0) -> None:
        self._stretch = stretch
        self._since = time.monotonic()

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._since > self._stretch

    def give_way(self) -> None:
        """Call between transactions. After each stretch it leaves the lock free for long enough."""
        if self.is_due:
            time.sleep(_PAUSE)
            self._since = time.monotonic()
