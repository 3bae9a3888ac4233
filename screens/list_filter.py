"""The filter of a screen's list, and the field that takes the bar's line while it is typed."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from textual.widget import Widget

from mind_tui.errors import MindError
from mind_tui.screens.controller import Controller
from mind_tui.screens.text import BAD

if TYPE_CHECKING:
    from mind_tui.screens.widgets.line_input import LineInput


class ListFilter:
    def __init__(self, controller: Controller, bar: Widget, changed: Callable[[], object]) -> None:
        """If `changed` raises MindError, that is shown as a hint and the old filter stays."""
        self._controller, self._bar, self._changed = controller, bar, changed
        self.text = ""
        self.field: LineInput | None = None

    def apply(self, words: str) -> None:
        before, self.text = self.text, words.strip()
        if self.text == before:
            return
        try:
            self._changed()
        except MindError as error:
            self.text = before
            if sound := words.strip().rpartition(" ")[0]:  # most often a term is half typed
                self.apply(sound)
            self._controller.say(str(error), BAD)
        else:
            self._controller.say("")

    def apply_typed(self) -> None:
        if self.field:
            self.apply(self.field.value)

    def open(self, example: str) -> None:
        from mind_tui.screens.widgets.line_input import LineInput

        screen = self._bar.screen
        self.field = LineInput(self.text, placeholder=example, id="filter")
        self._controller.mounting.append(screen.mount(self.field, after=self._bar))
        self._bar.add_class("-hidden")
        screen.set_focus(self.field)

    def close(self, focus: Widget) -> None:
        """If the field has the focus, it passes to `focus`."""
        if field := self.field:
            self.field, screen = None, self._bar.screen
            field.add_class("-hidden")
            self._bar.remove_class("-hidden")
            if screen.focused is field:
                screen.set_focus(focus)
            self._controller.mounting.append(field.remove())
