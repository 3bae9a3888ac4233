"""Keeps a long run of transactions from starving other writers."""

import time

_STRETCH = 1.0
_PAUSE = 0.11  # SQLite has no queue: a writer that has waited a while asks every 100 ms


class Pacer:
    def __init__(self) -> None:
        self._since = time.monotonic()

    def give_way(self) -> None:
        """Call between transactions. Once a second it leaves the lock free for long enough."""
        if time.monotonic() - self._since > _STRETCH:
            time.sleep(_PAUSE)
            self._since = time.monotonic()
