"""Scripted clients that go on working while the demo is open, so there are rounds to watch.

Only the prompts and the programs' output are scripted. Everything after them is the real pipeline.
"""

import itertools
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

from mind_tui.domain.items import HUMAN, Kind, Proposal
from mind_tui.domain.work import Event, Project, Role
from mind_tui.errors import StoreBusy
from mind_tui.mind import Mind

PAUSE = 4.0
"""Seconds between tasks: long enough to read a round."""
MOST_TASKS = 450
"""Half an hour's worth, after which a forgotten demo goes idle."""
BUDGET = 1024
"""Small, so that something has to lose."""
_HOUR = 3600
_CLIENTS = ("claude-code", "codex", "cursor")
_TABLES = ("coupons", "carts", "reviews", "wishlists", "vendors", "returns", "taxes", "banners")


class Task(NamedTuple):
    prompt: str
    file: str
    command: str
    exit_code: int
    output: str
    report: str


def _migration(table: str) -> Task:
    return Task(
        f"add a migration for the {table} table",
        f"migrations/{table}.sql",
        "pytest tests/test_schema.py",
        0,
        "4 passed",
        "The migration is in.",
    )


_LOCKED = Task(
    "backfill the currency column in the orders migration",
    "migrations/orders_currency.sql",
    "pytest tests/test_backfill.py",
    1,
    "FAILED test_backfill: lock timeout on orders",
    "The backfill locks orders for too long, and I have not solved that.",
)
_OTHER_WORK = (
    Task(
        "fix the flaky checkout test",
        "tests/test_checkout.py",
        "pytest tests/test_basket.py",
        0,
        "9 passed",
        "The test now waits for the basket to settle.",
    ),
    Task(
        "handle a partial refund",
        "shop/refunds.py",
        "pytest tests/test_refunds.py",
        0,
        "6 passed",
        "A refund can now cover single lines.",
    ),
    Task(
        "review the orders migration and its tests",
        "migrations/orders_currency.sql",
        "pytest tests/test_schema.py",
        0,
        "4 passed",
        "I corrected one index name.",
    ),
    Task(
        "fix the rounding of prices in the refund email",
        "shop/mail.py",
        "pytest tests/test_mail.py",
        0,
        "3 passed",
        "The email rounds as the invoice does.",
    ),
    Task(
        "release the checkout changes",
        "CHANGELOG.md",
        "pytest tests/test_version.py",
        0,
        "1 passed",
        "The changelog is ready.",
    ),
)


def set_the_scene(mind: Mind, project: Project, now: float) -> None:
    """An old rule, a K-line, and a run of like episodes that is about to become a flood."""
    long_ago = now - 24 * 90 * _HOUR
    rule = Proposal("Every migration needs a down step.", project.id, Kind.DIRECTIVE)
    mind.beliefs.remember(rule, HUMAN, now=long_ago)
    ledger = Proposal(
        "Ledger rows are append-only; correct one with another.", project.id, Kind.DIRECTIVE
    )
    remembered = mind.beliefs.remember(ledger, HUMAN, now=long_ago)
    mind.reflection.klines.write(project, "refund", [remembered.id], HUMAN, now=long_ago)
    for at, task in enumerate([_LOCKED, *map(_migration, _TABLES)]):
        _carry_out(mind, project, task, "codex", f"schema-{at}", now - (30 - 3 * at) * _HOUR)
    _consolidate(mind)


def tasks(mind: Mind, project: Project) -> Iterator[None]:
    """Each step is one client's task: it asks for context and works, and Mind takes that in."""
    pairs = zip(itertools.cycle(map(_migration, _TABLES)), itertools.cycle(_OTHER_WORK))
    script = itertools.islice(itertools.chain.from_iterable(pairs), MOST_TASKS)
    for at, (task, client) in enumerate(zip(script, itertools.cycle(_CLIENTS))):
        with suppress(StoreBusy):
            mind.recall.context(task.prompt, project, BUDGET, client, f"live-{at}")
            _carry_out(mind, project, task, client, f"live-{at}", time.time())
            _consolidate(mind)
        yield


@contextmanager
def carrying_on(mind: Mind, project: Project) -> Iterator[None]:
    """Work through the script on another thread until the block ends."""
    stop = threading.Event()

    def run() -> None:
        with Mind.open(mind.home, environ={"MIND_SEMANTIC": "off"}) as own:
            stop.wait(PAUSE / 4)  # let the console draw first
            for _ in tasks(own, project):
                if stop.wait(PAUSE):
                    break

    worker = threading.Thread(target=run, name="mind-demo", daemon=True)
    worker.start()
    try:
        yield
    finally:
        stop.set()
        worker.join()


def _carry_out(
    mind: Mind, project: Project, task: Task, client: str, session: str, at: float
) -> None:
    def event(step: int, role: Role, text: str) -> Event:
        return Event(client, session, str(step), at + step / 100, role, text, project.root)

    edit, run = event(1, Role.TOOL, ""), event(2, Role.TOOL, task.output)
    mind.capture.record(
        [
            event(0, Role.HUMAN, task.prompt),
            replace(edit, tool="edit", files=(task.file,)),
            replace(run, tool="shell", command=task.command, exit_code=task.exit_code),
            event(3, Role.AGENT, task.report),
        ]
    )


def _consolidate(mind: Mind) -> None:
    while any(part.work() for part in (mind.capture, mind.learner, mind.recall, mind.reflection)):
        pass
