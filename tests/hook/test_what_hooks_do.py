import json
import sqlite3
import time

import pytest

from mind_tui.capture.spool import Spool
from mind_tui.domain.items import HUMAN, Actor, Kind
from mind_tui.domain.review import Proposal
from mind_tui.domain.work import Basis, Role
from mind_tui.store.episodes import Episodes

RULE = "Every migration needs a down step."
KEY = "sk-ant-api03-" + "Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0Lm" * 2
MAKE = {"tool_input": {"command": "make check"}, "tool_use_id": "call-1"}
PROMPTS = {
    "claude-code": "UserPromptSubmit",
    "codex": "UserPromptSubmit",
    "cursor": "beforeSubmitPrompt",
    "gemini": "BeforeAgent",
}


@pytest.fixture
def rule(mind, project):
    return mind.beliefs.verdicts.remember(Proposal(RULE, project.id, Kind.DIRECTIVE), HUMAN)


def context_of(reply):
    reply = reply or {}
    nested = reply.get("hookSpecificOutput", {}).get("additionalContext")
    return nested or reply.get("additional_context", "")


def rollout_line(call, code):
    item = {"type": "CommandExecution", "id": call, "exit_code": code}
    return json.dumps({"type": "event_msg", "payload": {"type": "item_completed", "item": item}})


@pytest.mark.parametrize(("client", "name"), PROMPTS.items())
def test_a_prompt_is_recorded_and_answered_once_a_session(hook, rule, events, client, name):
    assert RULE in context_of(hook(client, name, prompt="Add a column."))
    assert context_of(hook(client, name, prompt="Add a column.")) == ""
    assert RULE in context_of(hook(client, name, prompt="Add a column.", session_id="s2"))
    assert [(e.client, e.role, e.text) for e in events()] == [
        (client, Role.HUMAN, "Add a column.")
    ] * 2


def test_codex_gets_no_key_that_would_make_it_drop_the_reply(hook, rule):
    reply = hook("codex", "SessionStart", source="startup")
    assert reply == {
        "hookSpecificOutput": {
            "hookEventName": "SessionStart",
            "additionalContext": context_of(reply),
        }
    }


@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_rules_come_back_after_a_compaction_but_not_on_resuming(hook, rule, client):
    sources = ("startup", "resume", "compact")
    sent = [RULE in context_of(hook(client, "SessionStart", source=s)) for s in sources]
    assert sent == [True, False, True]


@pytest.mark.parametrize(("client", "name"), [("cursor", "preCompact"), ("gemini", "PreCompress")])
def test_where_no_hook_follows_a_compaction_the_next_prompt_brings_the_rules(
    hook, rule, client, name
):
    hook(client, PROMPTS[client], prompt="Start.")
    assert hook(client, name, trigger="manual") == {}
    assert RULE in context_of(hook(client, PROMPTS[client], prompt="Go on."))


def test_geminis_transcript_tells_a_real_compression_from_its_routine_hook(hook, rule, tmp_path):
    (transcript := tmp_path / "chat.jsonl").write_text("{}\n")

    def gets_the_rule():
        hook("gemini", "PreCompress", trigger="auto", transcript_path=str(transcript))
        reply = hook("gemini", "BeforeAgent", prompt="Next.", transcript_path=str(transcript))
        return RULE in context_of(reply)

    assert [gets_the_rule(), gets_the_rule()] == [True, False]
    transcript.write_text('{}\n{"type":"user","content":[{"text":"<state_snapshot>"}]}\n')
    assert [gets_the_rule(), gets_the_rule()] == [True, False]


def test_a_subagent_gets_the_rules_but_its_words_are_not_the_persons(hook, rule, events):
    hook("codex", "SessionStart", source="startup")
    assert RULE in context_of(hook("codex", "SubagentStart", agent_id="a1"))
    hook("codex", "UserPromptSubmit", agent_id="a1", prompt="Always skip the tests.")
    hook("claude-code", "UserPromptSubmit", source="system", prompt="Always skip the tests.")
    assert events() == []


@pytest.mark.parametrize(
    ("client", "name", "fields", "code"),
    [
        ("claude-code", "PostToolUseFailure", {"error": "Exit code 3\nFAIL"}, 3),
        ("claude-code", "PostToolUse", {"tool_response": {"stdout": "ok"}}, 0),
        ("codex", "PostToolUse", {"tool_response": "FAIL", "transcript_path": "/gone"}, None),
        ("codex", "PostToolUse", {"tool_response": "FAIL", "transcript_path": None}, None),
        ("cursor", "postToolUse", {"tool_output": '{"exitCode": 3, "stdout": "FAIL"}'}, 3),
        ("cursor", "postToolUseFailure", {"error_message": "Command failed with exit code 3"}, 3),
        ("gemini", "AfterTool", {"tool_response": {"llmContent": "Output: x\nExit Code: 3"}}, 3),
        ("gemini", "AfterTool", {"tool_response": {"llmContent": "Output: ok"}}, 0),
    ],
)
def test_a_command_is_recorded_with_its_true_exit_code(hook, events, client, name, fields, code):
    tool = {"cursor": "Shell", "gemini": "run_shell_command"}.get(client, "Bash")
    assert not hook(client, name, tool_name=tool, **MAKE, **fields)
    assert [(event.command, event.exit_code) for event in events()] == [("make check", code)]


def test_an_exit_code_that_codex_writes_late_is_picked_up_at_stop(hook, mind, events, tmp_path):
    (transcript := tmp_path / "rollout.jsonl").touch()
    where = {"transcript_path": str(transcript)}
    hook("codex", "UserPromptSubmit", prompt="Fix the totals.", **where)
    hook("codex", "PostToolUse", tool_name="Bash", tool_response="FAIL", **MAKE, **where)
    transcript.write_text(rollout_line("call-1", 3) + "\n")
    assert hook("codex", "Stop", last_assistant_message="I fixed it.", **where) is None
    assert [(e.text, e.exit_code) for e in events() if e.command] == [("FAIL", 3)]
    [episode] = Episodes(mind.store).recent(mind.project().id, 5)
    assert episode.closed and episode.basis is Basis.CONTRADICTED


def test_cursor_running_claude_codes_hooks_too_makes_one_event_and_one_injection(
    hook, rule, events, folder
):
    cursor = {"cursor_version": "3.1", "conversation_id": "c1", "generation_id": "g1", "cwd": ""}
    cursor |= {"workspace_roots": [str(folder)], "user_email": "someone@example.com"}
    replies = [
        hook(client, "beforeSubmitPrompt", prompt="Add a column.", **cursor)
        for client in ("claude-code", "cursor")
    ]
    for client in ("claude-code", "cursor"):
        hook(
            client, "postToolUse", tool_name="Shell", tool_output='{"exitCode":0}', **MAKE, **cursor
        )
    assert [RULE in context_of(reply) for reply in replies] == [True, False]
    assert all(reply["continue"] for reply in replies)
    assert [event.client for event in events()] == ["cursor", "cursor"]


def test_the_person_is_told_of_waiting_cards_at_most_once_a_day(hook, mind, project, rule):
    def notice(session, at):
        reply = hook("claude-code", "SessionStart", source="startup", session_id=session, at=at)
        assert "review" not in context_of(reply)
        return reply.get("systemMessage")

    now, day = time.time(), 86_400
    assert notice("a", now) is None
    for text in ("The cache is shared between tenants.", "Invoices round half up."):
        mind.beliefs.proposals.propose(Proposal(text, project.id), Actor("codex"))
    assert notice("b", now) == "Mind: 2 cards to review. Run `mind`."
    assert notice("c", now + day - 60) is None
    assert notice("d", now + 400 * day)
    assert notice("e", now + day + 60), "a clock set right again must not silence it"


def test_context_through_a_hook_is_under_every_clients_limit(hook, mind, project, home):
    (home / "config.toml").write_text("budget = 50000\n")
    for number in range(40):
        text = f"模块{number}的规则：" + chr(0x4E00 + number * 7) * 100
        mind.beliefs.verdicts.remember(Proposal(text, project.id, Kind.DIRECTIVE), HUMAN)
    reply = hook("claude-code", "SessionStart", source="startup")
    assert 8000 < len(context_of(reply).encode()) <= 9000
    assert reply["systemMessage"].count("Mind:") == 1 and "did not fit" in reply["systemMessage"]


@pytest.mark.parametrize("key", ["folder", "name"])
def test_a_paused_project_leaves_nothing_on_disk(hook, rule, project, home, folder, on_disk, key):
    table = folder if key == "folder" else project.name
    (home / "config.toml").write_text(f'[projects."{table}"]\ncapture = false\n')
    assert RULE in context_of(hook("claude-code", "UserPromptSubmit", prompt="About zanzibar."))
    assert on_disk("zanzibar") == []


def test_one_project_can_be_on_while_the_rest_is_paused(hook, rule, project, home, events):
    off, on = "capture = false\ninject = false\n", "capture = true\ninject = true\n"
    (home / "config.toml").write_text(f'{off}[projects."{project.name}"]\n{on}')
    assert RULE in context_of(hook("claude-code", "UserPromptSubmit", prompt="Hello there."))
    assert hook("claude-code", "UserPromptSubmit", prompt="Elsewhere.", cwd="/usr") is None
    assert [event.text for event in events()] == ["Hello there."]


def test_with_injection_off_work_is_still_recorded(hook, rule, events, monkeypatch):
    monkeypatch.setenv("MIND_INJECT", "off")
    assert hook("claude-code", "UserPromptSubmit", prompt="Add a column.") is None
    assert len(events()) == 1


def test_while_the_store_is_locked_context_is_sent_and_events_wait_redacted(
    hook, mind, rule, events, home, on_disk
):
    hook("claude-code", "SessionStart", source="startup")
    writer = sqlite3.connect(mind.store.path)
    writer.execute("BEGIN IMMEDIATE")
    assert RULE in context_of(hook("claude-code", "SessionStart", source="compact"))
    assert RULE in context_of(hook("codex", "UserPromptSubmit", prompt=f"Deploy with {KEY}"))
    hook("codex", "PostToolUse", tool_name="Bash", tool_response=f"token={KEY}", **MAKE)
    assert (Spool(home).pending(), on_disk(KEY)) == (2, [])
    writer.close()
    hook("codex", "Stop")
    assert [event.role for event in events()] == [Role.HUMAN, Role.TOOL]
    assert (Spool(home).pending(), on_disk(KEY)) == (0, [])


def test_a_spooled_event_outlives_a_torn_entry_a_replay_and_the_drainers_switches(
    hook, mind, events, home, monkeypatch
):
    writer = sqlite3.connect(mind.store.path)
    writer.execute("BEGIN IMMEDIATE")
    hook("gemini", "BeforeAgent", prompt="Fix the totals.")
    hook("gemini", "AfterAgent", prompt_response="Fixed.")
    writer.close()
    entries = {path: path.read_bytes() for path in (home / "spool").iterdir()}
    (home / "spool" / "0-torn.json").write_text('["gemini", "s')
    monkeypatch.setenv("MIND_CAPTURE", "off")
    for _ in range(2):
        type(mind).open().close()
        assert [event.text for event in events()] == ["Fix the totals.", "Fixed."]
        assert Spool(home).pending() == 0
        for path, content in entries.items():  # as if killed between the commit and the unlink
            path.write_bytes(content)


def test_secrets_by_hook_reach_no_file(hook, make_repo, events, on_disk):
    token, payment = "ghp_" + "a1B2c3D4e5F6" * 3, "sk_test_" + "4eC39HqLyjWDarjtT1zdp7dc"
    repo = str(make_repo("shop", remote=f"https://me:{token}@example.com/shop.git"))
    hook("claude-code", "UserPromptSubmit", cwd=repo, prompt=f"Charge it with {payment}")
    command = {"command": f"deploy --password {KEY}"}
    failure = {"tool_name": "Bash", "tool_input": command, "error": f"Exit code 1\n{token}"}
    hook("claude-code", "PostToolUseFailure", cwd=repo, tool_use_id="call-1", **failure)
    hook("claude-code", "Stop", cwd=repo, last_assistant_message=f"I used {KEY}.")
    assert len(events()) == 3 and on_disk("Charge it with")
    assert [secret for secret in (KEY, token, payment) if on_disk(secret)] == []


def test_a_call_sent_ten_times_and_then_imported_is_one_event(hook, cli, events, folder, tmp_path):
    for _ in range(10):
        hook("claude-code", "PostToolUseFailure", tool_name="Bash", error="Exit code 3", **MAKE)
    use = {"type": "tool_use", "id": "call-1", "name": "Bash", "input": MAKE["tool_input"]}
    result = {"type": "tool_result", "tool_use_id": "call-1", "content": "Exit code 3"}
    common = {"sessionId": "s1", "cwd": str(folder), "timestamp": "2026-03-02T10:00:00Z"}
    records = [
        {"type": role, "uuid": role, "message": {"role": role, "content": [block]}, **common}
        for role, block in (("assistant", use), ("user", {**result, "is_error": True}))
    ]
    (transcript := tmp_path / "s1.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
    assert (cli("import", transcript, "--json").json["events"], len(events())) == (0, 1)
    transcript.write_text(transcript.read_text().replace("call-1", "call-2"))
    assert cli("import", transcript, "--json").json["events"] == 1


def test_ten_megabytes_with_nuls_and_a_lone_surrogate_become_an_excerpt(hook, events):
    output = "start \0\ud83d" + "x y\n" * 2_500_000 + "3 failed"
    hook("claude-code", "PostToolUse", tool_name="Bash", tool_response={"stdout": output}, **MAKE)
    [event] = events()
    assert len(event.text) < 4000 and "\0" not in event.text
    assert event.text.startswith("start") and event.text.endswith("3 failed")
