"""Background work is chosen as one chooses between eating and sleeping: by what is pressing."""

import math
from collections.abc import Iterable, Mapping
from enum import StrEnum

MOST_URGENT = 10.0


class Motive(StrEnum):
    BACKLOG = "backlog"
    EMBEDDINGS = "missing embeddings"
    UNCOMPARED = "uncompared wordings"
    STALE = "stale beliefs"
    UNREFLECTED = "unreflected rounds"


EFFECTS: dict[str, dict[str, float]] = {
    # Learning makes new things to embed, and a check makes verdicts to reflect on.
    "learn": {Motive.BACKLOG: 4, Motive.EMBEDDINGS: -1},
    "index": {Motive.EMBEDDINGS: 3},
    "compare": {Motive.UNCOMPARED: 3},
    "check": {Motive.STALE: 2},
    "look up": {Motive.STALE: 1},
    "reflect": {Motive.UNREFLECTED: 2},
}
"""How much each background job relieves, or worsens, each motive."""


def urgency(pending: int, turns_waited: int = 0) -> float:
    """From 0 to 10. It grows slowly with the amount, and steadily with being passed over."""
    if pending <= 0:
        return 0.0
    return min(MOST_URGENT, 1 + math.log2(pending) / 2 + turns_waited)


def score(urgencies: Mapping[str, float], effects: Mapping[str, float]) -> float:
    return sum(urgencies.get(motive, 0.0) * effect for motive, effect in effects.items())


def rank(
    urgencies: Mapping[str, float], actions: Mapping[str, Mapping[str, float]]
) -> list[tuple[str, float]]:
    """Each action with its score, the best first. Of equals, the one named first."""
    scored: Iterable[tuple[str, float]] = (
        (name, score(urgencies, effects)) for name, effects in actions.items()
    )
    return sorted(scored, key=lambda pair: -pair[1])
