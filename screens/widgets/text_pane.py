"""A pane of text that is laid out for the room there is, with links."""

from collections.abc import Callable, Hashable, Sequence

from textual.content import Content
from textual.geometry import Size

from mind_tui.screens.text import POINTER, Link, PaneLine, TextPart
from mind_tui.screens.widgets.pane import Pane

DrawLines = Callable[[int, int], Sequence[PaneLine]]
"""Given a pane's width and height, its lines. More lines than the height can be scrolled."""


class TextPane(Pane):
    """Lines laid out for the room there is. With the focus, the cursor steps through its links."""

    def __init__(
        self,
        title: TextPart = "",
        *,
        id: str | None = None,
        classes: str | None = None,
        can_focus: bool = True,
    ) -> None:
        super().__init__(title, id=id, classes=classes, can_focus=can_focus)
        self._draw: DrawLines = lambda width, height: ()
        self._subject: Hashable = None
        self._laid_out: tuple[Size, Sequence[PaneLine]] | None = None
        self._selected: int | None = None

    def show(
        self, draw: DrawLines, *, title: TextPart | None = None, subject: Hashable = None
    ) -> None:
        """Showing the same `subject` again keeps the scroll position and the selected link."""
        if subject is None or subject != self._subject:
            self._selected = None
            self.scroll_target_y = self.scroll_y = 0
        self._draw, self._subject, self._laid_out = draw, subject, None
        self.set_titles(title)
        if self.styles.is_auto_height:
            self.refresh(layout=True)
        else:
            self.repaint()

    @property
    def lines(self) -> Sequence[PaneLine]:
        if self._laid_out is None or self._laid_out[0] != self.size:
            lines = self._draw(max(8, self.size.width - 2), self.size.height)
            self._laid_out = (self.size, lines)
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
        in_view = self.lines[self.top : self.top + self.room]
        return [index for index, each in enumerate(in_view, self.top) if isinstance(each, Link)]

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
                    self.scroll_to_top_line(index - 2)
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
            (POINTER + content, self.cursor_style())
            if index == selected
            else (content.pad_left(1), "")
            for index, drawn in enumerate(lines[self.top : self.top + height], self.top)
            for content in [drawn.content if isinstance(drawn, Link) else drawn]
        ]
