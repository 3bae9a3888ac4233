"""What the person said did not help counts against it in later requests."""

from dataclasses import replace

from mind_tui.domain.context import Fate
from mind_tui.recall.context.admission import left_out
from mind_tui.recall.context.gathering import Gathered
from mind_tui.recall.context.occasion import Occasion
from mind_tui.recall.context.relevance import telling
from mind_tui.recall.context.withheld_claims import terms_of
from mind_tui.store.feedback import Feedback

ALIKE = 0.5
"""The share of the shorter action's terms that a like one has."""
MARK = 0.6
"""What is left of a memory's match, for any other action, after each mark."""
_REASON = "You said that it did not help with a like request."


def heed(feedback: Feedback, gathered: Gathered, occasion: Occasion) -> None:
    """For a like action it stays out; a standing rule only loses its place in the queue."""
    ids = [offer.id for offer in gathered.offers]
    marks = feedback.unhelpful(ids, occasion.project_id) if ids else {}
    offers, gathered.offers = gathered.offers, []
    for offer in offers:
        actions = marks.get(offer.id, ())
        is_like = any(_are_alike(action, occasion.action) for action in actions)
        if is_like and not offer.standing:
            gathered.refused.append(left_out(offer.id, offer.text, Fate.UNHELPFUL, _REASON))
        elif is_like:
            gathered.offers.append(replace(offer, bears=False, wording=0, matched=(), meaning=None))
        elif actions:
            left = MARK ** len(actions)
            meaning = offer.meaning and offer.meaning * left
            gathered.offers.append(replace(offer, wording=offer.wording * left, meaning=meaning))
        else:
            gathered.offers.append(offer)


def _are_alike(one: str, other: str) -> bool:
    these, those = (set(telling(terms_of(action))) for action in (one, other))
    if not (these and those):
        return these == those
    return len(these & those) >= ALIKE * min(len(these), len(those))
