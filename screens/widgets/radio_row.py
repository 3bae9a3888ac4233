"""One value out of a few, on one line."""

from collections.abc import Sequence
from functools import partial

from textual import events
from textual.message import Message
from textual.reactive import var

from mind_tui.screens.text import HEADING, MUTED, Link, fit, text
from mind_tui.screens.widgets.bars import TextBar


class RadioRow(TextBar, can_focus=True):
    value = var("", init=False)

    class Chosen(Message):
        """Its value is new."""

    def __init__(self, label: str, values: Sequence[str]) -> None:
        super().__init__()
        self.label, self._values = label, values
        self.set_reactive(RadioRow.value, values[0])

    def choose(self, value: str) -> None:
        self.value = value

    def watch_value(self) -> None:
        self._draw(self.has_focus)
        self.post_message(self.Chosen())

    def _draw(self, focused: bool) -> None:
        label = (f">{self.label}", HEADING) if focused else (f" {self.label}", MUTED)
        fits = 8 + sum(len(each) + 5 for each in self._values) <= self.size.width
        off = "( ) " if fits else " "
        radios = (
            Link(
                text((f"(•) {each} ", "bold") if each == self.value else (f"{off}{each} ", MUTED)),
                partial(self.choose, each),
            )
            for each in self._values
        )
        self.show([fit(label, 8), *radios])

    def on_resize(self) -> None:
        self._draw(self.has_focus)

    def watch_has_focus(self, focused: bool) -> None:
        self._draw(focused)

    def on_key(self, event: events.Key) -> None:
        if step := {"space": 1, "right": 1, "l": 1, "left": -1, "h": -1}.get(event.key):
            self.choose(self._values[(self._values.index(self.value) + step) % len(self._values)])
