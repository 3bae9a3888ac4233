"""A person's verdicts. Each is one journal entry, and so one undo."""

from collections.abc import Sequence

from mind_tui.beliefs import dating, rules
from mind_tui.beliefs.authority import require_person
from mind_tui.beliefs.duplicates import Duplicates
from mind_tui.beliefs.editing import Editing
from mind_tui.beliefs.lookup import REPLACING, Ref
from mind_tui.beliefs.proposals import Proposals
from mind_tui.beliefs.writer import SETTLED, BeliefWriter, describe
from mind_tui.domain import ids
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import UNTIL_NEW_EVIDENCE, Actor, Flag, Item, Kind, Status, Tie
from mind_tui.domain.review import BulkResult, JournalEntry, Proposal, Resolution, Seen
from mind_tui.errors import NeedsReason, NotFound, Refused
from mind_tui.store.database import Store
from mind_tui.store.items import Items
from mind_tui.store.journal import Journal, JournalWriter
from mind_tui.store.links import Links
from mind_tui.store.models.items import ItemRow, LinkRow

_THE_GATE = "It becomes active only through a trial: see `mind skill activate`."


class Verdicts:
    def __init__(self, store: Store) -> None:
        self._writer = BeliefWriter(store)
        self._duplicates = Duplicates(store)
        self._proposals = Proposals(store)
        self._editing = Editing(store)
        self._items = Items(store)
        self._links = Links(store)
        self._journal = Journal(store)

    def remember(self, proposal: Proposal, actor: Actor, *, now: float | None = None) -> Item:
        """A person's own word is a verdict, except on a hypothesis. A client's only proposes."""
        with self._writer.entry(actor, "remember", now=now) as entry:
            proposed = self._proposals.propose(proposal, actor, now=entry.now, by_hand=True)
            item = proposed.item
            if actor.is_human and not proposed.is_new and item.status is not Status.ACCEPTED:
                # The verdict is on the words just typed, not on an earlier card's.
                text, kind = rules.wording(proposal.text), proposal.kind or item.kind
                entry.update(
                    ItemRow, item.number, status=Status.CANDIDATE, text=text, kind=kind, **SETTLED
                )
                self._writer.note_replacements(entry, item := self._writer.get(item.id), proposal)
                _, conflicts = self._duplicates.related(Proposal(item.text, item.project_id), actor)
                self._writer.flag_conflicts(entry, item, conflicts)
            if actor.is_human and not proposed.is_new:
                stands = None if item.has_ended(entry.now) else dating.chosen_end(item)
                found = dating.dates(item.text, entry.now, proposal.ends_at or stands)
                entry.update(ItemRow, item.number, **found)
            entry.summary = describe("remember", item.id, item.text)
            if actor.is_human and item.status is Status.ACCEPTED:
                for old in map(self._writer.get, proposal.supersedes):
                    if old.number != item.number:
                        self._replace(entry, item, old)
            elif actor.is_human and item.kind is not Kind.HYPOTHESIS and not rules.warning(item):
                self._admit(entry, item)
        return self._writer.get(item.id)

    def accept(
        self,
        ref: Ref,
        actor: Actor,
        anyway: str = "",
        resolution: Resolution | None = None,
        *,
        now: float | None = None,
    ) -> Item:
        """Without a `resolution` a conflict stays open: likeness alone never retires anything.

        One whose end has passed stays a candidate.
        """
        with self._writer.verdict(ref, actor, "accept", anyway, now) as (entry, item):
            rules.require_belief(item, _THE_GATE)
            if item.status is Status.SUPERSEDED:
                rules.require_live(item, "accept")
            if (warning := rules.warning(item)) and not entry.reason:
                raise NeedsReason(f"{item.id}: {warning} To accept it, give --anyway REASON.")
            if item.status is not Status.ACCEPTED:
                self._admit(entry, item)
            elif item.needs_review:
                self._writer.vouch(entry, item, revalidated_at=entry.now)
            if resolution and not item.has_ended(entry.now):
                self._settle(entry, self._writer.get(item.id), resolution)
        return self._writer.get(item.id)

    def accept_as(
        self,
        ref: Ref,
        text: str | None,
        actor: Actor,
        anyway: str = "",
        resolution: Resolution | None = None,
        ends_at: float | None = None,
    ) -> Item:
        """Accept it in these words and with this end, if given, as one entry and so one undo."""
        if text is None and ends_at is None:
            return self.accept(ref, actor, anyway, resolution)
        with self._writer.verdict(ref, actor, "accept", anyway, None) as (entry, item):
            if ends_at is not None:
                self._editing.edit(item.id, actor, ends_at=ends_at)
            # In this order, the resolution settles the conflicts that the person was shown.
            item = self.accept(item.id, actor, anyway, resolution)
            if text is not None:
                # Another wording is one that was said then, not now.
                said_at = item.said_at or item.created_at
                item = self._editing.edit(
                    item.id, actor, text=text, ends_at=ends_at, said_at=said_at
                )
            entry.summary = describe("accept", item.id, item.text)
        return item

    def reject(self, ref: Ref, actor: Actor, reason: str = "", *, now: float | None = None) -> Item:
        return self._end(ref, actor, "reject", Status.REJECTED, reason, now)

    def retire(self, ref: Ref, actor: Actor, reason: str = "", *, now: float | None = None) -> Item:
        return self._end(ref, actor, "retire", Status.RETIRED, reason, now)

    def restore(self, ref: Ref, actor: Actor, *, now: float | None = None) -> Item:
        """A retired belief holds again. Anything that needs a verdict goes back to review."""
        with self._writer.verdict(ref, actor, "restore", "", now) as (entry, item):
            if item.status.is_live and not item.flags & {Flag.EXPIRED, Flag.WEAK}:
                raise Refused(f"{item.id} is {item.status}; there is nothing to restore.")
            for tie in REPLACING:
                for number, other in self._links.touching(item.number, tie):
                    if other in self._links.sources(item.number, tie):
                        entry.delete(LinkRow, number)
                        if tie is Tie.SUPERSEDES:
                            self._writer.link(entry, item.number, other, Tie.CONFLICTS)
            entry.update(ItemRow, item.number, status=Status.CANDIDATE, **SETTLED)
            is_belief = item.kind is not Kind.SKILL
            if item.status is Status.RETIRED and is_belief and not rules.warning(item):
                self._admit(entry, item)
        return self._writer.get(item.id)

    def snooze(
        self, ref: Ref, actor: Actor, until: float | None = None, *, now: float | None = None
    ) -> Item:
        """Until a time or, by default, until there is new evidence."""
        with self._writer.verdict(ref, actor, "snooze", "", now) as (entry, item):
            rules.require_waiting(item, self._writer.conflicts(item))
            entry.update(ItemRow, item.number, snoozed_until=until or UNTIL_NEW_EVIDENCE)
        return self._writer.get(item.id)

    def wake(self, ref: Ref, actor: Actor, *, now: float | None = None) -> Item:
        with self._writer.verdict(ref, actor, "wake", "", now) as (entry, item):
            entry.update(ItemRow, item.number, snoozed_until=None)
        return self._writer.get(item.id)

    def revalidate(self, ref: Ref, actor: Actor, *, now: float | None = None) -> Item:
        """The person says that an accepted item still holds."""
        with self._writer.verdict(ref, actor, "revalidate", "", now) as (entry, item):
            rules.require_accepted(item, "revalidated")
            self._writer.vouch(entry, item, revalidated_at=entry.now)
        return self._writer.get(item.id)

    def supersede(self, ref: Ref, old: Ref, actor: Actor, *, now: float | None = None) -> Item:
        """Put one belief in another's place: at once if it is accepted, else when it is."""
        with self._writer.verdict(ref, actor, "supersede", "", now) as (entry, item):
            replaced = self._writer.get(old)
            rules.require_belief(item, "It cannot replace a belief.")
            rules.require_live(item, "use")
            rules.require_live(replaced, "supersede")
            if replaced.number == item.number:
                raise Refused(f"{item.id} cannot supersede itself.")
            entry.summary = f"supersede {replaced.id} with {item.id}"
            self._replace(entry, item, replaced)
        return self._writer.get(item.id)

    def merge(self, ref: Ref, into: Ref, actor: Actor, *, now: float | None = None) -> Item:
        """The duplicate's evidence moves to the survivor, which is returned."""
        with self._writer.verdict(ref, actor, "merge", "", now) as (entry, item):
            survivor = self._writer.get(into)
            if obstacle := rules.can_absorb(survivor, item):
                raise Refused(obstacle)
            entry.summary = f"merge {item.id} into {survivor.id}"
            self._writer.absorb(entry, survivor, item)
        return self._writer.get(survivor.id)

    def activate_skill(self, ref: Ref, actor: Actor, reason: str = "") -> Item:
        """For the skills gate alone, once it has passed the skill."""
        with self._writer.verdict(ref, actor, "activate", reason, None) as (entry, item):
            self._writer.vouch(entry, item, status=Status.ACCEPTED, revalidated_at=entry.now)
        return self._writer.get(item.id)

    def bulk(
        self,
        verb: str,
        refs: Sequence[Ref],
        actor: Actor,
        reason: str = "",
        until: float | None = None,
    ) -> BulkResult:
        """One verdict on many, as one undo. What needs a look of its own is skipped."""
        require_person(actor, f"{verb} memories")
        done, skipped = [], []
        with self._journal.entry(actor, verb, reason=rules.storable(reason)) as entry:
            for ref in refs:
                try:
                    done.append(self._one_of_many(verb, ref, actor, reason, until))
                except (Refused, NotFound) as refusal:
                    skipped.append((ref.id if isinstance(ref, Seen) else ref, str(refusal)))
            entry.summary = (
                describe(verb, done[0].id, done[0].text)
                if len(done) == 1
                else f"{verb} {len(done)} items"
            )
        return BulkResult(tuple(done), tuple(skipped))

    def undo(self, actor: Actor, entry_id: str | None = None) -> JournalEntry:
        require_person(actor, "undo")
        number = ids.parse(entry_id, Prefix.JOURNAL)[1] if entry_id else None
        return self._reordered(self._journal.undo(actor, number))

    def redo(self, actor: Actor) -> JournalEntry:
        require_person(actor, "redo")
        return self._reordered(self._journal.redo(actor))

    def _reordered(self, entry: JournalEntry) -> JournalEntry:
        self._writer.reorder(
            set(self._journal.items_changed(entry.number - 1, entry.number)), judged=True
        )
        return entry

    def _one_of_many(
        self, verb: str, ref: Ref, actor: Actor, reason: str, until: float | None
    ) -> Item:
        if verb == "snooze":
            return self.snooze(ref, actor, until)
        if verb != "accept":
            return {"reject": self.reject, "retire": self.retire}[verb](ref, actor, reason)
        item = self._writer.get(ref)
        rules.require_undisputed(item, self._writer.conflicts(item))
        if Flag.ENDED in item.flags:
            raise Refused(f"{item.id} {rules.ending(item)}; give it a new end, or none.")
        return self.accept(ref, actor, reason)

    def _end(
        self, ref: Ref, actor: Actor, verb: str, status: Status, reason: str, now: float | None
    ) -> Item:
        with self._writer.verdict(ref, actor, verb, reason, now) as (entry, item):
            if item.status is not status:
                rules.require_live(item, verb)
                entry.update(ItemRow, item.number, status=status, pinned=False, stale="", **SETTLED)
        return self._writer.get(item.id)

    def _admit(self, entry: JournalWriter, item: Item) -> None:
        if self._writer.get(item.id).has_ended(entry.now):
            # It takes nothing's place, and waits in the main view for a new end.
            entry.update(ItemRow, item.number, status=Status.CANDIDATE, **SETTLED)
            return
        self._writer.vouch(entry, item, status=Status.ACCEPTED)
        for old in self._items.many(self._links.targets(item.number, Tie.SUPERSEDES, Tie.PROMOTES)):
            # Either side's scope may have changed since the link was made.
            if item.project_id is None or old.project_id == item.project_id:
                self._succeed(entry, item, old)
            elif old.project_id is None:
                self._writer.link(entry, item.number, old.number, Tie.OVERRIDES)

    def _replace(self, entry: JournalWriter, item: Item, old: Item) -> None:
        tie = rules.replacement_tie(item.project_id, old)
        self._writer.link(entry, item.number, old.number, tie)
        if tie is Tie.SUPERSEDES and item.status is Status.ACCEPTED:
            self._succeed(entry, item, old)

    def _succeed(self, entry: JournalWriter, item: Item, old: Item) -> None:
        """The successor takes over the pin, and the place of whatever the old one overrode."""
        if not old.status.is_live:
            return
        entry.update(ItemRow, old.number, status=Status.SUPERSEDED, pinned=False, stale="")
        if Flag.PINNED in old.flags:
            entry.update(ItemRow, item.number, pinned=True)
        if item.project_id is not None and old.status is Status.ACCEPTED:
            for overridden in self._links.targets(old.number, Tie.OVERRIDES):
                self._writer.link(entry, item.number, overridden, Tie.OVERRIDES)

    def _settle(self, entry: JournalWriter, item: Item, resolution: Resolution) -> None:
        for other in self._writer.conflicts(item):
            if resolution is Resolution.KEEP_BOTH:
                self._writer.link(entry, item.number, other.number, Tie.COEXISTS)
            elif resolution is Resolution.SUPERSEDE:
                self._replace(entry, item, other)
            elif other.project_id is None and item.project_id is not None:
                self._writer.link(entry, item.number, other.number, Tie.OVERRIDES)
            else:
                raise Refused(
                    f"Only a project's belief can override, and only a global one: "
                    f"{item.id} cannot override {other.id}."
                )
