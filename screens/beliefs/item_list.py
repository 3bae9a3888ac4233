"""A filtered list of beliefs and skills, fetched a page at a time."""

import time
from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple, Protocol

from textual.content import Content

from mind_tui.beliefs.filter_grammar import parse
from mind_tui.domain.filters import Field, Order
from mind_tui.domain.items import Item
from mind_tui.domain.reflections import Reflection
from mind_tui.domain.review import Seen
from mind_tui.domain.work import Episode
from mind_tui.errors import Changed, Refused
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.text import KEY, WARN, line, text
from mind_tui.screens.widgets.paged import Paged
from mind_tui.screens.widgets.row_list import RowList

Listed = Item | Episode | Reflection


class SavedView(NamedTuple):
    name: str
    query: str
    empty: str
    """What will appear in it, and how."""


class RowFormat(Protocol):
    def header(self, width: int, id_width: int) -> Content: ...
    def row(self, row: Listed, width: int, id_width: int) -> Content: ...

    def remark(self, row: Listed) -> tuple[str, str]:
        """What stands before a row's text, with its style."""

    def fetched(self, items: Sequence[Item]) -> None:
        """A page has been read, and its rows are about to be drawn."""


def narrows(old: str, new: str) -> bool:
    """Whether a filter is the other with its last word made longer, or with more terms."""
    before, after = parse(old), parse(new)
    if not before or len(after) < len(before):
        return False
    last, now = before[-1], after[len(before) - 1]
    words = last.field is now.field is Field.TEXT and not (last.negated or now.negated)
    longer = words and now.value.startswith(last.value) and now.value.isascii()
    return before[:-1] == after[: len(before) - 1] and (last == now or longer)


def _as_seen(row: Listed | None) -> object:
    """What a key is meant for. A reflection's counts may rise while it is read."""
    if isinstance(row, Reflection):
        return row.id, row.finding.step, row.finding.proposal
    return Seen.of(row) if isinstance(row, Item) else None


class ItemList:
    def __init__(
        self, screen: ConsoleScreen, views: Sequence[SavedView], order: Order, format: RowFormat
    ) -> None:
        self._screen, self._views, self._order, self._format = screen, views, order, format
        self.rows: RowList[Listed] = RowList(
            "",
            self._draw_row,
            identify=lambda row: row.id,
            header=lambda width: format.header(width, self._id_width),
            id="items",
        )
        self.view = 0
        self.hidden = False
        """While something else takes its place, it lists nothing, so that no key can act on it."""
        self._id_width = 4
        self._fruitless = self._listed_query = ""
        self._drawn: dict[Hashable, Content] = {}
        self._unseen: tuple[str | None, str] | None = None
        """The row under the cursor, and how another process changed what was there."""
        screen.watch(self.rows, "cursor", self._moved, init=False)

    # Queries

    @property
    def query(self) -> str:
        """The view's filter and the person's, in the CLI's grammar."""
        return f"{self._views[self.view].query} {self._screen.filter.text}"

    def count(self, query: str) -> int:
        project = self._screen.project
        return self._screen.mind.beliefs.count(query, project, everywhere=project is None)

    def holds(self, query: str, id: str) -> bool:
        return self.count(f"{id} {query}") > 0

    def fetch(self, query: str, offset: int, limit: int) -> list[Item]:
        if self.hidden:
            return []
        project, find = self._screen.project, self._screen.mind.beliefs.find
        items = find(
            query, project, everywhere=not project, offset=offset, limit=limit, order=self._order
        )
        self._format.fetched(items)
        return items

    # Listing

    def load(self, query: str, *, from_top: bool, tail: Sequence[Listed] = ()) -> None:
        """List what matches, and then `tail`."""
        near, guess = (0, 0) if from_top else (self.rows.cursor, self.rows.length)
        # Typing on after the last match has gone would read every row again for each letter.
        hopeless = from_top and self._fruitless and narrows(self._fruitless, query)
        fetch = partial(self.fetch, query)
        rows: Paged[Listed] = Paged(0, fetch) if hopeless else Paged.uncounted(fetch, near, guess)
        rows.tail = tail
        self._fruitless = query if self._screen.filter.text and not rows.total else ""
        self._listed_query = query
        self.show(rows, from_top=from_top)
        if not rows.counted:
            self._screen.tasks.read(
                f"count {self._order}",
                partial(self.count, query),
                partial(self._set_total, rows),
                lazily=True,
            )

    def show(self, rows: Paged[Listed], *, from_top: bool) -> None:
        """The cursor follows its row if that is still listed; looking for one that left is slow."""
        screen, view, words = self._screen, self._views[self.view], self._screen.filter.text
        before = None if from_top else self.rows.current
        stays = isinstance(before, Episode) or (
            any(row.id == before.id for row in rows.tail)
            if isinstance(before, Reflection)
            else before and self.holds(self._listed_query, before.id)
        )
        no_match = f"Nothing here matches. {screen.key_for('back')} clears the filter."
        self.rows.empty = no_match if words else view.empty
        self.rows.set_titles(text(view.name, (" / ", KEY), line(words)) if words else view.name)
        self.rows.show(rows, cursor=0 if from_top else None if stays else self.rows.cursor)
        screen.panes.set_vacant(not (len(rows) or words or self.hidden))

    def show_view(self, index: int) -> None:
        before, self.view = self.view, index % len(self._views)
        try:
            self._screen.reload_from_top()
        except Refused:
            self.view = before
            raise

    def reload_after_other_writer(self) -> None:
        """If that changed or removed the item being read, the next key meant for it is refused."""
        before = self.rows.current
        self._screen.reload()
        after = self.rows.current
        if before and not isinstance(before, Episode) and _as_seen(before) != _as_seen(after):
            how = "changed" if after and after.id == before.id else "left this list"
            self._unseen = (self.current_id, f"{before.id} {how} while it was open.")
            self._screen.say(self._unseen[1], WARN)

    @property
    def counted(self) -> bool:
        return not isinstance(self.rows.rows, Paged) or self.rows.rows.counted

    def _set_total(self, rows: Paged[Listed], total: int) -> None:
        if rows is self.rows.rows:
            rows.total, rows.counted = total, True
            self.rows.show(rows, cursor=self.rows.cursor)

    def _count_now(self) -> None:
        if isinstance(rows := self.rows.rows, Paged) and not rows.counted:
            self._set_total(rows, self.count(self._listed_query))

    def select_in_tail(self, id: str) -> None:
        self._count_now()
        self.rows.jump(self.rows.length - 1)
        self.rows.select(id)

    def action_edge(self, direction: int) -> None:
        self._count_now()
        self._screen.panes.action_edge(direction)

    def _draw_row(self, row: Listed, width: int) -> Content:
        """A verdict reloads the list, and nearly every row comes back as it was."""
        setting = self._id_width, self._screen.project, self.query, time.time() // 60
        key = row, width, self._format.remark(row), setting
        if key not in self._drawn:
            if len(self._drawn) > 500:
                self._drawn.clear()
            self._drawn[key] = self._format.row(row, width, self._id_width)
        return self._drawn[key]

    # The row under the cursor

    @property
    def current_id(self) -> str | None:
        return row.id if (row := self.rows.current) else None

    @property
    def item(self) -> Item:
        """The item under the cursor, for looking at."""
        row = self.rows.current
        if isinstance(row, Reflection):
            raise Refused(f"{row.id} is a reflection: it is applied or dismissed.")
        if not isinstance(row, Item):
            raise Refused(
                f"{row.id} is an episode: a record, not a belief."
                if row
                else "Nothing is selected."
            )
        return row

    @property
    def target(self) -> Item:
        """The item under the cursor, for changing. A key meant for what was there is refused."""
        self.require_seen()
        return self.item

    def require_seen(self) -> None:
        if unseen := self._unseen:
            self._unseen = None
            raise Changed(f"Not done: {unseen[1]} Read the card, then press again.")

    def target_anew(self) -> Item:
        """The item under the cursor, for a dialog that shows it as it now is."""
        self._unseen = None
        return self.item

    def _moved(self) -> None:
        if not self.counted and self.rows.cursor >= self.rows.length - 1:
            self._count_now()
        if self._unseen and self._unseen[0] != self.current_id:
            self._unseen = None
        in_view = map(self.rows.at, range(self.rows.top, self.rows.top + self.rows.room))
        widest = max((len(row.id) for row in in_view if row), default=0)
        if widest > self._id_width:
            self._id_width = widest
            self.rows.redraw()
