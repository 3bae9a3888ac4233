"""A stored request with chosen contents, so that a test does not depend on the ranking."""

import time

from mind_tui.domain.context import Decision, Fate, Request, Trace
from mind_tui.store.traces import Traces
from tests.recall.world import CLIENT


def send(world, action, sent, left_out=(), session="live", client=CLIENT, now=None):
    lines = [f"[{id} label] line of {id}" for id in sent]
    decisions = [
        Decision(id, Fate.SENT, "It fitted.", line, len(line), int(id[0] == "b"))
        for id, line in zip(sent, lines, strict=True)
    ]
    decisions += [Decision(id, Fate.SUPPRESSED, "It lost.", f"words of {id}") for id in left_out]
    head = (0, now or time.time(), world.project.id, client, session, action)
    request = Request(*head, 4096, sum(map(len, lines)), len(sent), 0, "text")
    with world.mind.store.writing():
        number = Traces(world.mind.store).add(Trace(request, "", tuple(decisions)), "", "", None)
    return f"r{number}"
