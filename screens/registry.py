"""The five screens. Each is imported when it is first shown."""

from collections.abc import Callable
from importlib import import_module
from typing import cast

from textual.screen import Screen

from mind_tui.screens.controller import Controller

SCREENS = ("review", "why", "skills", "memory", "society")


def screen_class(name: str) -> type[Screen[None]]:
    """`screens/why/screen.py` holds `WhyScreen`, and so on."""
    module = import_module(f"mind_tui.screens.{name}.screen")
    return cast(type[Screen[None]], getattr(module, f"{name.title()}Screen"))


def make_screen(name: str, controller: Controller) -> Screen[None]:
    return cast(Callable[[Controller], Screen[None]], screen_class(name))(controller)
