import pytest

from mind_tui.domain.items import HUMAN, Actor, Kind, Source
from mind_tui.domain.review import Proposal, Testimony


@pytest.fixture
def propose(mind, project):
    """propose("text"): a candidate that the person said in a session. Returns its id."""

    def make(text, kind=Kind.DIRECTIVE, actor=HUMAN, **fields):
        fields.setdefault("project_id", project.id)
        fields.setdefault("evidence", (Testimony(Source.HUMAN, text),))
        return mind.beliefs.proposals.propose(Proposal(text, kind=kind, **fields), actor).item.id

    return make


@pytest.fixture
def guess(propose):
    """A client's hypothesis, with only its own word behind it."""

    def make(text="Redis causes the checkout race condition."):
        report = (Testimony(Source.SELF_REPORT, "added a lock, seems fixed"),)
        return propose(text, Kind.HYPOTHESIS, Actor("codex"), evidence=report)

    return make


@pytest.fixture
def remember(mind, project):
    def make(text, **fields):
        fields.setdefault("project_id", project.id)
        return mind.beliefs.verdicts.remember(
            Proposal(text, kind=Kind.DIRECTIVE, **fields), HUMAN
        ).id

    return make


@pytest.fixture
def three(propose):
    rules = (
        "Store money as integer cents.",
        "Write commits in English.",
        "Deploy on weekdays only.",
    )
    return [propose(rule) for rule in rules]


@pytest.fixture
def status(mind):
    return lambda *ids: [mind.beliefs.get(id).status.value for id in ids]
