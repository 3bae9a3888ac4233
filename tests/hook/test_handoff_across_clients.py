"""Work left in one client is picked up in another, with no daemon and nothing consolidated."""

import json

import pytest

from mind_tui.beliefs.rules import testimony_of as as_evidence
from mind_tui.clients.claude_code.transcript import read
from mind_tui.clients.records import Records
from mind_tui.domain.items import HUMAN, Source
from mind_tui.domain.review import Proposal
from mind_tui.domain.work import TO_DO

GOAL = "Add a CSV export to the billing page"
KEY = "sk-ant-api03-" + "Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0Lm" * 2


def items(words, **more):
    return [
        {words: "Write the writer", "status": "completed", **({"id": "a"} if more else {})},
        {words: "Round the totals", "status": "in_progress", **({"id": "b"} if more else {})},
    ]


LISTS = {
    "claude-code": [("TodoWrite", {"todos": items("content")}, {})],
    "claude-code tasks": [
        ("TaskCreate", {"subject": "Write the writer"}, {"task": {"id": "1"}}),
        ("TaskCreate", {"subject": "Totals"}, {"task": {"id": "2"}}),
        ("TaskUpdate", {"taskId": "1", "status": "completed"}, {"success": True}),
        ("TaskUpdate", {"taskId": "2", "subject": "Round the totals"}, {"success": True}),
    ],
    "codex": [("update_plan", {"plan": items("step")}, "Plan updated")],
    "gemini": [("write_todos", {"todos": items("description")}, {"llmContent": "Updated."})],
    "cursor": [
        ("TodoWrite", {"todos": [{"id": "a", "content": "Write the writer"}]}, None),
        ("TodoWrite", {"todos": items("content", ids=True), "merge": True}, None),
    ],
}
MOMENTS = {"gemini": ("BeforeAgent", "AfterTool"), "cursor": ("beforeSubmitPrompt", "postToolUse")}


def sent(reply):
    return reply["hookSpecificOutput"]["additionalContext"] if reply else ""


def use(hook, client, tools, moment="PostToolUse", **more):
    for number, (name, given, response) in enumerate(tools):
        call = {"tool_use_id": f"{name}{number}{more}", "tool_response": response}
        hook(client, moment, tool_name=name, tool_input=given, **call, **more)


def leave_work(hook, folder):
    hook("claude-code", "UserPromptSubmit", prompt=GOAL)
    use(hook, "claude-code", [("Edit", {"file_path": str(folder / "export.py")}, {})])
    failed = {"tool_input": {"command": "pytest -q"}, "error": "Exit code 1\n1 failed, 4 passed"}
    hook("claude-code", "PostToolUseFailure", tool_name="Bash", tool_use_id="run", **failed)
    hook("claude-code", "Stop", last_assistant_message="The totals are not rounded yet.")


def test_codex_picks_up_what_claude_code_left(hook, folder):
    leave_work(hook, folder)
    start = sent(hook("codex", "SessionStart", session_id="s2", source="startup"))
    assert "unfinished work" in start and GOAL in start and "rounded" not in start
    told = sent(hook("codex", "UserPromptSubmit", session_id="s2", prompt="continue"))
    for part in (GOAL, "export.py", "`pytest -q` exited 1", "not rounded yet", "in claude-code"):
        assert part in told
    hook("codex", "Stop", session_id="s2", last_assistant_message="I will round them.")
    assert not sent(hook("codex", "UserPromptSubmit", session_id="s2", prompt="continue"))
    assert not sent(hook("codex", "SessionStart", session_id="s2", source="compact"))
    assert not sent(hook("codex", "SubagentStart", session_id="s3", agent_id="helper"))


def test_with_episodes_off_there_is_no_handoff(hook, folder, home):
    leave_work(hook, folder)
    (home / "config.toml").write_text('episodes = "off"')
    assert not sent(hook("codex", "SessionStart", session_id="s2", source="startup"))
    assert not sent(hook("codex", "UserPromptSubmit", session_id="s2", prompt="continue"))


@pytest.mark.parametrize("kind", LISTS)
def test_every_clients_open_items_are_handed_over(hook, folder, kind):
    client = kind.split()[0]
    prompted, used = MOMENTS.get(client, ("UserPromptSubmit", "PostToolUse"))
    hook(client, prompted, prompt=GOAL, workspace_roots=[str(folder)])
    use(hook, client, LISTS[kind], used, workspace_roots=[str(folder)])
    told = sent(hook("codex", "UserPromptSubmit", session_id="s2", prompt="continue"))
    assert 'to-do list: "Round the totals".' in told


def test_a_subagents_list_is_not_the_sessions(hook, events):
    hook("claude-code", "UserPromptSubmit", prompt=GOAL)
    use(hook, "claude-code", LISTS["claude-code"], agent_id="helper")
    assert [event.text for event in events()] == [GOAL]


def test_a_list_is_bounded_redacted_and_only_the_clients_word(hook, events, mind, project):
    hook("claude-code", "UserPromptSubmit", prompt=GOAL)
    many = [{"content": f"{'step ' * n}{KEY} {'x' * 900}"} for n in range(28, 200)]
    use(hook, "claude-code", [("TodoWrite", {"todos": [None, *many]}, {})])
    use(hook, "claude-code", [("TodoWrite", {"todos": "none"}, {})], again=True)
    [kept] = [event for event in events() if event.tool == TO_DO]
    assert kept.text.count("[ ]") == 12 and len(kept.text) < 3000 and "sk-ant" not in kept.text
    item = mind.beliefs.proposals.propose(Proposal("The export is slow.", project.id), HUMAN).item
    assert as_evidence(item, kept, supports=True).source is Source.SELF_REPORT


def test_a_transcripts_list_is_the_one_that_hooks_saw(hook, events, mind, folder, tmp_path):
    hook("claude-code", "UserPromptSubmit", prompt=GOAL)
    records = []
    for number, (name, given, response) in enumerate(LISTS["claude-code tasks"]):
        call = f"{name}{number}{{}}"
        for kind, block in (
            ("assistant", {"type": "tool_use", "id": call, "name": name, "input": given}),
            ("user", {"type": "tool_result", "tool_use_id": call, "content": "Done"}),
        ):
            record = {"type": kind, "sessionId": "s1", "cwd": str(folder)}
            records.append({**record, "message": {"content": [block]}, "toolUseResult": response})
    (path := tmp_path / "s1.jsonl").write_text("".join(f"{json.dumps(r)}\n" for r in records))
    mind.capture.replay(read(Records(path)), project=None, fallback=str(folder))
    imported = [event.text for event in events()]
    use(hook, "claude-code", LISTS["claude-code tasks"])
    assert [event.text for event in events()] == imported
    assert imported[-2:] == ["[x] #1:", "[ ] #2: Round the totals"]
