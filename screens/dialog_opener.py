"""A screen's ways to ask the person. Dialogs are imported on first use, to keep start-up short."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from mind_tui.screens.controller import Keyed
from mind_tui.screens.text import TextPart
from mind_tui.screens.widgets.panes import DrawLines

if TYPE_CHECKING:
    from mind_tui.screens.dialogs.editor import EditForm
    from mind_tui.screens.dialogs.prompts import PickerEntry


class Asking(Keyed):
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

        self.shell.open(TextPrompt(title, then, body, value, optional))

    def choose(
        self,
        title: TextPart,
        *choices: tuple[str, TextPart, Callable[[], object]],
        body: TextPart = "",
        danger: bool = False,
    ) -> None:
        """Each choice is a key, a label and what to do."""
        from mind_tui.screens.dialogs.prompts import ChoiceDialog, KeyChoice

        self.shell.open(
            ChoiceDialog(title, [KeyChoice(*choice) for choice in choices], body, danger)
        )

    def pick(
        self, title: TextPart, find: Callable[[str], Sequence["PickerEntry"]], prompt: str
    ) -> None:
        from mind_tui.screens.dialogs.prompts import Picker

        self.shell.open(Picker(title, find, prompt))

    def show_text(self, title: TextPart, draw: DrawLines) -> None:
        from mind_tui.screens.dialogs.reader import Reader

        self.shell.open(Reader(title, draw))

    def edit(self, edit: "EditForm") -> None:
        from mind_tui.screens.dialogs.editor import Editor

        self.shell.open(Editor(edit))
