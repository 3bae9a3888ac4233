"""A filtered list of items beside the card of the one under the cursor, with marks."""

import time
from collections.abc import Hashable, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from textual.content import Content

from mind_tui.beliefs.card_details import Wording, exchange, wordings
from mind_tui.beliefs.filter_grammar import parse
from mind_tui.domain.filters import Field, Order
from mind_tui.domain.items import (
    Card,
    Evidence,
    Item,
    Seen,
)
from mind_tui.domain.reflections import Debate
from mind_tui.domain.work import Episode
from mind_tui.errors import Changed, Refused
from mind_tui.screens.base import ConsoleScreen
from mind_tui.screens.beliefs import labels
from mind_tui.screens.beliefs.card import CardView
from mind_tui.screens.text import KEY, WARN, TextPart, joined, line, text
from mind_tui.screens.widgets.bars import cells, tabs
from mind_tui.screens.widgets.paged import Paged
from mind_tui.screens.widgets.panes import RowList, TextPane

MOST_MARKS = 5000

Listed = Item | Episode


class SavedView(NamedTuple):
    name: str
    query: str
    empty: str
    """What will appear in it, and how."""


def narrows(old: str, new: str) -> bool:
    """Whether a filter is the other with its last word made longer, or with more terms."""
    before, after = parse(old), parse(new)
    if not before or len(after) < len(before):
        return False
    last, now = before[-1], after[len(before) - 1]
    words = last.field is now.field is Field.TEXT and not (last.negated or now.negated)
    longer = words and now.value.startswith(last.value) and now.value.isascii()
    return before[:-1] == after[: len(before) - 1] and (last == now or longer)


class Listing(ConsoleScreen):
    ORDER: ClassVar[Order]
    VIEWS: ClassVar[Sequence[SavedView]]

    def __init__(self) -> None:
        super().__init__()
        self.rows: RowList[Listed] = RowList(
            "",
            self._drawn_row,
            identify=lambda row: row.id,
            moved=self._moved,
            header=self.draw_header,
            id="items",
        )
        self.rows.marked = lambda row: row.id in self.marks
        self.detail = TextPane(id="card")
        self.view = 0
        self.id_width = 4
        self.marks: dict[str, Seen] = {}
        self._anchor = 0
        self._fruitless = ""
        self._drawn: dict[Hashable, Content] = {}
        self._unseen: tuple[str | None, str] | None = None
        """The row under the cursor, and how another process changed what was there."""
        self.wordings: list[Wording] = []
        """Those of the card on show."""
        self._preview: tuple[Seen, str] | None = None

    def draw_row(self, row: Listed, width: int) -> Content:
        raise NotImplementedError

    def _drawn_row(self, row: Listed, width: int) -> Content:
        """A verdict reloads the list, and nearly every row comes back as it was."""
        key = (
            row,
            width,
            self.id_width,
            self.project,
            self.view,
            self.filter,
            self.remark(row),
            time.time() // 60,
        )
        if key not in self._drawn:
            if len(self._drawn) > 500:
                self._drawn.clear()
            self._drawn[key] = self.draw_row(row, width)
        return self._drawn[key]

    def remark(self, row: Listed) -> tuple[str, str]:
        """What stands before a row's text, with its style."""
        raise NotImplementedError

    def draw_header(self, width: int) -> Content:
        raise NotImplementedError

    def view_names(self) -> list[str]:
        return [view.name for view in self.VIEWS]

    def bar_notes(self) -> list[TextPart]:
        return [(f"{len(self.marks):,} marked", KEY)] if self.marks else []

    def show_bar(self) -> None:
        views, note = tabs(self.view_names(), self.view, self.action_view), joined(self.bar_notes())
        if cells([*views, note]) >= self.app.size.width - 2:
            views = [views[self.view]]
        self.bar.show(views, [note])

    def on_resize(self) -> None:
        self.show_bar()

    @property
    def query_text(self) -> str:
        """The view's filter and the person's, in the CLI's grammar."""
        return f"{self.VIEWS[self.view].query} {self.filter}"

    @property
    def listed_query(self) -> str:
        """The part of its matches that is fetched by the page."""
        return self.query_text

    # The list

    def count_of(self, query: str) -> int:
        return self.mind.beliefs.count(query, self.project, everywhere=self.project is None)

    def fetch(self, query: str, offset: int, limit: int) -> list[Item]:
        everywhere = self.project is None
        return self.mind.beliefs.find(
            query, self.project, everywhere=everywhere, offset=offset, limit=limit, order=self.ORDER
        )

    def holds(self, query: str, id: str) -> bool:
        return self.count_of(f"{id} {query}") > 0

    def reload(self, *, restart: bool = False) -> None:
        query = self.listed_query
        near, guess = (0, 0) if restart else (self.rows.cursor, self.rows.length)
        # Typing on after the last match has gone would read every row again for each letter.
        hopeless = restart and self._fruitless and narrows(self._fruitless, query)
        fetch = partial(self.fetch, query)
        rows: Paged[Listed] = Paged(0, fetch) if hopeless else Paged.uncounted(fetch, near, guess)
        self._fruitless = query if self.filter and not rows.total else ""
        self.list_rows(rows, restart=restart)
        if not rows.counted:
            self.shell.read(
                f"count {self.ORDER}",
                partial(self.count_of, query),
                partial(self._set_total, rows),
                lazily=True,
            )

    @property
    def counted(self) -> bool:
        return not isinstance(self.rows.rows, Paged) or self.rows.rows.counted

    def _set_total(self, rows: Paged[Listed], total: int) -> None:
        if rows is self.rows.rows:
            rows.total, rows.counted = total, True
            self.rows.show(rows, cursor=self.rows.cursor)

    def count_now(self) -> None:
        if isinstance(rows := self.rows.rows, Paged) and not rows.counted:
            self._set_total(rows, self.count_of(self.listed_query))

    def action_edge(self, direction: int) -> None:
        self.count_now()
        super().action_edge(direction)

    def filter_changed(self) -> None:
        self.reload(restart=True)

    def action_view(self, index: int) -> None:
        before, self.view = self.view, index % len(self.VIEWS)
        try:
            self.reload(restart=True)
        except Refused:
            self.view = before
            raise
        self.back()

    def action_step(self, by: int) -> None:
        self.action_view(self.view + by)

    def list_rows(self, rows: Paged[Listed], *, restart: bool) -> None:
        """The cursor follows its row if that is still listed; looking for one that left is slow."""
        view, before = self.VIEWS[self.view], None if restart else self.rows.current
        stays = isinstance(before, Episode) or (before and self.holds(self.listed_query, before.id))
        no_match = f"Nothing here matches. {self.key_for('back')} clears the filter."
        self.rows.empty = no_match if self.filter else view.empty
        self.rows.entitle(
            text(view.name, (" / ", KEY), line(self.filter)) if self.filter else view.name
        )
        self.rows.show(rows, cursor=0 if restart else None if stays else self.rows.cursor)
        self.set_vacant(not rows.total and not self.filter and not self.has_class("-welcome"))
        self.show_bar()

    def current_id(self) -> str | None:
        return row.id if (row := self.rows.current) else None

    def store_changed(self) -> None:
        before = self.rows.current
        self.reload()
        after = self.rows.current
        if isinstance(before, Item) and not (
            isinstance(after, Item) and Seen.of(before) == Seen.of(after)
        ):
            how = "changed" if after and after.id == before.id else "left this list"
            self._unseen = (self.current_id(), f"{before.id} {how} while it was open.")
            self.say(self._unseen[1], WARN)

    @property
    def item(self) -> Item:
        """The item under the cursor, for looking at."""
        row = self.rows.current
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
        if unseen := self._unseen:
            self._unseen = None
            raise Changed(f"Not done: {unseen[1]} Read the card, then press again.")
        return self.item

    # The card

    def _moved(self) -> None:
        if not self.counted and self.rows.cursor >= self.rows.length - 1:
            self.count_now()
        if self._unseen and self._unseen[0] != self.current_id():
            self._unseen = None
        in_view = map(self.rows.at, range(self.rows.top, self.rows.top + self.rows.room))
        widest = max((len(row.id) for row in in_view if row), default=0)
        if widest > self.id_width:
            self.id_width = widest
            self.rows.redraw()
        self.detail.entitle(subtitle="")
        self.shell.attempt(self.show_detail)
        self.show_footer()

    def show_detail(self) -> None:
        if not isinstance(item := self.rows.current, Item):
            self.wordings, self._preview = [], None
            self.detail.show(lambda width, height: (), title="")
            return
        card = self.mind.beliefs.card(item.id)
        checks = self.mind.checks.of(item.id)
        self.wordings = wordings(card)
        place = self._place_of_preview(item)
        if self._preview != (Seen.of(item), self.wordings[place].text):
            self._preview = None
        around = exchange(self.mind.store, self.wordings[place].evidence)
        remarks = (self.advice(card), self.notes(card))
        view = CardView(card, time.time(), self.link, checks, *remarks, around, self.preview(item))
        counter = [(f"wording {place + 1} of {len(self.wordings)}", KEY)] if self._preview else []
        self.detail.show(view.lines, title=joined([*counter, labels.title(item)]), subject=item.id)
        self.detail.entitle(subtitle=line(labels.where(item)))

    def preview(self, item: Item) -> str | None:
        """The other wording that is on show for it. It lasts while the cursor stays."""
        seen, words = self._preview or (None, None)
        return words if seen == Seen.of(item) and words != item.text else None

    def _place_of_preview(self, item: Item) -> int:
        shown = None if self.marks else self.preview(item)
        return next((at for at, each in enumerate(self.wordings) if each.text == shown), 0)

    def require_wording(self, by: int) -> None:
        item = self.item
        if self.marks:
            raise Refused("Marked cards are accepted as they are worded. Unmark them first.")
        if len(self.wordings) < 2:
            raise Refused(
                f"{item.id} has no other wording. {self.key_for('belief.edit')} edits it."
            )

    def action_wording(self, by: int) -> None:
        item = self.item
        place = (self._place_of_preview(item) + by) % len(self.wordings)
        self._preview = Seen.of(item), self.wordings[place].text
        self.show_detail()

    def advice(self, card: Card) -> Debate | None:
        return None

    def notes(self, card: Card) -> Sequence[tuple[str, TextPart]]:
        return ()

    @property
    def selected_evidence(self) -> Evidence | None:
        link = self.detail.link
        return link.subject if link and isinstance(link.subject, Evidence) else None

    # Marks

    def mark(self, rows: Sequence[Listed | None]) -> None:
        if len(rows) > MOST_MARKS:
            raise Refused(f"At most {MOST_MARKS:,} can be marked at once. Narrow the filter.")
        self.marks |= {row.id: Seen.of(row) for row in rows if isinstance(row, Item)}
        self._show_marks()

    def _show_marks(self) -> None:
        if self._preview:  # a verdict on marks takes each card as it is worded
            self.show_detail()
        self.rows.repaint()
        self.show_bar()
        self.show_footer()

    def action_mark(self) -> None:
        item, self._anchor = self.item, self.rows.cursor
        self.mark([] if self.marks.pop(item.id, None) else [item])
        self.rows.move(1)

    def action_mark_range(self) -> None:
        first, last = sorted((self._anchor if self.marks else self.rows.cursor, self.rows.cursor))
        self.mark([self.rows.at(i) for i in range(first, min(last, first + MOST_MARKS) + 1)])
        self._anchor = self.rows.cursor

    def action_mark_all(self) -> None:
        self.mark_matching(self.query_text)

    def mark_matching(self, query: str) -> None:
        self.mark(self.fetch(query, 0, MOST_MARKS + 1))

    def back(self) -> bool:
        if not self.marks:
            return False
        self.marks.clear()
        self._show_marks()
        return True
