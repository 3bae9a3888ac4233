"""What screens and dialogs share: the store, the project in view, the status and the way back."""

import time
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Protocol, cast

from textual.app import App
from textual.content import Content
from textual.screen import Screen

from mind_tui.domain.work import Project
from mind_tui.errors import MindError
from mind_tui.screens.text import BLANK, WARN, TextPart, text
from mind_tui.screens.timing import ConsoleTiming
from mind_tui.screens.workers import StoreTasks
from mind_tui.store.projects import Projects

if TYPE_CHECKING:
    from mind_tui.mind import Mind


class Interactive(Protocol):
    """Any screen or dialog."""

    def warn(self, message: str) -> None: ...
    def show_hints(self) -> None: ...


class MainScreen(Interactive, Protocol):
    """One of the five."""

    def reload(self) -> None: ...
    def store_changed(self) -> None: ...
    def reveal(self, id: str) -> None: ...
    def show_header(self) -> None: ...
    def show_status(self) -> None: ...


class Controller:
    def __init__(
        self, app: App[None], mind: "Mind", project: Project | None, timing: ConsoleTiming
    ) -> None:
        self.app, self.mind, self.timing = app, mind, timing
        self.tasks = StoreTasks(app, mind.store, self, timing)
        self.project = project
        """The project that screens show, or None for all."""
        self.keymap: dict[str, str] = {}
        self.drafts: dict[str, object] = {}
        self.status: Content = BLANK
        self.health: Sequence[Content] = ()
        """For the header: the same news at lengths from full to shortest."""
        self.version = mind.store.data_version()
        """The state of the store that the screen shows."""
        self.current = ""
        """The screen that has been kept up to date."""
        self.arriving: str | None = None
        """The id to reveal once the next screen is shown."""
        self.trail: list[str] = []
        """The screens that `esc` goes back through, after jumps."""
        self.mounting: list[Awaitable[object]] = []
        """What must be on screen before the next key is handled."""
        self.last_key = time.monotonic()
        self.wants_demo = False

    @property
    def screen(self) -> MainScreen | None:
        """The screen under any dialogs. One that is still opening will read everything itself."""
        stack = self.app.screen_stack
        return cast(MainScreen, stack[0]) if stack and stack[0].name == self.current else None

    @property
    def unsaved(self) -> str:
        """What quitting now would lose."""
        if self.tasks.writes:
            return "A change is still waiting for the store."
        return f"A draft is not saved ({', '.join(self.drafts)})." if self.drafts else ""

    # Telling

    def say(self, message: TextPart, style: str = "") -> None:
        self.status = text(message).stylize_before(style)
        if screen := self.screen:
            screen.show_status()

    def say_waiting(self) -> None:
        if not self.status.plain.endswith("…"):
            self.say("Waiting for the store. Your change is queued…", WARN)

    def refuse(self, error: MindError) -> None:
        cast(Interactive, self.app.screen).warn(str(error))

    def attempt(self, action: Callable[[], object]) -> None:
        """Run it, and show a refusal where the person is looking."""
        try:
            action()
        except MindError as error:
            self.refuse(error)

    def show_hints(self) -> None:
        if screen := self.screen:
            screen.show_hints()

    # Moving between screens

    def open(self, dialog: Screen[None]) -> None:
        self.mounting.append(self.app.push_screen(dialog))

    def close_dialogs(self) -> None:
        while len(self.app.screen_stack) > 1:
            self.app.pop_screen()

    def go(self, name: str, id: str | None = None) -> None:
        """Show a screen. With an id it is a jump, from which `esc` comes back."""
        origin = self.app.current_mode
        if id is None:
            self.trail.clear()
        elif name != origin:
            self.trail.append(origin)
            self.arriving = id
        self._switch(name)
        if id is not None and name == origin and self.screen:
            self.screen.reveal(id)

    def go_back(self) -> bool:
        """False if no jump led here."""
        if not self.trail:
            return False
        self._switch(self.trail.pop())
        return True

    def _switch(self, name: str) -> None:
        self.say("")
        self.close_dialogs()
        if name != self.app.current_mode:
            self.current = ""
            self.mounting.append(self.app.switch_mode(name))

    # The store

    def switch_project(self, project: Project | None) -> None:
        self.project = project
        self.reload()
        self.say(f"Showing {project.name} and what is global." if project else "")

    def reload(self) -> None:
        self.version = self.mind.store.data_version()
        if self.project:  # it may have been renamed or merged
            self.project = Projects(self.mind.store).get(self.project.id)
        if screen := self.screen:
            screen.reload()
            screen.show_header()
            screen.show_hints()
