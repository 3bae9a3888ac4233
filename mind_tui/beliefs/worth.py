"""What a decision on a card is worth. The review queue is ordered by it."""

from math import log2

from mind_tui.domain.items import Flag, Item, Kind, Status

_REACH = {
    Kind.DIRECTIVE: 40,  # sent with every request, once accepted
    Kind.PREFERENCE: 35,
    Kind.SKILL: 30,
    Kind.OBSERVATION: 25,
    Kind.HYPOTHESIS: 15,
}
# Until these are decided, agents are being told something that may be wrong.
_IN_USE = {Flag.CONTESTED: 70, Flag.STALE: 25}
_CORRECTION = 60
_EACH_DOUBLING = 8
_PROVEN = 8
_GLOBAL = 5


def worth(item: Item) -> float:
    points = _REACH[item.kind] * (0.5 + item.confidence / 2)
    points += _EACH_DOUBLING * log2(min(max(item.supports, 1), 8))
    points += _PROVEN * bool(item.proofs) + _GLOBAL * (item.project_id is None)
    if item.status is Status.ACCEPTED:
        points += max((gain for flag, gain in _IN_USE.items() if flag in item.flags), default=0)
    elif Flag.DISPUTED in item.flags:
        points += _CORRECTION
    return round(points / 4 if Flag.WEAK in item.flags else points, 2)
