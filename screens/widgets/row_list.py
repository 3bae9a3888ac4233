"""A list of any length with a cursor, of which only the visible rows are fetched and drawn."""

from collections.abc import Callable, Hashable, Sequence
from itertools import chain
from typing import Generic, TypeVar

from textual.content import Content
from textual.message import Message
from textual.reactive import var

from mind_tui.screens.text import BLANK, KEY, MUTED, POINTER, TextPart, fit, quoting, text, wrap
from mind_tui.screens.widgets.paged import PAGE, Paged
from mind_tui.screens.widgets.pane import Pane

T = TypeVar("T")

_GUTTERS = {
    (here, marked): text(POINTER if here else " ", ("*", KEY) if marked else " ")
    for here in (False, True)
    for marked in (False, True)
}


class RowList(Pane, Generic[T]):
    """A list of any length. `draw(row, width)` is called only for the rows in view."""

    GUTTER = 2

    cursor = var(0, init=False)
    """Its watchers run after every move and whenever the rows are replaced, before the next key."""

    class Opened(Message):
        """A row was double-clicked."""

    def __init__(
        self,
        title: TextPart,
        draw: Callable[[T, int], Content],
        *,
        identify: Callable[[T], Hashable],
        header: Callable[[int], Content] | None = None,
        selectable: Callable[[T], bool] | None = None,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(title, id=id, classes=classes)
        self._draw = draw
        self._identify = identify
        self._header = header
        self._selectable = selectable
        self._drawn: dict[tuple[int, int], Content] = {}
        self.rows: Sequence[T] | Paged[T] = ()
        self.marked: Callable[[T], bool] = lambda row: False
        self.empty: TextPart = ""
        """What will appear here, and how to make it appear."""

    @property
    def length(self) -> int:
        return len(self.rows)

    @property
    def _header_lines(self) -> int:
        return int(self._header is not None and self.size.height >= 8 and self.length > 0)

    @property
    def room(self) -> int:
        return max(1, self.size.height - self._header_lines)

    @property
    def current(self) -> T | None:
        return self.at(self.cursor)

    def at(self, index: int) -> T | None:
        try:
            return self.rows[index] if 0 <= index < self.length else None
        except IndexError:
            return None

    def show(self, rows: Sequence[T] | Paged[T], *, cursor: int | None = None) -> None:
        """Replace the rows. Unless told where, the cursor keeps its row, or else its place."""
        before, old, top = self.current, self.cursor, self.top
        self.rows = rows
        self._drawn.clear()
        if cursor is None:
            found = None if before is None else self.find(self._identify(before))
            cursor = old if found is None else found
            self.scroll_to_top_line(top + cursor - old)
        self.jump(cursor)

    def find(self, identity: Hashable) -> int | None:
        """Where a row is. Of a paged result, only the cursor's neighbourhood is searched."""
        reach = 32 * PAGE if isinstance(self.rows, Paged) else self.length + self.cursor
        here = self.cursor
        near = range(max(0, here - 2), here + 3)
        for index in chain(
            near,
            range(here, min(here + reach, self.length)),
            range(here, max(-1, here - reach), -1),
        ):
            if (row := self.at(index)) is not None and self._identify(row) == identity:
                return index
        return None

    def select(self, identity: Hashable) -> bool:
        if (index := self.find(identity)) is not None and index != self.cursor:
            self.jump(index)
        return index is not None

    def move(self, by: int) -> None:
        self.jump(self.cursor + by, 1 if by > 0 else -1)

    def jump(self, index: int, direction: int = 1) -> None:
        index = max(0, min(index, self.length - 1))
        self.set_reactive(RowList.cursor, self._nearest_selectable(index, direction))
        self.bring_into_view(self.cursor)
        more = (
            "+"
            if isinstance(self.rows, Paged) and not self.rows.counted and self.length == PAGE
            else ""
        )
        place = f"{self.cursor + 1:,} of {self.length:,}{more}"
        self.set_titles(subtitle=place if self.length else "")
        self.mutate_reactive(RowList.cursor)

    def bring_into_view(self, index: int) -> None:
        margin = min(2, (self.room - 1) // 3)
        self.scroll_to_top_line(min(max(self.top, index + margin + 1 - self.room), index - margin))

    def _nearest_selectable(self, start: int, direction: int) -> int:
        for step in (direction, -direction) if self._selectable else ():
            index = start
            while (row := self.at(index)) is not None:
                if self._selectable and self._selectable(row):
                    return index
                index += step
        return start

    def redraw(self) -> None:
        """The same rows now draw differently."""
        self._drawn.clear()
        self.refresh()

    def on_resize(self) -> None:
        self._drawn.clear()
        self.bring_into_view(self.cursor)

    def clicked(self, y: int, *, twice: bool) -> None:
        index = self.top + y - self._header_lines
        if y >= self._header_lines and index < self.length:
            self.jump(index)
            if twice:
                self.post_message(self.Opened())

    def in_view(self, width: int, height: int) -> list[tuple[Content, str]]:
        width -= self.GUTTER + 1
        if not self.length:
            said = [BLANK, *wrap(quoting(self.empty).stylize_before(MUTED), width)]
            return [(each.pad_left(self.GUTTER), "") for each in said]
        lines = []
        if self._header and self._header_lines:
            lines.append((self._header(width).stylize_before(MUTED).pad_left(self.GUTTER), ""))
        if len(self._drawn) > 4 * height:
            self._drawn.clear()
        for index in range(self.top, self.top + self.room):
            if (row := self.at(index)) is None:
                break
            if (index, width) not in self._drawn:
                self._drawn[index, width] = fit(self._draw(row, width), width)
            here = index == self.cursor
            gutter = _GUTTERS[here, self.marked(row)]
            lines.append((gutter + self._drawn[index, width], self.cursor_style() if here else ""))
        return lines
