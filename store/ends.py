"""The beliefs that the passing of time concerns: those that have ended, and those not yet dated."""

from mind_tui.domain.items import Status
from mind_tui.store.database import Store
from mind_tui.store.models.items import ItemRow


class Ends:
    def __init__(self, store: Store) -> None:
        self._store = store

    def reached(self, now: float) -> list[int]:
        """Those that are still accepted."""
        ended = (ItemRow.status == Status.ACCEPTED.value) & (ItemRow.ends_at <= now)
        return [number for (number,) in self._store.fetch(ItemRow.select(ItemRow.id).where(ended))]

    def undated(self, limit: int) -> list[int]:
        query = ItemRow.select(ItemRow.id).where(ItemRow.undated).limit(limit)
        return [number for (number,) in self._store.fetch(query)]

    def date(self, number: int, said_at: float | None, ends_at: float | None) -> None:
        """Not journalled: it only writes down what the words have always said."""
        query = ItemRow.update(said_at=said_at, ends_at=ends_at, undated=False)
        query.where((ItemRow.id == number) & ItemRow.undated).execute(self._store.db)
