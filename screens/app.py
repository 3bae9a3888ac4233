"""The Textual app, and starting and leaving it."""

import gc
import os
import sys
from functools import partial
from typing import TYPE_CHECKING

import rich.console
from rich.text import Text
from textual import events
from textual.app import App
from textual.scrollbar import ScrollBar
from textual.worker import WorkerFailed

from mind_tui import styles
from mind_tui.domain.work import Project
from mind_tui.errors import MindError
from mind_tui.language.display import count, one_line, visible
from mind_tui.screens.controller import Controller
from mind_tui.screens.dialog_opener import DialogOpener
from mind_tui.screens.keys import spelled
from mind_tui.screens.registry import SCREENS, make_screen
from mind_tui.screens.text import WARN, line
from mind_tui.screens.timing import ConsoleTiming
from mind_tui.screens.type_ahead import TypeAhead
from mind_tui.screens.upkeep import ConsoleUpkeep
from mind_tui.screens.widgets.scrollbar import ThinThumb
from mind_tui.skills import news as skill_news
from mind_tui.store.erasure_state import ErasureState
from mind_tui.store.journal import UNDO, Journal
from mind_tui.styles.themes import DARK, TERMINAL, THEMES

if TYPE_CHECKING:
    from mind_tui.mind import Mind

_LISTED_ON_LEAVING = 12


class DemoWanted(Exception):
    """The person left the first screen for the demo."""


class Console(App[None], inherit_bindings=False):
    TITLE = "Mind"
    # A sheet that came with its screen would have every other parsed again.
    CSS_PATH = [styles.sheet(name) for name in ("console", "dialogs", *SCREENS)]  # noqa: RUF012
    DEFAULT_MODE = SCREENS[0]
    ENABLE_COMMAND_PALETTE = False  # screens open it, by a key that can be remapped

    def __init__(
        self,
        mind: "Mind",
        *,
        project: Project | None = None,
        demo: bool = False,
        timers: bool = True,
        timing: ConsoleTiming | None = None,
    ) -> None:
        """Without `timers` there is no polling, health check or background work."""
        plain = "NO_COLOR" in os.environ
        super().__init__(ansi_color=True if plain else None)
        self.mind, self._has_timers = mind, timers
        self.controller = Controller(self, mind, project, timing or ConsoleTiming())
        self.upkeep = ConsoleUpkeep(self.controller, demo=demo)
        self._type_ahead = TypeAhead(self.controller)
        for name in SCREENS:
            self.add_mode(name, partial(make_screen, name, self.controller))
        self.animation_level = "none"
        self.scroll_sensitivity_y = 3
        ScrollBar.renderer = ThinThumb
        for theme in THEMES.values():
            self.register_theme(theme)
        # Chosen any later, an ANSI theme under NO_COLOR is black on black.
        self.theme = TERMINAL.name if plain else mind.config.theme
        self.stylesheet.set_variables(self.get_css_variables())
        self._only_theme: str | None = self.theme
        if demo:
            self.controller.health = [line("demo", WARN)]
        wanted = {id: spelled(names) for id, names in mind.config.keys.items()}
        self.controller.keymap = {id: keys for id, keys in wanted.items() if keys}
        # Textual's report of a crash prints local variables, and so the person's memory.
        self.error_console = rich.console.Console(quiet=True)
        self._crash: BaseException | None = None

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return DARK.variables

    def refresh_css(self, animate: bool = True) -> None:
        """Textual parses every sheet again at start-up and for each new screen, in case the theme
        has changed. Until it has, that only costs time."""
        if self.theme != self._only_theme:
            self._only_theme = None
            super().refresh_css(animate)

    def on_mount(self) -> None:
        if self.controller.keymap:
            self.set_keymap(self.controller.keymap)

    def on_ready(self) -> None:
        if self.mind.config.keys:
            self.call_after_refresh(self._check_keymap)
        if ErasureState(self.mind.store).news or skill_news.waiting(self.mind.store):
            self.controller.tasks.job(self.mind.news, self._tell_news, reloads=False)
        if self._has_timers:
            self.upkeep.start()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            await self._type_ahead.handle(event, super().on_event)
        else:
            await super().on_event(event)

    def on_unmount(self) -> None:
        self.controller.tasks.close()

    def action_use_theme(self, name: str) -> None:
        self.theme = name
        self.controller.say(f"To keep this theme: mind config set theme {name}")

    def _check_keymap(self) -> None:
        """This imports every screen, so it follows the first frame."""
        from mind_tui.screens.keymap import checked

        controller = self.controller
        controller.keymap, problems = checked(self.mind.config.keys)
        self.set_keymap(controller.keymap)
        if problems:
            controller.reload()
            controller.say(" ".join(problems), WARN)

    def _tell_news(self, news: list[str]) -> None:
        if news:
            DialogOpener(self.controller).choose("While you were away", body="\n\n".join(news))

    # Textual has no hook for an unhandled exception, but calls one of these two while handling it.

    def bell(self) -> None:
        self._note_crash()
        super().bell()

    def panic(self, *renderables: rich.console.RenderableType) -> None:
        self._note_crash()
        super().panic(*renderables)

    def _note_crash(self) -> None:
        if self.return_code and self._crash is None:
            self._crash = sys.exception()

    def report_crash(self) -> None:
        """To standard error, without local variables."""
        from rich.traceback import Traceback

        error = self._crash or MindError("The console stopped.")
        if isinstance(error, WorkerFailed):
            error = error.error
        rich.console.Console(stderr=True).print(
            Text(f"mind: {visible(str(error))}")
            if isinstance(error, MindError)
            else Traceback.from_exception(type(error), error, error.__traceback__, width=None)
        )


def summary(mind: "Mind", after: int) -> str:
    """What the person has decided since that journal entry, and what is left."""
    entries = Journal(mind.store).recent(1000, by_person=True)
    decided = [e for e in entries if e.number > after and not e.undone and e.verb != UNDO]
    lines = [
        f"  {one_line(entry.summary)[:76]}" for entry in reversed(decided[:_LISTED_ON_LEAVING])
    ]
    if len(decided) > len(lines):
        lines.insert(0, f"  ({len(decided) - len(lines):,} earlier: mind journal)")
    left = mind.beliefs.count("is:review", None, everywhere=True)
    return "\n".join(
        [
            *([f"{count(len(decided), 'decision')}:", *lines] if decided else []),
            f"{count(left, 'card')} left to review." if left else "Nothing is left to review.",
        ]
    )


def run(mind: "Mind", *, project: Project | None = None, demo: bool = False) -> str:
    """Run the console until the person leaves, and return what to tell them then."""
    start = Journal(mind.store).latest()
    # Each query lets go of the interpreter; by default a busy worker would keep it for 5 ms.
    sys.setswitchinterval(0.0005)
    gc.disable()
    try:
        console = Console(mind, project=project, demo=demo)
        console.run()
    finally:
        gc.enable()
    if console.return_code:
        console.report_crash()
        raise SystemExit(console.return_code)
    if console.controller.wants_demo:
        raise DemoWanted
    return summary(mind, start)
