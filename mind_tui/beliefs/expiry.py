"""Send what has reached its end back to review. Whoever has the store open does it."""

import time

from mind_tui.domain.ids import Prefix
from mind_tui.store.database import Store
from mind_tui.store.items import Items

_AT_ONCE = 200


def is_due(store: Store) -> bool:
    items = Items(store)
    return bool(items.undated(1) or items.ended(time.time()))


def catch_up(store: Store) -> bool:
    """False when there was nothing to do, which is found out without writing."""
    if not is_due(store):
        return False
    from mind_tui.beliefs.dating import with_dates
    from mind_tui.beliefs.upkeep import Upkeep

    items, upkeep = Items(store), Upkeep(store)
    while numbers := items.undated(_AT_ONCE):
        dated = [with_dates(store, item) for item in items.many(numbers)]
        with store.writing():
            for item in dated:
                items.set_dates(item.number, item.said_at, item.ends_at)
    for number in items.ended(time.time()):
        upkeep.lapse(Prefix.BELIEF.of(number))
    return True
