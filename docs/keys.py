"""Rewrite the key tables of docs/console.md from the bindings: `python docs/keys.py`."""

from pathlib import Path

from mind_tui.screens.dialogs.base import DIALOG
from mind_tui.screens.dialogs.editor import EDITING
from mind_tui.screens.dialogs.episode import ERASE
from mind_tui.screens.dialogs.help import COMMON, sections
from mind_tui.screens.dialogs.projects import PROJECTS
from mind_tui.screens.dialogs.prompts import PICKING, SUBMIT
from mind_tui.screens.dialogs.reader import READING
from mind_tui.screens.guards.dialog import GUARDING
from mind_tui.screens.keys import keys_of
from mind_tui.screens.registry import SCREENS, screen_class
from mind_tui.screens.why.day import DAY

PAGE = Path(__file__).with_name("console.md")
MARK = "<!-- Below: written by `python docs/keys.py`. -->\n"


def tables() -> str:
    groups = [
        *reversed(COMMON),
        *(sections(screen_class(name))[0] for name in SCREENS),
        ("A day's sessions", DAY),
        ("Editing", EDITING),
        ("Guards", GUARDING),
        ("Windows", [*DIALOG, SUBMIT, *PICKING, *PROJECTS, *READING, ERASE]),
    ]
    lines = []
    for title, bindings in groups:
        lines += ["", f"### {title}", "", "| Key | Does | Id |", "|---|---|---|"]
        for binding in bindings:
            keys = " ".join(f"`{key}`" for key in keys_of(binding, {}))
            lines.append(f"| {keys} | {binding.tooltip} | `{binding.id}` |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    prose = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    PAGE.write_text(prose + MARK + tables(), encoding="utf-8")
