"""Gathering what a person said on many occasions into one card."""

from mind_tui.beliefs.changes import describe
from mind_tui.beliefs.own_cards import OwnCards
from mind_tui.domain.items import HUMAN, MIND, Item, Proposal


class Gathering(OwnCards):
    def reword(self, item: Item, proposal: Proposal, *, now: float) -> None:
        """The evidence stays: the new words are for the same thing."""
        if (item.text, item.confidence) == (proposal.text, proposal.confidence):
            return
        with self._entry(MIND, "edit", "later sessions showed more", now) as entry:
            entry.summary = describe("reword", item.id, proposal.text)
            entry.update(
                "items",
                item.number,
                text=proposal.text,
                kind=proposal.kind,
                worded_by=proposal.worded_by,
                confidence=proposal.confidence,
            )
            self._redate(entry, item)
            if item.text != proposal.text:
                self._flag(entry, self.get(item.id), self._related(proposal, HUMAN)[1])

    def absorb(self, survivor: Item, duplicate: Item, *, now: float) -> None:
        """Never what is tied to it, since that may be its correction."""
        with self._entry(MIND, "merge", now=now) as entry:
            entry.summary = f"merge {duplicate.id} into {survivor.id}"
            if not self._links.between(survivor.number, duplicate.number):
                self._absorb(entry, survivor, duplicate)
