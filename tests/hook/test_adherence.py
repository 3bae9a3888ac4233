"""What became of a rule in the sessions that were sent it, through the real hook."""

import time

import pytest

from mind_tui import background
from mind_tui.domain.durations import DAY
from mind_tui.store.traces import Traces

RULE = "Never mock the database in tests."


@pytest.fixture
def counts(mind):
    def read(id="b1"):
        background.finish(mind)
        return mind.adherence.of(mind.beliefs.get(id))

    return read


@pytest.fixture
def session(hook):
    """session(name, *prompts): Claude Code starts, and answers each prompt."""

    def run(name, *prompts):
        hook("claude-code", "SessionStart", session_id=name, source="startup")
        for prompt in prompts:
            hook("claude-code", "UserPromptSubmit", session_id=name, prompt=prompt)
            hook("claude-code", "Stop", session_id=name, last_assistant_message="Done.")

    return run


def test_a_session_counts_once_with_its_subagents_and_compactions(cli, hook, session, counts):
    cli("remember", RULE)
    session("s1", "add an orders table")
    assert RULE in str(hook("claude-code", "SubagentStart", agent_id="a1", agent_type="Explore"))
    assert RULE in str(hook("claude-code", "SessionStart", source="compact"))
    session("s2")
    cli("context", "add a test")
    found = counts()
    assert [each.session for each in found.deliveries] == ["s1", "s2"]
    assert (found.sent, found.recorded, found.lapsed) == (2, 1, 0)


def test_counts_outlive_the_traces(cli, mind, session, counts):
    cli("remember", RULE)
    session("s1", "add an orders table")
    with mind.store.writing():
        Traces(mind.store).expire(time.time() + DAY, 100)
    assert Traces(mind.store).count(None) == 0
    assert counts().sent == 1


def test_a_rule_in_the_clients_own_file_counts_as_loaded(cli, folder, hook, counts):
    cli("remember", RULE)
    (folder / "CLAUDE.md").write_text(f"- {RULE}\n")
    assert RULE not in str(hook("claude-code", "SessionStart", source="startup"))
    assert RULE in str(hook("codex", "SessionStart", source="startup"))
    assert (counts().sent, counts().loaded) == (2, 1)
