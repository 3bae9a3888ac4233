"""A screen's ways to ask the person. Dialogs are imported on first use, to keep start-up short."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from mind_tui.screens.shell.panes import Draw
from mind_tui.screens.shell.shell import Keyed
from mind_tui.screens.shell.text import Piece

if TYPE_CHECKING:
    from mind_tui.screens.dialogs.editor import Edit
    from mind_tui.screens.dialogs.prompts import Entry


class Asking(Keyed):
    def ask(
        self,
        title: Piece,
        then: Callable[[str], object],
        *,
        body: Piece = "",
        value: str = "",
        optional: bool = False,
    ) -> None:
        from mind_tui.screens.dialogs.prompts import Ask

        self.shell.open(Ask(title, then, body, value, optional))

    def choose(
        self,
        title: Piece,
        *choices: tuple[str, Piece, Callable[[], object]],
        body: Piece = "",
        danger: bool = False,
    ) -> None:
        """Each choice is a key, a label and what to do."""
        from mind_tui.screens.dialogs.prompts import Choice, Choose

        self.shell.open(Choose(title, [Choice(*choice) for choice in choices], body, danger))

    def pick(self, title: Piece, find: Callable[[str], Sequence["Entry"]], prompt: str) -> None:
        from mind_tui.screens.dialogs.prompts import Picker

        self.shell.open(Picker(title, find, prompt))

    def show_text(self, title: Piece, draw: Draw) -> None:
        from mind_tui.screens.dialogs.reader import Reader

        self.shell.open(Reader(title, draw))

    def edit(self, edit: "Edit") -> None:
        from mind_tui.screens.dialogs.editor import Editor

        self.shell.open(Editor(edit))
