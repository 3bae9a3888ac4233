"""What a decision on a card is worth. The review queue is ordered by it."""

from collections.abc import Iterable
from math import log2

from mind_tui.beliefs.taste import Taste
from mind_tui.domain.items import Flag, Item, Kind, Status
from mind_tui.store.database import Store
from mind_tui.store.inbox import Inbox
from mind_tui.store.items import Items
from mind_tui.store.links import Links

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
_RECONSIDERED = 100
WEAK_SHARE = 0.25


def reorder(store: Store, numbers: Iterable[int], *, judged: bool = False) -> None:
    """Give these items their places, and those that conflict with them.

    What the person has `judged` also moves the cards that are like it.
    """
    items, links, taste = Items(store), Links(store), Taste(store)
    if judged and taste.is_forming:
        numbers = {*numbers, *Inbox(store).first(_RECONSIDERED)}
    rivals = {number: links.open_conflicts(number) for number in numbers}
    for other in {other for others in rivals.values() for other in others} - set(rivals):
        rivals[other] = links.open_conflicts(other)
    found = {item.number: item for item in items.many(set(rivals).union(*rivals.values()))}
    items.set_worth(
        [
            (number, worth(found[number], [found[other] for other in others], taste))
            for number, others in rivals.items()
            if number in found
        ]
    )


def worth(item: Item, conflicts: Iterable[Item], taste: Taste) -> float:
    points = _REACH[item.kind] * (0.5 + item.confidence / 2)
    points += _EACH_DOUBLING * log2(min(max(item.supports, 1), 8))
    points += _PROVEN * bool(item.proofs) + _GLOBAL * (item.project_id is None)
    points *= taste.discount(item)
    if item.status is Status.ACCEPTED:
        points += max((gain for flag, gain in _IN_USE.items() if flag in item.flags), default=0)
    if any(other.status is Status.ACCEPTED for other in conflicts):
        points += _CORRECTION
    return round(points, 2) * (WEAK_SHARE if Flag.WEAK in item.flags else 1)
