"""The items that are marked for one verdict on them all."""

from collections.abc import Callable, Sequence

from mind_tui.domain.items import Item
from mind_tui.domain.review import Seen
from mind_tui.errors import Refused
from mind_tui.screens.beliefs.item_list import ItemList, Listed
from mind_tui.screens.text import KEY, TextPart

MOST_MARKS = 5000


class MarkedItems:
    def __init__(self, items: ItemList, changed: Callable[[], object]) -> None:
        self._items, self._changed = items, changed
        self.seen: dict[str, Seen] = {}
        """By id, each as it was when it was marked."""
        self._anchor = 0
        items.rows.marked = lambda row: row.id in self.seen

    def __len__(self) -> int:
        return len(self.seen)

    def bar_notes(self) -> list[TextPart]:
        return [(f"{len(self):,} marked", KEY)] if self else []

    def add(self, rows: Sequence[Listed | None]) -> None:
        if len(rows) > MOST_MARKS:
            raise Refused(f"At most {MOST_MARKS:,} can be marked at once. Narrow the filter.")
        self.seen |= {row.id: Seen.of(row) for row in rows if isinstance(row, Item)}
        self._items.rows.repaint()
        self._changed()

    def add_matching(self, query: str) -> None:
        self.add(self._items.fetch(query, 0, MOST_MARKS + 1))

    def replace(self, rows: Sequence[Item]) -> None:
        self.seen = {}
        self.add(rows)

    def clear(self) -> bool:
        """False if nothing was marked."""
        if had_any := bool(self):
            self.replace([])
        return had_any

    def require_mark(self) -> Item:
        return self._items.item

    def action_mark(self) -> None:
        item, self._anchor = self._items.item, self._items.rows.cursor
        self.add([] if self.seen.pop(item.id, None) else [item])
        self._items.rows.move(1)

    def action_mark_range(self) -> None:
        rows = self._items.rows
        first, last = sorted((self._anchor if self else rows.cursor, rows.cursor))
        self.add([rows.at(at) for at in range(first, min(last, first + MOST_MARKS) + 1)])
        self._anchor = rows.cursor

    def action_mark_all(self) -> None:
        self.add_matching(self._items.query)
