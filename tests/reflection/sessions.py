"""Weeks of sessions through the real pipeline, on a clock of their own."""

import itertools
import time

from mind_tui import background
from mind_tui.capture.projects import resolve
from mind_tui.domain.durations import DAY
from mind_tui.domain.items import HUMAN
from mind_tui.domain.review import Proposal
from mind_tui.domain.work import Event, Role

MOCKING = "Never mock the database in tests."
PUSHING = "Never run `git push --force`."


class Sessions:
    """`clock` is time_machine's, so that verdicts and background work keep the same time."""

    def __init__(self, mind, clock):
        self.mind, self.clock, self._numbers = mind, clock, itertools.count(1)

    def remember(self, text, everywhere=False, **fields):
        scope = None if everywhere else self.mind.own_project().id
        return self.mind.beliefs.verdicts.remember(Proposal(text, scope, **fields), HUMAN).id

    def run(self, *steps, times=1, folder=None, days=1.0):
        """A step is a prompt, ("edit", file), ("agent", text) or (command, exit code, output)."""
        for _ in range(times):
            self.clock.shift(days * DAY)
            self._one(steps or ("tidy up", ("edit", "app.py")), str(folder or self.mind.folder))
        background.finish(self.mind)

    def lapse(self, words="don't mock the database", times=1, file="app.py"):
        self.run("add an orders table", ("edit", file), ("agent", "Done."), words, times=times)

    def counts(self, id="b1"):
        background.finish(self.mind)
        return self.mind.adherence.of(self.mind.beliefs.get(id))

    def reflections(self):
        background.finish(self.mind)
        return self.mind.reflection.reflections(None, everywhere=True)

    def to_decide(self):
        background.finish(self.mind)
        return self.mind.reflection.to_decide(None)

    def _one(self, steps, folder):
        mind, name = self.mind, f"s{next(self._numbers)}"
        project = resolve(mind.store, folder)
        mind.recall.context("", project, None, "codex", name)
        for step in (*steps, ("agent", "Finished.")):
            self.clock.shift(20)
            head = ("codex", name, f"v{next(self._numbers)}", time.time())
            if isinstance(step, str):
                mind.recall.context(step, project, None, "codex", name)
                event = Event(*head, Role.HUMAN, step, folder)
            elif step[0] == "agent":
                event = Event(*head, Role.AGENT, step[1], folder)
            elif step[0] == "edit":
                event = Event(*head, Role.TOOL, "", folder, tool="Edit", files=step[1:])
            else:
                command, code, output = (*step, "")[:3]
                event = Event(*head, Role.TOOL, output, folder, "Bash", command, code)
            mind.capture.record([event])
        mind.capture.close_session("codex", name)
        self.clock.shift(2 * 3600)
