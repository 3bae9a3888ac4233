"""Starting and leaving the console."""

import os
from functools import partial
from typing import TYPE_CHECKING

from rich.console import RenderableType

from mind_tui import styles
from mind_tui.domain.work import Project
from mind_tui.screens.shell.registry import SCREENS, screen_class
from mind_tui.screens.shell.shell import POLL_SECONDS, Shell
from mind_tui.styles.themes import DARK, TERMINAL, THEMES

if TYPE_CHECKING:
    from mind_tui.mind import Mind


class DemoWanted(Exception):
    """The person left the first screen for the demo."""


class Console(Shell):
    TITLE = "Mind"
    CSS_PATH = styles.sheet("console")
    DEFAULT_MODE = SCREENS[0]
    MODES = {name: partial(lambda name: screen_class(name)(), name) for name in SCREENS}  # noqa: RUF012

    def __init__(self, mind: "Mind", *, project: Project | None = None, demo: bool = False) -> None:
        plain = "NO_COLOR" in os.environ
        super().__init__(mind, ansi_color=True if plain else None)
        self.project = project
        self.demo = demo
        self.animation_level = "none"
        for theme in THEMES.values():
            self.register_theme(theme)
        # Chosen any later, an ANSI theme under NO_COLOR is black on black.
        self.theme = TERMINAL.name if plain else mind.config.theme

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return DARK.variables

    def on_mount(self) -> None:
        self.set_interval(POLL_SECONDS, partial(self.attempt, self.poll))

    def action_use_theme(self, name: str) -> None:
        self.theme = name

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, and so the person's memory."""
        from rich.traceback import Traceback

        report: RenderableType = Traceback(show_locals=False, width=None)
        self.panic(report)


def run(mind: "Mind", *, project: Project | None = None, demo: bool = False) -> str:
    console = Console(mind, project=project, demo=demo)
    console.run()
    if console.wants_demo:
        raise DemoWanted
    return ""
