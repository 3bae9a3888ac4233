"""What became of a rule in the sessions that were sent it, through the real hook."""

import time

import pytest
from peewee import SqliteDatabase

from mind_tui import Mind, background
from mind_tui.domain.durations import DAY
from mind_tui.domain.items import HUMAN
from mind_tui.store.migrations.upgrade import upgrade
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


SAID_AGAIN = ["don't mock the database", "I told you: never mock the database in tests", RULE]


@pytest.mark.parametrize("words", SAID_AGAIN)
def test_a_remembered_rule_that_is_said_again_counts_once_a_session(cli, session, counts, words):
    cli("remember", RULE)
    session("s1", "add an orders table", words, words)
    session("s2", "add a test for the database")
    assert (counts().sent, counts().repeated) == (2, 1)
    shown = cli("show", "b1", "--json").json["adherence"]
    assert (shown["sent"], shown["repeated"], shown["broken"]) == (2, 1, None)
    assert [(each["kind"], each["session"]) for each in shown["lapses"]] == [("repeated", "s1")]
    told = "Sent to 2 sessions: said again in 1. Mind cannot see it broken without a guard."
    assert told in " ".join(cli("show", "b1").out.split())
    assert cli("list", "is:live -is:accepted", "--json").json == []


@pytest.mark.parametrize("semantic", [False, pytest.param(True, marks=pytest.mark.model)])
def test_it_counts_in_other_words_too(cli, session, semantic):
    cli("remember", "Always add a test for new behaviour.")
    session("s1", "add an orders table", "can we add a test?")
    session("s2", "add an orders table", "run the tests")
    with Mind.open(semantic=semantic) as mind:
        background.finish(mind)
        assert (mind.embedder is not None) == semantic
        assert [each.session for each in mind.adherence.of(mind.beliefs.get("b1")).lapses] == ["s1"]


def test_a_wrong_count_is_taken_back_with_its_evidence(cli, session, counts):
    cli("remember", RULE)
    session("s1", "add an orders table", SAID_AGAIN[0])
    assert counts().repeated == 1
    evidence = cli("show", "b1", "--json").json["provenance"]["supporting"]
    assert (
        cli("evidence", "remove", next(each["id"] for each in evidence if each["event"])).code == 0
    )
    assert counts().repeated == 0
    cli("undo")
    assert counts().repeated == 1


def test_an_echo_of_the_context_does_not_count(cli, hook, session, counts):
    cli("remember", RULE)
    sent = hook("claude-code", "SessionStart", source="startup")
    context = sent["hookSpecificOutput"]["additionalContext"]
    hook("claude-code", "Stop", last_assistant_message=f"I will follow this. {RULE}")
    for at, echo in enumerate((context, f"[b1 directive] {RULE}", f"My notes say: {RULE}")):
        session(f"echo-{at}", echo, echo)
    assert (counts().sent, counts().lapsed) == (4, 0)


def test_the_words_that_taught_it_do_not_count_but_later_ones_there_do(cli, hook, session, counts):
    session("s1", f"Add an orders table. {RULE}")
    counts()
    cli("accept", "b1")
    session("s1", "now add an index")
    assert (counts().sent, counts().repeated) == (1, 0)
    session("s1", SAID_AGAIN[0])
    assert counts().repeated == 1
    assert len(cli("show", "b1", "--json").json["provenance"]["supporting"]) == 1


def test_words_that_come_with_the_first_sending_do_not_count(cli, hook, counts):
    cli("remember", RULE)
    hook("claude-code", "UserPromptSubmit", prompt="add a table, and never mock the database")
    assert (counts().sent, counts().repeated) == (1, 0)


def test_a_guard_shows_breaking_before_it_by_its_firing_and_on_a_retry(cli, hook, session, counts):
    def push(name, event):
        call = {"tool_name": "Bash", "tool_input": {"command": "git push --force"}}
        return hook("claude-code", event, session_id=name, tool_use_id=name, **call)

    cli("remember", "Never force-push.")
    for name in ("before", "stopped", "retried", "clean"):
        session(name, "ship it")
    push("before", "PostToolUse")
    push("never-sent", "PostToolUse")
    assert not counts().sees_breaking
    assert cli("guard", "add", "b1", "--command", "git push*--force*", "--yes").code == 0
    assert counts().broken == 1
    assert "deny" in str(push("stopped", "PreToolUse"))
    push("retried", "PreToolUse")
    push("retried", "PostToolUse")
    assert [(each.session, each.kind) for each in counts().lapses] == [
        *(("before", "breached"), ("stopped", "stopped")),
        *(("retried", "stopped"), ("retried", "breached")),
    ]
    assert "broken in 3" in cli("show", "b1").out
    cli("undo")
    assert counts().broken == 2


def test_a_learned_pitfall_that_recurs_is_broken(sessions, mind):
    slip = ("pytest", 1, "E  KeyError: 'TZ'"), ("TZ=UTC pytest", 0)
    sessions.run("check it", *slip, times=2)
    [card] = mind.beliefs.find('"Without" is:candidate', None, everywhere=True)
    mind.beliefs.verdicts.accept(card.id, HUMAN)
    sessions.run("run pytest, mind the TZ", *slip)
    found = sessions.counts(card.id)
    assert (found.sent, found.broken, found.lapses[0].kind) == (1, 1, "recurred")


def test_the_failure_that_a_pitfall_arrives_with_is_no_recurrence(sessions, mind, hook):
    slip = ("pytest", 1, "E  KeyError: 'TZ'"), ("TZ=UTC pytest", 0)
    sessions.run("check it", *slip, times=2)
    [card] = mind.beliefs.find('"Without" is:candidate', None, everywhere=True)
    mind.beliefs.verdicts.accept(card.id, HUMAN)
    hook("claude-code", "UserPromptSubmit", prompt="carry on with the invoices")
    for at in range(2):
        call = {"tool_name": "Bash", "tool_use_id": f"t{at}", "tool_input": {"command": "pytest"}}
        hook("claude-code", "PostToolUseFailure", **call, error="Exit code 1\nE  KeyError: 'TZ'")
        call |= {"tool_use_id": f"u{at}", "tool_input": {"command": "TZ=UTC pytest"}}
        hook("claude-code", "PostToolUse", **call, tool_response={"stdout": "1 passed"})
    assert (sessions.counts(card.id).sent, sessions.counts(card.id).broken) == (1, 0)


def test_counts_survive_a_prune_and_an_export(sessions, cli, tmp_path, elsewhere):
    sessions.remember(RULE)
    sessions.lapse()
    sessions.run(days=100)
    before = cli("show", "b1", "--json").json["adherence"]
    assert cli("prune", "--older-than", "30d", "--yes").code == 0
    cli("export", tmp_path / "all.jsonl")
    elsewhere("restored")
    cli("import", tmp_path / "all.jsonl")
    assert cli("show", "b1", "--json").json["adherence"] == before
    assert (before["sent"], before["repeated"]) == (2, 1)


def test_a_client_sees_no_other_projects_lapses(sessions, cli, tmp_path, monkeypatch):
    sessions.remember(RULE, everywhere=True)
    sessions.lapse()
    (blog := tmp_path / "blog").mkdir()
    sessions.run(folder=blog)
    monkeypatch.setenv("CLAUDECODE", "1")
    shown = cli("show", "b1", "--json", "--project", blog).json["adherence"]
    assert (shown["sent"], shown["lapses"]) == (1, [])


def test_the_trend_counts_sessions_by_week_and_project(sessions, cli, tmp_path):
    sessions.remember(RULE, everywhere=True)
    sessions.lapse(times=2)
    sessions.run(days=14)
    (blog := tmp_path / "blog").mkdir()
    sessions.run(folder=blog)
    assert cli("society", "trend", "--json").json == [
        {"monday": "2026-01-05", "sessions": 2, "repeated": 2, "broken": 0, "lapsed": 2},
        {"monday": "2026-01-19", "sessions": 1, "repeated": 0, "broken": 0, "lapsed": 0},
    ]
    assert cli("society", "trend", "--all", "--json").json[1]["sessions"] == 2
    assert "2 (100%)" in cli("society", "trend").out


def test_an_upgrade_takes_deliveries_from_the_traces(cli, mind, hook, session, home):
    cli("remember", RULE)
    session("s1", "add an orders table")
    hook("claude-code", "SubagentStart", agent_id="a1", agent_type="Explore")
    hook("codex", "SubagentStart", session_id="s2", agent_id="a1")
    cli("context", "add a test")
    noted = mind.adherence.of(mind.beliefs.get("b1")).deliveries
    old = SqliteDatabase(str(path := home.parent / "old.db"))
    upgrade(old, path, 4)
    old.execute_sql("ATTACH ? AS new", (str(mind.store.path),))
    for table in ("projects", "sessions", "items", "requests", "request_decisions"):
        columns = ", ".join(each.name for each in old.get_columns(table))
        old.execute_sql(f"INSERT INTO {table} SELECT {columns} FROM new.{table}")
    old.close()
    (other := home.parent / "upgraded").mkdir()
    path.rename(other / "mind.db")
    with Mind.open(other) as upgraded:
        assert upgraded.adherence.of(upgraded.beliefs.get("b1")).deliveries == noted
    assert [each.session for each in noted] == ["s1", "s2"]
