"""The panes of a screen: which are shown, which has the keys, and the keys that move in them."""

from textual.widget import Widget

from mind_tui.screens.text import Link
from mind_tui.screens.widgets.pane import Pane
from mind_tui.screens.widgets.text_pane import TextPane

WIDE = 100
"""From this many columns, panes stand side by side."""
TINY = (60, 16)
"""Below this size, one pane is shown at a time."""


def width_class(width: int) -> str:
    """The screen's class for its stylesheet."""
    return "-wide" if width >= WIDE else "-narrow"


class Stack(Widget):
    """Panes above one another."""


class PaneArea(Widget):
    def __init__(self, *, id: str) -> None:
        super().__init__(id=id)
        self.held: Pane | None = None
        """The pane that keeps the moving keys while a field has the focus."""
        self._home: Pane | None = None
        self._enlarged = self._vacant = False

    @property
    def home(self) -> Pane:
        """Where `esc` brings the focus back to. At first it is the first pane."""
        return self._home or self.query(Pane).first()

    @property
    def current(self) -> Pane:
        chosen = self.held or self.screen.focused
        return chosen if isinstance(chosen, Pane) else self.home

    @property
    def link(self) -> Link | None:
        """The link that `enter` would follow."""
        return pane.link if isinstance(pane := self.current, TextPane) else None

    def make_home(self, pane: Pane) -> None:
        self._home = pane
        self.screen.set_focus(pane)

    def set_vacant(self, vacant: bool) -> None:
        """With nothing to list, a narrow screen gives all its room to the words that say why."""
        if vacant != self._vacant:
            self._vacant = vacant
            if vacant and not self.held:
                self.screen.set_focus(self.home)
            self.choose_panes()

    def on_mount(self) -> None:
        self.choose_panes()

    def choose_panes(self) -> None:
        width, height = self.app.size
        for name in ("-wide", "-narrow"):
            self.screen.set_class(name == width_class(width), name)
        vacant = self._vacant and width < WIDE
        alone = self._enlarged or vacant or width < TINY[0] or height < TINY[1]
        path = self.current.ancestors_with_self if alone else []
        for node in self.walk_children(Widget):
            node.set_class(alone and node not in path, "-hidden")
            node.set_class(node in path, "-alone")

    def focus_neighbour(self, by: int) -> None:
        here, wide = self.current, self.app.size.width >= WIDE
        panes = [
            pane
            for pane in self.query(Pane)
            if pane.can_focus and (wide or not pane.has_class("wide-only"))
        ]
        if here in panes:
            here = panes[(panes.index(here) + by) % len(panes)]
        self.screen.set_focus(here, scroll_visible=False)
        self.choose_panes()

    def back(self) -> bool:
        """One level, for `esc`; False if the focus is at home and nothing is enlarged."""
        if self._enlarged:
            self.action_enlarge()
        elif self.screen.focused is not self.home:
            self.screen.set_focus(self.home)
        else:
            return False
        return True

    def action_move(self, by: int) -> None:
        self.current.move(by)

    def action_page(self, direction: int) -> None:
        self.current.move(direction * max(2, self.current.room))

    def action_edge(self, direction: int) -> None:
        self.current.move(direction * (self.current.length + 1))

    def action_scroll_detail(self, direction: int) -> None:
        if shown := [pane for pane in self.query(TextPane) if pane.size and pane.can_focus]:
            shown[-1].scroll_lines(3 * direction)

    def action_enlarge(self) -> None:
        self._enlarged = not self._enlarged
        self.choose_panes()
