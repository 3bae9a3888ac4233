"""What Mind may do to a card that it worded itself, for as long as nobody else has changed it."""

from collections.abc import Iterable

from mind_tui.beliefs import rules
from mind_tui.beliefs.changes import describe
from mind_tui.beliefs.upkeep import Upkeep
from mind_tui.domain.items import MIND, Actor, Item, Proposal, Status, Testimony


class OwnCards(Upkeep):
    def is_untouched(self, item: Item) -> bool:
        return item.status is Status.CANDIDATE and all(
            entry.actor == MIND.name for entry in self._journal.of_item(item.number)
        )

    def was_own(self, item: Item) -> bool:
        """Whether it is still in the words that Mind gave it."""
        revisions = self._items.revisions(item.number)
        return any(one.actor == MIND.name and one.text == item.text for one in revisions)

    def support(
        self, item: Item, evidence: Iterable[Testimony], by: Actor = MIND, *, now: float
    ) -> None:
        cited = {piece.event for piece in self._evidence.of_item(item.number)}
        with self._entry(MIND, "evidence", now=now) as entry:
            entry.summary = describe("evidence for", item.id, item.text)
            for said in evidence:
                if said.event not in cited:
                    self._testify(entry, item, said, by)

    def restate(self, item: Item, proposal: Proposal, *, now: float) -> None:
        """New words, with the evidence for those in place of what was gathered for the old."""
        with self._entry(MIND, "edit", "later sessions showed more", now) as entry:
            entry.summary = describe("reword", item.id, proposal.text)
            entry.update("items", item.number, text=rules.wording(proposal.text))
            for number in self._evidence.numbers(item.number):
                entry.delete("evidence", number)
            reworded = self.get(item.id)
            for said in proposal.evidence:
                self._testify(entry, reworded, said, MIND)

    def rate(self, item: Item, confidence: float, *, now: float) -> None:
        self._set(item.id, Status.CANDIDATE, "rate", "", now, confidence=confidence)

    def hold_back(self, item: Item, reason: str, *, now: float) -> None:
        self._set(item.id, Status.CANDIDATE, "hold back", reason, now, weak=1)
