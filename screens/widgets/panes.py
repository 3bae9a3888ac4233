"""What screens are laid out from: a list with a cursor, a detail, and a stack of them."""

from collections.abc import Callable, Hashable, Sequence
from itertools import chain
from typing import Generic, TypeVar

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from mind_tui.screens.text import (
    BLANK,
    HEADING,
    KEY,
    MUTED,
    Link,
    PaneLine,
    TextPart,
    fit,
    quoting,
    text,
    wrap,
)
from mind_tui.screens.widgets.paged import PAGE, Paged
from mind_tui.screens.widgets.pane import Pane

T = TypeVar("T")

DrawLines = Callable[[int, int], Sequence[PaneLine]]
"""Given a pane's width and height, its lines. More lines than the height can be scrolled."""


_POINTER = text((">", HEADING))
_GUTTERS = {
    (here, marked): text(_POINTER if here else " ", ("*", KEY) if marked else " ")
    for here in (False, True)
    for marked in (False, True)
}


class Stack(Widget):
    """Panes above one another."""


class RowList(Pane, Generic[T]):
    """A list of any length. `draw(row, width)` is called only for the rows in view."""

    GUTTER = 2

    def __init__(
        self,
        title: TextPart,
        draw: Callable[[T, int], Content],
        *,
        identify: Callable[[T], Hashable],
        moved: Callable[[], object] | None = None,
        header: Callable[[int], Content] | None = None,
        selectable: Callable[[T], bool] | None = None,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(title, id=id, classes=classes)
        self._draw = draw
        self._identify = identify
        self._moved = moved
        self._header = header
        self._selectable = selectable
        self._drawn: dict[tuple[int, int], Content] = {}
        self.rows: Sequence[T] | Paged[T] = ()
        self.cursor = 0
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
        before, old = self.current, self.cursor
        self.rows = rows
        self._drawn.clear()
        if cursor is None:
            found = None if before is None else self.find(self._identify(before))
            cursor = old if found is None else found
            self.top += cursor - old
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
        self.cursor = self._nearest_selectable(index, direction)
        self.bring_into_view(self.cursor)
        more = (
            "+"
            if isinstance(self.rows, Paged) and not self.rows.counted and self.length == PAGE
            else ""
        )
        place = f"{self.cursor + 1:,} of {self.length:,}{more}"
        self.entitle(subtitle=place if self.length else "")
        if self._moved:
            self._moved()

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
                self.call_next(self.run_action, "screen.enter")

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


class TextPane(Pane):
    """Lines laid out for the room there is. With the focus, the cursor steps through its links."""

    def __init__(
        self, title: TextPart = "", *, id: str | None = None, classes: str | None = None
    ) -> None:
        super().__init__(title, id=id, classes=classes)
        self._draw: DrawLines = lambda width, height: ()
        self._subject: Hashable = None
        self._laid_out: tuple[Size, Sequence[PaneLine]] | None = None
        self._selected: int | None = None

    def show(
        self, draw: DrawLines, *, title: TextPart | None = None, subject: Hashable = None
    ) -> None:
        """Showing the same `subject` again keeps the scroll position and the selected link."""
        if subject is None or subject != self._subject:
            self.top, self._selected = 0, None
        self._draw, self._subject, self._laid_out = draw, subject, None
        self.entitle(title)
        if self.styles.is_auto_height:
            self.refresh(layout=True)
        else:
            self.repaint()

    @property
    def lines(self) -> Sequence[PaneLine]:
        if self._laid_out is None or self._laid_out[0] != self.size:
            lines = self._draw(max(8, self.size.width - 2), self.size.height)
            self._laid_out = (self.size, lines)
            self.top = max(0, min(self.top, len(lines) - self.room))
        return self._laid_out[1]

    @property
    def length(self) -> int:
        return len(self.lines)

    @property
    def link(self) -> Link | None:
        """The selected link, while this pane has the focus."""
        index = self._link_line()
        drawn = None if index is None else self.lines[index]
        return drawn if isinstance(drawn, Link) else None

    def _links_in_view(self) -> list[int]:
        in_view = range(self.top, min(self.length, self.top + self.room))
        return [index for index in in_view if isinstance(self.lines[index], Link)]

    def _link_line(self) -> int | None:
        if self.screen.focused is not self or not (links := self._links_in_view()):
            return None
        return min(links, key=lambda index: abs(index - (self._selected or 0)))

    def move(self, by: int) -> None:
        here = self._link_line()
        ahead = [i for i in self._links_in_view() if here is not None and (i - here) * by > 0]
        if ahead and abs(by) == 1:
            self._selected = ahead[0 if by > 0 else -1]
            self.repaint()
        else:
            self._selected = (here or 0) + (0 if abs(by) == 1 else by)
            self.scroll_lines(by)

    def scroll_to_line(self, start: str) -> None:
        """Bring the first line that begins so near the top, unless it is already well in view."""
        for index, drawn in enumerate(self.lines):
            if not isinstance(drawn, Link) and drawn.plain.startswith(start):
                if index > self.room // 2:
                    self.scroll_lines(index - 2 - self.top)
                return

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return min(len(self._draw(max(8, width - 2), viewport.height)), max(1, viewport.height - 5))

    def clicked(self, y: int, *, twice: bool) -> None:
        index = self.top + y
        if index < self.length and isinstance(link := self.lines[index], Link):
            self._selected = index
            self.call_next(link.follow)

    def in_view(self, width: int, height: int) -> list[tuple[Content, str]]:
        lines, selected = self.lines, self._link_line()
        return [
            (_POINTER + content, self.cursor_style())
            if index == selected
            else (content.pad_left(1), "")
            for index, drawn in enumerate(lines[self.top : self.top + height], self.top)
            for content in [drawn.content if isinstance(drawn, Link) else drawn]
        ]
