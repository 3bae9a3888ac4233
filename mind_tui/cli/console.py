"""Starting the console, on the real store or on the demo's."""

import sys
from pathlib import Path

import typer

from mind_tui.cli.shell import Json, emit, item_json, note, open_mind, say
from mind_tui.mind import Mind

PANEL = "Review"
commands = typer.Typer()

_INBOX_ROWS = 50


def open_console(project: Path | None, as_json: bool) -> None:
    with open_mind(project) as mind:
        if as_json or not _has_terminal():
            _print_inbox(mind, everywhere=project is None, as_json=as_json)
            return
        from mind_tui.screens.app import DemoWanted, run

        if mind.config.semantic and mind.config.daemon:
            from mind_tui.wire.embedder import DaemonEmbedder

            mind.embedder = DaemonEmbedder(str(mind.home), mind.config.model, start=True)
        try:
            _leave(run(mind, project=mind.own_project() if project else None))
            return
        except DemoWanted:
            pass
    demo()


@commands.command()
def demo(as_json: Json = False) -> None:
    """Open the console on a made-up week of work, in a store that is thrown away."""
    from mind_tui.operations.demo.stage import staged

    live = _has_terminal() and not as_json
    note("Replaying a week of work through the pipeline...")
    with staged(live=live) as mind:
        if live:
            from mind_tui.screens.app import run

            _leave(run(mind, demo=True))
        else:
            _print_inbox(mind, everywhere=True, as_json=as_json)


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _leave(summary: str) -> None:
    if summary:
        say(summary)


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
