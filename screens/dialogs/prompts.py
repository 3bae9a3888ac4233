"""Small questions: a line of text, one key out of a few, or a row out of many."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Input

from mind_tui.errors import Refused
from mind_tui.screens.dialogs.base import DIALOG, Dialog
from mind_tui.screens.keys import key
from mind_tui.screens.text import (
    BLANK,
    KEY,
    MUTED,
    Link,
    PaneLine,
    TextPart,
    columns,
    text,
    wrap,
)
from mind_tui.screens.widgets.line_input import LineInput
from mind_tui.screens.widgets.panes import RowList, TextPane

SUBMIT = key("dialog.submit", "enter", "submit", "ok", "Confirm what is typed or picked")
PICKING = [
    key("dialog.down", "down,ctrl+n,tab", "move(1)", "next", "Next match"),
    key("dialog.up", "up,ctrl+p,shift+tab", "move(-1)", "previous", "Previous match"),
]


def _explanation(body: TextPart, width: int) -> list[PaneLine]:
    return [BLANK, *wrap(body, width), BLANK] if body else [BLANK]


def _passive(detail: TextPane) -> TextPane:
    detail.can_focus = False
    return detail


class TextPrompt(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [*DIALOG, SUBMIT]
    AUTO_FOCUS = "Input"

    def __init__(
        self,
        title: TextPart,
        then: Callable[[str], object],
        body: TextPart,
        value: str,
        optional: bool,
    ) -> None:
        super().__init__(title)
        self._then, self._optional = then, optional
        self._input = LineInput(value)
        self._body = _passive(TextPane())
        self._body.show(lambda width, height: _explanation(body, width))

    def contents(self) -> ComposeResult:
        yield self._body
        yield self._input

    def hints(self) -> Sequence[str | tuple[str, str]]:
        return ["dialog.submit", ("dialog.close", "cancel")]

    def require_submit(self) -> None:
        if not (self._input.value.strip() or self._optional):
            close = self.key_for("dialog.close")
            raise Refused(f"Type something first, or press {close} to cancel.")

    def action_submit(self) -> None:
        self.finish(partial(self._then, self._input.value.strip()))


@dataclass(frozen=True, slots=True)
class KeyChoice:
    key: str
    label: TextPart
    then: Callable[[], object]


class ChoiceDialog(Dialog):
    """Only a listed key answers, never `enter` or `space`, which are too easily pressed."""

    BINDINGS: ClassVar[list[BindingType]] = [*DIALOG, *PICKING]

    def __init__(
        self, title: TextPart, choices: Sequence[KeyChoice], body: TextPart, danger: bool
    ) -> None:
        super().__init__(title, classes="-danger" if danger else None)
        self._choices, self._body = choices, body
        self._page = _passive(TextPane())
        self._page.show(self._lines)

    def contents(self) -> ComposeResult:
        yield self._page

    def hints(self) -> Sequence[str | tuple[str, str]]:
        width, height = self.app.size
        long = len(self._lines(min(width, 72) - 4, height)) > height - 5
        return [*[("dialog.down", "read on: there is more")] * long, ("dialog.close", "cancel")]

    def action_move(self, by: int) -> None:
        self._page.scroll_lines(3 * by)

    def _lines(self, width: int, height: int) -> list[PaneLine]:
        return _explanation(self._body, width) + [
            Link(
                text(" ", (choice.key, KEY), "  ", choice.label), partial(self.finish, choice.then)
            )
            for choice in self._choices
        ]

    def on_key(self, event: events.Key) -> None:
        for choice in self._choices:
            if event.character == choice.key:
                self.finish(choice.then)


@dataclass(frozen=True, slots=True)
class PickerEntry:
    label: TextPart
    then: Callable[[], object]
    note: TextPart = ""
    """Shown at the right: a key, a count, a standing."""
    subject: object = None


def matching(entries: Sequence[PickerEntry], query: str) -> list[PickerEntry]:
    """The entries with every word typed, the earlier and more whole the match the sooner."""
    words = query.casefold().split()
    labelled = [(f" {text(entry.label).plain.casefold()}", entry) for entry in entries]
    found = [pair for pair in labelled if all(word in pair[0] for word in words)]
    found.sort(key=lambda pair: sum(pair[0].find(f" {word}") % 1000 for word in words))
    return [entry for _, entry in found]


class Picker(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [*DIALOG, SUBMIT, *PICKING]
    AUTO_FOCUS = "Input"

    def __init__(
        self, title: TextPart, find: Callable[[str], Sequence[PickerEntry]], prompt: str
    ) -> None:
        super().__init__(title)
        self._find = find
        self._query = ""
        self._input = LineInput(placeholder=prompt)
        self.rows: RowList[PickerEntry] = RowList("", self._row, identify=id, classes="fill")
        self.rows.can_focus = False
        self.rows.empty = "Nothing matches."

    def contents(self) -> ComposeResult:
        yield self._input
        yield self.rows

    def hints(self) -> Sequence[str | tuple[str, str]]:
        return [("dialog.submit", "choose"), "dialog.down", ("dialog.close", "cancel")]

    def on_mount(self) -> None:
        self.rows.show(self._find(""))

    @staticmethod
    def _row(entry: PickerEntry, width: int) -> Content:
        note = text(entry.note).stylize_before(MUTED)
        return columns(width, (entry.label, 0), (note, -max(1, min(note.cell_length, width // 2))))

    def _search(self) -> None:
        if self._input.value != self._query:
            self._query = self._input.value
            self.rows.show(self._find(self._query), cursor=0)

    def on_input_changed(self, event: Input.Changed) -> None:
        self.shell.attempt(self._search)

    def action_move(self, by: int) -> None:
        self._search()
        self.rows.move(by)

    def require_submit(self) -> None:
        self._search()
        if self.rows.current is None:
            raise Refused("Nothing matches, so there is nothing to choose.")

    def action_submit(self) -> None:
        self._search()
        if entry := self.rows.current:
            self.finish(entry.then)

    def action_enter(self) -> None:
        """A double click."""
        self.action_submit()
