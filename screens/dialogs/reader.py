"""A large window of text to read: help, a history, exact output."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from mind_tui.screens.controller import Controller
from mind_tui.screens.dialogs.base import DIALOG, Dialog
from mind_tui.screens.keys import MOVING, key
from mind_tui.screens.shortcuts import Hints
from mind_tui.screens.text import TextPart
from mind_tui.screens.widgets.text_pane import DrawLines, TextPane

READING = [
    key("reader.close", "q,question_mark,f1", "close", "close", "Close the page"),
    key("reader.page", "space", "page(1)", "page", "Down a page"),
    key("reader.follow", "enter", "follow", "open", "Follow the selected link"),
]


class ReadingPane:
    """A text that fills a dialog, and what the keys of `MOVING` and `READING` do to it."""

    def __init__(self, draw: DrawLines) -> None:
        self.pane = TextPane(classes="fill")
        self.pane.show(draw)

    def action_move(self, by: int) -> None:
        self.pane.move(by)

    def action_page(self, direction: int) -> None:
        self.pane.scroll_lines(direction * self.pane.room)

    def action_edge(self, direction: int) -> None:
        self.pane.move(direction * (self.pane.length + 1))

    def action_follow(self) -> None:
        if link := self.pane.link:
            link.follow()


class Reader(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [*DIALOG, *MOVING, *READING]
    AUTO_FOCUS = "TextPane"

    def __init__(self, controller: Controller, title: TextPart, draw: DrawLines) -> None:
        super().__init__(controller, title, classes="-large")
        self.reading = ReadingPane(draw)
        self.keys.delegate_to(self.reading)

    def compose_contents(self) -> ComposeResult:
        yield self.reading.pane

    def hints(self) -> Hints:
        return [("down", "scroll"), "reader.page", "dialog.close"]
