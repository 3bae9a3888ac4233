"""A person's verdicts. Each is one journal entry, and so one undo."""

from collections.abc import Sequence

from mind_tui.beliefs import dating, rules
from mind_tui.beliefs.authority import require_person
from mind_tui.beliefs.changes import SETTLED, describe
from mind_tui.beliefs.proposals import Proposals
from mind_tui.beliefs.provenance import REPLACING, Ref
from mind_tui.domain import ids
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import (
    UNTIL_NEW_EVIDENCE,
    Actor,
    BulkResult,
    Entry,
    Flag,
    Item,
    Kind,
    Proposal,
    Resolution,
    Seen,
    Status,
    Tie,
)
from mind_tui.errors import NeedsReason, NotFound, Refused
from mind_tui.store.journal import Writer

_THE_GATE = "It becomes active only through a trial: see `mind skill activate`."


class Verdicts(Proposals):
    def remember(self, proposal: Proposal, actor: Actor, *, now: float | None = None) -> Item:
        """A person's own word is a verdict, except on a hypothesis. A client's only proposes."""
        with self._entry(actor, "remember", now=now) as entry:
            proposed = self.propose(proposal, actor, now=entry.now, by_hand=True)
            item = proposed.item
            if actor.is_human and not proposed.is_new and item.status is not Status.ACCEPTED:
                # The verdict is on the words just typed, not on an earlier card's.
                words = {"text": rules.wording(proposal.text), "kind": proposal.kind or item.kind}
                entry.update("items", item.number, status=Status.CANDIDATE, **words, **SETTLED)
                self._aim(entry, item := self.get(item.id), proposal)
                _, conflicts = self._related(Proposal(item.text, item.project_id), actor)
                self._flag(entry, item, conflicts)
            if actor.is_human and not proposed.is_new:
                stands = None if item.has_ended(entry.now) else dating.chosen_end(item)
                found = dating.dates(item.text, entry.now, proposal.ends_at or stands)
                entry.update("items", item.number, **found)
            entry.summary = describe("remember", item.id, item.text)
            if actor.is_human and item.status is Status.ACCEPTED:
                for old in map(self.get, proposal.supersedes):
                    if old.number != item.number:
                        self._replace(entry, item, old)
            elif actor.is_human and item.kind is not Kind.HYPOTHESIS and not rules.warning(item):
                self._admit(entry, item)
        return self.get(item.id)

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
        with self._verdict(ref, actor, "accept", anyway, now) as (entry, item):
            rules.require_belief(item, _THE_GATE)
            if item.status is Status.SUPERSEDED:
                rules.require_live(item, "accept")
            if (warning := rules.warning(item)) and not entry.reason:
                raise NeedsReason(f"{item.id}: {warning} To accept it, give --anyway REASON.")
            if item.status is not Status.ACCEPTED:
                self._admit(entry, item)
            elif item.needs_review:
                self._vouch(entry, item, revalidated_at=entry.now)
            if resolution and not item.has_ended(entry.now):
                self._settle(entry, self.get(item.id), resolution)
        return self.get(item.id)

    def reject(self, ref: Ref, actor: Actor, reason: str = "", *, now: float | None = None) -> Item:
        return self._end(ref, actor, "reject", Status.REJECTED, reason, now)

    def retire(self, ref: Ref, actor: Actor, reason: str = "", *, now: float | None = None) -> Item:
        return self._end(ref, actor, "retire", Status.RETIRED, reason, now)

    def restore(self, ref: Ref, actor: Actor, *, now: float | None = None) -> Item:
        """A retired belief holds again. Anything that needs a verdict goes back to review."""
        with self._verdict(ref, actor, "restore", "", now) as (entry, item):
            if item.status.is_live and not item.flags & {Flag.EXPIRED, Flag.WEAK}:
                raise Refused(f"{item.id} is {item.status}; there is nothing to restore.")
            for tie in REPLACING:
                for number, other in self._links.touching(item.number, tie):
                    if other in self._links.sources(item.number, tie):
                        entry.delete("links", number)
                        if tie is Tie.SUPERSEDES:
                            self._link(entry, item.number, other, Tie.CONFLICTS)
            entry.update("items", item.number, status=Status.CANDIDATE, **SETTLED)
            is_belief = item.kind is not Kind.SKILL
            if item.status is Status.RETIRED and is_belief and not rules.warning(item):
                self._admit(entry, item)
        return self.get(item.id)

    def snooze(
        self, ref: Ref, actor: Actor, until: float | None = None, *, now: float | None = None
    ) -> Item:
        """Until a time or, by default, until there is new evidence."""
        with self._verdict(ref, actor, "snooze", "", now) as (entry, item):
            rules.require_waiting(item, self._conflicts(item))
            entry.update("items", item.number, snoozed_until=until or UNTIL_NEW_EVIDENCE)
        return self.get(item.id)

    def wake(self, ref: Ref, actor: Actor, *, now: float | None = None) -> Item:
        with self._verdict(ref, actor, "wake", "", now) as (entry, item):
            entry.update("items", item.number, snoozed_until=None)
        return self.get(item.id)

    def revalidate(self, ref: Ref, actor: Actor, *, now: float | None = None) -> Item:
        """The person says that an accepted item still holds."""
        with self._verdict(ref, actor, "revalidate", "", now) as (entry, item):
            rules.require_accepted(item, "revalidated")
            self._vouch(entry, item, revalidated_at=entry.now)
        return self.get(item.id)

    def supersede(self, ref: Ref, old: Ref, actor: Actor, *, now: float | None = None) -> Item:
        """Put one belief in another's place: at once if it is accepted, else when it is."""
        with self._verdict(ref, actor, "supersede", "", now) as (entry, item):
            replaced = self.get(old)
            rules.require_belief(item, "It cannot replace a belief.")
            rules.require_live(item, "use")
            rules.require_live(replaced, "supersede")
            if replaced.number == item.number:
                raise Refused(f"{item.id} cannot supersede itself.")
            entry.summary = f"supersede {replaced.id} with {item.id}"
            self._replace(entry, item, replaced)
        return self.get(item.id)

    def merge(self, ref: Ref, into: Ref, actor: Actor, *, now: float | None = None) -> Item:
        """The duplicate's evidence moves to the survivor, which is returned."""
        with self._verdict(ref, actor, "merge", "", now) as (entry, item):
            survivor = self.get(into)
            if obstacle := rules.can_absorb(survivor, item):
                raise Refused(obstacle)
            entry.summary = f"merge {item.id} into {survivor.id}"
            self._absorb(entry, survivor, item)
        return self.get(survivor.id)

    def activate_skill(self, ref: Ref, actor: Actor, reason: str = "") -> Item:
        """For the skills gate alone, once it has passed the skill."""
        with self._verdict(ref, actor, "activate", reason, None) as (entry, item):
            self._vouch(entry, item, status=Status.ACCEPTED, revalidated_at=entry.now)
        return self.get(item.id)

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

    def undo(self, actor: Actor, entry_id: str | None = None) -> Entry:
        require_person(actor, "undo")
        number = ids.parse(entry_id, Prefix.JOURNAL)[1] if entry_id else None
        return self._reordered(self._journal.undo(actor, number))

    def redo(self, actor: Actor) -> Entry:
        require_person(actor, "redo")
        return self._reordered(self._journal.redo(actor))

    def _reordered(self, entry: Entry) -> Entry:
        self._reorder(set(self._journal.items_changed(entry.number - 1, entry.number)), judged=True)
        return entry

    def _one_of_many(
        self, verb: str, ref: Ref, actor: Actor, reason: str, until: float | None
    ) -> Item:
        if verb == "snooze":
            return self.snooze(ref, actor, until)
        if verb != "accept":
            return {"reject": self.reject, "retire": self.retire}[verb](ref, actor, reason)
        item = self.get(ref)
        rules.require_undisputed(item, self._conflicts(item))
        if Flag.ENDED in item.flags:
            raise Refused(f"{item.id} {rules.ending(item)}; give it a new end, or none.")
        return self.accept(ref, actor, reason)

    def _end(
        self, ref: Ref, actor: Actor, verb: str, status: Status, reason: str, now: float | None
    ) -> Item:
        with self._verdict(ref, actor, verb, reason, now) as (entry, item):
            if item.status is not status:
                rules.require_live(item, verb)
                entry.update("items", item.number, status=status, pinned=0, stale="", **SETTLED)
        return self.get(item.id)

    def _admit(self, entry: Writer, item: Item) -> None:
        if self.get(item.id).has_ended(entry.now):
            # It takes nothing's place, and waits in the main view for a new end.
            entry.update("items", item.number, status=Status.CANDIDATE, **SETTLED)
            return
        self._vouch(entry, item, status=Status.ACCEPTED)
        for old in self._items.many(self._links.targets(item.number, Tie.SUPERSEDES, Tie.PROMOTES)):
            # Either side's scope may have changed since the link was made.
            if item.project_id is None or old.project_id == item.project_id:
                self._succeed(entry, item, old)
            elif old.project_id is None:
                self._link(entry, item.number, old.number, Tie.OVERRIDES)

    def _replace(self, entry: Writer, item: Item, old: Item) -> None:
        tie = rules.replacement_tie(item.project_id, old)
        self._link(entry, item.number, old.number, tie)
        if tie is Tie.SUPERSEDES and item.status is Status.ACCEPTED:
            self._succeed(entry, item, old)

    def _succeed(self, entry: Writer, item: Item, old: Item) -> None:
        """The successor takes over the pin, and the place of whatever the old one overrode."""
        if not old.status.is_live:
            return
        entry.update("items", old.number, status=Status.SUPERSEDED, pinned=0, stale="")
        if Flag.PINNED in old.flags:
            entry.update("items", item.number, pinned=1)
        if item.project_id is not None and old.status is Status.ACCEPTED:
            for overridden in self._links.targets(old.number, Tie.OVERRIDES):
                self._link(entry, item.number, overridden, Tie.OVERRIDES)

    def _settle(self, entry: Writer, item: Item, resolution: Resolution) -> None:
        for other in self._conflicts(item):
            if resolution is Resolution.KEEP_BOTH:
                self._link(entry, item.number, other.number, Tie.COEXISTS)
            elif resolution is Resolution.SUPERSEDE:
                self._replace(entry, item, other)
            elif other.project_id is None and item.project_id is not None:
                self._link(entry, item.number, other.number, Tie.OVERRIDES)
            else:
                raise Refused(
                    f"Only a project's belief can override, and only a global one: "
                    f"{item.id} cannot override {other.id}."
                )
