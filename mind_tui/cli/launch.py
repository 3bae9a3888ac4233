"""Starting the console, on the real store or on the demo's."""

import sys
from pathlib import Path

from mind_tui.cli import after_upgrade
from mind_tui.language.display import visible
from mind_tui.mind import Mind

REPLAYING = "Replaying a week of work through the pipeline..."


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def show_console(project: Path | None) -> None:
    from mind_tui.screens.app import DemoWanted, run

    after_upgrade.catch_up(tell=False)  # the console does
    with Mind.open(project=project) as mind:
        if mind.config.semantic and mind.config.daemon:
            from mind_tui.wire.embedder import DaemonEmbedder

            mind.embedder = DaemonEmbedder(str(mind.home), mind.config.model, start=True)
        try:
            _leave(run(mind, project=mind.own_project() if project else None))
            return
        except DemoWanted:
            pass
    show_demo()


def show_demo() -> None:
    from mind_tui.demo.stage import staged
    from mind_tui.screens.app import run

    print(REPLAYING, file=sys.stderr)
    with staged(live=True) as mind:
        _leave(run(mind, demo=True))


def _leave(summary: str) -> None:
    if summary:
        print(visible(summary))
