"""What a trial will do, shown before the person starts it."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from mind_tui.screens.controller import Controller
from mind_tui.screens.dialogs.base import DIALOG, Dialog
from mind_tui.screens.dialogs.reader import READING, ReadingPane
from mind_tui.screens.keys import MOVING, key
from mind_tui.screens.shortcuts import Hints
from mind_tui.screens.widgets.text_pane import DrawLines


class TrialPreview(Dialog):
    """Scrolls, because every command that will run must be there to read."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("skills.start", "y", "start", "start", "Start the trial"),
        *DIALOG,
        *MOVING,
        *READING,
    ]
    AUTO_FOCUS = "TextPane"

    def __init__(
        self, controller: Controller, title: str, lines: DrawLines, start: Callable[[], object]
    ) -> None:
        super().__init__(controller, title, classes="-large")
        self._begin, self._reading = start, ReadingPane(lines)
        self.keys.delegate_to(self._reading)

    def compose_contents(self) -> ComposeResult:
        yield self._reading.pane

    def hints(self) -> Hints:
        return ["skills.start", ("down", "scroll"), ("dialog.close", "cancel")]

    def action_start(self) -> None:
        self.finish(self._begin)
