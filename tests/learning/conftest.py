import itertools
import time

import pytest

from mind_tui.domain.work import Event, Role


class Work:
    """Records sessions in a folder and lets the learner catch up."""

    def __init__(self, mind, folder):
        self.mind, self.folder = mind, folder
        self.clock = time.time() - 3600
        self._ids = itertools.count(1)

    def record(self, *steps, session=None, folder=None):
        """A step is a prompt, ("agent", text), ("edit", file) or (command, exit code, output)."""
        session = session or f"s{next(self._ids)}"
        self.mind.capture.record([self._event(step, session, folder) for step in steps])
        return session

    def learn(self, now=None):
        while self.mind.learner.pending():
            assert self.mind.learner.work(now)

    def session(self, *steps, **where):
        session = self.record(*steps, **where)
        self.learn()
        return session

    def cards(self, query="is:candidate"):
        return self.mind.beliefs.find(query, None, everywhere=True)

    def _event(self, step, session, folder):
        self.clock += 1
        head = ("codex", session, f"v{next(self._ids)}", self.clock)
        cwd = str(folder or self.folder)
        if isinstance(step, str):
            return Event(*head, Role.HUMAN, step, cwd)
        if step[0] == "agent":
            return Event(*head, Role.AGENT, step[1], cwd)
        if step[0] == "edit":
            return Event(*head, Role.TOOL, "", cwd, tool="Edit", files=(step[1],))
        command, code, output = (*step, "")[:3]
        return Event(*head, Role.TOOL, output, cwd, tool="Bash", command=command, exit_code=code)


@pytest.fixture
def work(mind, folder):
    return Work(mind, folder)


@pytest.fixture
def believe(mind):
    """believe(text, kind): an accepted belief of this project."""
    from mind_tui.domain.items import HUMAN, Kind, Status
    from mind_tui.domain.review import Proposal

    def accept(text, kind, project=None):
        scope = (project or mind.own_project()).id
        item = mind.beliefs.verdicts.remember(Proposal(text, scope, Kind(kind)), HUMAN)
        if item.status is Status.CANDIDATE:
            item = mind.beliefs.verdicts.accept(item.id, HUMAN, anyway="seen it")
        return item

    return accept
