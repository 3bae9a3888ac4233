"""Work that can wait. Motives choose which job takes the next step."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from mind_tui.beliefs import expiry
from mind_tui.capture.spool import Spool
from mind_tui.errors import StoreError
from mind_tui.mind import Mind
from mind_tui.society import motives
from mind_tui.society.motives import Motive
from mind_tui.store.write_lock import WriteThrottle


class BackgroundJob(NamedTuple):
    motive: Motive
    pending: Callable[[], int]
    work: Callable[[], int]


_turns_waited: "WeakKeyDictionary[Mind, Counter[str]]" = WeakKeyDictionary()


def jobs(
    mind: Mind, vectors: bool = True, comparisons: bool = True, lookups: bool = True
) -> dict[str, BackgroundJob]:
    learner, upkeep = mind.learner, mind.learner.upkeep
    compare = BackgroundJob(Motive.UNCOMPARED, learner.pending_comparisons, learner.compare)
    look_up = BackgroundJob(Motive.STALE, upkeep.names.pending, upkeep.names.work)
    return {
        "learn": BackgroundJob(Motive.BACKLOG, learner.pending, learner.work),
        "index": BackgroundJob(
            Motive.EMBEDDINGS, mind.recall.pending, partial(mind.recall.work, vectors)
        ),
        **({"compare": compare} if comparisons else {}),
        "check": BackgroundJob(Motive.STALE, upkeep.pending, upkeep.work),
        **({"look up": look_up} if lookups else {}),
        "reflect": BackgroundJob(Motive.UNREFLECTED, mind.reflection.pending, mind.reflection.work),
    }


def step(
    mind: Mind, *, vectors: bool = True, comparisons: bool = True, lookups: bool = True
) -> bool:
    """Do one piece of work. False when there was none.

    Embedding memories and comparing wordings are most of the work, and make no card.
    """
    if expiry.catch_up(mind.store):
        return True
    # Every job reads episodes, so what has been captured comes before any of them.
    if Spool(mind.home).drain(mind.store, mind.config):
        return True
    if mind.capture.pending() and mind.capture.work():
        return True
    waited = _turns_waited.setdefault(mind, Counter())
    offered = jobs(mind, vectors, comparisons, lookups)
    due = {name: (job, n) for name, job in offered.items() if (n := job.pending())}
    urgencies: dict[str, float] = {
        job.motive: motives.urgency(amount, waited[name]) for name, (job, amount) in due.items()
    }
    for name, _ in motives.rank(urgencies, {name: motives.EFFECTS[name] for name in due}):
        waited.update(due.keys())
        waited[name] = 0
        if due[name][0].work():
            return True
    return bool(
        mind.beliefs.duplicates.subjects.due() and mind.beliefs.duplicates.subjects.catch_up()
    )


def catch_up(mind: Mind, seconds: float) -> None:
    """For a short-lived reader that cannot count on a daemon having done the work."""
    deadline = time.monotonic() + seconds
    with suppress(StoreError):
        # One search of a large repository could outlast its timeout.
        while time.monotonic() < deadline and step(mind, lookups=False):
            pass


def finish(mind: Mind, *, revalidate: bool = False) -> None:
    """Work until nothing is pending. `revalidate` looks for stale beliefs even if not yet due."""
    throttle = WriteThrottle()
    while step(mind):
        throttle.pause_if_due()
    if revalidate:
        mind.learner.upkeep.work()
        finish(mind)
