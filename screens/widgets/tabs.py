"""Tabs for the screens, in the header, and for a screen's views, in its bar."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from textual.containers import HorizontalGroup
from textual.content import Content
from textual.message import Message
from textual.visual import VisualType
from textual.widgets import Static, Tab, Tabs

from mind_tui.screens.text import MUTED, Link, line, text
from mind_tui.screens.widgets.bars import BarParts, TextBar, cells

_SHORT = 72
"""In fewer columns, the header names only the current screen."""


class CountedTab(Tab):
    def update(self, content: VisualType = "", *, layout: bool = False) -> None:
        """Its count changes with each verdict, and only a new width needs a new layout."""
        Static.update(self, content, layout=self.label.cell_length != self.size.width)


class TabStrip(Tabs, can_focus=False, inherit_bindings=False):
    """It shows what it is told, and a click only asks. Brackets mark the current tab, so that it
    shows without colour too."""

    @dataclass
    class Chosen(Message):
        strip: "TabStrip"
        index: int

        @property
        def control(self) -> "TabStrip":
            return self.strip

    def __init__(self, labels: Sequence[str], current: int = 0) -> None:
        self._own: list[Tab] = [
            CountedTab(_label(label, at == current), id=f"tab-{at}")
            for at, label in enumerate(labels)
        ]
        super().__init__(*self._own, active=f"tab-{current}")
        self._current = current
        self.styles.width = self.width_for(labels)

    @staticmethod
    def width_for(labels: Sequence[str]) -> int:
        return sum(text(label).cell_length + 2 for label in labels)

    def relabel(self, labels: Sequence[str], current: int, *, alone: bool = False) -> None:
        """`alone` hides the other tabs."""
        self._current = current
        for at, (tab, words) in enumerate(zip(self._own, labels, strict=True)):
            if (label := _label(words, at == current)) != tab.label:
                tab.label = label
            tab.set_class(alone and at != current, "-hidden")
        width = self.width_for([labels[current]] if alone else labels)
        if self.styles.width is None or self.styles.width.value != width:
            self.styles.width = width
        self._activate_current()

    def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        event.stop()
        if event.tab.id == self.active != self._own[self._current].id:
            self.post_message(self.Chosen(self, self._own.index(event.tab)))
            self._activate_current()

    def _activate_current(self) -> None:
        self.active = f"tab-{self._current}"


def _label(words: str, current: bool) -> Content:
    return text(f"[{words}]" if current else f" {words} ")


class ViewBar(HorizontalGroup):
    """A screen's views, and notes at the right."""

    def __init__(self, views: Sequence[str]) -> None:
        self._tabs, self._notes = TabStrip(views), TextBar()
        super().__init__(self._tabs, self._notes, id="bar")

    def show(self, views: Sequence[str], current: int, *notes: BarParts) -> None:
        """Of `notes`, the first that fits is shown. The other views make way for the last."""
        needed = TabStrip.width_for(views) + (cells(notes[-1]) if notes else 0)
        self._tabs.relabel(views, current, alone=needed >= self.app.size.width - 2)
        self._notes.show([], *notes)


class HeaderBar(HorizontalGroup):
    """The screens, and at the right the project in view and the health of the installation."""

    def __init__(self, screens: Sequence[str], current: str) -> None:
        self._screens, self._current = screens, screens.index(current)
        labels = [f"{at} {name.title()}" for at, name in enumerate(screens, 1)]
        self._tabs, self._notes = TabStrip(labels, self._current), TextBar()
        super().__init__(Static("Mind", id="name"), self._tabs, self._notes, id="header")

    def show(
        self,
        keys: Sequence[str],
        project: str,
        health: Sequence[Content],
        perform: Callable[[str], object],
    ) -> None:
        short = self.app.size.width < _SHORT
        labels = [
            key if short and at != self._current else f"{key} {name.title()}"
            for at, (key, name) in enumerate(zip(keys, self._screens, strict=True))
        ]
        self._tabs.relabel(labels, self._current)
        name = Link(line(project, "bold").truncate(24, ellipsis=True), partial(perform, "project"))
        news = [Link(each, partial(perform, "health")) for each in health]
        beside: list[BarParts] = [[name, (" · ", MUTED), each] for each in news]
        self._notes.show([], *beside, [name], news[-1:])
