"""Rewrite the tables of docs/commands.md from the program: `python docs/commands.py`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer.main

from mind_tui.cli.commands import PANELS, build

PAGE = Path(__file__).with_name("commands.md")
MARK = "<!-- Below: written by `python docs/commands.py`. -->\n"
COMMON = ("--json", "--project")


def rows(command: Any, name: str) -> Iterator[str]:
    if inner := getattr(command, "commands", None):
        for word, each in inner.items():
            yield from () if each.hidden else rows(each, f"{name} {word}")
        return
    words, options = [name], []
    for parameter in command.params:
        if not parameter.opts[0].startswith("-"):
            shown = (parameter.metavar or parameter.name.upper()).strip("[].")
            shown += "..." * (parameter.nargs == -1)
            words.append(shown if parameter.required else f"[{shown}]")
        elif parameter.opts[0] not in COMMON and not parameter.hidden:
            flag = max(parameter.opts, key=len)
            opposites = parameter.secondary_opts
            is_negated = opposites == [f"--no-{flag[2:]}"]
            options += [f"`{each}`" for each in [flag] * (not is_negated) + opposites]
    summary = " ".join(command.help.split("\n\n")[0].split())
    yield f"| `{' '.join(words)}` | {summary} | {' '.join(options)} |"


def tables() -> str:
    program: Any = typer.main.get_command(build())
    lines = []
    for panel in PANELS:
        lines += ["", f"## {panel}", "", "| Command | Does | Options |", "|---|---|---|"]
        for name, command in program.commands.items():
            if command.rich_help_panel == panel and not command.hidden:
                lines += rows(command, f"mind {name}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    prose = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    PAGE.write_text(prose + MARK + tables(), encoding="utf-8")
