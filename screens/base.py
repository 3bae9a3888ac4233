"""What the five screens have in common: the frame around their panes, and the keys of all."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import ActiveBinding, BindingType
from textual.screen import Screen
from textual.widget import Widget

from mind_tui.domain.work import Project
from mind_tui.errors import Refused
from mind_tui.screens.controller import Controller
from mind_tui.screens.dialog_opener import DialogOpener
from mind_tui.screens.keys import EVERYWHERE, MOVING, PANES, PaletteCommand
from mind_tui.screens.list_filter import ListFilter
from mind_tui.screens.navigation import Navigator
from mind_tui.screens.registry import SCREENS
from mind_tui.screens.shortcuts import Hints, Shortcuts
from mind_tui.screens.text import BAD, MUTED, TextPart, text
from mind_tui.screens.undo import UndoActions
from mind_tui.screens.widgets.bars import StatusLine
from mind_tui.screens.widgets.footer import KeyFooter
from mind_tui.screens.widgets.pane_area import WIDE, PaneArea, width_class
from mind_tui.screens.widgets.row_list import RowList
from mind_tui.screens.widgets.tabs import HeaderBar, TabStrip

_WHILE_FILTERING = {"back", "enter", "move", "page", "pane", "help", "palette", "leave"}
_HINTS_WHEN_NARROW = 7
"""Besides help."""


class ConsoleScreen(Screen[None], inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [*EVERYWHERE, *MOVING, *PANES]
    COMMANDS_WITHOUT_KEYS: ClassVar[Sequence[PaletteCommand]] = ()
    ABOUT: ClassVar[str] = ""
    """What the screen is for, at the top of its help page."""
    FILTER_HINT: ClassVar[str] = ""
    """An example filter. A screen that has one gets `/`."""
    AUTO_FOCUS = "Pane"

    def __init__(self, controller: Controller, name: str, bar: Widget) -> None:
        """`bar` is the line between the header and the panes."""
        super().__init__(name=name, classes=width_class(controller.app.size.width))
        self.controller, self.mind, self.tasks = controller, controller.mind, controller.tasks
        self.keys = Shortcuts(self, controller)
        self.dialogs = DialogOpener(controller)
        self.navigator = Navigator(controller)
        self.filter = ListFilter(controller, bar, self.reload_from_top)
        self.panes = PaneArea(id="body")
        self.keys.delegate_to(self.panes, self.navigator, UndoActions(controller, self.reveal))
        self._header, self._bar = HeaderBar(SCREENS, name), bar
        self._status, self._footer = StatusLine(id="status"), KeyFooter()
        self._loaded = False
        self._warned_of = ""

    # What a screen supplies

    def compose_panes(self) -> ComposeResult:
        raise NotImplementedError

    def reload(self) -> None:
        """Read the store again and redraw: when shown, after a write, on a change of project."""
        raise NotImplementedError

    def reload_from_top(self) -> None:
        """The filter or the view is new."""
        self.reload()

    def store_changed(self) -> None:
        """Another process wrote."""
        self.reload()

    def show_bar(self) -> None:
        raise NotImplementedError

    def hints(self) -> Hints:
        """For the footer, most useful first. Those that would refuse are left out."""
        raise NotImplementedError

    def current_id(self) -> str | None:
        raise NotImplementedError

    def reveal(self, id: str) -> None:
        """Put the cursor on this id, after a jump from elsewhere or an undo."""
        raise NotImplementedError

    def back(self) -> bool:
        """Undo one level of the screen's own state for `esc`; False if there is none."""
        return False

    # What a screen can use

    @property
    def project(self) -> Project | None:
        return self.controller.project

    @property
    def wide(self) -> bool:
        return self.app.size.width >= WIDE

    def key_for(self, id: str) -> str:
        return self.keys.key_for(id)

    def say(self, message: TextPart, style: str = "") -> None:
        self.controller.say(message, style)

    def warn(self, message: str) -> None:
        self.say(message, BAD)

    def undoable(self, message: TextPart) -> TextPart:
        return text(message, (f" {self.key_for('undo')} undoes it.", MUTED))

    # The frame

    def compose(self) -> ComposeResult:
        yield self._header
        yield self._bar
        with self.panes:
            yield from self.compose_panes()
        yield self._status
        yield self._footer

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        return self._footer.with_offered_first(super().active_bindings)

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        """Dialogs come and go too, but the controller keeps the screen under them up to date."""
        controller = self.controller
        event.refresh_styles = False  # a new theme restyles it by itself
        self._loaded = True
        if controller.current != self.name == self.app.current_mode:
            controller.current = self.name or ""
            arriving, controller.arriving = controller.arriving, None
            controller.attempt(self.reload)
            if arriving:
                controller.attempt(partial(self.reveal, arriving))
            self.show_header()
            self.show_status()
        self.show_hints()

    def on_resize(self) -> None:
        self.panes.choose_panes()
        if self._loaded:
            self.show_header()
            self.show_bar()
            self.show_status()
            self.show_hints()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if self.filter.field not in (event.widget, self.focused):
            self._close_filter()
        self.panes.choose_panes()
        self.show_hints()

    def before_key(self) -> None:
        """What took extra room, or told of a refusal, has been read by now."""
        refused = any(span.style == BAD for span in self.controller.status.spans)
        if refused or len(self._status.lines) > 1:
            self.say("")

    def show_header(self) -> None:
        keys = [self.key_for(f"screen.{name}") for name in SCREENS]
        project = self.project.name if self.project else "all projects"
        self._header.show(keys, project, self.controller.health, self.keys.perform)

    def show_status(self) -> None:
        self._status.show(self.controller.status)

    def show_hints(self) -> None:
        if not self._loaded:
            return
        offered = self.keys.offered
        if self.filter.field:
            self._footer.offer([*offered([("open", "keep the filter"), ("back", "clear it")])])
            return
        width = self.app.size.width
        first = islice(offered(self.hints()), None if self.wide else _HINTS_WHEN_NARROW)
        last = offered(["palette", "help"] if width >= 120 else ["help"])
        self._footer.offer([*first], [*last])

    @on(TabStrip.Chosen)
    def _choose_tab(self, event: TabStrip.Chosen) -> None:
        in_header = event.control.parent is self._header
        self.keys.perform(f"go('{SCREENS[event.index]}')" if in_header else f"view({event.index})")

    @on(RowList.Opened)
    def _open_row(self) -> None:
        self.keys.perform("enter")

    # The filter

    def require_filter(self) -> None:
        if not self.FILTER_HINT:
            memory = self.key_for("screen.memory")
            raise Refused(f"Nothing to filter here. {memory} searches Memory.")

    def action_filter(self) -> None:
        self.panes.held, self.keys.checks_requirements = self.panes.current, False
        self.filter.open(self.FILTER_HINT)

    def on_input_changed(self) -> None:
        self.filter.apply_typed()

    def _close_filter(self) -> None:
        if held := self.panes.held:
            self.panes.held, self.keys.checks_requirements = None, True
            self.filter.close(held)
            self.show_hints()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.filter.field is None or action in _WHILE_FILTERING

    # The keys of every screen

    def action_pane(self, by: int) -> None:
        if self.filter.field:
            self._close_filter()
        else:
            self.panes.focus_neighbour(by)

    def require_enter(self) -> None:
        if not (link := self.panes.link):
            self.keys.require("open")
        elif link.leads_to:
            self.navigator.require_reachable(link.leads_to)

    def action_enter(self) -> None:
        if self.filter.field:
            self.filter.apply_typed()
            self._close_filter()
        elif link := self.panes.link:
            link.follow()
        else:
            self.action_open()

    def require_open(self) -> None:
        if not (id := self.current_id()):
            raise Refused("Nothing is selected.")
        self.navigator.require_reachable(id)

    def action_open(self) -> None:
        raise NotImplementedError

    def action_back(self) -> None:
        if self.filter.field:
            self._close_filter()
            self.filter.apply("")
        elif not (self.panes.back() or self.back() or self.controller.go_back()):
            self.filter.apply("")

    def action_copy(self) -> None:
        if not (id := self.current_id()):
            raise Refused("Nothing here has an id to copy.")
        self.app.copy_to_clipboard(id)
        self.say(f"Copied {id}.")

    def action_leave(self) -> None:
        if (unsaved := self.controller.unsaved) and unsaved != self._warned_of:
            self._warned_of = unsaved
            raise Refused(f"{unsaved} {self.key_for('quit')} again quits without it.")
        self.app.exit()

    def action_help(self) -> None:
        from mind_tui.screens.dialogs.help import help_lines, sections

        lines = partial(help_lines, sections(type(self)), self.controller.keymap, self.ABOUT)
        self.dialogs.show_text("Help", lines)

    def action_palette(self) -> None:
        from mind_tui.screens.dialogs.palette import open_palette

        self._close_filter()
        open_palette(self.controller, self.keys, self.COMMANDS_WITHOUT_KEYS, self.navigator.go_to)

    def action_project(self) -> None:
        from mind_tui.screens.dialogs.projects import ProjectSwitcher

        self.controller.open(ProjectSwitcher(self.controller))

    def action_health(self) -> None:
        from mind_tui.screens.dialogs.health import show_health

        show_health(self.controller)
