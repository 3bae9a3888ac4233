"""A reviewer who knows nothing but the card, and is as hasty as people are."""

import random
from enum import Enum, auto

from mind_tui.domain.items import Flag, Source, Status
from mind_tui.domain.review import Card

HASTE = 0.5
"""The share of unproven claims that are accepted despite the warning."""


class Decision(Enum):
    ACCEPT = auto()
    ACCEPT_ANYWAY = auto()
    REJECT = auto()
    RETIRE = auto()


def decide(card: Card, chance: random.Random) -> Decision:
    item = card.item
    if item.status is Status.ACCEPTED:
        doubted = item.flags & {Flag.CONTESTED, Flag.STALE}
        return Decision.RETIRE if doubted else Decision.ACCEPT
    if item.kind.is_personal:
        mine = any(evidence.source is Source.HUMAN for evidence in card.supporting)
        return Decision.ACCEPT if mine else Decision.REJECT
    if card.contradicting:
        return Decision.REJECT
    if not card.warning:
        return Decision.ACCEPT
    return Decision.ACCEPT_ANYWAY if chance.random() < HASTE else Decision.REJECT
