"""Offer to make global what the person has accepted in several projects."""

from collections.abc import Sequence
from contextlib import suppress

from mind_tui.beliefs.service import Beliefs
from mind_tui.domain.items import MIND, Item, Kind, Source, Status
from mind_tui.domain.meaning import Relation
from mind_tui.domain.review import Proposal, Testimony
from mind_tui.errors import Refused
from mind_tui.language.comparison.relations import relate, subject_terms
from mind_tui.store.database import Store
from mind_tui.store.review_queue import ReviewQueue

_PROJECTS_NEEDED = {
    Kind.PREFERENCE: 2,
    Kind.DIRECTIVE: 3,  # two projects often share a rule just because they share a language
}


def offer_promotions(store: Store, changed: Sequence[Item], now: float) -> None:
    """Inside a transaction."""
    queue = ReviewQueue(store)
    for kind, needed in _PROJECTS_NEEDED.items():
        fresh = [item for item in changed if item.kind is kind and _could_be_global(item)]
        accepted = queue.accepted_in_projects(kind) if fresh else []
        for item in fresh:
            if queue.was_offered_promotion(item.number):
                continue
            terms = subject_terms(item.text)
            twins = {
                other.project_id: other
                for other in accepted
                if other.project_id != item.project_id
                and not terms.isdisjoint(subject_terms(other.text))
                and relate(item.text, other.text) is Relation.REPEAT
            }
            if len(twins) + 1 >= needed:
                _offer(store, sorted([item, *twins.values()], key=lambda one: one.number), now)


def _could_be_global(item: Item) -> bool:
    return item.status is Status.ACCEPTED and item.project_id is not None and not item.paths


def _offer(store: Store, items: Sequence[Item], now: float) -> None:
    # No project is named: a client may read a global belief's evidence.
    evidence = (Testimony(Source.HUMAN, f"Accepted as {i.id}.", occasion=i.uuid) for i in items)
    proposal = Proposal(
        items[0].text,
        None,
        items[0].kind,
        channel="promotion",
        evidence=tuple(evidence),
        promotes=tuple(item.id for item in items),
    )
    with suppress(Refused):  # forgotten
        Beliefs(store).proposals.propose(proposal, MIND, now=now)
