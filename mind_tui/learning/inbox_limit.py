"""Keeps the queue's main view short enough for one review, preferring the person's latest word."""

from mind_tui.beliefs.priority import WEAK_SHARE
from mind_tui.beliefs.service import Beliefs
from mind_tui.domain.items import HUMAN, Flag, Item, Source, Status
from mind_tui.language.sentences.statements import find_statements
from mind_tui.store.database import Store
from mind_tui.store.items import Items
from mind_tui.store.review_queue import CardPlace, ReviewQueue

MOST_SHOWN = 30
"""Of a project's learned cards. The rest move up as the person decides."""
_AT_ONCE = 100


class InboxLimit:
    """Methods that write are for use inside a transaction."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._beliefs, self._items, self._queue = Beliefs(store), Items(store), ReviewQueue(store)

    def balance(self, project_id: int, now: float) -> None:
        """Only cards in the person's words move. Pitfalls have a share of their own."""
        shown = self._items.many(self._queue.shown(project_id))
        shown = [card for card in shown if Flag.SNOOZED not in card.flags]
        held = self._items.many(self._queue.placed(CardPlace.HELD, project_id, MOST_SHOWN))
        held = [card for card in held if Flag.WEAK in card.flags]
        if len(shown) <= MOST_SHOWN and not held:
            return
        movable = [card for card in shown if self._may_wait(card)]
        room = max(0, MOST_SHOWN - len(shown) + len(movable))
        # Among equals, a card that is shown stays.
        ranked = sorted([*movable, *held], key=lambda card: -_full_worth(card))
        for card in ranked[:room]:
            if card in held:
                self._beliefs.upkeep.strengthen(card.id, now=now)
                self._queue.place(card.number, CardPlace.AS_RAISED)
        for card in ranked[room:]:
            if card in movable:
                self._beliefs.learned.hold_back(card, "better cards fill the main view", now=now)
                self._queue.place(card.number, CardPlace.HELD)

    def prefer_later(self, card: Item, now: float) -> None:
        """Of two waiting rules that contradict each other, the one said last stays in view."""
        if card.status is not Status.CANDIDATE or Flag.WEAK in card.flags:
            return
        for rival in self._beliefs.card(card.id).conflicts:
            wishes = all(c.kind.is_personal and c.proposer == HUMAN.name for c in (card, rival))
            if wishes and rival.status is Status.CANDIDATE:
                earlier, later = sorted((rival, card), key=self._last_said)
                if Flag.WEAK not in later.flags and self._beliefs.learned.is_untouched(earlier):
                    self._beliefs.learned.hold_back(
                        earlier, f"{later.id} is your later word", now=now
                    )
                    self._queue.place(earlier.number, CardPlace.AS_RAISED)

    def has_unjudged(self) -> bool:
        return bool(self._queue.placed(CardPlace.UNJUDGED, None, 1))

    def judge_old_cards(self, now: float) -> int:
        """Format 1 showed any sentence that might last. Those that plainly do stay."""
        with self._store.writing():
            cards = self._items.many(self._queue.placed(CardPlace.UNJUDGED, None, _AT_ONCE))
            for card in cards:
                once = card.proposer == HUMAN.name and card.supports == 1
                doubtful = once and all(found.weak for found in find_statements(card.text))
                if doubtful and self._may_wait(card):
                    self._beliefs.learned.hold_back(
                        card, "it was said once, and may not last", now=now
                    )
                self._queue.place(card.number, CardPlace.AS_RAISED)
        return len(cards)

    def _may_wait(self, card: Item) -> bool:
        """Not a correction: until that is decided, agents are told what it corrects."""
        if card.proposer != HUMAN.name or not self._beliefs.learned.is_untouched(card):
            return False
        return all(
            other.status is not Status.ACCEPTED for other in self._beliefs.card(card.id).conflicts
        )

    def _last_said(self, card: Item) -> float:
        said = (
            one.time for one in self._beliefs.card(card.id).supporting if one.source is Source.HUMAN
        )
        return max(said, default=card.created_at)


def _full_worth(card: Item) -> float:
    return round(card.worth / WEAK_SHARE if Flag.WEAK in card.flags else card.worth, 2)
