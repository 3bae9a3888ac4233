"""One line of text and links, and the status line."""

from collections.abc import Sequence

from textual import events
from textual.content import Content
from textual.strip import Strip
from textual.widget import Widget

from mind_tui.screens.text import BLANK, Link, PaneLine, TextPart, text, wrap

BarParts = Sequence[TextPart | Link]


def _content(part: PaneLine) -> Content:
    return part.content if isinstance(part, Link) else part


def cells(parts: BarParts) -> int:
    return sum((p.content if isinstance(p, Link) else text(p)).cell_length for p in parts)


class TextBar(Widget):
    """Parts on the left, and on the right the first alternative for which there is room."""

    ALLOW_SELECT = False

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._drawn = BLANK
        self._left: BarParts = ()
        self._right: Sequence[BarParts] = ()

    def show(self, left: BarParts, *right: BarParts) -> None:
        self._left, self._right = left, right
        if not self._drawn.is_same(self._whole()):
            self.refresh()

    def _placed(self) -> list[PaneLine]:
        spare = self.size.width - cells(self._left)
        right = next((parts for parts in self._right if cells(parts) < spare), ())
        parts = [*self._left, " " * max(0, spare - cells(right)), *right]
        return [part if isinstance(part, Link) else text(part) for part in parts]

    def _whole(self) -> Content:
        whole = BLANK.join(_content(part) for part in self._placed())
        if "\n" in whole.plain:
            whole = Content(" ").join(whole.split("\n"))
        return whole.truncate(self.size.width, ellipsis=True, pad=True)

    def render_line(self, y: int) -> Strip:
        self._drawn = self._whole()
        return Strip(self._drawn.render_segments(self.visual_style), self.size.width)

    def on_click(self, event: events.Click) -> None:
        x = event.get_content_offset_capture(self).x
        for part in self._placed():
            x -= _content(part).cell_length
            if x < 0:
                if isinstance(part, Link):
                    self.call_next(part.follow)
                return


class StatusLine(Widget):
    """A line that grows when what it says would otherwise be cut short."""

    ALLOW_SELECT = False

    def __init__(self, *, id: str) -> None:
        super().__init__(id=id)
        self.lines = [BLANK]

    def show(self, message: Content) -> None:
        width, height = self.app.size
        lines = wrap(message, width - 2, limit=3 if height >= 24 else 1)
        if len(lines) != len(self.lines):
            self.styles.height = len(lines)
        if len(lines) != len(self.lines) or not all(map(Content.is_same, lines, self.lines)):
            self.lines = lines
            self.refresh()

    def render_line(self, y: int) -> Strip:
        said = self.lines[y] if y < len(self.lines) else BLANK
        said = said.truncate(self.size.width, pad=True)
        return Strip(said.render_segments(self.visual_style), self.size.width)
