"""`mind doctor`: what works, what does not, and what to do about it."""

from dataclasses import asdict
from typing import Annotated

import typer

from mind_tui import home
from mind_tui.cli import after_upgrade
from mind_tui.cli.terminal import Json, emit, safe, say, table
from mind_tui.errors import MindError

commands = typer.Typer()

_STYLES = {"ok": "green", "warning": "yellow", "failure": "bold red"}


@commands.command()
def doctor(
    repair: Annotated[
        bool,
        typer.Option(
            "--repair",
            help="First rebuild indexes, vectors and the model, and redact what is stored again.",
        ),
    ] = False,
    as_json: Json = False,
) -> None:
    """Check the store, the daemon, the model and each client. Fails if Mind cannot work."""
    from mind_tui.admin.doctor import diagnose

    repaired: list[str] = []
    if repair:
        from mind_tui.admin.repair import rebuild

        repaired = rebuild(home.folder())
    else:
        after_upgrade.catch_up()
    found = diagnose(home.folder())
    if as_json:
        emit(
            {
                "ok": not found.failures,
                "findings": [asdict(finding) for finding in found.findings],
                "clients": [asdict(client) for client in found.clients],
                "daemon": asdict(found.daemon),
                "hook_errors": [asdict(failure) for failure in found.hook_failures[-50:]],
                "repaired": repaired,
            }
        )
    else:
        for line in repaired:
            say(line)
        rows = table("Part", "State", "Detail")
        for finding in found.findings:
            detail = safe(finding.detail)
            if finding.remedy:
                detail.append("\n").append(safe(finding.remedy, "cyan"))
            rows.add_row(safe(finding.subject), safe(finding.level, _STYLES[finding.level]), detail)
        say(rows)
    if found.failures:
        raise MindError("\n".join(failure.detail for failure in found.failures))
