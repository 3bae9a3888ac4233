"""What Mind may do to a belief by itself. Each act is journalled, and can be undone by its id."""

from collections.abc import Iterable

from mind_tui.beliefs import dating, rules
from mind_tui.beliefs.duplicates import Duplicates
from mind_tui.beliefs.writer import SETTLED, BeliefWriter, describe
from mind_tui.domain.items import CHECK, MIND, Actor, Flag, Item, Kind, Status, Tie
from mind_tui.domain.review import Proposal
from mind_tui.store.database import Store
from mind_tui.store.evidence import EvidenceRows
from mind_tui.store.items import Items
from mind_tui.store.journal import Journal
from mind_tui.store.links import Links
from mind_tui.store.models.items import EvidenceRow, ItemRow


class Upkeep:
    def __init__(self, store: Store) -> None:
        self._writer = BeliefWriter(store)
        self._duplicates = Duplicates(store)
        self._items = Items(store)
        self._evidence = EvidenceRows(store)
        self._links = Links(store)
        self._journal = Journal(store)

    def confirm(self, short_id: str, *, now: float | None = None) -> Item:
        """A check that the person configured has passed: the only way in without a verdict."""
        with self._writer.entry(CHECK, "revalidate", now=now) as entry:
            item = self._writer.get(short_id)
            if item.status.is_live:
                entry.update(ItemRow, item.number, revalidated_at=entry.now)
            if item.status is Status.ACCEPTED:
                self._writer.vouch(entry, item)
            elif self._may_enter(item):
                entry.verb = "auto-accept"
                self._writer.vouch(entry, item, status=Status.ACCEPTED)
            entry.summary = describe(entry.verb, item.id, item.text)
        return self._writer.get(short_id)

    def refresh(self, short_id: str, *, now: float | None = None) -> Item:
        """Ordinary work has shown it true again."""
        with self._writer.entry(MIND, "revalidate", now=now) as entry:
            item = self._writer.get(short_id)
            entry.summary = describe("revalidate", item.id, item.text)
            if entry.now > (item.revalidated_at or 0):
                # That its command runs does not bring back a name that has gone.
                stale = item.stale_reason if item.is_outrun else ""
                entry.update(ItemRow, item.number, revalidated_at=entry.now, stale=stale)
        return self._writer.get(short_id)

    def mark_stale(self, short_id: str, reason: str, *, now: float | None = None) -> Item:
        stale = rules.storable(reason)
        return self._writer.set_if(
            short_id, Status.ACCEPTED, "mark stale", reason, now, stale=stale
        )

    def expire(self, short_id: str, reason: str = "", *, now: float | None = None) -> Item:
        return self._writer.set_if(short_id, Status.CANDIDATE, "expire", reason, now, expired=True)

    def strengthen(self, short_id: str, *, now: float | None = None) -> Item:
        return self._writer.set_if(
            short_id, Status.CANDIDATE, "strengthen", "", now, weak=False, expired=False
        )

    def return_to_review(self, short_id: str, reason: str, *, now: float | None = None) -> Item:
        return self._writer.set_if(
            short_id,
            Status.ACCEPTED,
            "return to review",
            reason,
            now,
            status=Status.CANDIDATE,
            pinned=False,
        )

    def lapse(self, short_id: str, *, now: float | None = None) -> None:
        """Looked at under the write lock, as the person may just have renewed it."""
        with self._writer.entry(MIND, "lapse", now=now) as entry:
            item = self._writer.get(short_id)
            if item.status is Status.ACCEPTED and item.has_ended(entry.now):
                entry.summary = describe("lapse", item.id, item.text)
                entry.reason = f"it {rules.ending(item)}"
                entry.update(ItemRow, item.number, status=Status.CANDIDATE, pinned=False, **SETTLED)

    def backdate(self, short_id: str, written: float) -> None:
        """Its file held these words earlier than its card says."""
        with self._writer.entry(MIND, "date", "its file is older") as entry:
            item = self._writer.get(short_id)
            entry.summary = describe("date", item.id, item.text)
            entry.update(ItemRow, item.number, created_at=written)
            for piece in self._evidence.of_item(item.number):
                if piece.time == item.created_at:
                    entry.update(EvidenceRow, piece.number, time=written)
            if item.said_at == item.created_at:
                ends_at = dating.chosen_end(item)
                entry.update(ItemRow, item.number, **dating.dates(item.text, written, ends_at))

    def flag_conflict(self, one: str, other: str, *, now: float | None = None) -> bool:
        """False when the two are already tied, which includes a conflict that was settled."""
        with self._writer.entry(MIND, "conflict", now=now) as entry:
            older, newer = sorted(
                (self._writer.get(one), self._writer.get(other)), key=lambda item: item.number
            )
            scopes = {older.project_id, newer.project_id} - {None}
            if older == newer or len(scopes) > 1 or self._links.between(older.number, newer.number):
                return False
            entry.summary = f"{newer.id} conflicts with {older.id}"
            self._writer.link(entry, newer.number, older.number, Tie.CONFLICTS)
        return True

    def reconcile(self, numbers: Iterable[int]) -> None:
        """For beliefs that have come into a scope by some other way than a proposal or an edit."""
        with self._writer.entry(MIND, "conflict") as entry:
            entry.summary = "repeats and conflicts among beliefs that now share a project"
            for listed in self._items.many(numbers):
                if not (item := self._writer.get(listed.id)).status.is_live:
                    continue
                claim = Proposal(item.text, item.project_id, item.kind, item.paths)
                repeats, conflicts = self._duplicates.related(claim, Actor(item.proposer))
                self._writer.flag_conflicts(entry, item, conflicts)
                if twin := next((other for other in repeats if _are_twins(item, other)), None):
                    self._writer.absorb(entry, *sorted((twin, item), key=_standing, reverse=True))

    def fold_repeat(self, repeat: str, into: str, *, now: float | None = None) -> bool:
        """Only an untouched candidate is folded, and never into what it is tied to."""
        with self._writer.entry(MIND, "merge", now=now) as entry:
            item, survivor = self._writer.get(repeat), self._writer.get(into)
            untouched = item.status is Status.CANDIDATE and item.revision == 1
            tied = self._links.between(item.number, survivor.number)
            apart = (item.paths, item.ends_at) != (survivor.paths, survivor.ends_at)
            if not untouched or tied or apart:
                return False
            turned_down = survivor.status is Status.REJECTED
            if rules.can_absorb(survivor, item) and not (
                turned_down and survivor.project_id == item.project_id
            ):
                return False
            entry.summary = f"merge {item.id} into {survivor.id}"
            self._writer.absorb(entry, survivor, item)
        return True

    def _may_enter(self, item: Item) -> bool:
        """Not if it would replace something, nor if the person has undone this once already."""
        return (
            item.kind is Kind.OBSERVATION
            and item.status is Status.CANDIDATE
            and not item.flags & {Flag.SNOOZED, Flag.ENDED}
            and not self._links.targets(item.number, Tie.SUPERSEDES, Tie.OVERRIDES, Tie.PROMOTES)
            and not any(e.verb == "auto-accept" for e in self._journal.of_item(item.number))
        )


def _are_twins(item: Item, other: Item) -> bool:
    def claim(one: Item) -> tuple[object, ...]:
        return one.project_id, one.kind, rules.fingerprint(one.text)

    return other.number != item.number and other.status.is_live and claim(item) == claim(other)


def _standing(item: Item) -> tuple[bool, bool]:
    return item.status is Status.ACCEPTED, Flag.PINNED in item.flags
