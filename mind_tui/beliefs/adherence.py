"""Did it work? For each accepted rule, the sessions that had it and those in which it lapsed."""

from mind_tui.domain.adherence import Adherence
from mind_tui.domain.items import Item
from mind_tui.store.adherence import AdherenceRows
from mind_tui.store.database import Store


class AdherenceCounts:
    def __init__(self, store: Store) -> None:
        self._store, self._rows = store, AdherenceRows(store)

    def of(self, item: Item) -> Adherence:
        with self._store.reading():
            return Adherence(
                tuple(self._rows.deliveries(item.number)),
                tuple(self._rows.lapses(item.number)),
                sees_breaking=self._rows.is_pitfall(item.number),
            )
