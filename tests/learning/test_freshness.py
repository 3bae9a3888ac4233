import subprocess
import time

import pytest

from mind_tui.background import finish
from mind_tui.beliefs.cited_files import cited_files
from mind_tui.domain.items import HUMAN, Actor, Flag, Kind
from mind_tui.domain.review import Proposal

DAY = 86_400
ASK = "where are the retries configured"
FACT = "The retries are configured in src/net.py."


@pytest.fixture
def folder(make_repo, monkeypatch):
    root = make_repo("shop", files={"src/net.py": "RETRY_LIMIT = 3\n" + "# filler\n" * 100})
    monkeypatch.chdir(root)
    return root


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def test_paths_are_told_from_urls_patterns_and_quotations():
    text = 'See `./src/a.py:12`, Makefile, https://x.io/b.js, /etc/c.conf, src/*.ts and "no d.py".'
    assert cited_files(text) == ("src/a.py", "Makefile")


@pytest.mark.parametrize("remembered_on", ["feature", "main"])
def test_a_belief_about_another_branchs_file_is_withheld_here(mind, folder, believe, remembered_on):
    git(folder, "checkout", "-qb", "feature")
    (folder / "src/backoff.py").write_text("x = 1\n")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Add backoff")
    git(folder, "checkout", "-q", remembered_on)
    item = believe("The retries are configured in src/backoff.py.", "observation")
    git(folder, "checkout", "-q", "main")
    finish(mind, revalidate=True)
    context = mind.context(ASK)
    assert item.text not in context.text
    assert "not in this working tree" in context.trace.decisions[0].reason
    git(folder, "checkout", "-q", "feature")
    assert item.text in mind.context(ASK).text
    assert Flag.STALE not in mind.beliefs.get(item.id).flags


def test_a_deleted_file_withholds_the_fact_and_sends_it_back(mind, folder, believe):
    item = believe(FACT, "observation")
    git(folder, "rm", "src/net.py")
    git(folder, "commit", "-qm", "Remove")
    assert FACT not in mind.context(ASK).text
    finish(mind, revalidate=True)
    assert mind.beliefs.get(item.id).stale_reason == "`src/net.py` has left the code"


def test_a_changed_file_stales_a_fact_until_the_person_revalidates(work, mind, folder, believe):
    fact = believe(FACT, "observation")
    rule = believe("Ask me before touching src/net.py.", "directive")
    (folder / "src/net.py").write_text("RETRY_LIMIT = 5\n")
    assert "stale" in mind.context(ASK).text
    mind.learner.upkeep.work()
    assert [item.id for item in work.cards("is:stale")] == [fact.id] != [rule.id]
    mind.beliefs.verdicts.revalidate(fact.id, HUMAN)
    mind.learner.upkeep.work()
    assert work.cards("is:stale") == []


def test_a_change_far_from_what_the_fact_names_does_not_stale_it(work, mind, folder, believe):
    believe("RETRY_LIMIT in src/net.py is 3.", "observation")
    with (folder / "src/net.py").open("a") as file:
        file.write("TIMEOUT = 10\n")
    mind.learner.upkeep.work()
    assert work.cards("is:stale") == []


@pytest.mark.parametrize("rule", ["Never commit config/secrets.yaml.", "Use Node.js for scripts."])
def test_a_rule_needs_no_file_that_never_was(mind, believe, rule):
    believe(rule, "directive")
    assert rule in mind.context("anything").text


@pytest.mark.parametrize(
    ("kind", "days", "sent"),
    [(Kind.OBSERVATION, 1, True), (Kind.OBSERVATION, 30, False), (Kind.DIRECTIVE, 30, True)],
)
def test_a_passing_state_is_dated_and_then_withheld(mind, project, kind, days, sent):
    then = time.time() - days * DAY
    proposal = Proposal("PR 12 is pending.", project.id, kind)
    item = mind.beliefs.proposals.propose(proposal, Actor("codex"), now=then).item
    mind.beliefs.verdicts.accept(item.id, HUMAN, anyway="seen", now=then)
    text = mind.context("what about PR 12").text
    assert ("PR 12" in text) is sent
    assert (time.strftime("as of %Y-%m-%d", time.localtime(then)) in text) is sent
