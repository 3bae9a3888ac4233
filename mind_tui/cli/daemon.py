"""`mind daemon` and `mind mcp`: the processes that serve clients."""

import os
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from mind_tui import config, home
from mind_tui.cli.terminal import Json, ProjectPath, emit, say
from mind_tui.errors import MindError, Refused

if TYPE_CHECKING:
    from mind_tui.wire.control import DaemonStatus

commands = typer.Typer()
daemon = typer.Typer(help="The process that keeps hooks fast.", no_args_is_help=True)
commands.add_typer(daemon, name="daemon")


@daemon.command()
def start(as_json: Json = False) -> None:
    """Start it now. Hooks do that by themselves when there is none."""
    from mind_tui.wire import control

    settings = config.load(home.folder())
    if not settings.daemon:
        raise Refused("The daemon is switched off, by MIND_DAEMON or the `daemon` setting.")
    _report(control.start(home.folder(), semantic=settings.semantic), as_json)


@daemon.command()
def stop(as_json: Json = False) -> None:
    """Stop it, even if it hangs."""
    from mind_tui.wire import control

    stopped = control.stop(home.folder())
    if as_json:
        emit({"running": False, "stopped": stopped})
    else:
        say("Stopped the daemon." if stopped else "The daemon was not running.")


@daemon.command()
def status(as_json: Json = False) -> None:
    """Whether it runs, and whether its model answers."""
    from mind_tui.wire import control

    _report(control.status(home.folder()), as_json)


@daemon.command()
def run() -> None:
    """Run it in the foreground, without leaving when idle: for a service manager."""
    from mind_tui.wire import control

    control.become_daemon(home.folder(), semantic=config.load(home.folder()).semantic)


@daemon.command()
def install(as_json: Json = False) -> None:
    """Write a systemd user unit that keeps it running."""
    from mind_tui.admin import connect
    from mind_tui.files.atomic import write_atomically
    from mind_tui.wire import control

    path = control.unit_path(os.environ)
    text = control.unit_text(connect.program("mind"), home.folder())
    try:
        write_atomically(path, text, mode=0o644)
    except OSError as error:
        raise MindError(f"Cannot write {path}: {error.strerror}.") from None
    enable = f"systemctl --user daemon-reload && systemctl --user enable --now {path.name}"
    if as_json:
        emit({"path": str(path), "next_step": enable})
    else:
        say(f"Wrote {path}. Start it with:\n  {enable}")


@commands.command()
def mcp(
    client: Annotated[
        str | None, typer.Option(help="Whose word it is. Default: the name that the client gives.")
    ] = None,
    project: ProjectPath = None,
) -> None:
    """Serve Mind's tools to a client over MCP, on stdin and stdout."""
    from mind_tui.mcp.server import serve

    serve(home.folder(), client, str(project) if project else None)


def _report(found: "DaemonStatus", as_json: bool) -> None:
    if as_json:
        emit(asdict(found))
    elif found.running:
        model = f"{found.model} answers" if found.semantic else f"Words alone: {found.model_state}"
        say(f"The daemon is running as process {found.pid}. {model}.")
        if found.problem:
            say(found.problem)
    elif found.problem:
        say(f"{found.problem} `mind daemon stop` ends it.")
    else:
        say("The daemon is not running.")
