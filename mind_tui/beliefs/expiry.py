"""Send what has reached its end back to review. Whoever has the store open does it."""

import time

from mind_tui.domain.ids import Prefix
from mind_tui.store.database import Store
from mind_tui.store.ends import Ends

_AT_ONCE = 200


def is_due(store: Store) -> bool:
    ends = Ends(store)
    return bool(ends.undated(1) or ends.reached(time.time()))


def catch_up(store: Store) -> bool:
    """False when there was nothing to do, which is found out without writing."""
    if not is_due(store):
        return False
    from mind_tui.beliefs.dating import with_dates
    from mind_tui.beliefs.upkeep import Upkeep
    from mind_tui.store.items import Items

    ends, upkeep = Ends(store), Upkeep(store)
    while numbers := ends.undated(_AT_ONCE):
        dated = [with_dates(store, item) for item in Items(store).many(numbers)]
        with store.writing():
            for item in dated:
                ends.date(item.number, item.said_at, item.ends_at)
    for number in ends.reached(time.time()):
        upkeep.lapse(Prefix.BELIEF.of(number))
    return True
