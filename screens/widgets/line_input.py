"""A one-line text field. Textual's takes 15 ms to import, so this is loaded on first use."""

from textual.widgets import Input

from mind_tui.language.display import visible


class LineInput(Input):
    def __init__(self, value: str = "", *, placeholder: str = "", id: str | None = None) -> None:
        super().__init__(visible(value), placeholder, select_on_focus=False, id=id)
        self.cursor_blink = False

    def replace(self, text: str, start: int, end: int) -> None:
        """Pasted text comes through here, and may hold escape sequences."""
        super().replace(visible(text), start, end)
