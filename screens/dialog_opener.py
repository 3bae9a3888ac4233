"""Opening the common dialogs. Each is imported on first use, to keep start-up short."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from mind_tui.screens.controller import Controller
from mind_tui.screens.text import TextPart
from mind_tui.screens.widgets.text_pane import DrawLines

if TYPE_CHECKING:
    from mind_tui.screens.dialogs.editor import EditForm
    from mind_tui.screens.widgets.search_list import PickerEntry

ChoiceSpec = tuple[str, TextPart, Callable[[], object]]
"""A key, its label, and what it does."""


class DialogOpener:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller

    def ask(
        self,
        title: TextPart,
        then: Callable[[str], object],
        *,
        body: TextPart = "",
        value: str = "",
        optional: bool = False,
    ) -> None:
        from mind_tui.screens.dialogs.prompts import TextPrompt

        self._controller.open(TextPrompt(self._controller, title, then, body, value, optional))

    def choose(
        self, title: TextPart, *choices: ChoiceSpec, body: TextPart = "", danger: bool = False
    ) -> None:
        from mind_tui.screens.dialogs.prompts import ChoiceDialog, KeyChoice

        listed = [KeyChoice(*choice) for choice in choices]
        self._controller.open(ChoiceDialog(self._controller, title, listed, body, danger=danger))

    def pick(
        self, title: TextPart, find: Callable[[str], Sequence["PickerEntry"]], prompt: str
    ) -> None:
        from mind_tui.screens.dialogs.prompts import Picker

        self._controller.open(Picker(self._controller, title, find, prompt))

    def show_text(self, title: TextPart, draw: DrawLines) -> None:
        from mind_tui.screens.dialogs.reader import Reader

        self._controller.open(Reader(self._controller, title, draw))

    def edit(self, form: "EditForm") -> None:
        from mind_tui.screens.dialogs.editor import Editor

        self._controller.open(Editor(self._controller, form))
