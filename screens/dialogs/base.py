"""The window that every dialog is: a title, its widgets and a line of key hints."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.segment import Segment
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen, Screen
from textual.strip import Strip
from textual.style import Style
from textual.widgets import Input

from mind_tui.screens.controller import Keyed
from mind_tui.screens.keys import key
from mind_tui.screens.text import BAD, FAINT, TextPart, text
from mind_tui.screens.widgets.bars import TextBar

DIALOG = [key("dialog.close", "escape,ctrl+c", "close", "close", "Close the window", show=True)]


class Dialog(Keyed, ModalScreen[None], inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [*DIALOG]
    _styled = True  # by the app's own sheets

    def __init__(self, title: TextPart, *, classes: str | None = None) -> None:
        super().__init__(classes=classes)
        self.window = Vertical(id="window")
        self.window.border_title = text(title)
        self.hint_line = TextBar(id="hints")
        self._behind: list[str] = []
        self._warning = False

    def opening_over(self, screen: Screen[object]) -> None:
        self._behind = [strip.text for strip in screen._compositor.render_strips()]

    def render_line(self, y: int) -> Strip:
        """The screen behind, as it was, in one faint colour: tinting it live costs 30 ms."""
        faint = Style.parse("dim" if self.app.current_theme.ansi else FAINT)
        style = (self.visual_style + faint).rich_style
        words = self._behind[y] if y < len(self._behind) else ""
        return Strip([Segment(words, style)]).adjust_cell_length(self.size.width, style)

    def contents(self) -> ComposeResult:
        raise NotImplementedError

    def hints(self) -> Sequence[str | tuple[str, str]]:
        return [("dialog.close", "cancel")]

    def compose(self) -> ComposeResult:
        with self.window:
            yield from self.contents()
            yield self.hint_line

    def on_mount(self) -> None:
        self.show_hints()

    def show_hints(self) -> None:
        if not self._warning:
            self.hint_line.show([*self.hint_links(self.hints())])

    def before_key(self) -> None:
        self._warning = False

    def on_input_changed(self, event: Input.Changed) -> None:
        self.show_hints()

    def warn(self, message: str) -> None:
        self._warning = True
        self.hint_line.show([(message, BAD)])

    def finish(self, then: Callable[[], object]) -> None:
        """Close, and go on at once: a key typed ahead must find the next thing already there."""
        self.action_close()
        self.shell.attempt(then)

    def action_close(self) -> None:
        if self.app.screen is self:
            self.app.pop_screen()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_close()
