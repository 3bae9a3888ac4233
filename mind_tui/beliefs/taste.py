"""What the person's rejections say about the cards that still wait."""

from collections import Counter
from collections.abc import Hashable

from mind_tui.domain.items import Item, Status
from mind_tui.language.tokens import roots
from mind_tui.store.database import Store
from mind_tui.store.inbox import Decided, Inbox

SEVERAL = 3
_REMEMBERED = 60
"""Verdicts of each side, so that a change of heart shows."""
_RECURRING = 3
_LOWEST = 0.4


class Taste:
    """Cards are of a sort when they were made in the same way, or share a subject."""

    def __init__(self, store: Store) -> None:
        inbox = Inbox(store)
        rejected = inbox.decided(Status.REJECTED, _REMEMBERED)
        self.is_forming = len(rejected) >= SEVERAL - 1
        """One verdict, or its undo, can change what is disliked."""
        accepted = inbox.decided(Status.ACCEPTED, _REMEMBERED) if self.is_forming else []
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


def _traits(card: Item | Decided) -> set[Hashable]:
    making = (card.proposer, card.worded_by, card.channel == "file", card.supports >= _RECURRING)
    # The words that Mind puts around a card are no subject.
    return {(str(card.kind), *making), *(() if card.worded_by == "mind" else roots(card.text))}
