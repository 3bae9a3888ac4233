"""The queue's order: what a decision on a card is worth, and what the person keeps rejecting."""

from collections import Counter
from collections.abc import Hashable, Iterable
from math import log2

from mind_tui.domain.items import Flag, Item, Kind, Status
from mind_tui.language.tokens import roots
from mind_tui.store.database import Store
from mind_tui.store.items import Items
from mind_tui.store.links import Links
from mind_tui.store.review_queue import DecidedCard, ReviewQueue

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


SEVERAL = 3
_REMEMBERED = 60
"""Verdicts of each side, so that a change of heart shows."""
_RECURRING = 3
_LOWEST = 0.4


class Rejections:
    """What the person keeps turning down.

    Cards are of a sort when they were made in the same way, or share a subject.
    """

    def __init__(self, store: Store) -> None:
        queue = ReviewQueue(store)
        rejected = queue.decided(Status.REJECTED, _REMEMBERED)
        self.is_forming = len(rejected) >= SEVERAL - 1
        """One verdict, or its undo, can change what is disliked."""
        accepted = queue.decided(Status.ACCEPTED, _REMEMBERED) if self.is_forming else []
        self._rejected = Counter(trait for card in rejected for trait in _traits(card))
        self._accepted = Counter(trait for card in accepted for trait in _traits(card))

    def turned_down(self, item: Item) -> int:
        """How many cards like it were rejected. 0 unless several were, and most."""
        return max((self._rejected[trait] for trait in self._disliked(item)), default=0)

    def discount(self, item: Item) -> float:
        """What is left of its worth: less for each sort that it is of."""
        left = 1.0
        for trait in self._disliked(item):
            left *= 1 - 0.4 * self._rejected[trait] / (
                self._rejected[trait] + self._accepted[trait] + 1
            )
        return max(left, _LOWEST)

    def _disliked(self, item: Item) -> list[Hashable]:
        if not self.is_forming or item.status is not Status.CANDIDATE:
            return []
        least = {trait: max(SEVERAL, 2 * self._accepted[trait] + 1) for trait in _traits(item)}
        return [trait for trait, needed in least.items() if self._rejected[trait] >= needed]


def reorder(store: Store, numbers: Iterable[int], *, judged: bool = False) -> None:
    """Give these items their places, and those that conflict with them.

    What the person has `judged` also moves the cards that are like it.
    """
    items, links, rejections = Items(store), Links(store), Rejections(store)
    if judged and rejections.is_forming:
        numbers = {*numbers, *ReviewQueue(store).first(_RECONSIDERED)}
    rivals = {number: links.open_conflicts(number) for number in numbers}
    for other in {other for others in rivals.values() for other in others} - set(rivals):
        rivals[other] = links.open_conflicts(other)
    found = {item.number: item for item in items.many(set(rivals).union(*rivals.values()))}
    items.set_worth(
        [
            (number, worth(found[number], [found[other] for other in others], rejections))
            for number, others in rivals.items()
            if number in found
        ]
    )


def worth(item: Item, conflicts: Iterable[Item], rejections: Rejections) -> float:
    points = _REACH[item.kind] * (0.5 + item.confidence / 2)
    points += _EACH_DOUBLING * log2(min(max(item.supports, 1), 8))
    points += _PROVEN * bool(item.proofs) + _GLOBAL * (item.project_id is None)
    points *= rejections.discount(item)
    if item.status is Status.ACCEPTED:
        points += max((gain for flag, gain in _IN_USE.items() if flag in item.flags), default=0)
    if any(other.status is Status.ACCEPTED for other in conflicts):
        points += _CORRECTION
    return round(points, 2) * (WEAK_SHARE if Flag.WEAK in item.flags else 1)


def _traits(card: Item | DecidedCard) -> set[Hashable]:
    making = (card.proposer, card.worded_by, card.channel == "file", card.supports >= _RECURRING)
    # The words that Mind puts around a card are no subject.
    return {(str(card.kind), *making), *(() if card.worded_by == "mind" else roots(card.text))}
