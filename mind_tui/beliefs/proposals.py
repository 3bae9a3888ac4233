"""What anyone may do: propose a belief, and give evidence. Neither accepts anything."""

import uuid
from dataclasses import replace

from mind_tui.beliefs import dating, rules
from mind_tui.beliefs.duplicates import Duplicates
from mind_tui.beliefs.lookup import Ref
from mind_tui.beliefs.writer import BeliefWriter, describe
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import MIND, Actor, Item, Kind, Source, Status
from mind_tui.domain.review import Evidence, Proposal, Proposed, Scope, Testimony
from mind_tui.errors import Refused
from mind_tui.store.database import Store
from mind_tui.store.evidence import EvidenceRows
from mind_tui.store.items import Items
from mind_tui.store.journal import JournalWriter
from mind_tui.store.models.items import ItemRow


class Proposals:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._writer = BeliefWriter(store)
        self._duplicates = Duplicates(store)
        self._items = Items(store)
        self._evidence = EvidenceRows(store)

    def propose(
        self, proposal: Proposal, actor: Actor, *, now: float | None = None, by_hand: bool = False
    ) -> Proposed:
        """Make a candidate, or support the item that this repeats.

        `actor` is who said it. Only what a person does `by_hand` is theirs to undo.
        """
        proposal = _prepared(proposal)
        if not (by_hand and actor.is_human):
            self.refuse_if_forgotten(proposal, actor, now)
        with self._writer.entry(_recorded_as(actor, by_hand), "propose", now=now) as entry:
            repeats, conflicts = self._duplicates.related(proposal, actor)
            original = self._duplicates.original(proposal, repeats, actor, entry.now)
            item = original or self._create(entry, proposal, actor)
            entry.summary = describe("repeat" if original else "propose", item.id, item.text)
            if original and original.status is Status.CANDIDATE:
                self._hear_again(entry, original, proposal)
            for said in proposal.evidence or _say_so(proposal, actor):
                # A client that repeats an accepted belief has probably just been told it.
                is_report = rules.source_for(actor, said.source) is Source.SELF_REPORT
                if not (item.status is Status.ACCEPTED and is_report and said.supports):
                    said = replace(said, project_id=said.project_id or proposal.project_id)
                    self._writer.add_evidence(entry, item, said, actor)
            if original and original.batch and proposal.batch:  # one file is a copy of another
                conflicts = [other for other in conflicts if other.batch != original.batch]
            if item.status.is_live:
                self._writer.note_replacements(entry, item, proposal)
                self._writer.flag_conflicts(entry, item, conflicts)
        return Proposed(self._writer.get(item.id), is_new=original is None)

    def add_evidence(
        self,
        ref: Ref,
        said: Testimony,
        actor: Actor,
        *,
        now: float | None = None,
        by_hand: bool = False,
    ) -> Evidence | None:
        """None when it repeats its occasion, or is not the person's and disputes their wish."""
        with self._writer.entry(_recorded_as(actor, by_hand), "evidence", now=now) as entry:
            item = self._writer.get(ref)
            side = "evidence for" if said.supports else "evidence against"
            entry.summary = describe(side, item.id, item.text)
            if by_hand and actor.is_human and not said.occasion and not said.event:
                said = replace(said, occasion=f"by hand {rules.fingerprint(said.quote)[:12]}")
            number = self._writer.add_evidence(entry, item, said, actor)
        return self._evidence.find(number) if number else None

    def refuse_if_forgotten(self, proposal: Proposal, actor: Actor, now: float | None) -> None:
        """Only the person brings it back, by saying it anew. Any other sighting is erased too."""
        marks = (rules.tombstone(proposal.text, scope) for scope in {None, proposal.project_id})
        forgotten_at = max(filter(None, map(self._items.buried_at, marks)), default=None)
        if forgotten_at is None or (actor.is_human and now is not None and now > forgotten_at):
            return
        from mind_tui.language.erasure import Erasure
        from mind_tui.store.erasing import erase_within

        if proposal.episode is not None and actor != MIND:
            erasure = Erasure([proposal.text, *(said.quote for said in proposal.evidence)])
            erase_within(self._store, proposal.episode, erasure.apply)
        raise Refused("The person asked Mind to forget this; only they can bring it back.")

    def _create(self, entry: JournalWriter, proposal: Proposal, actor: Actor) -> Item:
        number = entry.insert(
            ItemRow,
            uuid=str(uuid.uuid4()),
            kind=proposal.kind,
            status=Status.CANDIDATE,
            text=proposal.text,
            body=proposal.body,
            project_id=proposal.project_id,
            paths=proposal.paths,
            proposer=actor.name,
            channel=proposal.channel,
            origin=rules.storable(proposal.origin),
            batch=rules.storable(proposal.batch),
            episode_id=proposal.episode,
            created_at=proposal.said_at or entry.now,
            updated_at=entry.now,
            weak=proposal.weak,
            confidence=proposal.confidence,
            worded_by=proposal.worded_by,
            **_dates(proposal, entry.now),
        )
        return self._writer.get(
            (Prefix.SKILL if proposal.kind is Kind.SKILL else Prefix.BELIEF).of(number)
        )

    def _hear_again(self, entry: JournalWriter, item: Item, proposal: Proposal) -> None:
        """Said again, "tonight" is another night."""
        found = _dates(proposal, entry.now)
        is_later = (found["said_at"] or 0) > (item.said_at or entry.now)
        if is_later or proposal.ends_at is not None:
            entry.update(ItemRow, item.number, **found)


def _prepared(proposal: Proposal) -> Proposal:
    text = rules.wording(proposal.text)
    scope = rules.checked_scope(Scope(proposal.project_id, proposal.paths))
    kind = proposal.kind
    if kind is None:
        from mind_tui.language.kinds import infer_kind

        kind = infer_kind(text)
    return replace(proposal, text=text, kind=kind, paths=scope.paths)


def _dates(proposal: Proposal, now: float) -> dating.Dates:
    if proposal.kind is Kind.SKILL:
        return dating.Dates(said_at=None, ends_at=None)
    return dating.dates(proposal.text, proposal.said_at or now, proposal.ends_at)


def _say_so(proposal: Proposal, actor: Actor) -> tuple[Testimony, ...]:
    """A proposal with no evidence is its proposer's word. Mind's own word is worth nothing."""
    if actor == MIND or proposal.kind is Kind.SKILL:
        return ()
    return (Testimony(Source.HUMAN if actor.is_human else Source.SELF_REPORT, proposal.text),)


def _recorded_as(actor: Actor, by_hand: bool) -> Actor:
    return MIND if actor.is_human and not by_hand else actor
