"""Work that can wait. Motives choose which job takes the next step."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from mind_tui.capture.spool import Spool
from mind_tui.errors import StoreError
from mind_tui.mind import Mind
from mind_tui.society import motives
from mind_tui.society.motives import Motive
from mind_tui.store.pacing import Pacer


class Job(NamedTuple):
    motive: Motive
    pending: Callable[[], int]
    work: Callable[[], int]


_turns_waited: "WeakKeyDictionary[Mind, Counter[str]]" = WeakKeyDictionary()


def jobs(mind: Mind, vectors: bool = True) -> dict[str, Job]:
    upkeep = mind.learner.upkeep
    return {
        "learn": Job(Motive.BACKLOG, mind.learner.pending, mind.learner.work),
        "index": Job(Motive.EMBEDDINGS, mind.recall.pending, partial(mind.recall.work, vectors)),
        "check": Job(Motive.STALE, upkeep.pending, upkeep.work),
        "reflect": Job(Motive.UNREFLECTED, mind.reflection.pending, mind.reflection.work),
    }


def step(mind: Mind, vectors: bool = True) -> bool:
    """Do one short piece of work. False when there was none."""
    # Every job reads episodes, so what has been captured comes before any of them.
    if Spool(mind.home).drain(mind.store, mind.config):
        return True
    if mind.capture.pending() and mind.capture.work():
        return True
    waited = _turns_waited.setdefault(mind, Counter())
    due = {name: (job, n) for name, job in jobs(mind, vectors).items() if (n := job.pending())}
    urgencies: dict[str, float] = {
        job.motive: motives.urgency(amount, waited[name]) for name, (job, amount) in due.items()
    }
    for name, _ in motives.rank(urgencies, {name: motives.EFFECTS[name] for name in due}):
        waited.update(due.keys())
        waited[name] = 0
        if due[name][0].work():
            return True
    return bool(mind.beliefs.subjects.due() and mind.beliefs.subjects.catch_up())


def catch_up(mind: Mind, seconds: float) -> None:
    """For a short-lived reader that cannot count on a daemon having done the work."""
    deadline = time.monotonic() + seconds
    with suppress(StoreError):
        while time.monotonic() < deadline and step(mind):
            pass


def finish(mind: Mind, *, revalidate: bool = False, vectors: bool = True) -> None:
    """Work until nothing is pending. `revalidate` looks for stale beliefs even if not yet due.

    Without `vectors`, memories are not embedded, which is most of the work and makes no card.
    """
    pacer = Pacer()
    while step(mind, vectors):
        pacer.give_way()
    if revalidate:
        mind.learner.upkeep.work()
        finish(mind, vectors=vectors)
