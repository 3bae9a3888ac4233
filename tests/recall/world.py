"""Fills a store through the real pipeline, in few words."""

import itertools
import re
import time

from mind_tui.domain.items import HUMAN, Actor, Kind
from mind_tui.domain.review import Proposal
from mind_tui.domain.work import Event, Role

CLIENT = "claude-code"


def ids(text):
    """The ids that a context holds, in order."""
    return re.findall(r"^\[([bse]\d+) ", text, re.MULTILINE)


class World:
    def __init__(self, mind, folder):
        self.mind, self.folder, self.project = mind, folder, mind.own_project()
        self._count = itertools.count(1)

    def believe(self, text, kind=Kind.DIRECTIVE, *, everywhere=False, now=None, **more):
        proposal = Proposal(text, None if everywhere else self.project.id, kind, **more)
        item = self.mind.beliefs.verdicts.remember(proposal, HUMAN, now=now)
        if item.status != "accepted":
            item = self.mind.beliefs.verdicts.accept(item.id, HUMAN, anyway="seen it", now=now)
        return item

    def fact(self, text, **more):
        return self.believe(text, Kind.OBSERVATION, **more)

    def propose(self, text, kind=Kind.HYPOTHESIS):
        by = HUMAN if kind.is_personal else Actor(CLIENT)
        return self.mind.beliefs.proposals.propose(Proposal(text, self.project.id, kind), by).item

    def work(self, goal, *runs, report="", files=(), session=None, settle=True):
        """One episode. Each run is a command, its exit code, and perhaps its output."""
        number = next(self._count)
        name = session or f"session-{self.project.id}-{number}"
        steps = [{"role": Role.HUMAN, "text": goal}]
        if files:
            steps.append({"role": Role.TOOL, "text": "", "tool": "Edit", "files": tuple(files)})
        for command, code, *output in runs:
            ran = {"tool": "Bash", "command": command, "exit_code": code}
            steps.append({"role": Role.TOOL, "text": "".join(output), **ran})
        if report:
            steps.append({"role": Role.AGENT, "text": report})
        start, cwd = time.time() - 3600 + number, str(self.folder)
        self.mind.capture.record(
            Event(CLIENT, name, f"{number}.{place}", start + place / 100, cwd=cwd, **step)
            for place, step in enumerate(steps)
        )
        self.mind.capture.close_session(CLIENT, name)
        if settle:
            self.settle()

    def settle(self):
        for part in (self.mind.capture, self.mind.learner, self.mind.recall):
            while part.work():
                pass

    def context(self, action, budget=None, session=None, client=CLIENT, **more):
        return self.mind.recall.context(action, self.project, budget, client, session, **more)

    def search(self, query, limit=10, **more):
        return self.mind.recall.search(query, self.project, limit, **more)

    def found(self, query, **more):
        return [hit.id for hit in self.search(query, **more)]

    def fate(self, context, memory_id):
        why = self.mind.recall.why
        return why.decision(why.trace(context.request), memory_id)
