"""Finding the beliefs that a new one repeats or contradicts."""

from functools import cached_property

from mind_tui.beliefs import dating, rules
from mind_tui.domain.items import MIND, Actor, Item, Kind, Status, Tie, under_heading
from mind_tui.domain.meaning import Relation
from mind_tui.domain.review import Proposal
from mind_tui.store.database import Store
from mind_tui.store.filters import FilteredItems
from mind_tui.store.items import Items
from mind_tui.store.links import Links
from mind_tui.store.subjects import SubjectIndex

_PRECEDENCE = (
    Status.ACCEPTED,
    Status.CANDIDATE,
    Status.REJECTED,
    Status.RETIRED,
    Status.SUPERSEDED,
)


class Duplicates:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._items = Items(store)
        self._links = Links(store)

    def related(self, proposal: Proposal, actor: Actor) -> tuple[list[Item], list[Item]]:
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

    def original(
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

    def merge_targets(self, item: Item, query: str = "") -> list[Item]:
        """What it could be merged into: the matches of a filter, else the likeliest duplicates."""
        from mind_tui.beliefs.filter_grammar import parse

        alike = [] if query.strip() else self.subjects.near(item.text, item.project_id)
        live = FilteredItems(self._store, parse(f"{query} is:live"), item.project_id)
        matches = live.numbers(limit=100)
        found = self._items.many(dict.fromkeys(alike + matches))
        return [other for other in found if not rules.can_absorb(other, item)]

    @cached_property
    def subjects(self) -> SubjectIndex:
        from mind_tui.language.comparison.relations import subject_terms

        return SubjectIndex(
            self._store,
            lambda text: {
                *subject_terms(under_heading(text)[1]),
                rules.fingerprint(text)[:16],
            },
        )


def _relation(store: Store, proposal: Proposal, other: Item) -> Relation:
    from mind_tui.beliefs.comparing import in_place
    from mind_tui.language.comparison.relations import relate

    texts = (under_heading(each.text)[1] for each in (proposal, other))
    return in_place(store, proposal, other, relate(*texts))
