"""The five screens. Each is imported when it is first shown."""

from importlib import import_module
from typing import Any

SCREENS = ("review", "why", "skills", "memory", "society")


def screen_class(name: str) -> Any:
    """`screens/why/screen.py` holds `WhyScreen`, and so on."""
    return getattr(import_module(f"mind_tui.screens.{name}.screen"), f"{name.title()}Screen")
