"""Starting and leaving the console, and what it does between keys."""

import gc
import os
import sys
import time
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from mind_tui import styles
from mind_tui.domain.work import Project
from mind_tui.errors import MindError
from mind_tui.language.display import count, one_line, visible
from mind_tui.screens.controller import Shell
from mind_tui.screens.keys import spelled
from mind_tui.screens.registry import SCREENS, screen_class
from mind_tui.screens.text import MUTED, WARN, line
from mind_tui.store.erasure_state import ErasureState
from mind_tui.store.journal import UNDO, Journal
from mind_tui.styles.themes import DARK, TERMINAL, THEMES

if TYPE_CHECKING:
    from mind_tui.admin.health import Glance
    from mind_tui.mind import Mind

_POLL_SECONDS = 0.25
_GLANCE_SECONDS = 4
_IDLE_SECONDS = 3
_STILL_SECONDS = 1
_SWEEP_SECONDS = 30
_LISTED_ON_LEAVING = 12
_WARMED = (
    *("screens.dialogs.help", "screens.dialogs.palette"),
    *("screens.beliefs.changes", "screens.beliefs.editing"),
    *("admin.undo", "recall.service"),
)


class DemoWanted(Exception):
    """The person left the first screen for the demo."""


class Console(Shell):
    TITLE = "Mind"
    CSS_PATH = [styles.sheet("console"), styles.sheet("dialogs")]  # noqa: RUF012
    DEFAULT_MODE = SCREENS[0]
    MODES = {name: partial(lambda name: screen_class(name)(), name) for name in SCREENS}  # noqa: RUF012

    def __init__(
        self,
        mind: "Mind",
        *,
        project: Project | None = None,
        demo: bool = False,
        watchful: bool = True,
    ) -> None:
        """Unless `watchful`, there is no polling, health check or background work."""
        plain = "NO_COLOR" in os.environ
        super().__init__(mind, ansi_color=True if plain else None)
        self.project = project
        self._demo, self._watchful, self._working = demo, watchful, False
        self._worked_at: int | None = None
        self._swept_at = time.monotonic()
        self.animation_level = "none"
        for theme in THEMES.values():
            self.register_theme(theme)
        # Chosen any later, an ANSI theme under NO_COLOR is black on black.
        self.theme = TERMINAL.name if plain else mind.config.theme
        if demo:
            self.health = [line("demo", WARN)]
        wanted = {id: spelled(names) for id, names in mind.config.keys.items()}
        self.keymap = {id: keys for id, keys in wanted.items() if keys}

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return DARK.variables

    def on_mount(self) -> None:
        if self.keymap:
            self.set_keymap(self.keymap)

    def _check_keymap(self) -> None:
        """This imports every screen, so it follows the first frame."""
        from mind_tui.screens.keymap import checked

        self.keymap, problems = checked(self.mind.config.keys)
        self.set_keymap(self.keymap)
        if problems:
            self.reload()
            self.say(" ".join(problems), WARN)

    def on_ready(self) -> None:
        if self.mind.config.keys:
            self.call_after_refresh(self._check_keymap)
        if ErasureState(self.mind.store).news:
            self.job(self.mind.news, self._tell, changes=False)
        if self._watchful:
            # Start-up makes little garbage, and what it keeps need never be walked again.
            gc.freeze()
            gc.enable()
            # A full collection takes as long as a key may, so it is left to a pause in the keys.
            gc.set_threshold(2000, 10, 1000)
            self.set_interval(_POLL_SECONDS, partial(self.attempt, self.poll))
            self.set_timer(2 * _POLL_SECONDS, self._warm_up)
            self.set_interval(_GLANCE_SECONDS, self._look_if_still)
        if self._watchful and not self._demo:
            self.set_timer(_POLL_SECONDS, self.look_around)

    def _tell(self, news: list[str]) -> None:
        from mind_tui.screens.dialogs.prompts import ChoiceDialog

        if news:
            self.open(ChoiceDialog("Stored secrets", [], "\n\n".join(news), danger=False))

    def _warm_up(self) -> None:
        """Import now, unnoticed, what the first window would otherwise wait for."""
        for name in _WARMED:
            import_module(f"mind_tui.{name}")
        gc.freeze()

    def _look_if_still(self) -> None:
        """Upkeep that would delay a key."""
        if (now := time.monotonic()) - self.last_key < _STILL_SECONDS:
            return
        if not self._demo:
            self.look_around()
        if now - self._swept_at > _SWEEP_SECONDS:
            self._swept_at = now
            gc.collect()

    def look_around(self) -> None:
        def look() -> "Glance":
            from mind_tui.admin.health import glance

            return glance(self.mind)

        self.job(look, self._seen, changes=False)

    def _seen(self, glance: "Glance") -> None:
        troubled = bool(glance.problems or glance.paused)
        brief = "live" if glance.connected else "no client"
        if troubled:
            brief = count(len(glance.problems), "problem") if glance.problems else "paused"
        lengths = (glance.line, brief, *["!"] * troubled)
        self.health = [line(words, WARN if troubled else MUTED) for words in lengths]
        if self.page:
            self.page.show_status()
        due = glance.spooled or self.version != self._worked_at
        if due and not glance.daemon.running and not self._working and self._is_idle():
            self._working = True
            self.job(self._stand_in_for_daemon, changes=False)

    def _is_idle(self) -> bool:
        """Python runs one thread at a time, so background work waits for a pause in the keys."""
        return not self.closing and time.monotonic() - self.last_key > _IDLE_SECONDS

    def _stand_in_for_daemon(self) -> None:
        """With no daemon, nobody else turns what hooks captured into cards."""
        from mind_tui.background import step
        from mind_tui.transfer.importing import lock

        try:
            while self._is_idle() and not lock.is_running(self.mind.home):
                version = self.version
                if not step(self.mind):
                    self._worked_at = version
                    break
        except Exception as error:  # nobody asked for this work, so it must not end their session
            self._worked_at = self.version
            raise MindError(f"Background work failed: {error}. Try `mind consolidate`.") from error
        finally:
            self._working = False

    def action_use_theme(self, name: str) -> None:
        self.theme = name
        self.say(f"To keep this theme: mind config set theme {name}")

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, and so the person's memory."""
        from rich.text import Text
        from rich.traceback import Traceback

        error = self._exception or RuntimeError("The console stopped.")
        if isinstance(error, MindError):
            self.panic(Text(f"mind: {visible(str(error))}"))
            return
        self.panic(Traceback.from_exception(type(error), error, error.__traceback__, width=None))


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
        raise SystemExit(console.return_code)
    if console.wants_demo:
        raise DemoWanted
    return summary(mind, start)
