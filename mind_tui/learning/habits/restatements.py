"""Notices that the person has said an accepted rule again, and keeps their words as evidence.

A false alarm would tell them that a rule is not working, so a shared subject is not enough.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mind_tui.beliefs.service import Beliefs
from mind_tui.domain.items import HUMAN, Item, Source
from mind_tui.domain.meaning import Embedder
from mind_tui.domain.remarks import Follows, StoredRemark
from mind_tui.domain.review import Testimony
from mind_tui.language.cues import LASTING, cues
from mind_tui.language.named_commands import check_named
from mind_tui.language.sentences.demands import (
    Demand,
    asks_the_same,
    demand_in,
    demands_of,
    goes_against,
)
from mind_tui.language.sentences.remarks import is_english
from mind_tui.language.tokens import terms
from mind_tui.store.database import Store
from mind_tui.store.dialogue import Dialogue
from mind_tui.store.events import Events
from mind_tui.store.items import Items
from mind_tui.store.memories import Memories

MOST_RULES = 600
CLOSE, CLOSE_IN_TRANSLATION = 0.6, 0.7
"""The cosine from which a remark is a rule in other words."""
_ON_PRACTICE = 0.5


class RestatedRule(NamedTuple):
    rule: Item
    said: StoredRemark


class Restatements:
    def __init__(self, store: Store, embedder: Embedder | None) -> None:
        self._store, self._embedder = store, embedder
        self._items, self._events = Items(store), Events(store)
        self._vectors: dict[str, bytes] = {}

    def by_words(self, remarks: Sequence[StoredRemark]) -> list[RestatedRule]:
        return [
            RestatedRule(rule, one)
            for one, said, demands in self._comparable(remarks)
            for rule, demand in demands
            if _finds_it_undone(one, demand) or (said and asks_the_same(demand, said))
        ]

    def by_meaning(self, remarks: Sequence[StoredRemark]) -> list[RestatedRule]:
        """Of a remark that has no rule's words, the closest rule alone."""
        from mind_tui.learning.habits.similarity import cosine  # numpy

        found = []
        on_practice = [one for one in remarks if one.practice >= _ON_PRACTICE]
        for one, said, demands in self._comparable(on_practice):
            if said is None or any(asks_the_same(demand, said) for _, demand in demands):
                continue
            close = [
                (like, rule.number, rule)
                for rule, demand in demands
                if (needed := _closeness_needed(demand, said)) < 1
                and (like := cosine(self._vector(demand.wording), one.vector)) >= needed
            ]
            if close:
                found.append(RestatedRule(max(close, key=lambda each: each[0])[2], one))
        return found

    def note(self, found: Sequence[RestatedRule], now: float) -> None:
        """Inside a transaction. A rule that has changed in the meantime is left alone."""
        for rule, one in found:
            current = self._items.many([rule.number])
            if [(each.revision, each.status) for each in current] == [(rule.revision, rule.status)]:
                said = [testimony(self._events, one)]
                Beliefs(self._store).learned.support(rule, said, HUMAN, now=now)
                self._fold_cards(rule, one, now)

    def _fold_cards(self, rule: Item, one: StoredRemark, now: float) -> None:
        """The same words may have raised a card. It needs no verdict if it adds nothing."""
        beliefs, span = Beliefs(self._store), (one.remark.start, one.remark.end)
        for card in self._items.many(Dialogue(self._store).cards_quoting(one.event, *span)):
            if {*terms(card.text)} <= {*terms(rule.text)} and beliefs.learned.is_untouched(card):
                beliefs.upkeep.fold_repeat(card.id, rule.id, now=now)

    def _comparable(
        self, remarks: Sequence[StoredRemark]
    ) -> Iterator[tuple[StoredRemark, Demand | None, list[tuple[Item, Demand]]]]:
        """Each remark with what it asks for, and the demands of the rules that were there then."""
        for project in {one.project for one in remarks}:
            numbers = Memories(self._store).rules(project, 0, MOST_RULES)
            overridden = self._items.overridden(project) if numbers else {}
            rules = [rule for rule in self._items.many(numbers) if rule.number not in overridden]
            for one in remarks if rules else ():
                said = demand_in(one.remark)
                if one.project == project and (said or one.complains):
                    older = (rule for rule in rules if rule.created_at < one.time)
                    pairs = ((rule, demand) for rule in older for demand in demands_of(rule.text))
                    yield one, said, [pair for pair in pairs if _is_due(pair[1], one)]

    def _vector(self, wording: str) -> bytes | None:
        from mind_tui.learning.habits.similarity import packed

        if self._embedder and wording not in self._vectors:
            vectors = self._embedder.embed([wording])
            if vectors is not None:
                self._vectors[wording] = packed(vectors[0])
        return self._vectors.get(wording)


def testimony(events: Events, one: StoredRemark) -> Testimony:
    event, span = events.find(one.event), (one.remark.start, one.remark.end)
    assert event is not None
    return Testimony(Source.HUMAN, event.text[slice(*span)], event=one.event, span=span)


def _is_due(demand: Demand, one: StoredRemark) -> bool:
    """To open a session with "run the tests" is a task, whatever a rule says of committing."""
    is_task = one.follows is Follows.NOTHING and not cues(one.remark.wording) & LASTING
    return not (is_task and demand.occasion and not demand.banned)


def _finds_it_undone(one: StoredRemark, demand: Demand) -> bool:
    """ "The tests fail", after the client's work, under a rule to run them before it stops."""
    is_check = demand.occasion in ("before", "after") and demand.wanted & {"run", "pass"}
    if not (one.complains and is_check):
        return False
    check = check_named(demand.wording)
    return check is not None and check is check_named(one.remark.wording)


def _closeness_needed(rule: Demand, said: Demand) -> float:
    """More than any cosine, where the wording shows that they differ."""
    if goes_against(rule, said):
        return 2
    if is_english(rule.wording) != is_english(said.wording):
        return CLOSE_IN_TRANSLATION if bool(rule.wanted) == bool(said.wanted) else 2
    return CLOSE if len(rule.terms & said.terms) > 1 else 2
