"""Every module's commands, gathered into one program."""

from importlib import import_module
from typing import Annotated, Any

import typer
import typer.main

import mind_tui
from mind_tui.cli import after_upgrade
from mind_tui.cli.terminal import Json, ProjectPath

PANELS = {
    "Review": ("console", "verdicts", "checks", "guards"),
    "Memory": ("items", "editing", "projects"),
    "Recall": ("recall", "recent", "why", "feedback"),
    "Skills": ("skills", "pilot"),
    "Society": ("society",),
    "Clients": ("connecting", "pausing", "daemon", "doctor"),
    "In and out": ("importing", "extracting", "exporting", "forgetting"),
    "Upkeep": ("status", "settings"),
}
"""The groups of `mind --help`, each with the modules of this package whose commands it lists."""
_SEE_TO_IT_THEMSELVES = ("doctor", "mcp", "demo")
"""A repair redacts anyway, a client gives its server little time to start, a demo has no store."""


def run(arguments: list[str]) -> None:
    program = typer.main.get_command(build())
    program(_options_last(program, arguments), prog_name="mind")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"mind {mind_tui.__version__}")
        raise typer.Exit


def _start(
    context: typer.Context,
    project: ProjectPath = None,
    as_json: Json = False,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    """A local memory for coding agents that does not believe everything it hears.

    With no command, opens the console; without a terminal, prints the inbox.
    """
    if context.invoked_subcommand not in (None, *_SEE_TO_IT_THEMSELVES):
        after_upgrade.catch_up()
    if context.invoked_subcommand is None:
        from mind_tui.cli.console import open_console

        open_console(project, as_json)


def build() -> typer.Typer:
    app = typer.Typer(
        name="mind",
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_start)
    for panel, modules in PANELS.items():
        for name in modules:
            commands = import_module(f"{__package__}.{name}").commands
            for entry in (*commands.registered_commands, *commands.registered_groups):
                entry.rich_help_panel = panel
            app.add_typer(commands)
    return app


def _options_last(program: Any, arguments: list[str]) -> list[str]:
    """`mind --project P list` means `mind list --project P`, and likewise `--json`.

    A script may pass `--project` to every command: one that concerns no project ignores it.
    """
    end = arguments.index("--") if "--" in arguments else len(arguments)
    rest = arguments[:end]
    moved: list[str] = []
    while rest and rest[0].partition("=")[0] in ("--project", "--json"):
        taken = 2 if rest[0] == "--project" else 1
        moved, rest = moved + rest[:taken], rest[taken:]
    rest += moved
    for word in rest:
        program = getattr(program, "commands", {}).get(word, program)
    if "--project" in rest[:-1] and not any("--project" in one.opts for one in program.params):
        at = rest.index("--project")
        del rest[at : at + 2]
    return rest + arguments[end:]
