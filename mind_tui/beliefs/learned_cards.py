"""What Mind may do to a card that it worded itself, for as long as nobody else has changed it."""

from collections.abc import Iterable

from mind_tui.beliefs import rules
from mind_tui.beliefs.duplicates import Duplicates
from mind_tui.beliefs.writer import BeliefWriter, describe
from mind_tui.domain.items import HUMAN, MIND, Actor, Item, Status
from mind_tui.domain.review import Proposal, Testimony
from mind_tui.store.database import Store
from mind_tui.store.evidence import EvidenceRows
from mind_tui.store.items import Items
from mind_tui.store.journal import Journal
from mind_tui.store.links import Links
from mind_tui.store.models.items import EvidenceRow, ItemRow


class LearnedBeliefs:
    def __init__(self, store: Store) -> None:
        self._writer = BeliefWriter(store)
        self._duplicates = Duplicates(store)
        self._items = Items(store)
        self._evidence = EvidenceRows(store)
        self._links = Links(store)
        self._journal = Journal(store)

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
        with self._writer.entry(MIND, "evidence", now=now) as entry:
            entry.summary = describe("evidence for", item.id, item.text)
            for said in evidence:
                if said.event not in cited:
                    self._writer.add_evidence(entry, item, said, by)

    def restate(self, item: Item, proposal: Proposal, *, now: float) -> None:
        """New words, with the evidence for those in place of what was gathered for the old."""
        with self._writer.entry(MIND, "edit", "later sessions showed more", now) as entry:
            entry.summary = describe("reword", item.id, proposal.text)
            entry.update(ItemRow, item.number, text=rules.wording(proposal.text))
            for piece in self._evidence.all_of_item(item.number):
                entry.delete(EvidenceRow, piece.number)
            reworded = self._writer.get(item.id)
            for said in proposal.evidence:
                self._writer.add_evidence(entry, reworded, said, MIND)

    def rate(self, item: Item, confidence: float, *, now: float) -> None:
        self._writer.set_if(item.id, Status.CANDIDATE, "rate", "", now, confidence=confidence)

    def hold_back(self, item: Item, reason: str, *, now: float) -> None:
        self._writer.set_if(item.id, Status.CANDIDATE, "hold back", reason, now, weak=True)

    def reword(self, item: Item, proposal: Proposal, *, now: float) -> None:
        """The evidence stays: the new words are for the same thing."""
        if (item.text, item.confidence) == (proposal.text, proposal.confidence):
            return
        with self._writer.entry(MIND, "edit", "later sessions showed more", now) as entry:
            entry.summary = describe("reword", item.id, proposal.text)
            entry.update(
                ItemRow,
                item.number,
                text=proposal.text,
                kind=proposal.kind,
                worded_by=proposal.worded_by,
                confidence=proposal.confidence,
            )
            self._writer.redate(entry, item)
            if item.text != proposal.text:
                self._writer.flag_conflicts(
                    entry, self._writer.get(item.id), self._duplicates.related(proposal, HUMAN)[1]
                )

    def absorb(self, survivor: Item, duplicate: Item, *, now: float) -> None:
        """Never what is tied to it, since that may be its correction."""
        with self._writer.entry(MIND, "merge", now=now) as entry:
            entry.summary = f"merge {duplicate.id} into {survivor.id}"
            if not self._links.between(survivor.number, duplicate.number):
                self._writer.absorb(entry, survivor, duplicate)
