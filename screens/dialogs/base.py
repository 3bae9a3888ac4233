"""The window that every dialog is: a title, its widgets and its keys, over the faded screen."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from rich.segment import Segment
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.color import Color
from textual.containers import VerticalScroll
from textual.renderables.background_screen import BackgroundScreen
from textual.screen import ModalScreen, Screen
from textual.strip import Strip
from textual.style import Style

from mind_tui.screens.controller import Controller
from mind_tui.screens.keys import key
from mind_tui.screens.shortcuts import Hints, Shortcuts
from mind_tui.screens.text import BAD, FAINT, KEY, Link, TextPart, text
from mind_tui.screens.widgets.bars import TextBar

DIALOG = [key("dialog.close", "escape,ctrl+c", "close", "close", "Close the window")]


class Backdrop:
    """The screen behind, as it was, in one faint colour: tinting it live costs 30 ms."""

    def __init__(self, screen: Screen[object]) -> None:
        segments = screen.app.console.render(BackgroundScreen(screen, Color(0, 0, 0, 0)))
        self._lines = "".join(segment.text for segment in segments).split("\n")
        faint = Style.parse("dim" if screen.app.current_theme.ansi else FAINT)
        self._style = (screen.visual_style + faint).rich_style

    def line(self, y: int, width: int) -> Strip:
        words = self._lines[y] if y < len(self._lines) else ""
        return Strip([Segment(words, self._style)]).adjust_cell_length(width, self._style)


class HintLine(TextBar):
    """A dialog's keys, or in their place a refusal.

    With Textual's Footer here, the windows of `benchmarks/console.py` took 40% more processor
    time to open: 79 ms against 57 at the median.
    """

    def __init__(self, keys: Shortcuts) -> None:
        super().__init__()
        self._keys = keys
        self.refusing = False
        """The refusal stays until the next key."""

    def offer(self, hints: Hints) -> None:
        if not self.refusing:
            self.show([self._link(binding) for binding in self._keys.offered(hints)])

    def warn(self, message: str) -> None:
        self.refusing = True
        self.show([(message, BAD)])

    def _link(self, binding: Binding) -> Link:
        label = text((binding.key_display or "", KEY), f" {binding.description}  ")
        return Link(label, partial(self._keys.perform, binding.action))


class Window(VerticalScroll, can_focus=False, inherit_bindings=False):
    def __init__(self, title: TextPart) -> None:
        super().__init__(id="window")
        self.border_title = text(title)


class Dialog(ModalScreen[None], inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [*DIALOG]

    def __init__(
        self, controller: Controller, title: TextPart, *, classes: str | None = None
    ) -> None:
        super().__init__(classes=classes)
        self.controller, self.mind = controller, controller.mind
        self.keys = Shortcuts(self, controller)
        self.window = Window(title)
        self._hints, self._backdrop = HintLine(self.keys), Backdrop(controller.app.screen)

    def compose_contents(self) -> ComposeResult:
        raise NotImplementedError

    def hints(self) -> Hints:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        self.show_hints()
        with self.window:
            yield from self.compose_contents()
            yield self._hints

    def render_line(self, y: int) -> Strip:
        return self._backdrop.line(y, self.app.size.width)

    def show_hints(self) -> None:
        self._hints.offer(self.hints())

    def before_key(self) -> None:
        self._hints.refusing = False

    def warn(self, message: str) -> None:
        self._hints.warn(message)

    def finish(self, then: Callable[[], object]) -> None:
        """Close, and go on at once: a key typed ahead must find the next thing already there."""
        self.action_close()
        self.controller.attempt(then)

    def action_close(self) -> None:
        if self.app.screen is self:
            self.app.pop_screen()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles = False  # it was styled as it was mounted, by the app's own sheets

    def on_input_changed(self) -> None:
        self.show_hints()

    def on_click(self, event: events.Click) -> None:
        if not self.window.region.contains_point(event.screen_offset):
            self.action_close()
