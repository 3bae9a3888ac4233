"""Whatever the command, what an upgrade has left to redact is done first, and the person told."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from mind_tui import config, home
from mind_tui.beliefs.authority import actor_of
from mind_tui.errors import MindError
from mind_tui.language.display import visible


def catch_up(*, tell: bool = True) -> None:
    """A store that cannot be opened is for the command itself to report."""
    from mind_tui.mind import Mind
    from mind_tui.store.database import FILE, Store
    from mind_tui.store.erasure_state import ErasureState

    if not Path(home.folder(), FILE).is_file():
        return
    with suppress(MindError, OSError):
        settings = config.load(home.folder())
        with Mind(Store(settings.home, busy_timeout=2.0), settings) as mind:
            if ErasureState(mind.store).needs_redaction and sys.stderr.isatty():
                print("Looking for secrets in what is stored. This happens once.", file=sys.stderr)
            lines = [*filter(None, [mind.catch_up()])]
            lines += mind.news() if tell and actor_of(os.environ).is_human else []
            sys.stderr.writelines(f"{visible(line)}\n" for line in lines)
