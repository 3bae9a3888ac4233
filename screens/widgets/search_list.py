"""A field, and under it the entries that match what is typed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.style import Style
from textual import events
from textual.containers import Vertical
from textual.content import Content
from textual.strip import Strip
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from mind_tui.errors import Refused
from mind_tui.screens.text import MUTED, POINTER, TextPart, columns, text
from mind_tui.screens.widgets.line_input import LineInput

_WINDOW_WIDTH = 84
_MARGINS = 5
"""The window's borders, the cursor's gutter and the scrollbar."""


@dataclass(frozen=True, slots=True)
class PickerEntry:
    label: TextPart
    then: Callable[[], object]
    note: TextPart = ""
    """Shown at the right: a key, a count, a standing."""
    subject: object = None

    def row(self, width: int) -> Content:
        note = text(self.note).stylize_before(MUTED)
        return columns(width, (self.label, 0), (note, -max(1, min(note.cell_length, width // 2))))


Find = Callable[[str], Sequence[PickerEntry]]


def matching(entries: Sequence[PickerEntry], query: str) -> list[PickerEntry]:
    """The entries with every word typed, the earlier and more whole the match the sooner."""
    words = query.casefold().split()
    labelled = [(f" {text(entry.label).plain.casefold()}", entry) for entry in entries]
    found = [pair for pair in labelled if all(word in pair[0] for word in words)]
    found.sort(key=lambda pair: sum(pair[0].find(f" {word}") % 1000 for word in words))
    return [entry for _, entry in found]


def with_pointer(options: OptionList, y: int, strip: Strip) -> Strip:
    """A line of a list of one-line options, with `>` if it is highlighted."""
    if options.scroll_offset.y + y != options.highlighted:
        return strip
    style = options.get_visual_style("option-list--option", "option-list--option-highlighted")
    strip = Strip.join([Strip(POINTER.render_segments(style)), strip.crop(1)])
    return strip.apply_style(Style(reverse=True)) if options.app.current_theme.ansi else strip


def choose_only_on_double_click(options: OptionList, event: events.Click) -> None:
    """One click moves the cursor, as in every other list."""
    if event.chain == 1:
        event.prevent_default()
        if (index := event.style.meta.get("option")) is not None:
            options.highlighted = index


def row_width(terminal_width: int) -> int:
    return min(terminal_width, _WINDOW_WIDTH) - _MARGINS


class MatchList(OptionList, can_focus=False, inherit_bindings=False):
    def render_line(self, y: int) -> Strip:
        return with_pointer(self, y, super().render_line(y))

    def on_click(self, event: events.Click) -> None:
        choose_only_on_double_click(self, event)


class SearchList(Vertical):
    def __init__(self, find: Find, prompt: str) -> None:
        self._find = find
        self._query = ""
        self._entries = find("")
        self._field, self._list = LineInput(placeholder=prompt), MatchList(markup=False)
        self._row_width = 0
        super().__init__(self._field, self._list)

    @property
    def current(self) -> PickerEntry | None:
        self.search()
        return self._entries[self._list.highlighted or 0] if self._entries else None

    def chosen(self) -> PickerEntry:
        if (entry := self.current) is None:
            raise Refused("Nothing matches, so there is nothing to choose.")
        return entry

    def search(self) -> None:
        if self._field.value != self._query:
            self._query = self._field.value
            self._entries = self._find(self._query)
            self._show(0)

    def require_submit(self) -> None:
        self.chosen()

    def action_move(self, by: int) -> None:
        if self.current:
            self._list.highlighted = (self._list.highlighted or 0) + by

    def on_mount(self) -> None:
        self._show(0)

    def on_resize(self) -> None:
        if row_width(self.app.size.width) != self._row_width:
            self._show(self._list.highlighted or 0)

    def _show(self, cursor: int) -> None:
        self._row_width = row_width(self.app.size.width)
        rows = [Option(entry.row(self._row_width)) for entry in self._entries]
        self._list.set_options(rows or [Option(text(("Nothing matches.", MUTED)), disabled=True)])
        self._list.highlighted = cursor if rows else None
