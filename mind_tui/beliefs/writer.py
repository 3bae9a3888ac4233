"""The steps that proposals, verdicts and upkeep share. All are journalled."""

from collections.abc import Iterator
from contextlib import contextmanager

from mind_tui.beliefs import dating, rules
from mind_tui.beliefs.authority import require_person
from mind_tui.beliefs.freshness import note_files, release_absent_files
from mind_tui.beliefs.lookup import Ref, get_item
from mind_tui.beliefs.priority import reorder
from mind_tui.domain.durations import DAY
from mind_tui.domain.items import MIND, UNTIL_NEW_EVIDENCE, Actor, Item, Kind, Source, Status, Tie
from mind_tui.domain.review import Proposal, Testimony
from mind_tui.language.display import shortened
from mind_tui.store.database import Store
from mind_tui.store.evidence import EvidenceRows
from mind_tui.store.guards import GuardRows
from mind_tui.store.items import Items
from mind_tui.store.journal import Journal, JournalWriter
from mind_tui.store.links import Links
from mind_tui.store.models.items import EvidenceRow, ItemRow, LinkRow
from mind_tui.store.models.meta import MetaKey

SETTLED = {"weak": False, "expired": False, "snoozed_until": None}
"""The fields that only matter while an item waits for a verdict."""

_SUMMARY = 60
_MOST_CONFLICTS = 5
_ENDS_A_TRIAL = frozenset({"status", "body", "project_id", "paths"})


class BeliefWriter:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._items = Items(store)
        self._evidence = EvidenceRows(store)
        self._links = Links(store)
        self._journal = Journal(store)

    def get(self, ref: Ref) -> Item:
        return get_item(self._items, ref)

    def conflicts(self, item: Item) -> list[Item]:
        return self._items.many(self._links.open_conflicts(item.number))

    @contextmanager
    def entry(
        self, actor: Actor, verb: str, reason: str = "", now: float | None = None
    ) -> Iterator[JournalWriter]:
        """A journal entry, after which the items that it touched take their place in the queue."""
        reason = rules.storable(reason[: rules.LONGEST_TEXT])
        with self._journal.entry(actor, verb, reason=reason, now=now) as entry:
            yield entry
            self._end_trials(entry)
            self.reorder(
                {change.item for change in entry.changes if change.item}, judged=actor.is_human
            )

    @contextmanager
    def verdict(
        self, ref: Ref, actor: Actor, verb: str, reason: str, now: float | None
    ) -> Iterator[tuple[JournalWriter, Item]]:
        """A person's action on the item as they saw it."""
        require_person(actor, f"{verb} a memory")
        with self.entry(actor, verb, reason, now) as entry:
            item = self.get(ref)
            entry.summary = describe(verb, item.id, item.text)
            yield entry, item

    def _end_trials(self, entry: JournalWriter) -> None:
        """A live trial ends with a verdict on its skill or an edit. Only an undo brings it back."""
        changed = [
            change.number
            for change in entry.changes
            if change.model is ItemRow and _ENDS_A_TRIAL.intersection(change.after or ())
        ]
        if changed and self._store.meta(MetaKey.LIVE_TRIAL_OPEN):
            from mind_tui.store.live_trials import LiveTrialRows

            LiveTrialRows(self._store).stop(entry, changed)

    def reorder(self, numbers: set[int], *, judged: bool) -> None:
        if numbers:
            reorder(self._store, numbers, judged=judged)

    def vouch(self, entry: JournalWriter, item: Item, **fields: object) -> None:
        """The item holds as it stands: what was against it is weighed, and it is fresh again."""
        weighed = self._evidence.latest()
        entry.update(ItemRow, item.number, stale="", weighed=weighed, **SETTLED, **fields)
        note_files(self._store, self.get(item.id))
        if item.status is not Status.ACCEPTED:
            # Its guards ended with it, and accepting it again does not arm them.
            GuardRows(self._store).disarm(entry, item.number)
        if item.is_outrun:
            # The person keeps it without the files that have gone, so they no longer withhold it.
            release_absent_files(self._store, item)

    def redate(self, entry: JournalWriter, old: Item, said_at: float | None = None) -> None:
        """After its text has changed. By default the new words stand for the same saying."""
        if (text := self.get(old.id).text) != old.text and old.kind is not Kind.SKILL:
            found = dating.reworded(old, text, said_at or old.said_at or old.created_at)
            entry.update(ItemRow, old.number, **found)

    def link(self, entry: JournalWriter, item: int, other: int, tie: Tie) -> None:
        """Two items have one tie at a time."""
        for number, _ in self._links.between(item, other):
            entry.delete(LinkRow, number)
        entry.insert(LinkRow, item_id=item, other_id=other, tie=tie)

    def add_evidence(
        self, entry: JournalWriter, item: Item, said: Testimony, actor: Actor
    ) -> int | None:
        """Store evidence, unless it repeats its occasion or cannot bear on this kind."""
        source = rules.source_for(actor, said.source)
        event = self._evidence.cited_event(said.event) if said.event else None
        occasion = said.occasion or (
            f"session {event.session_id}"
            if event
            else f"{actor.name} on day {int(entry.now // DAY)}"
        )
        if not rules.bears_on(item.kind, source, said.supports):
            return None
        if self._evidence.has(item.number, said.supports, source, occasion):
            # It weighs no more for that, but it tells that sending the rule did not work.
            insists = said.supports and source is Source.HUMAN
            if not (insists and event and self._evidence.is_first_since_sent(item.number, event)):
                return None
        start, end = said.span or (None, None)
        number = entry.insert(
            EvidenceRow,
            item_id=item.number,
            supports=said.supports,
            source=source,
            quote=rules.storable(said.quote[: 4 * rules.LONGEST_TEXT])[: rules.LONGEST_QUOTE],
            actor=str(actor),
            time=event.time if event else said.time or entry.now,
            revision=item.revision,
            event_id=said.event if event else None,
            span_start=start,
            span_end=end,
            check_run_id=said.check_run,
            project_id=said.project_id or item.project_id,
            occasion=occasion,
        )
        self._react(entry, item, source, said.supports)
        return number

    def _react(self, entry: JournalWriter, item: Item, source: Source, supports: bool) -> None:
        """New evidence may earn an item the person's attention again."""
        if item.snoozed_until == UNTIL_NEW_EVIDENCE:
            entry.update(ItemRow, item.number, snoozed_until=None)
        if not supports or item.kind is Kind.SKILL:
            return
        first_proof = source.is_proof and not item.proofs and not item.kind.is_personal
        if item.status is Status.REJECTED and first_proof:
            entry.update(ItemRow, item.number, status=Status.CANDIDATE, **SETTLED)
        # A command that passes again is routine; words said again, or a first proof, are not.
        notable = item.supports and (first_proof or source is Source.HUMAN)
        if item.status is Status.CANDIDATE and notable:
            entry.update(ItemRow, item.number, weak=False, expired=False)

    def absorb(self, entry: JournalWriter, survivor: Item, duplicate: Item) -> None:
        for piece in self._evidence.all_of_item(duplicate.number):
            if rules.bears_on(survivor.kind, piece.source, piece.supports):
                entry.update(
                    EvidenceRow, piece.number, item_id=survivor.number, revision=survivor.revision
                )
        for other in self.conflicts(duplicate):
            if other.number != survivor.number and not self._links.between(
                survivor.number, other.number
            ):
                self.link(entry, survivor.number, other.number, Tie.CONFLICTS)
        entry.update(ItemRow, duplicate.number, status=Status.SUPERSEDED, pinned=False)
        entry.update(ItemRow, survivor.number, weak=False, expired=False)
        self.link(entry, survivor.number, duplicate.number, Tie.ABSORBS)

    def note_replacements(self, entry: JournalWriter, item: Item, proposal: Proposal) -> None:
        """Note what the item is to replace. Nothing is replaced until a person accepts it."""
        if item.status is not Status.CANDIDATE:
            return
        for old in map(self.get, proposal.supersedes):
            if old.number != item.number:
                self.link(
                    entry, item.number, old.number, rules.replacement_tie(item.project_id, old)
                )
        for old in map(self.get, proposal.promotes):
            if old.number not in self._links.targets(item.number, Tie.PROMOTES):
                self.link(entry, item.number, old.number, Tie.PROMOTES)

    def flag_conflicts(self, entry: JournalWriter, item: Item, conflicts: list[Item]) -> None:
        conflicts = [other for other in conflicts if not rules.are_wish_and_guess(item, other)]
        conflicts.sort(key=lambda other: other.status is not Status.ACCEPTED)
        for other in conflicts[:_MOST_CONFLICTS]:
            if other.number != item.number and not self._links.between(item.number, other.number):
                self.link(entry, item.number, other.number, Tie.CONFLICTS)
                if other.status is Status.ACCEPTED and item.proposer == "human":
                    entry.update(ItemRow, item.number, weak=False)  # a correction is worth a look

    def set_if(
        self,
        short_id: str,
        only_if: Status,
        verb: str,
        reason: str,
        now: float | None,
        **fields: object,
    ) -> Item:
        """An automatic change, in an entry of its own, if the item still has that status."""
        with self.entry(MIND, verb, reason, now) as entry:
            item = self.get(short_id)
            entry.summary = describe(verb, item.id, item.text)
            if item.status is only_if:
                entry.update(ItemRow, item.number, **fields)
        return self.get(short_id)


def describe(verb: str, short_id: str, text: str) -> str:
    words = " ".join(text.split())
    return f"{verb} {short_id}: {shortened(words, _SUMMARY)}"
