import itertools
import json
import shlex
import time

import pytest

from mind_tui import config
from mind_tui.admin.settings import change
from mind_tui.domain.work import Event, Role
from mind_tui.learning.learner import Learner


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


class Model:
    """A script that keeps its requests and prints what it is told to."""

    def __init__(self, folder, cli, mind):
        self.folder, self.cli, self.mind = folder, cli, mind
        folder.mkdir()
        place = shlex.quote(str(folder))
        self.command = f'cat > {place}/$(ls {place} | wc -l | tr -d " ").in; cat {place}/reply'
        self.will_say([])

    def will_say(self, reply):
        (self.folder / "reply").write_text(reply if isinstance(reply, str) else json.dumps(reply))

    def turn_on(self, setting=None):
        change(self.mind.home, "extractor_command", setting or self.command)
        self.mind.learner = Learner(self.mind.store, config.load(self.mind.home))

    def extract(self, *reply, flags=()):
        self.will_say(list(reply))
        report = self.cli("extract", "--use", self.command, "--yes", "--json", *flags).json
        change(self.mind.home, "extractor_command", None)
        return report

    @property
    def requests(self):
        files = sorted(self.folder.glob("*.in"), key=lambda file: int(file.stem))
        return [file.read_text() for file in files]

    @property
    def heard(self):
        """As a script of the first release reads its input."""
        lines = (line for text in self.requests for line in text.splitlines())
        return [(m["from"], m["text"]) for m in map(json.loads, filter(is_object, lines))]


def is_object(line):
    return line.startswith("{")


@pytest.fixture
def model(tmp_path, cli, mind):
    return Model(tmp_path / "model", cli, mind)


@pytest.fixture
def work(mind, folder):
    return Work(mind, folder)


@pytest.fixture
def mine(work, mind):
    """mine(session, ...): the skills once these have ended. "$ command" is one that passed."""
    from mind_tui.skills.content import from_body

    def record(*sessions):
        for steps in sessions:
            spelt = [(s[2:], 0, "ok") if s[:2] == "$ " else s for s in steps]
            mind.capture.close_session("codex", work.record(*spelt))
        work.learn()
        skills = sorted(work.cards("is:skill"), key=lambda item: item.number)
        return [from_body(item.body) for item in skills]

    return record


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
