"""What a model may do to cards. It changes only those that the person has not touched."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mind_tui.beliefs import rules
from mind_tui.beliefs.duplicates import Duplicates
from mind_tui.beliefs.proposals import Proposals
from mind_tui.beliefs.writer import BeliefWriter, describe
from mind_tui.domain.items import HUMAN, MIND, Actor, Flag, Item, Kind, Source, Status, Tie
from mind_tui.domain.review import Proposal, Proposed, Testimony
from mind_tui.domain.work import Role, StoredEvent
from mind_tui.errors import Refused
from mind_tui.store.database import Store
from mind_tui.store.dialogue import Dialogue
from mind_tui.store.evidence import EvidenceRows
from mind_tui.store.journal import JournalWriter
from mind_tui.store.links import Links
from mind_tui.store.models.items import ItemRow, LinkRow

EXTRACTOR = Actor("extractor")
_DELIBERATE = ("cli", "console", "file", "team")


@dataclass(frozen=True, slots=True)
class Quotation:
    """Words that are really in an event."""

    event: StoredEvent
    start: int
    end: int

    @property
    def words(self) -> str:
        return self.event.text[self.start : self.end]

    @property
    def speaker(self) -> Actor:
        return HUMAN if self.event.role is Role.HUMAN else Actor(self.event.client)

    @property
    def testimony(self) -> Testimony:
        source = Source.HUMAN if self.speaker.is_human else Source.SELF_REPORT
        return Testimony(source, self.words, event=self.event.number, span=(self.start, self.end))


@dataclass(frozen=True, slots=True)
class Rewrite:
    """One card as a model would have it."""

    worded_by: str
    card: Item | None = None
    """None: a new card, which needs `text`, `kind` and something `said`."""
    text: str = ""
    kind: Kind | None = None
    said: Sequence[Quotation] = ()
    weak: bool | None = None
    merges: Sequence[Item] = ()
    replaces: Sequence[Item] = ()
    reason: str = ""


class Rewriting:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._writer = BeliefWriter(store)
        self._duplicates = Duplicates(store)
        self._proposals = Proposals(store)
        self._evidence = EvidenceRows(store)
        self._links = Links(store)

    def is_open(self, item: Item) -> bool:
        """A project's candidate, drawn from talk, on which the person has not acted."""
        return (
            item.status is Status.CANDIDATE
            and item.kind is not Kind.SKILL
            and item.project_id is not None
            and item.proposer != MIND.name
            and item.channel not in _DELIBERATE
            and not Dialogue(self._store).was_touched(item.number)
        )

    def is_persons_word(self, item: Item) -> bool:
        return self._last_said(item) is not None

    def apply(self, rewrite: Rewrite, now: float) -> Proposed:
        """One journal entry. What the model may not do is left out of it."""
        with self._writer.entry(EXTRACTOR, "extract", rewrite.reason, now) as entry:
            card = rewrite.card
            proposed = Proposed(card, is_new=False) if card else self._add(rewrite)
            item, outdated = proposed.item, False
            if self.is_open(item) and not proposed.is_new:
                self._reword(entry, item, rewrite)
            for said in rewrite.said:
                # A client that repeats an accepted belief has probably just been told it.
                if said.speaker.is_human or item.status is Status.CANDIDATE:
                    self._writer.add_evidence(
                        entry, self._writer.get(item.id), said.testimony, said.speaker
                    )
            for other in rewrite.merges:
                if other.number != item.number and self.is_open(other):
                    self._merge(entry, self._writer.get(item.id), other)
            for old in rewrite.replaces:
                outdated |= not self._reverse(
                    entry, self._writer.get(item.id), self._writer.get(old.id), rewrite
                )
            weak = True if outdated else rewrite.weak
            if weak is not None and self.is_open(item):
                entry.update(ItemRow, item.number, weak=weak, expired=False)
            after = self._writer.get(item.id)
            entry.summary = describe(_verb(proposed, after), after.id, after.text)
        return Proposed(after, proposed.is_new)

    def _add(self, rewrite: Rewrite) -> Proposed:
        first = min(rewrite.said, key=lambda said: (not said.speaker.is_human, said.event.time))
        event = first.event
        proposal = Proposal(
            rewrite.text,
            event.project_id,
            rewrite.kind,
            channel=event.client,
            episode=event.episode_id,
            evidence=(first.testimony,),
            worded_by=rewrite.worded_by,
        )
        # Naming what it replaces keeps a reversal from being taken for a repeat of it.
        reversal = replace(proposal, supersedes=tuple(old.id for old in rewrite.replaces))
        repeats, _ = self._duplicates.related(reversal, first.speaker)
        if rewrite.replaces and not self._duplicates.original(
            reversal, repeats, first.speaker, event.time
        ):
            proposal = reversal
        return self._proposals.propose(proposal, first.speaker, now=event.time)

    def _reword(self, entry: JournalWriter, item: Item, rewrite: Rewrite) -> None:
        if not rewrite.text:
            return
        claim = Proposal(rules.wording(rewrite.text), item.project_id, rewrite.kind or item.kind)
        self._proposals.refuse_if_forgotten(claim, EXTRACTOR, None)
        repeats, conflicts = self._duplicates.related(claim, EXTRACTOR)
        if any(other.status is Status.REJECTED for other in repeats):
            raise Refused("The person has rejected these words.")
        heard = any(said.speaker.is_human for said in rewrite.said)
        entry.update(
            ItemRow,
            item.number,
            text=claim.text,
            kind=claim.kind,
            worded_by=rewrite.worded_by,
            proposer=HUMAN.name if heard else item.proposer,
            confidence=claim.confidence,
        )
        self._writer.redate(entry, item)
        self._writer.flag_conflicts(entry, self._writer.get(item.id), conflicts)

    def _merge(self, entry: JournalWriter, survivor: Item, duplicate: Item) -> None:
        """A candidate that contradicts an accepted belief is for the person to settle."""
        rivals = self._links.open_conflicts(survivor.number)
        if survivor.status is not Status.ACCEPTED or duplicate.number not in rivals:
            self._writer.absorb(entry, survivor, duplicate)

    def _reverse(self, entry: JournalWriter, new: Item, old: Item, rewrite: Rewrite) -> bool:
        """False when the person said the old thing last, so that it is the new that is outdated."""
        times = [said.event.time for said in rewrite.said if said.speaker.is_human]
        if new.number == old.number or not (new.status.is_live and old.status.is_live):
            return True
        stands = bool(times) and max(times) >= (self._last_said(old) or 0)
        for number, tie in self._links.between(new.number, old.number):
            if tie is Tie.COEXISTS:
                return True
            entry.delete(LinkRow, number)
        if stands and self.is_open(old):
            entry.update(ItemRow, old.number, status=Status.SUPERSEDED)
            self._writer.link(entry, new.number, old.number, Tie.SUPERSEDES)
        elif stands:
            self._writer.link(entry, new.number, old.number, Tie.CONFLICTS)
        return stands

    def _last_said(self, item: Item) -> float | None:
        pieces = self._evidence.of_item(item.number)
        return max(
            (p.time for p in pieces if p.supports and p.source is Source.HUMAN), default=None
        )


def _verb(before: Proposed, after: Item) -> str:
    if before.is_new:
        return "propose"
    if Flag.WEAK in after.flags - before.item.flags:
        return "set aside"
    return "reword" if after.text != before.item.text else "support"
