"""`mind` and `mind demo`: the console, or its inbox where there is no terminal."""

from pathlib import Path

import typer

from mind_tui.cli import after_upgrade
from mind_tui.cli.launch import REPLAYING, has_terminal, show_console, show_demo
from mind_tui.cli.terminal import Json, emit, item_json, note, open_mind, say
from mind_tui.mind import Mind

commands = typer.Typer()

_INBOX_ROWS = 50
_TIMEOUT = 5.0


def open_console(project: Path | None, as_json: bool) -> None:
    if has_terminal() and not as_json:
        show_console(project)
        return
    from mind_tui import background
    from mind_tui.wire import control

    after_upgrade.catch_up()
    with open_mind(project) as mind:
        if not control.status(str(mind.home)).running:
            background.catch_up(mind, _TIMEOUT)
        _print_inbox(mind, everywhere=project is None, as_json=as_json)


@commands.command()
def demo(as_json: Json = False) -> None:
    """Open the console on a made-up week of work, in a store that is thrown away."""
    from mind_tui.demo.stage import staged

    if has_terminal() and not as_json:
        show_demo()
        return
    note(REPLAYING)
    with staged() as mind:
        _print_inbox(mind, everywhere=True, as_json=as_json)


def _print_inbox(mind: Mind, *, everywhere: bool, as_json: bool) -> None:
    from mind_tui.cli.item_output import print_items

    project = None if everywhere else mind.project()
    limit = None if as_json else _INBOX_ROWS
    items = mind.beliefs.find("is:review", project, everywhere=everywhere, limit=limit)
    if as_json:
        emit([item_json(item) for item in items])
    elif items:
        total = mind.beliefs.count("is:review", project, everywhere=everywhere)
        print_items(items, with_project=True)
        say(f"\n{total} to review. Run `mind` in a terminal, or `mind show ID`.")
    else:
        say("Nothing waits for review. `mind import` reads the sessions on this machine.")
