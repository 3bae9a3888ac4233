"""Reading beliefs, and the way in to the parts that change them."""

from mind_tui.beliefs import filter_grammar, rules
from mind_tui.beliefs.duplicates import Duplicates
from mind_tui.beliefs.editing import Editing
from mind_tui.beliefs.learned_cards import LearnedBeliefs
from mind_tui.beliefs.lookup import REPLACING, Ref
from mind_tui.beliefs.priority import Rejections
from mind_tui.beliefs.proposals import Proposals
from mind_tui.beliefs.upkeep import Upkeep
from mind_tui.beliefs.verdicts import Verdicts
from mind_tui.beliefs.writer import BeliefWriter
from mind_tui.domain.filters import Order
from mind_tui.domain.items import Item, Revision, Status, Tie
from mind_tui.domain.review import Card, JournalEntry
from mind_tui.domain.work import Project
from mind_tui.errors import Refused
from mind_tui.store.database import Store
from mind_tui.store.evidence import EvidenceRows
from mind_tui.store.filters import FilteredItems
from mind_tui.store.guards import GuardRows
from mind_tui.store.items import Items
from mind_tui.store.journal import Journal
from mind_tui.store.links import Links


class Beliefs:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._items = Items(store)
        self._evidence = EvidenceRows(store)
        self._links = Links(store)
        self._journal = Journal(store)
        self._writer = BeliefWriter(store)
        self.proposals = Proposals(store)
        self.verdicts = Verdicts(store)
        self.editing = Editing(store)
        self.upkeep = Upkeep(store)
        self.learned = LearnedBeliefs(store)
        self.duplicates = Duplicates(store)
        self.hidden: frozenset[str] = frozenset()
        """Skills on trial that whoever reads through this may not see."""

    def get(self, ref: Ref) -> Item:
        item = self._writer.get(ref)
        if item.id in self.hidden:
            raise Refused(f"{item.id} is on trial, and until that ends only a person can read it.")
        return item

    def find(
        self,
        text: str,
        project: Project | None,
        *,
        everywhere: bool = False,
        offset: int = 0,
        limit: int | None = None,
        order: Order = Order.WORTH,
    ) -> list[Item]:
        matches = self._filtered(text, project, everywhere)
        found = self._items.many(matches.numbers(order, offset, limit))
        return [item for item in found if item.id not in self.hidden]

    def count(self, text: str, project: Project | None, *, everywhere: bool = False) -> int:
        if self.hidden:
            return len(self.find(text, project, everywhere=everywhere))
        return self._filtered(text, project, everywhere).count()

    def card(self, ref: Ref) -> Card:
        """The item with its answers to the six questions, all from stored rows."""
        from mind_tui.store.names import NameRows

        with self._store.reading():
            item = self.get(ref)
            evidence = self._evidence.of_item(item.number)
            return Card(
                item,
                supporting=tuple(piece for piece in evidence if piece.supports),
                contradicting=tuple(piece for piece in evidence if not piece.supports),
                supersedes=tuple(self._items.many(self._links.targets(item.number, *REPLACING))),
                superseded_by=tuple(self._successors(item)),
                overrides=tuple(self._items.many(self._links.targets(item.number, Tie.OVERRIDES))),
                conflicts=tuple(self._writer.conflicts(item)),
                warning=rules.warning(item),
                turned_down=Rejections(self._store).turned_down(item) if item.needs_review else 0,
                names=NameRows(self._store).shown(item),
                guards=tuple(GuardRows(self._store).of_items([item.number])),
            )

    def revisions(self, ref: Ref) -> list[Revision]:
        return self._items.revisions(self.get(ref).number)

    def history(self, ref: Ref) -> list[JournalEntry]:
        """The journal entries that touched it, newest first."""
        return self._journal.of_item(self.get(ref).number)

    def journal(self, limit: int = 20, *, by_person: bool = False) -> list[JournalEntry]:
        entries = self._journal.recent(limit, by_person=by_person)
        return [entry for entry in entries if self.hidden.isdisjoint(entry.items)]

    def chain(self, ref: Ref) -> list[Item]:
        """Everything that it replaced, itself, and everything that replaced it, oldest first."""
        item = self.get(ref)
        found = {item.number: item}
        for step in (self._predecessors, self._successors):
            frontier = [item]
            while frontier:
                frontier = [new for one in frontier for new in step(one) if new.number not in found]
                found.update((new.number, new) for new in frontier)
        return sorted(found.values(), key=lambda one: (one.status.is_live, one.number))

    def _predecessors(self, item: Item) -> list[Item]:
        replaced = self._items.many(self._links.targets(item.number, *REPLACING))
        return [old for old in replaced if old.status is Status.SUPERSEDED]

    def _successors(self, item: Item) -> list[Item]:
        if item.status is not Status.SUPERSEDED:
            return []
        later = self._items.many(self._links.sources(item.number, *REPLACING))
        return [new for new in later if new.status is not Status.REJECTED]

    def _filtered(self, text: str, project: Project | None, everywhere: bool) -> FilteredItems:
        scope = project.id if project else None
        return FilteredItems(self._store, filter_grammar.parse(text), scope, everywhere)
