"""`mind connect` and `mind disconnect`."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from mind_tui import home
from mind_tui.cli.terminal import Json, confirm, emit, note, safe, say
from mind_tui.errors import MindError

if TYPE_CHECKING:
    from mind_tui.admin.connect import ConnectPlan, FileChange
    from mind_tui.clients.settings import ClientSettings

commands = typer.Typer()

Clients = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[CLIENT]...",
        help="claude-code, codex, cursor or gemini. Default: all that are installed.",
        show_default=False,
    ),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the change without making it.")]
_COLOURS = {"+": "green", "-": "red", "@": "dim"}


@commands.command()
def connect(
    clients: Clients = None, yes: Yes = False, dry_run: DryRun = False, as_json: Json = False
) -> None:
    """Add Mind's hooks and MCP server to your coding tools."""
    from mind_tui.admin.connect import (
        PRIVACY_NOTICE,
        installed_clients,
        launch_commands,
        mistaken_identity,
        plan_connect,
    )

    def plan(client: "ClientSettings") -> "ConnectPlan":
        if mistake := mistaken_identity(client, os.environ):
            raise MindError(mistake)
        return plan_connect(client, launch_commands(client, folder))

    chosen = _named(clients) or installed_clients(os.environ)
    if not chosen:
        raise MindError(
            "Found none of Claude Code, Codex, Cursor and Gemini CLI. "
            "Name one, as in `mind connect claude-code`."
        )
    moved = any(os.environ.get(name, "").strip() for name in ("MIND_HOME", "XDG_DATA_HOME"))
    folder = home.folder() if moved else None
    if not as_json:
        say(PRIVACY_NOTICE + "\n")
    elif not yes:
        note(PRIVACY_NOTICE)
    _carry_out(chosen, plan, connecting=True, yes=yes, dry_run=dry_run, as_json=as_json)


@commands.command()
def disconnect(
    clients: Clients = None, yes: Yes = False, dry_run: DryRun = False, as_json: Json = False
) -> None:
    """Take Mind out of your coding tools' settings. Its memory stays."""
    from mind_tui.admin.connect import is_installed, plan_disconnect
    from mind_tui.clients.catalogue import all_clients

    chosen = _named(clients) or [
        client
        for client in all_clients(os.environ)
        if is_installed(client, os.environ) or os.path.exists(client.hooks.path)
    ]
    if not chosen and not as_json:
        say("No client is connected.")
    _carry_out(chosen, plan_disconnect, connecting=False, yes=yes, dry_run=dry_run, as_json=as_json)


def _named(names: list[str] | None) -> "list[ClientSettings]":
    from mind_tui.clients.catalogue import client_named

    named = {client.name: client for client in (client_named(n, os.environ) for n in names or ())}
    return list(named.values())


def _carry_out(
    clients: "list[ClientSettings]",
    planner: "Callable[[ClientSettings], ConnectPlan]",
    *,
    connecting: bool,
    yes: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """One client's unreadable settings do not hold up the others, but do fail the command."""
    from mind_tui.admin.connect import PRIVACY_NOTICE, apply

    plans, errors = [], []
    for client in clients:
        try:
            plans.append(planner(client))
        except MindError as error:
            errors.append(str(error))
    for change in (c for plan in plans for c in plan.changes if not as_json):
        _show(change)
    if not dry_run and any(plan.changes for plan in plans):
        confirm("Make these changes?", yes)
    reports = []
    for plan in plans:
        try:
            if not dry_run:
                apply(plan)
        except MindError as error:
            errors.append(str(error))
            continue
        reports.append(_report(plan, connecting, dry_run))
        if not as_json:
            say(_outcome(plan, connecting, dry_run))
    if as_json:
        emit({"clients": reports, **({"notice": PRIVACY_NOTICE} if connecting else {})})
    if errors:
        raise MindError("\n".join(errors))


def _show(change: "FileChange") -> None:
    for line in change.diff.splitlines():
        style = "bold" if line.startswith(("+++ ", "--- ")) else _COLOURS.get(line[:1], "")
        say(safe(line, style))
    if change.backup:
        say(f"Backup: {change.backup}")
    if change.spent_backup and change.spent_backup.exists():
        say(f"This restores the backup, which is then removed: {change.spent_backup}")
    say("")


def _outcome(plan: "ConnectPlan", connecting: bool, dry_run: bool) -> str:
    title = plan.client.title
    if not plan.changes:
        state = "is already connected" if connecting else "is not connected"
    elif dry_run:
        return f"{title}: nothing was changed."
    else:
        state = "is connected" if connecting else "is disconnected"
    return f"{title} {state}." + f" {plan.client.next_step}" * connecting


def _report(plan: "ConnectPlan", connecting: bool, dry_run: bool) -> dict[str, object]:
    return {
        "client": plan.client.name,
        "changed": bool(plan.changes) and not dry_run,
        "files": [
            {"path": str(c.path), "backup": c.backup and str(c.backup), "diff": c.diff}
            for c in plan.changes
        ],
        "next_step": plan.client.next_step if connecting else None,
    }
