"""A bordered, scrolling pane that draws only its visible lines."""

from collections.abc import Hashable
from typing import Self

from rich.segment import Segment
from textual import events
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget

from mind_tui.screens.text import (
    BLANK,
    FAINT,
    TextPart,
    text,
)


class Pane(Widget, can_focus=True):
    """Textual spends far more on a changed line than a pane does on making it. So a pane makes
    its whole frame, compares it with the last, and has only the lines that differ drawn again."""

    ALLOW_SELECT = False

    def __init__(
        self, title: TextPart = "", *, id: str | None = None, classes: str | None = None
    ) -> None:
        self._frame: list[Strip] | None = None
        self._strips: dict[Hashable, Strip] = {}
        self._retitling = False
        super().__init__(id=id, classes=classes)
        self.top = 0
        self.entitle(title)

    def entitle(self, title: TextPart | None = None, subtitle: TextPart | None = None) -> None:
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
