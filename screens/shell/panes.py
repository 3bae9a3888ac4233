"""Bordered panes that draw only their visible lines: a list with a cursor, and a detail."""

from collections.abc import Callable, Hashable, Sequence
from itertools import chain
from typing import Generic, Self, TypeVar

from rich.segment import Segment
from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget

from mind_tui.screens.shell.paged import PAGE, Paged
from mind_tui.screens.shell.text import (
    BLANK,
    FAINT,
    HEADING,
    KEY,
    MUTED,
    Drawn,
    Link,
    Piece,
    fit,
    quoting,
    text,
    wrap,
)

T = TypeVar("T")

Draw = Callable[[int, int], Sequence[Drawn]]
"""Given a pane's width and height, its lines. More lines than the height can be scrolled."""


_POINTER = text((">", HEADING))
_GUTTERS = {
    (here, marked): text(_POINTER if here else " ", ("*", KEY) if marked else " ")
    for here in (False, True)
    for marked in (False, True)
}


class Stack(Widget):
    """Panes above one another."""


class Pane(Widget, can_focus=True):
    """Textual spends far more on a changed line than a pane does on making it. So a pane makes
    its whole frame, compares it with the last, and has only the lines that differ drawn again."""

    ALLOW_SELECT = False

    def __init__(
        self, title: Piece = "", *, id: str | None = None, classes: str | None = None
    ) -> None:
        self._frame: list[Strip] | None = None
        self._strips: dict[Hashable, Strip] = {}
        self._retitling = False
        super().__init__(id=id, classes=classes)
        self.top = 0
        self.entitle(title)

    def entitle(self, title: Piece | None = None, subtitle: Piece | None = None) -> None:
        """None leaves one as it is."""
        self._retitling = True  # setting either would refresh the whole pane
        if title is not None:
            self.border_title = text(title) or None
        if subtitle is not None:
            self.border_subtitle = text(subtitle) or None
        self._retitling = False
        if self._frame is None:
            self.refresh()
        else:
            width, height = self.size
            super().refresh(Region(-1, -1, width + 2, 1), Region(-1, height, width + 2, 1))

    def refresh(
        self, *regions: Region, repaint: bool = True, layout: bool = False, recompose: bool = False
    ) -> Self:
        if self._retitling:
            return self
        self._frame = None
        return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)

    def repaint(self) -> None:
        if (old := self._frame) is None or len(old) != self.size.height:
            self.refresh()
            return
        self._frame = new = self._make_frame()
        changed = [y for y, strip in enumerate(new) if strip is not old[y]]
        if changed:
            super().refresh(*(Region(0, y, new[y].cell_length, 1) for y in changed))

    def render_lines(self, crop: Region) -> list[Strip]:
        width, height = self.size
        frame = self._frame
        if not frame or len(frame) != height or frame[0].cell_length != width:
            self._frame = self._make_frame()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        frame = self._frame or ()
        return frame[y] if y < len(frame) else Strip.blank(0)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()
        self._frame = None

    def in_view(self, width: int, height: int) -> list[tuple[Content, str]]:
        """The lines to draw, each with the style under it."""
        raise NotImplementedError

    def _make_frame(self) -> list[Strip]:
        (width, height), base = self.size, self.visual_style
        lines, thumb = self.in_view(width, height), self._thumb(height)
        if len(self._strips) > 8 * height:
            self._strips.clear()
        frame = []
        for y in range(height):
            content, style = lines[y] if y < len(lines) else (BLANK, "")
            key = (content.plain, tuple(content.spans), style, y in thumb, width, base)
            if (strip := self._strips.get(key)) is None:
                own = base + Style.parse(style) if style else base
                inner = content.truncate(max(0, width - 1), ellipsis=True, pad=True)
                edge = (
                    Segment("▐", (base + Style.parse(FAINT)).rich_style)
                    if y in thumb
                    else Segment(" ", own.rich_style)
                )
                strip = self._strips[key] = Strip([*inner.render_segments(own), edge], width)
            frame.append(strip)
        return frame

    def _thumb(self, height: int) -> range:
        """The lines on which the scroll bar shows."""
        length, room = self.length, self.room
        if length <= room:
            return range(0)
        size = max(1, room * room // length)
        start = height - room + round((room - size) * self.top / (length - room))
        return range(start, start + size)

    @property
    def length(self) -> int:
        raise NotImplementedError

    @property
    def room(self) -> int:
        """How many scrolling lines are visible."""
        return max(1, self.size.height)

    def move(self, by: int) -> None:
        raise NotImplementedError

    def scroll_lines(self, by: int) -> None:
        self.top = max(0, min(self.top + by, self.length - self.room))
        self.repaint()

    def bring_into_view(self, index: int) -> None:
        margin = min(2, (self.room - 1) // 3)
        wanted = min(max(self.top, index + margin + 1 - self.room), index - margin)
        self.scroll_lines(wanted - self.top)

    def cursor_style(self) -> str:
        if self.app.current_theme.ansi:
            return "reverse" if self.has_focus or not self.can_focus else "bold"
        return "on $cursor" if self.has_focus or not self.can_focus else "on $cursor-idle"

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.scroll_lines(3)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.scroll_lines(-3)

    def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) is None:
            return
        if at.x == self.size.width - 1 and self.length > self.room:
            share = at.y / max(1, self.size.height - 1)
            self.scroll_lines(round(share * (self.length - self.room)) - self.top)
        else:
            self.clicked(at.y, twice=event.chain == 2)

    def clicked(self, y: int, *, twice: bool) -> None:
        raise NotImplementedError


class Rows(Pane, Generic[T]):
    """A list of any length. `draw(row, width)` is called only for the rows in view."""

    GUTTER = 2

    def __init__(
        self,
        title: Piece,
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
        self.empty: Piece = ""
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
        reach = 16 * PAGE if isinstance(self.rows, Paged) else self.length + self.cursor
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


class Detail(Pane):
    """Lines laid out for the room there is. With the focus, the cursor steps through its links."""

    def __init__(
        self, title: Piece = "", *, id: str | None = None, classes: str | None = None
    ) -> None:
        super().__init__(title, id=id, classes=classes)
        self._draw: Draw = lambda width, height: ()
        self._subject: Hashable = None
        self._laid_out: tuple[Size, Sequence[Drawn]] | None = None
        self._selected: int | None = None

    def show(self, draw: Draw, *, title: Piece | None = None, subject: Hashable = None) -> None:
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
    def lines(self) -> Sequence[Drawn]:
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
        return len(self._draw(max(8, width - 2), viewport.height))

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
