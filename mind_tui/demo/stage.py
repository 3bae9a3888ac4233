"""A throwaway store with the demo in it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from mind_tui.demo import skills, society
from mind_tui.demo.week import replay
from mind_tui.mind import Mind

# No download and no process that outlives the demo.
_ALONE = {"MIND_SEMANTIC": "off", "MIND_DAEMON": "off"}


@contextmanager
def staged(live: bool = False) -> Iterator[Mind]:
    """With `live`, scripted clients go on working until the block ends."""
    with TemporaryDirectory(prefix="mind-demo-") as scratch:
        folder = Path(scratch).resolve()
        with Mind.open(folder / "home", project=folder / "shop-api", environ=_ALONE) as mind:
            week = replay(mind, folder, time.time())
            with skills.told(mind, week, live):
                society.set_the_scene(mind, week.shop, week.now)
                with society.carrying_on(mind, week.shop) if live else nullcontext():
                    yield mind
