"""The frame of every screen: header, bar, panes, status line and footer, and the common keys."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widget import Widget

from mind_tui.domain.work import Project
from mind_tui.errors import MindError, Refused
from mind_tui.screens.keys import EVERYWHERE, MOVING, PANES, PaletteCommand
from mind_tui.screens.navigation import Navigating
from mind_tui.screens.registry import SCREENS
from mind_tui.screens.text import BAD, MUTED, Link, line
from mind_tui.screens.widgets.bars import BarParts, StatusLine, TextBar, cells, tabs
from mind_tui.screens.widgets.pane import Pane
from mind_tui.screens.widgets.panes import TextPane

if TYPE_CHECKING:
    from mind_tui.screens.widgets.line_input import LineInput

WIDE = 100
TINY = (60, 16)

_WHILE_FILTERING = {"back", "enter", "move", "page", "pane", "help", "palette", "leave"}

Hints = Sequence[str | tuple[str, str]]


class ConsoleScreen(Navigating):
    BINDINGS: ClassVar[list[BindingType]] = [*EVERYWHERE, *MOVING, *PANES]
    COMMANDS_WITHOUT_KEYS: ClassVar[Sequence[PaletteCommand]] = ()
    ABOUT: ClassVar[str] = ""
    """What the screen is for, at the top of its help page."""
    FILTER_HINT: ClassVar[str] = ""
    """An example filter. A screen that has one gets `/`, and calls to `filter_changed`."""
    AUTO_FOCUS = "Pane"

    def __init__(self) -> None:
        super().__init__()
        self.bar = TextBar(id="bar")
        self.filter = ""
        self._header, self._status = TextBar(id="header"), StatusLine(id="status")
        self._footer, self._body = TextBar(id="footer"), Widget(id="body")
        self._field: LineInput | None = None
        self._filter_origin: Widget | None = None
        self._enlarged = self._vacant = False
        self._ready = False
        self._warned_of = ""

    # What a screen supplies, along with `reload`

    def panes(self) -> ComposeResult:
        """Side by side from 100 columns, stacked below that."""
        raise NotImplementedError

    def hints(self) -> Hints:
        """Binding ids for the footer, most useful first. Those that would refuse are left out."""
        return [id for id, binding in self.keys().items() if binding.show] + ["undo"]

    def home_pane(self) -> Pane:
        """Where `esc` brings the focus back to."""
        return self._body.query(self.AUTO_FOCUS or "Pane").first(Pane)

    def filter_changed(self) -> None:
        """`self.filter` is new. Raising MindError shows a hint and keeps the old filter."""
        self.reload()

    def back(self) -> bool:
        """Undo one level of this screen's own state for `esc`; False if there is none."""
        return False

    def action_step(self, by: int) -> None:
        """`[` and `]`."""

    # What a screen can use

    @property
    def project(self) -> Project | None:
        return self.shell.project

    @property
    def wide(self) -> bool:
        return self.app.size.width >= WIDE

    def set_vacant(self, vacant: bool) -> None:
        """With nothing to list, a narrow screen gives all its room to the words that say why."""
        if vacant != self._vacant:
            self._vacant = vacant
            if vacant and not self._field:
                self.set_focus(self.home_pane())
            self._arrange()

    # The frame

    def compose(self) -> ComposeResult:
        yield self._header
        yield self.bar
        with self._body:
            yield from self.panes()
        yield self._status
        yield self._footer

    def on_mount(self) -> None:
        self._arrange()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        """Dialogs come and go too, but `Shell` keeps the screen under them up to date."""
        if self._ready and self.shell.shown == self.shell.current_mode and not self._arriving:
            self.show_footer()
            return
        self._ready, self.shell.shown = True, self.shell.current_mode
        self.shell.attempt(self.reload)
        if arriving := self._arriving:
            self._arriving = None
            self.shell.attempt(partial(self.reveal, arriving))
        self.show_status()
        self.show_footer()

    def on_resize(self) -> None:
        self._arrange()
        if self._ready:
            self.show_status()
            self.show_footer()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if self._field and event.widget is not self._field and self.focused is not self._field:
            self._close_filter()
        self._arrange()
        if self._ready:
            self.show_footer()

    def _arrange(self) -> None:
        width, height = self.app.size
        self.set_class(width >= WIDE, "-wide")
        self.set_class(width < WIDE, "-narrow")
        vacant = self._vacant and width < WIDE
        alone = self._enlarged or vacant or width < TINY[0] or height < TINY[1]
        path = self._pane().ancestors_with_self if alone else []
        for node in self._body.walk_children(Widget):
            node.set_class(alone and node not in path, "-hidden")
            node.set_class(node in path, "-alone")

    def before_key(self) -> None:
        """What took extra room, or told of a refusal, has been read by now."""
        if len(self._status.lines) > 1 or any(
            span.style == BAD for span in self.shell.status.spans
        ):
            self.say("")

    def show_status(self) -> None:
        width, height = self.app.size
        self._status.tell(self.shell.status, width - 2, 3 if height >= 24 else 1)
        current = SCREENS.index(self.shell.current_mode)
        short = width < 72
        labels = [
            self.key_for(f"screen.{name}") + ("" if short and i != current else f" {name.title()}")
            for i, name in enumerate(SCREENS)
        ]
        name = line(self.project.name if self.project else "all projects", "bold")
        project = Link(name.truncate(24, ellipsis=True), partial(self.perform, "project"))
        health = [Link(each, partial(self.perform, "health")) for each in self.shell.health]
        beside: list[BarParts] = [[project, (" · ", MUTED), each] for each in health]
        self._header.show(
            [("Mind ", "bold $accent"), *tabs(labels, current, lambda i: self.go(SCREENS[i]))],
            *beside,
            [project],
            health[-1:],
        )

    def show_hints(self) -> None:
        if self._ready:
            self.show_footer()

    def show_footer(self) -> None:
        if self._field:
            hints = [("open", "keep the filter"), ("back", "clear it")]
            self._footer.show([*self.hint_links(hints)])
            return
        width = self.app.size.width
        links = [*islice(self.hint_links(self.hints()), 7 if width < WIDE else None)]
        last = [*self.hint_links(["palette", "help"] if width >= 120 else ["help"])]
        while links and cells([*links, *last]) > width - 1:
            links.pop()
        last[-1] = replace(last[-1], content=last[-1].content.rstrip())
        self._footer.show(links, last)

    # The filter

    def set_filter(self, words: str) -> None:
        before, self.filter = self.filter, words.strip()
        if self.filter == before:
            return
        try:
            self.filter_changed()
        except MindError as error:
            self.filter = before
            if sound := words.strip().rpartition(" ")[0]:  # most often a term is half typed
                self.set_filter(sound)
            self.say(str(error), BAD)
        else:
            self.say("")

    def require_filter(self) -> None:
        if not self.FILTER_HINT:
            raise Refused(
                f"Nothing to filter here. {self.key_for('screen.memory')} searches Memory."
            )

    def action_filter(self) -> None:
        from mind_tui.screens.widgets.line_input import LineInput

        self._filter_origin = self._pane()
        self._field = LineInput(self.filter, placeholder=self.FILTER_HINT, id="filter")
        self.shell.await_before_next_key(self.mount(self._field, after=self.bar))
        self.bar.add_class("-hidden")  # the field takes its line
        self.set_focus(self._field)

    def on_input_changed(self) -> None:
        if self._field:
            self.set_filter(self._field.value)

    def _close_filter(self) -> None:
        if field := self._field:
            self._field = None
            field.add_class("-hidden")
            self.bar.remove_class("-hidden")
            if self.focused is field:
                self.set_focus(self._filter_origin)
            self.shell.await_before_next_key(field.remove())
            self.show_footer()

    def require(self, action: str) -> None:
        """While the filter is being typed, keys are text and refuse nothing."""
        if self._field is None:
            super().require(action)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self._field is None or action in _WHILE_FILTERING

    # The common keys

    def _pane(self) -> Pane:
        chosen = self._filter_origin if self._field else self.focused
        return chosen if isinstance(chosen, Pane) else self.home_pane()

    def action_move(self, by: int) -> None:
        self._pane().move(by)

    def action_page(self, direction: int) -> None:
        self._pane().move(direction * max(2, self._pane().room))

    def action_edge(self, direction: int) -> None:
        self._pane().move(direction * (self._pane().length + 1))

    def action_scroll_detail(self, direction: int) -> None:
        if details := [detail for detail in self._body.query(TextPane) if detail.size]:
            details[0].scroll_lines(3 * direction)

    def action_pane(self, by: int) -> None:
        here = self._pane()
        panes = [
            pane
            for pane in self._body.query(Pane)
            if pane.can_focus and (self.wide or not pane.has_class("wide-only"))
        ]
        if not self._field and here in panes:
            here = panes[(panes.index(here) + by) % len(panes)]
        self._close_filter()
        self.set_focus(here, scroll_visible=False)
        self._arrange()

    def action_enlarge(self) -> None:
        self._enlarged = not self._enlarged
        self._arrange()

    def require_enter(self) -> None:
        if not (isinstance(pane := self._pane(), TextPane) and pane.link):
            self.require("open")
        elif pane.link.leads_to:
            self.require_reachable(pane.link.leads_to)

    def action_enter(self) -> None:
        pane = self._pane()
        if self._field:
            self.set_filter(self._field.value)
            self._close_filter()
        elif isinstance(pane, TextPane) and pane.link:
            pane.link.follow()
        else:
            self.action_open()

    def action_back(self) -> None:
        home = self.home_pane()
        if self._field:
            self._close_filter()
            self.set_filter("")
        elif self._enlarged:
            self.action_enlarge()
        elif self.focused is not home:
            self.set_focus(home)
        elif self.back():
            pass
        elif self.shell.trail:
            self.say("")
            self.shell.show_page(self.shell.trail.pop())
        else:
            self.set_filter("")

    def action_leave(self) -> None:
        if (unsaved := self.shell.unsaved) and unsaved != self._warned_of:
            self._warned_of = unsaved
            raise Refused(f"{unsaved} {self.key_for('quit')} again quits without it.")
        self.app.exit()

    def action_help(self) -> None:
        from mind_tui.screens.dialogs.help import help_page, sections

        self.shell.open(help_page(sections(type(self)), self.shell.keymap, self.ABOUT))

    def action_palette(self) -> None:
        from mind_tui.screens.dialogs.palette import palette

        self._close_filter()
        self.shell.open(palette(self, self.COMMANDS_WITHOUT_KEYS, self.go_to))

    def action_project(self) -> None:
        from mind_tui.screens.dialogs.projects import ProjectSwitcher

        self.shell.open(ProjectSwitcher(self.shell))

    def action_health(self) -> None:
        from mind_tui.screens.dialogs.health import show_health

        show_health(self.shell)
