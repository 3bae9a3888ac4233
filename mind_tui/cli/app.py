"""The `mind` command: gathers every module's commands, and turns failures into messages."""

import io
import os
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

import mind_tui
from mind_tui import cli
from mind_tui.cli.shell import Json, ProjectPath, note
from mind_tui.errors import MindError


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
    for name in (found.name for found in iter_modules(cli.__path__)):
        try:
            module = import_module(f"{cli.__name__}.{name}")
        except ImportError as error:
            note(f"{name}: {error}")
            continue
        if commands := getattr(module, "commands", None):
            for entry in (*commands.registered_commands, *commands.registered_groups):
                entry.rich_help_panel = getattr(module, "PANEL", "More")
            app.add_typer(commands)
    return app


def _options_last(arguments: list[str]) -> list[str]:
    """`mind --project P list` means `mind list --project P`, and likewise `--json`."""
    moved, rest = [], list(arguments)
    while rest and rest[0].partition("=")[0] in ("--project", "--json"):
        taken = 2 if rest[0] == "--project" else 1
        moved, rest = moved + rest[:taken], rest[taken:]
    end = rest.index("--") if "--" in rest else len(rest)
    return rest[:end] + moved + rest[end:]


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        build()(_options_last(sys.argv[1:]), prog_name="mind")
    except MindError as error:
        _fail(str(error))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
    except Exception as error:
        if os.environ.get("MIND_DEBUG"):
            raise
        _fail(f"Unexpected {type(error).__name__}: {error}. MIND_DEBUG=1 shows the traceback.")


def _fail(message: str) -> None:
    note(f"mind: {message}")
    sys.exit(1)
