"""The person is heard wherever they type, once, and nobody else is: through hooks."""

import json
from pathlib import Path
from uuid import uuid4

import pytest

from benchmarks.sandbox import Sandbox
from mind_tui.wire import control
from tests.clients import transcripts as made

CASES = Path(__file__).parents[1] / "clients" / "cases"
RULE = "Never use npm in this repo, always use pnpm."


def case(name):
    return [json.loads(line) for line in (CASES / name).read_text().splitlines()]


@pytest.fixture(params=["on", "off"], ids=["daemon", "alone"])
def box(tmp_path, request):
    with Sandbox(tmp_path, MIND_DAEMON=request.param, MIND_HOOK_TIMEOUT="60") as box:
        if request.param == "on":
            control.start(str(box.home), semantic=False)
        yield box


def typed_in(box):
    box.mind("consolidate")
    marked = "coalesce(tool || ': ', '') || text"
    return sorted(box.query(f"SELECT {marked} FROM events WHERE role = 'human'"))


@pytest.fixture
def typed(events):
    return lambda: [(event.tool, event.text) for event in events() if event.role == "human"]


@pytest.fixture
def claude(hook, tmp_path, folder):
    """claude(records) writes a transcript, and gives a hook for its session and first turn."""

    def start(records):
        path = made.write(tmp_path / "t.jsonl", [r | {"cwd": str(folder)} for r in records])
        ids = {"session_id": records[0]["sessionId"], "prompt_id": records[0].get("promptId")}
        return lambda name, **more: hook(
            "claude-code", name, transcript_path=str(path), **ids | more
        )

    return start


def test_a_refusal_is_read_at_the_end_of_the_turn_and_an_import_adds_nothing(box):
    transcript = made.write(box.repo / "refusal-feedback.jsonl", case("refusal-feedback.jsonl"))
    for payload in case("refusal-feedback.hooks.jsonl") * 2:
        box.hook(payload | {"cwd": str(box.repo)})
    assert typed_in(box) == ["Add the date library.", f"refusal: {RULE}"]
    assert box.mind("import", transcript)["events"] == 0


def test_a_programs_run_leaves_no_project_but_a_person_through_the_sdk_is_heard(box):
    template = case("machine-prompts/0.jsonl")[0]["message"]["content"]
    title = "Write a short title for this task. Never use punctuation."
    for client, prompt, fields in [
        ("claude-code", template, {}),
        ("codex", title, {"transcript_path": None}),
    ]:
        for payload in (
            box.payload("SessionStart", source="startup"),
            box.prompt(prompt),
            box.command("c1"),
            box.payload("Stop", last_assistant_message="Done."),
        ):
            box.hook(payload | fields, client, CLAUDE_CODE_ENTRYPOINT="sdk-ts")
    assert typed_in(box) == [] == box.query("SELECT name FROM projects")
    box.hook(box.prompt(RULE, "p"), CLAUDE_CODE_ENTRYPOINT="sdk-cli")
    box.hook(box.prompt("Use tabs.", "p") | {"transcript_path": None}, "codex")
    assert typed_in(box) == [RULE, "Use tabs."]


def test_an_answer_from_its_hook_the_turns_end_and_an_import_is_one(claude, typed, cli, tmp_path):
    records = case("question-answers.jsonl")
    call, hook = records[1]["message"]["content"][0], claude(records)
    result = {"tool_input": call["input"], "tool_response": records[2]["toolUseResult"]}
    hook("PostToolUse", tool_name=call["name"], tool_use_id=call["id"], **result)
    assert [mark for mark, _ in typed()] == ["answer"]
    hook("Stop")
    cli("import", tmp_path / "t.jsonl")
    assert [mark for mark, _ in typed()] == ["answer", None]


@pytest.mark.parametrize("reported", [True, False])
def test_a_mid_turn_message_is_one_whether_or_not_a_hook_reports_it(
    claude, typed, cli, tmp_path, reported
):
    records = case("mid-turn-message.jsonl")
    hook, words = claude(records), records[3]["content"]
    hook("UserPromptSubmit", prompt="Tidy the cart module.")
    if reported:
        hook("UserPromptSubmit", prompt=words)
    hook("Stop")
    hook("Stop")
    assert typed() == [(None, "Tidy the cart module."), ("interjection", words)]
    cli("import", tmp_path / "t.jsonl")
    assert len(typed()) == 2


@pytest.mark.parametrize("next_hook", ["UserPromptSubmit", "SessionEnd"])
@pytest.mark.parametrize("paused", [True, False])
def test_an_interrupted_turn_is_read_later_unless_it_was_paused(
    claude, typed, cli, next_hook, paused
):
    records = case("refusal-feedback.jsonl")[:3]
    cut = made.claude("user", "[Request interrupted by user]", sessionId=records[0]["sessionId"])
    hook = claude([*records, cut])
    cli("pause" if paused else "resume")
    hook("UserPromptSubmit", prompt="Add the date library.")
    cli("resume")
    hook(next_hook, prompt="Go on.", prompt_id="next")
    assert (("refusal", RULE) in typed()) is not paused


def test_words_typed_during_a_pause_stay_unwritten_after_it(claude, cli, on_disk):
    records = case("refusal-feedback.jsonl")
    cli("pause")
    claude(records)("Stop")
    cli("resume")
    claude(records)("SessionEnd")
    claude([*records, records[0] | {"promptId": "next"}, records[3]])("Stop")
    assert on_disk("pnpm") == []


@pytest.mark.parametrize("content", [b"", b"\xff\0{", b'{"type": "user", "message": 7}\n[1]\n{"a'])
@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini"])
def test_a_damaged_transcript_costs_the_turn_nothing(hook, events, tmp_path, client, content):
    (tmp_path / "t").write_bytes(content)
    words = {"last_assistant_message": "Done.", "prompt_response": "Done."}
    name = "AfterAgent" if client == "gemini" else "Stop"
    hook(client, name, transcript_path=str(tmp_path / "t"), **words)
    assert [event.text for event in events()] == ["Done."]


def test_a_fork_of_a_session_that_only_hooks_saw_adds_no_witness(hook, typed, cli, tmp_path):
    turn = str(uuid4())
    hook("claude-code", "UserPromptSubmit", prompt=RULE, prompt_id=turn)
    copy = made.claude("user", RULE, uuid=str(uuid4()), promptId=str(uuid4()), turnPromptId=turn)
    cli("import", made.write(tmp_path / "fork.jsonl", [copy]))
    assert typed() == [(None, RULE)]


def test_codexs_answer_is_read_at_the_end_of_the_turn(hook, typed, tmp_path):
    asked = {"questions": [{"id": "a", "question": "Which tool?"}]}
    output = json.dumps(
        {"answers": {"a": {"answers": ["None of the above", f"user_note: {RULE}"]}}}
    )
    path = made.write(
        tmp_path / "t.jsonl", made.codex_call("c", "request_user_input", asked, output)
    )
    hook("codex", "Stop", transcript_path=str(path))
    assert typed() == [("answer", RULE)]
    call = {"tool_use_id": "c", "tool_input": asked, "tool_response": output}
    hook("codex", "PostToolUse", tool_name="request_user_input", **call)
    assert typed() == [("answer", RULE)]


def test_geminis_rejected_plan_comes_through_its_hook(hook, typed):
    response = {"llmContent": f"Plan rejected. User feedback: {RULE}"}
    hook("gemini", "AfterTool", tool_name="exit_plan_mode", tool_response=response)
    assert typed() == [("refusal", RULE)]


@pytest.mark.parametrize("has_file", [True, False])
def test_geminis_expanded_command_is_a_request(
    hook, typed, events, cli, folder, tmp_path, has_file
):
    expansion = f"{RULE} Tidy cart"
    if has_file:
        (folder / ".gemini/commands").mkdir(parents=True)
        (folder / ".gemini/commands/tidy.toml").write_text(f'prompt = "{RULE} Tidy {{{{args}}}}"')
        (folder / ".gemini/commands/torn.toml").write_text("prompt = ")
    hook("gemini", "BeforeAgent", prompt=expansion)
    assert bool(typed()) is not has_file
    cli("consolidate")
    message = {"id": "a", "type": "user", "content": expansion, "displayContent": "/tidy cart"}
    path = made.write(
        tmp_path / "t.jsonl", [made.gemini_session()[0] | {"sessionId": "s1"}, message]
    )
    hook("gemini", "AfterAgent", transcript_path=str(path))
    cli("import", path)
    assert [(event.role, event.text) for event in events()] == [("tool", "/tidy cart")]
    assert cli("list", "is:candidate", "--json").json == []
