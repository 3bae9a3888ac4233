"""Checks a reply against the dialogue and the cards, and applies the changes that hold."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

from mind_tui.beliefs.rewriting import Quotation, Rewrite, Rewriting
from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.items import Flag, Item, Kind, Status
from mind_tui.domain.work import Role, StoredEvent
from mind_tui.errors import Refused
from mind_tui.language.quotes import is_all_of, is_distinctive
from mind_tui.learning.extractor.batches import Batch
from mind_tui.learning.extractor.reply import CardChange, Quote
from mind_tui.learning.quotes import verify
from mind_tui.redaction import MARK, redact
from mind_tui.store.database import Store
from mind_tui.store.dialogue import Dialogue
from mind_tui.store.items import Items
from mind_tui.store.learned_cards import LearnedCards
from mind_tui.store.learning import LearningProgress

_LONGEST_TEXT = 400
_KINDS = {
    "directive": Kind.DIRECTIVE,
    "decision": Kind.DIRECTIVE,
    "preference": Kind.PREFERENCE,
    "fact": Kind.OBSERVATION,
    "hypothesis": Kind.HYPOTHESIS,
    "observation": Kind.HYPOTHESIS,  # a model has seen no program's output
}


class Effect(StrEnum):
    NEW = "candidates"
    NEW_WEAK = "weak"
    """Counted among the new too."""
    REWORDED = "reworded"
    SUPPORTED = "supported"
    MERGED = "merged"
    REVERSED = "reversed"
    SET_ASIDE = "set_aside"
    SKILLS = "skills"
    """Written anew."""
    DROPPED = "dropped"


class ReplyChanges:
    """Use it inside a transaction: the store may have changed while the model was thinking."""

    def __init__(self, store: Store, batch: Batch, shown: frozenset[str], author: str) -> None:
        self._store, self._batch, self._shown, self._author = store, batch, shown, author
        self._rewriting = Rewriting(store)
        self._dialogue = Dialogue(store)
        self._items = Items(store)
        self._events = {
            n: turn.event for n, turn in enumerate(batch.turns, 1) if self._is_intact(turn.event)
        }

    def apply(self, changes: Sequence[CardChange], now: float) -> Counter[Effect]:
        effects: Counter[Effect] = Counter()
        for change in changes:
            try:
                effects.update(self._carry_out(self._checked(change), now))
            except Refused:
                effects[Effect.DROPPED] += 1
        intact = {event.number for event in self._events.values()}
        self._dialogue.mark_read(intact.intersection(self._batch.messages))
        return effects

    def _is_intact(self, event: StoredEvent) -> bool:
        return LearningProgress(self._store).are_intact([event])

    def _checked(self, change: CardChange) -> Rewrite:
        card = next(iter(self._cards([change.card])), None)
        said, merges = self._verified(change.quotes), self._cards(change.merges)
        text = redact(change.text)
        kind = _KINDS.get(change.kind) or (card.kind if card else None)
        if len(text) > _LONGEST_TEXT or not (card if change.card else text and kind):
            raise Refused("It is no card.")
        if not (card or said) and (heirs := list(filter(self._rewriting.is_open, merges))):
            card = heirs[0]  # a new wording for cards that bring their own quotes
        by_person = any(one.speaker.is_human for one in said) or bool(
            card and self._rewriting.is_persons_word(card)
        )
        if not (card or said) or (text and kind and kind.is_personal and not by_person):
            raise Refused("Nobody with the authority said it.")
        if kind is Kind.OBSERVATION and not by_person:
            kind = Kind.HYPOTHESIS
        # Without its secret, a card about one says nothing.
        weak = True if MARK in text else change.weak if card else bool(change.weak)
        replaces = self._cards(change.replaces)
        rewrite = Rewrite(
            self._author, card, text, kind, said, weak, merges, replaces, change.reason
        )
        return rewrite if change.knows_cards or card else self._in_place_of_raw_cards(rewrite)

    def _in_place_of_raw_cards(self, rewrite: Rewrite) -> Rewrite:
        """For a script that pays the cards no heed: the same words must not make two."""
        said = rewrite.said[0]
        quoting = self._dialogue.cards_quoting(said.event.number, said.start, said.end)
        cards = self._items.many(quoting)
        if not all(map(self._rewriting.is_open, cards)):
            raise Refused("The person has dealt with these words.")
        raw = [card for card in cards if card.worded_by != self._author and card.supports == 1]
        return replace(rewrite, merges=raw)

    def _cards(self, ids: Sequence[str]) -> list[Item]:
        numbers = [parse(one, Prefix.BELIEF)[1] for one in dict.fromkeys(ids) if one in self._shown]
        return [
            item
            for item in self._items.many(numbers)
            if item.project_id in (None, self._batch.project_id)
            and (item.status.is_live or item.status is Status.REJECTED)
        ]

    def _verified(self, quotes: Sequence[Quote]) -> list[Quotation]:
        """A word such as "yes" counts if it is the whole message, or beside a longer quote."""
        anywhere = sorted(self._events.values(), key=lambda event: event.role is not Role.HUMAN)
        found = []
        for words, n in quotes:
            named = [self._events[n]] if n in self._events else []
            events = named + anywhere if is_distinctive(words) else named
            if said := verify(self._store, words, events):
                found.append(said)
        if any(is_distinctive(said.words) for said in found):
            return found
        return [said for said in found if is_all_of(said.words, said.event.text)]

    def _carry_out(self, rewrite: Rewrite, now: float) -> list[Effect]:
        proposed = self._rewriting.apply(rewrite, now)
        before, after = rewrite.card, proposed.item
        if proposed.is_new:
            LearnedCards(self._store).add(after.number, now)
        weak = Flag.WEAK in after.flags
        happened = {
            Effect.NEW: proposed.is_new,
            Effect.NEW_WEAK: proposed.is_new and weak,
            Effect.REWORDED: before and before.text != after.text,
            Effect.SUPPORTED: not proposed.is_new and rewrite.said,
            Effect.SET_ASIDE: before and weak and Flag.WEAK not in before.flags,
            Effect.REVERSED: rewrite.replaces and not weak,
        }
        others = self._items.many(other.number for other in rewrite.merges)
        merged = [Effect.MERGED for other in others if other.status is Status.SUPERSEDED]
        return [effect for effect, did in happened.items() if did] + merged
