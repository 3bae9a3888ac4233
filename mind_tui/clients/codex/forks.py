"""Which thread each turn of a rollout belongs to, and when it really happened.

A fork's file may repeat its ancestors' headers and turns, stamped with the time of the fork.
"""

import re

from mind_tui.clients.fields import Record, moment, string

_TIMED_ID = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f]{3}-")
_AT_ONCE = 1.0
"""Seconds in which a history is copied."""
_MOST_ANCESTORS = 100


class Ancestry:
    def __init__(self) -> None:
        self._threads: dict[str, float] = {}
        """When each began, the file's own first."""
        self._opened = 0.0

    def add(self, header: Record, written: float) -> None:
        if not self._threads:
            self._opened = written
        if len(self._threads) < _MOST_ANCESTORS:
            self._threads[string(header.get("id"))] = moment(header.get("timestamp")) or written
            if parent := string(header.get("forked_from_id")):
                self._threads.setdefault(parent, 0.0)

    def copied_from(self, turn: Record, written: float) -> tuple[str, float] | None:
        """The thread and the time of the turn that this record starts, unless it is our own."""
        if len(self._threads) < 2:
            return None
        (own, _), *ancestors = self._threads.items()
        began = _start(turn)
        if began is None and ancestors[0][1] and 0 <= written - self._opened < _AT_ONCE:
            return ancestors[0]  # the oldest files date no turn
        began = began or written
        thread = next((t for t, since in self._threads.items() if since <= began), ancestors[-1][0])
        return None if thread == own else (thread, began)


def _start(turn: Record) -> float | None:
    """`started_at` is in whole seconds, and a turn's id holds the milliseconds."""
    stated = moment(turn.get("started_at"))
    timed = _TIMED_ID.match(string(turn.get("turn_id")))
    exact = int(timed[1] + timed[2], 16) / 1000 if timed else None
    if stated and not (exact and abs(exact - stated) < 2):
        return stated + 0.999
    return exact
