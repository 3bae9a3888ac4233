"""Small questions: a line of text, one key out of a few, or a row out of many."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import OptionList, Static

from mind_tui.errors import Refused
from mind_tui.screens.controller import Controller
from mind_tui.screens.dialogs.base import DIALOG, Dialog
from mind_tui.screens.keys import key
from mind_tui.screens.shortcuts import Hints
from mind_tui.screens.text import KEY, TextPart, text
from mind_tui.screens.widgets.line_input import LineInput
from mind_tui.screens.widgets.search_list import Find, SearchList

SUBMIT = key("dialog.submit", "enter", "submit", "ok", "Confirm what is typed or picked")
PICKING = [
    key("dialog.down", "down,ctrl+n,tab", "move(1)", "next", "Next match"),
    key("dialog.up", "up,ctrl+p,shift+tab", "move(-1)", "previous", "Previous match"),
]


def _explanation(body: TextPart) -> list[Static]:
    return [Static(text(body), classes="explanation")] if body else []


class TextPrompt(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [*DIALOG, SUBMIT]
    AUTO_FOCUS = "Input"

    def __init__(
        self,
        controller: Controller,
        title: TextPart,
        then: Callable[[str], object],
        body: TextPart = "",
        value: str = "",
        optional: bool = False,
    ) -> None:
        super().__init__(controller, title)
        self._then, self._body, self._optional = then, body, optional
        self._input = LineInput(value)

    def compose_contents(self) -> ComposeResult:
        yield from _explanation(self._body)
        yield self._input

    def hints(self) -> Hints:
        return ["dialog.submit", ("dialog.close", "cancel")]

    def require_submit(self) -> None:
        if not (self._input.value.strip() or self._optional):
            close = self.keys.key_for("dialog.close")
            raise Refused(f"Type something first, or press {close} to cancel.")

    def action_submit(self) -> None:
        self.finish(partial(self._then, self._input.value.strip()))


@dataclass(frozen=True, slots=True)
class KeyChoice:
    key: str
    label: TextPart
    then: Callable[[], object]


class ChoiceDialog(Dialog):
    """A listed key or a click answers, never `enter` or `space`, which are too easily pressed."""

    BINDINGS: ClassVar[list[BindingType]] = [*DIALOG, *PICKING]

    def __init__(
        self,
        controller: Controller,
        title: TextPart,
        choices: Sequence[KeyChoice],
        body: TextPart = "",
        *,
        danger: bool = False,
    ) -> None:
        super().__init__(controller, title, classes="-danger" if danger else None)
        self._choices, self._body = choices, body

    def compose_contents(self) -> ComposeResult:
        yield from _explanation(self._body)
        if self._choices:
            labels = (text((choice.key, KEY), "  ", choice.label) for choice in self._choices)
            options = OptionList(*labels, markup=False)
            options.can_focus, options.highlighted = False, None
            yield options

    def hints(self) -> Hints:
        more = [("dialog.down", "read on: there is more")] * self.window.show_vertical_scrollbar
        return [*more, ("dialog.close", "cancel")]

    def on_mount(self) -> None:
        self.watch(self.window, "show_vertical_scrollbar", self.show_hints, init=False)

    def action_move(self, by: int) -> None:
        self.window.scroll_relative(y=3 * by, animate=False, immediate=True)

    def on_key(self, event: events.Key) -> None:
        for choice in self._choices:
            if event.character == choice.key:
                self.finish(choice.then)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.finish(self._choices[event.option_index].then)


class Picker(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [*DIALOG, SUBMIT, *PICKING]
    AUTO_FOCUS = "Input"

    def __init__(self, controller: Controller, title: TextPart, find: Find, prompt: str) -> None:
        super().__init__(controller, title, classes="-picker")
        self._matches = SearchList(find, prompt)
        self.keys.delegate_to(self._matches)

    def compose_contents(self) -> ComposeResult:
        yield self._matches

    def hints(self) -> Hints:
        return [("dialog.submit", "choose"), "dialog.down", ("dialog.close", "cancel")]

    def on_input_changed(self) -> None:
        self.controller.attempt(self._matches.search)

    def on_option_list_option_selected(self) -> None:
        self.keys.perform("submit")

    def action_submit(self) -> None:
        self.finish(self._matches.chosen().then)
