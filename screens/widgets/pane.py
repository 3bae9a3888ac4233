"""A bordered, scrolling pane that draws only its visible lines."""

from collections.abc import Hashable
from typing import Self

from rich.segment import Segment
from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style

from mind_tui.screens.text import BLANK, TextPart, text


class Pane(ScrollView, inherit_bindings=False):
    """Textual spends far more on a changed line than a pane does on making it. So a pane makes
    its whole frame, compares it with the last, and has only the lines that differ drawn again.

    The last column is left to the scrollbar, so lines wrap alike with and without one.
    """

    ALLOW_SELECT = False

    def __init__(
        self,
        title: TextPart = "",
        *,
        id: str | None = None,
        classes: str | None = None,
        can_focus: bool = True,
    ) -> None:
        self._frame: list[Strip] | None = None
        self._strips: dict[Hashable, Strip] = {}
        self._retitling = self._outdated = False
        super().__init__(id=id, classes=classes, can_focus=can_focus)
        self.set_titles(title)

    # What a pane supplies

    @property
    def length(self) -> int:
        """How many lines there are to scroll through."""
        raise NotImplementedError

    @property
    def room(self) -> int:
        """How many of them are visible."""
        return max(1, self.size.height)

    def in_view(self, width: int, height: int) -> list[tuple[Content, str]]:
        """The lines to draw, each with the style under it."""
        raise NotImplementedError

    def move(self, by: int) -> None:
        raise NotImplementedError

    def clicked(self, y: int, *, twice: bool) -> None:
        raise NotImplementedError

    # Scrolling

    @property
    def top(self) -> int:
        """The first visible line."""
        return max(0, min(round(self.scroll_y), self.length - self.room))

    def scroll_lines(self, by: int) -> None:
        self.scroll_to_top_line(self.top + by)

    def scroll_to_top_line(self, line: int) -> None:
        self._measure()
        if line != self.scroll_y:
            self.scroll_to(y=line, animate=False, force=True)
        self.repaint()

    def _measure(self) -> None:
        """Assigning `virtual_size` would lay the whole screen out again, for every card."""
        height, old = self.size.height, self.virtual_size.height
        new = max(self.length, self.room) + height - self.room
        if new == old:
            return
        self.set_reactive(Pane.virtual_size, Size(0, new))
        if self.styles.overflow_y == "auto" and (new > height) != self.show_vertical_scrollbar:
            self.refresh(layout=True)
        elif self.show_vertical_scrollbar:
            self.vertical_scrollbar.window_virtual_size = new
        if self.scroll_y > self.max_scroll_y:
            self.scroll_end(animate=False, force=True, immediate=True)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        if self.show_vertical_scrollbar:
            self.vertical_scrollbar.position = new_value
        self.repaint()

    def on_mount(self) -> None:
        # Left for the first layout to find, it would call for another.
        self.show_vertical_scrollbar = self.styles.overflow_y == "scroll"

    def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) is not None:
            self.clicked(at.y, twice=event.chain == 2)

    # Drawing

    def set_titles(self, title: TextPart | None = None, subtitle: TextPart | None = None) -> None:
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
        if repaint:
            self._frame = None
        return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)

    def repaint(self) -> None:
        """Draw the lines that have changed, once however often this is called for one key."""
        self._outdated = True
        self.check_idle()

    def on_idle(self) -> None:
        if not self._outdated:
            return
        self._outdated = False
        if (old := self._frame) is None or len(old) != self.size.height:
            self.refresh()
            return
        self._frame = new = self._make_frame()
        if changed := [y for y, strip in enumerate(new) if strip is not old[y]]:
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

    def cursor_style(self) -> str:
        if self.app.current_theme.ansi:
            return "reverse" if self.has_focus else "bold"
        return "on $cursor" if self.has_focus else "on $cursor-idle"

    def _make_frame(self) -> list[Strip]:
        self._measure()
        (width, height), base = self.size, self.visual_style
        lines, edge = self.in_view(width, height), Segment(" ", base.rich_style)
        if len(self._strips) > 8 * height:
            self._strips.clear()
        frame = []
        for y in range(height):
            content, style = lines[y] if y < len(lines) else (BLANK, "")
            key = (content.plain, tuple(content.spans), style, width, base)
            if (strip := self._strips.get(key)) is None:
                own = base + Style.parse(style) if style else base
                inner = content.truncate(max(0, width - 1), ellipsis=True, pad=True)
                strip = self._strips[key] = Strip([*inner.render_segments(own), edge], width)
            frame.append(strip)
        return frame
