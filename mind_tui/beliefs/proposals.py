"""What anyone may do: propose a belief, and give evidence. Neither accepts anything."""

import json
import uuid
from dataclasses import replace
from functools import cached_property

from mind_tui.beliefs import dating, rules
from mind_tui.beliefs.changes import Changes, describe
from mind_tui.beliefs.provenance import Ref
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import (
    MIND,
    Actor,
    Evidence,
    Item,
    Kind,
    Proposal,
    Proposed,
    Scope,
    Source,
    Status,
    Testimony,
    Tie,
)
from mind_tui.domain.meaning import Relation
from mind_tui.errors import Refused
from mind_tui.store.database import Store
from mind_tui.store.journal import Writer
from mind_tui.store.links import Subjects

_MOST_CONFLICTS = 5
_PRECEDENCE = (
    Status.ACCEPTED,
    Status.CANDIDATE,
    Status.REJECTED,
    Status.RETIRED,
    Status.SUPERSEDED,
)


class Proposals(Changes):
    def propose(
        self, proposal: Proposal, actor: Actor, *, now: float | None = None, by_hand: bool = False
    ) -> Proposed:
        """Make a candidate, or support the item that this repeats.

        `actor` is who said it. Only what a person does `by_hand` is theirs to undo.
        """
        proposal = _prepared(proposal)
        if not (by_hand and actor.is_human):
            self._refuse_if_forgotten(proposal, actor, now)
        with self._entry(_recorded_as(actor, by_hand), "propose", now=now) as entry:
            repeats, conflicts = self._related(proposal, actor)
            original = self._original(proposal, repeats, actor, entry.now)
            item = original or self._create(entry, proposal, actor)
            entry.summary = describe("repeat" if original else "propose", item.id, item.text)
            if original and original.status is Status.CANDIDATE:
                self._hear_again(entry, original, proposal)
            for said in proposal.evidence or _say_so(proposal, actor):
                # A client that repeats an accepted belief has probably just been told it.
                is_report = rules.source_for(actor, said.source) is Source.SELF_REPORT
                if not (item.status is Status.ACCEPTED and is_report and said.supports):
                    said = replace(said, project_id=said.project_id or proposal.project_id)
                    self._testify(entry, item, said, actor)
            if original and original.batch and proposal.batch:  # one file is a copy of another
                conflicts = [other for other in conflicts if other.batch != original.batch]
            if item.status.is_live:
                self._aim(entry, item, proposal)
                self._flag(entry, item, conflicts)
        return Proposed(self.get(item.id), is_new=original is None)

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
        with self._entry(_recorded_as(actor, by_hand), "evidence", now=now) as entry:
            item = self.get(ref)
            side = "evidence for" if said.supports else "evidence against"
            entry.summary = describe(side, item.id, item.text)
            if by_hand and actor.is_human and not said.occasion and not said.event:
                said = replace(said, occasion=f"by hand {rules.fingerprint(said.quote)[:12]}")
            number = self._testify(entry, item, said, actor)
        return self._evidence.find(number) if number else None

    def merge_targets(self, item: Item, query: str = "") -> list[Item]:
        """What it could be merged into: the matches of a filter, else the likeliest duplicates."""
        from mind_tui.beliefs.grammar import parse

        alike = [] if query.strip() else self.subjects.near(item.text, item.project_id)
        matches = self._items.numbers(parse(f"{query} is:live"), item.project_id, limit=100)
        found = self._items.many(dict.fromkeys(alike + matches))
        return [other for other in found if not rules.can_absorb(other, item)]

    @cached_property
    def subjects(self) -> Subjects:
        from mind_tui.language.relations import subject_terms

        return Subjects(
            self._store,
            lambda text: {
                *subject_terms(rules.under_heading(text)[1]),
                rules.fingerprint(text)[:16],
            },
        )

    def _refuse_if_forgotten(self, proposal: Proposal, actor: Actor, now: float | None) -> None:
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

    def _related(self, proposal: Proposal, actor: Actor) -> tuple[list[Item], list[Item]]:
        """The items in scope that the proposal repeats, and the live ones that it contradicts."""
        if proposal.kind is Kind.SKILL:
            return [], []
        repeats, conflicts, own = [], [], rules.fingerprint(proposal.text)
        for other in self._items.many(self.subjects.near(proposal.text, proposal.project_id)):
            same = rules.fingerprint(other.text) == own
            if not same and actor == MIND and other.proposer == MIND.name:
                continue  # two things that programs showed neither repeat nor contradict by wording
            relation = Relation.REPEAT if same else _relation(self._store, proposal, other)
            if relation is Relation.REPEAT and other.paths == proposal.paths:
                # Whatever a proposal is meant to replace, it does not repeat.
                # Nor does a wish repeat a fact: they answer to different authorities.
                alike = proposal.kind is None or proposal.kind.is_personal == other.kind.is_personal
                # Nor is "not today" a repeat of "not until Friday", or of "never".
                alike = alike and dating.name_the_same_times(
                    proposal.text, other.text, other.created_at
                )
                if same or (alike and other.id not in proposal.supersedes):
                    repeats.append(other)
            elif relation is Relation.CONFLICT and other.status.is_live:
                conflicts.append(other)
        return repeats, conflicts

    def _original(
        self, proposal: Proposal, repeats: list[Item], actor: Actor, now: float
    ) -> Item | None:
        """The item on which a repeat lands. None: it deserves a card of its own."""
        overridden = self._items.overridden(proposal.project_id) if repeats else {}
        for item in sorted(repeats, key=lambda one: _PRECEDENCE.index(one.status)):
            for _ in range(10):  # a merged or promoted belief lives on in its survivor
                heirs = self._links.sources(item.number, Tie.ABSORBS, Tie.PROMOTES)
                if item.status is not Status.SUPERSEDED or not heirs:
                    break
                item = self._items.many(heirs)[-1]
            if item.project_id != proposal.project_id and (
                item.project_id or item.status is not Status.ACCEPTED or item.number in overridden
            ):
                continue
            # Going back to what was replaced or retired is a correction, not a duplicate.
            if actor.is_human and item.status in (Status.SUPERSEDED, Status.RETIRED):
                continue
            shown_again = actor == MIND and now >= item.updated_at
            if item.status is Status.SUPERSEDED and (shown_again or proposal.supersedes):
                continue
            return item
        return None

    def _create(self, entry: Writer, proposal: Proposal, actor: Actor) -> Item:
        number = entry.insert(
            "items",
            uuid=str(uuid.uuid4()),
            kind=proposal.kind,
            status=Status.CANDIDATE,
            text=proposal.text,
            body=proposal.body,
            project_id=proposal.project_id,
            paths=json.dumps(proposal.paths, ensure_ascii=False),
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
        return self.get((Prefix.SKILL if proposal.kind is Kind.SKILL else Prefix.BELIEF).of(number))

    def _hear_again(self, entry: Writer, item: Item, proposal: Proposal) -> None:
        """Said again, "tonight" is another night."""
        found = _dates(proposal, entry.now)
        is_later = (found["said_at"] or 0) > (item.said_at or entry.now)
        if is_later or proposal.ends_at is not None:
            entry.update("items", item.number, **found)

    def _aim(self, entry: Writer, item: Item, proposal: Proposal) -> None:
        """Note what the item is to replace. Nothing is replaced until a person accepts it."""
        if item.status is not Status.CANDIDATE:
            return
        for old in map(self.get, proposal.supersedes):
            if old.number != item.number:
                self._link(
                    entry, item.number, old.number, rules.replacement_tie(item.project_id, old)
                )
        for old in map(self.get, proposal.promotes):
            if old.number not in self._links.targets(item.number, Tie.PROMOTES):
                self._link(entry, item.number, old.number, Tie.PROMOTES)

    def _flag(self, entry: Writer, item: Item, conflicts: list[Item]) -> None:
        conflicts = [other for other in conflicts if not rules.are_wish_and_guess(item, other)]
        conflicts.sort(key=lambda other: other.status is not Status.ACCEPTED)
        for other in conflicts[:_MOST_CONFLICTS]:
            if other.number != item.number and not self._links.between(item.number, other.number):
                self._link(entry, item.number, other.number, Tie.CONFLICTS)
                if other.status is Status.ACCEPTED and item.proposer == "human":
                    entry.update("items", item.number, weak=0)  # a correction is worth a look


def _relation(store: Store, proposal: Proposal, other: Item) -> Relation:
    from mind_tui.beliefs.comparing import in_place
    from mind_tui.language.relations import relate

    texts = (rules.under_heading(each.text)[1] for each in (proposal, other))
    return in_place(store, proposal, other, relate(*texts))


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
