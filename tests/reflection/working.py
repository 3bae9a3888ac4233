"""Work and requests through the real pipeline, for tests of the society."""

import itertools
import time

from mind_tui.domain.items import HUMAN, Kind
from mind_tui.domain.review import Proposal
from mind_tui.domain.work import Event, Role

QUESTION = "how did we add a migration last time?"
"""It gets the episodes on migrations, which a plain task would not."""

_numbers = itertools.count()


def remember(mind, text, kind=Kind.DIRECTIVE, everywhere=False):
    project_id = None if everywhere else mind.own_project().id
    item = mind.beliefs.verdicts.remember(Proposal(text, project_id, kind), HUMAN)
    if item.status != "accepted":
        item = mind.beliefs.verdicts.accept(item.id, HUMAN, anyway="known")
    return item.id


def work(mind, goal, *, code=0, files=(), report="Done.", session=None, client="codex", at=None):
    """One whole episode: a request, perhaps an edit, a test run and a report."""
    session, at = session or f"session-{next(_numbers)}", at or time.time()
    steps = [
        {"role": Role.HUMAN, "text": goal},
        *([{"role": Role.TOOL, "text": "", "tool": "edit", "files": files}] if files else []),
        {"role": Role.TOOL, "text": "ran", "tool": "shell", "command": "pytest", "exit_code": code},
        {"role": Role.AGENT, "text": report},
    ]
    events = [
        Event(client, session, f"v{next(_numbers)}", at + n / 1000, cwd=mind.folder, **step)
        for n, step in enumerate(steps)
    ]
    mind.capture.record(events)
    mind.capture.close_session(client, session)


def settle(mind, now=None):
    for part in (mind.learner, mind.recall):
        while part.pending():
            part.work()
    while mind.reflection.pending(now):
        mind.reflection.work(now)
    return mind.reflection.reflections(mind.project())


def ask(mind, action, budget=None, session=None):
    return mind.recall.context(action, mind.project(), budget, "codex", session)


def sent(context):
    return [decision.id for decision in context.trace.decisions if decision.included]


def overclaim(mind):
    """Codex reports three successes that programs contradict, which is a pattern."""
    for name in ("login", "search", "upload"):
        work(mind, f"fix {name}", code=1, files=("a.py",), report="Fixed. All tests pass.")


def hearsay(mind):
    """That, and an answer to QUESTION which rests on its word alone."""
    overclaim(mind)
    work(mind, "add a migration for users", code=None, files=("users.sql",))
    settle(mind)


def many_rules(mind):
    """Twelve that have nothing to do with each other, or with any action."""
    trees = "alder birch cedar elm fir hazel larch maple oak pine rowan willow"
    return [remember(mind, f"Treat {name} timber with {name}-oil twice.") for name in trees.split()]
