"""A person's changes to what an item says and where it holds."""

from mind_tui.beliefs import rules
from mind_tui.beliefs.authority import require_person
from mind_tui.beliefs.duplicates import Duplicates
from mind_tui.beliefs.freshness import note_files
from mind_tui.beliefs.lookup import Ref
from mind_tui.beliefs.writer import BeliefWriter, describe
from mind_tui.domain import ids
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import NO_END, Actor, Flag, Item, Kind, Status, Tie
from mind_tui.domain.review import Proposal, Scope
from mind_tui.errors import NotFound, Refused
from mind_tui.store.checks import CheckRows
from mind_tui.store.database import Store
from mind_tui.store.evidence import EvidenceRows
from mind_tui.store.guards import GuardRows
from mind_tui.store.items import Items
from mind_tui.store.journal import Journal, JournalWriter
from mind_tui.store.links import Links
from mind_tui.store.models.items import EvidenceRow, ItemRow, LinkRow


class Editing:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._writer = BeliefWriter(store)
        self._duplicates = Duplicates(store)
        self._items = Items(store)
        self._evidence = EvidenceRows(store)
        self._links = Links(store)
        self._journal = Journal(store)

    def edit(
        self,
        ref: Ref,
        actor: Actor,
        *,
        text: str | None = None,
        kind: Kind | None = None,
        scope: Scope | None = None,
        ends_at: float | None = None,
        said_at: float | None = None,
        reason: str = "",
        now: float | None = None,
    ) -> Item:
        """Makes a new revision, unless nothing but its end differs.

        A new end, or `NO_END`, puts a belief that has lapsed back in force.
        """
        with self._writer.verdict(ref, actor, "edit", reason, now) as (entry, item):
            if ends_at is not None:
                rules.require_belief(item, "Only a belief has an end date.")
            if text is not None or kind is not None:
                rules.require_belief(item, "Change it with `mind skill edit`.")
            if kind is Kind.SKILL:
                raise Refused("A belief cannot become a skill. Write one with `mind skill add`.")
            scope = rules.checked_scope(scope or Scope(item.project_id, item.paths))
            entry.update(
                ItemRow,
                item.number,
                text=item.text if text is None else rules.wording(text),
                kind=kind or item.kind,
                project_id=scope.project_id,
                paths=scope.paths,
            )
            is_revised = bool(entry.changes) and item.kind is not Kind.SKILL
            self._writer.redate(entry, item, said_at or entry.now)
            if ends_at is not None:
                entry.update(ItemRow, item.number, ends_at=None if ends_at == NO_END else ends_at)
            self._follow_end(entry, item, self._writer.get(item.id))
            if is_revised:
                self._reconsider(entry, item, self._writer.get(item.id))
        return self._writer.get(item.id)

    def revise_skill(self, ref: Ref, actor: Actor, text: str, body: str, reason: str = "") -> Item:
        """For the skills library. Approval was for the old content, so it is reviewed again."""
        with self._writer.verdict(ref, actor, "edit", reason, None) as (entry, item):
            entry.update(ItemRow, item.number, text=rules.wording(text), body=body)
            if entry.changes and item.status is Status.ACCEPTED:
                entry.update(ItemRow, item.number, status=Status.CANDIDATE, pinned=False)
        return self._writer.get(item.id)

    def pin(self, ref: Ref, actor: Actor, pinned: bool = True, *, now: float | None = None) -> Item:
        with self._writer.verdict(ref, actor, "pin" if pinned else "unpin", "", now) as (
            entry,
            item,
        ):
            if pinned:
                rules.require_accepted(item, "pinned")
            entry.update(ItemRow, item.number, pinned=pinned)
        return self._writer.get(item.id)

    def remove_evidence(self, evidence_id: str, actor: Actor, *, now: float | None = None) -> Item:
        require_person(actor, "remove evidence")
        with self._writer.entry(actor, "unlink", now=now) as entry:
            piece = self._evidence.find(ids.parse(evidence_id, Prefix.EVIDENCE)[1])
            if piece is None:
                raise NotFound(f"There is no evidence {evidence_id}.")
            (item,) = self._items.many([piece.item])
            entry.summary = describe(f"unlink {piece.id} from", item.id, item.text)
            for number in self._evidence.repeats(piece.number):
                entry.update(EvidenceRow, number, removed=True)
        return self._writer.get(item.id)

    def _follow_end(self, entry: JournalWriter, old: Item, new: Item) -> None:
        if new.has_ended(entry.now):
            if new.status is Status.ACCEPTED:
                entry.update(ItemRow, new.number, status=Status.CANDIDATE, pinned=False)
        elif old.has_ended(entry.now) and old.status.is_live:
            entry.update(ItemRow, new.number, revalidated_at=entry.now)
            if self._has_lapsed(old) and Flag.CONTESTED not in old.flags:
                self._writer.vouch(entry, new, status=Status.ACCEPTED)

    def _has_lapsed(self, item: Item) -> bool:
        """Whether its end is all that took it out of force."""
        deciding = ("lapse", "return to review", "reject", "retire", "restore")
        entries = self._journal.of_item(item.number)
        return next((e.verb for e in entries if e.verb in deciding and not e.undone), "") == "lapse"

    def _reconsider(self, entry: JournalWriter, old: Item, new: Item) -> None:
        """Hold the new revision to the rules that a new belief would meet."""
        entry.update(ItemRow, new.number, weak=False, expired=False)
        if new.text != old.text:
            entry.update(ItemRow, new.number, worded_by="")
        if new.text != old.text and rules.is_rewording(old.text, new.text):
            texts = {one.number: one.text for one in self._items.revisions(new.number)}
            for piece in self._evidence.of_item(new.number):
                if piece.source.is_proof and texts.get(piece.revision) == old.text:
                    entry.update(EvidenceRow, piece.number, revision=new.revision)
        elif new.text != old.text:
            self._suspend_checks(entry, new)
            GuardRows(self._store).disarm(entry, new.number)
        if old.project_id not in (None, new.project_id):  # they were never tried there
            GuardRows(self._store).disarm(entry, new.number)
        if new.kind.is_personal and not old.kind.is_personal:
            entry.update(ItemRow, new.number, weighed=self._evidence.latest(), stale="")
        unproven = new.kind is Kind.HYPOTHESIS and (not new.proofs or new.contradictions)
        if new.kind is not old.kind and new.status is Status.ACCEPTED and unproven:
            entry.update(ItemRow, new.number, status=Status.CANDIDATE, pinned=False)
        if (new.text, new.project_id, new.paths) == (old.text, old.project_id, old.paths):
            return
        _, conflicts = self._duplicates.related(
            Proposal(new.text, new.project_id, new.kind, new.paths), entry.actor
        )
        if new.text != old.text:
            entry.update(ItemRow, new.number, stale="")
            for number, other in self._links.touching(new.number, Tie.CONFLICTS):
                if all(other != conflict.number for conflict in conflicts):
                    entry.delete(LinkRow, number)
        if new.status.is_live:
            self._writer.flag_conflicts(entry, new, conflicts)
        note_files(self._store, new)

    def _suspend_checks(self, entry: JournalWriter, item: Item) -> None:
        """They were approved for another claim, so they need approval again."""
        checks = CheckRows(self._store)
        for check in checks.of_items([item.number]):
            checks.withdraw_approval(entry, check)
            checks.withdraw_evidence(entry, check)
