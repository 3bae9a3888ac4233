"""A large window of text to read: help, an episode, a history, exact output."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from mind_tui.screens.dialogs.base import DIALOG, Dialog
from mind_tui.screens.keys import MOVING, key
from mind_tui.screens.text import TextPart
from mind_tui.screens.widgets.panes import DrawLines, TextPane

READING = [
    key("reader.close", "q,question_mark,f1", "close", "close", "Close the page"),
    key("reader.page", "space", "page(1)", "page", "Down a page"),
    key("reader.follow", "enter", "follow", "open", "Follow the selected link"),
]


class Reader(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [*DIALOG, *MOVING, *READING]
    AUTO_FOCUS = "TextPane"

    def __init__(self, title: TextPart, draw: DrawLines, *, start: str = "") -> None:
        """`start` is the beginning of the line to open on."""
        super().__init__(title, classes="-large")
        self._start = start
        self.page = TextPane(classes="fill")
        self.page.show(draw)

    def contents(self) -> ComposeResult:
        yield self.page

    def hints(self) -> Sequence[str | tuple[str, str]]:
        return [("down", "scroll"), "reader.page", "dialog.close"]

    def on_mount(self) -> None:
        if self._start:
            self.call_after_refresh(self.page.scroll_to_line, self._start)

    def action_move(self, by: int) -> None:
        self.page.move(by)

    def action_page(self, direction: int) -> None:
        self.page.scroll_lines(direction * self.page.room)

    def action_edge(self, direction: int) -> None:
        self.page.move(direction * (self.page.length + 1))

    def action_follow(self) -> None:
        if link := self.page.link:
            link.follow()
