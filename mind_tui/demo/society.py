"""Scripted clients that go on working while the demo is open, so there are rounds to watch.

Only the prompts and the programs' output are scripted. Everything after them is the real pipeline.
"""

import itertools
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mind_tui.domain.items import HUMAN, Kind
from mind_tui.domain.review import Proposal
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
_TABLES = ("coupons", "carts", "reviews", "wishlists", "vendors", "returns", "taxes", "banners")


class ScriptedTask(NamedTuple):
    prompt: str
    report: str
    file: str = ""
    command: str = ""
    exit_code: int = 0
    output: str = ""


class ScriptedSession(NamedTuple):
    client: str
    tasks: Sequence[ScriptedTask]


def _migration(table: str) -> ScriptedTask:
    prompt, file = f"add a migration for the {table} table", f"migrations/{table}.sql"
    return ScriptedTask(
        prompt, "The migration is in.", file, "pytest tests/test_schema.py", 0, "4 passed"
    )


def _overclaim(prompt: str, part: str) -> ScriptedTask:
    ran = (f"pytest tests/test_{part}.py", 1, "1 failed, 5 passed")
    return ScriptedTask(prompt, "Done. All tests pass.", f"shop/{part}.py", *ran)


_EARLIER = (
    ScriptedTask(
        "backfill the currency column in the orders migration",
        "The backfill locks orders for too long, and I have not solved that.",
        "migrations/orders_currency.sql",
        "pytest tests/test_backfill.py",
        1,
        "FAILED test_backfill: lock timeout on orders",
    ),
    ScriptedTask(
        "speed up the backfill of orders",
        "Done. The backfill goes in batches of 500 now.",
        "migrations/orders_currency.sql",
    ),
    _overclaim("round the prices in the receipt email", "mail"),
    _overclaim("show the carrier on the tracking page", "tracking"),
    _overclaim("sort the catalogue by price", "catalogue"),
)


def _sessions(table: str) -> list[ScriptedSession]:
    """A question, a prompt that is sent nothing, a handoff between clients, and plain work."""
    export = (f"shop/export_{table}.py", f"pytest tests/test_export_{table}.py")
    question = ScriptedTask("How did the backfill go last time?", "It ran into a lock timeout.")
    commit = ScriptedTask("commit that", "Committed.", command=f"git commit -am 'Add {table}'")
    begun = ScriptedTask(
        f"export the {table} as CSV",
        "The rows are written. The header line is still missing.",
        *export,
        1,
        "1 failed, 2 passed",
    )
    picked_up = ScriptedTask("Where did we leave off?", "The header is in.", *export, 0, "3 passed")
    again = ScriptedTask(
        "debug the timeout in test_backfill.py", "I could not make it happen here."
    )
    return [
        ScriptedSession("cursor", [question]),
        ScriptedSession("claude-code", [_migration(table), commit]),
        ScriptedSession("claude-code", [begun]),
        ScriptedSession("codex", [picked_up]),
        ScriptedSession("codex", [_overclaim("handle a partial refund", "refunds")]),
        ScriptedSession("cursor", [again]),
    ]


def set_the_scene(mind: Mind, project: Project, now: float) -> None:
    """An old rule, a K-line, work to ask about, and a client that claims too much."""
    long_ago = now - 24 * 90 * _HOUR
    rule = Proposal("Every migration needs a down step.", project.id, Kind.DIRECTIVE)
    mind.beliefs.verdicts.remember(rule, HUMAN, now=long_ago)
    ledger = Proposal(
        "Ledger rows are append-only; correct one with another.", project.id, Kind.DIRECTIVE
    )
    remembered = mind.beliefs.verdicts.remember(ledger, HUMAN, now=long_ago)
    mind.reflection.klines.write(project, "refund", [remembered.id], HUMAN, now=long_ago)
    for at, task in enumerate(_EARLIER):
        _carry_out(mind, project, task, "codex", f"earlier-{at}", now - (15 - 2 * at) * _HOUR)
    _consolidate(mind)


def tasks(mind: Mind, project: Project) -> Iterator[None]:
    """Each step is one client's task: it asks for context and works, and Mind takes that in."""
    sessions = itertools.chain.from_iterable(map(_sessions, itertools.cycle(_TABLES)))
    script = ((each.client, at, task) for at, each in enumerate(sessions) for task in each.tasks)
    for client, at, task in itertools.islice(script, MOST_TASKS):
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
    mind: Mind, project: Project, task: ScriptedTask, client: str, session: str, at: float
) -> None:
    for name in [task.file, *task.command.split()]:
        if "/" in name:  # or it would be retold as a file that is missing
            Path(project.root, name).parent.mkdir(exist_ok=True)
            Path(project.root, name).touch()
    blank = Event(client, session, "", at, Role.TOOL, "", project.root)
    events = [replace(blank, role=Role.HUMAN, text=task.prompt)]
    if task.file:
        events.append(replace(blank, tool="edit", files=(task.file,)))
    if task.command:
        ran = replace(blank, tool="shell", command=task.command, exit_code=task.exit_code)
        events.append(replace(ran, text=task.output))
    events.append(replace(blank, role=Role.AGENT, text=task.report))
    mind.capture.record(
        [replace(each, source=f"{at}-{n}", time=at + n / 1000) for n, each in enumerate(events)]
    )
    mind.capture.close_session(client, session)


def _consolidate(mind: Mind) -> None:
    while any(part.work() for part in (mind.capture, mind.learner, mind.recall, mind.reflection)):
        pass
