"""The person is heard wherever they type, once, and nobody else is: by import."""

import json
import shutil
import sqlite3
from contextlib import closing
from itertools import permutations
from pathlib import Path
from uuid import uuid4

import pytest

from mind_tui import Mind
from mind_tui.clients.fields import timestamp
from mind_tui.store.events import Events
from mind_tui.store.imports import Imports, _key
from tests.clients import transcripts as made

CASES = Path(__file__).parent / "cases"
RULE = "Never edit files under vendor/ by hand."
OPTIONS = [{"label": "No", "description": "Leave it"}, {"label": "Cents, signed"}]


@pytest.fixture
def load(cli, tmp_path):
    """load(records or a path, ...) imports each in turn."""

    def run(*sources):
        for source in sources:
            if not isinstance(source, Path):
                source = made.write(tmp_path / f"{uuid4().hex}.jsonl", source)
            assert not cli("import", source, "--json").json["failed"]

    return run


@pytest.fixture
def stored(mind):
    return lambda: Events(mind.store).where()


@pytest.fixture
def typed(stored):
    return lambda: [(event.tool, event.text) for event in stored() if event.role == "human"]


@pytest.fixture
def projects(mind):
    return lambda: [name for (name,) in mind.store.sql.rows("SELECT name FROM projects")]


def reply(text="Done.", second=9, **fields):
    return made.claude("assistant", [{"type": "text", "text": text}], second, **fields)


def queue(operation, text=None, **fields):
    record = {"type": "queue-operation", "operation": operation, "sessionId": "one"}
    return record | {"timestamp": made.stamp(2), "content": text} | fields


def attached(text, **fields):
    attachment = {"type": "queued_command", "prompt": text, **fields}
    return {"type": "attachment", "sessionId": "one", "attachment": attachment}


def test_a_typed_answer_is_the_persons_and_follows_its_question(load, stored, cli):
    load(CASES / "question-answers.jsonl")
    _, question, answer, _ = stored()
    assert (question.role, question.tool) == ("agent", "question")
    assert question.text.startswith("Which type should the amount column have?")
    assert (answer.role, answer.tool) == ("human", "answer")
    assert answer.text.startswith("Always store money as integer cents.")
    assert cli("status", "--json").json["episodes"] == 1


@pytest.mark.parametrize(
    ("question", "result", "chosen", "words"),
    [
        ({}, {"answers": {"Q?": "No"}}, "No: Leave it", None),
        ({}, {"answers": {"Q?": "No, never on Fridays"}}, None, "No, never on Fridays"),
        ({}, {"answers": {"Q?": "[No preference]"}}, None, None),
        ({}, {"answers": {"Q?": "No"}, "afkTimeoutMs": 60}, None, None),
        ({}, {"response": RULE}, None, RULE),
        (
            {},
            {"answers": {"Q?": "No"}, "annotations": {"Q?": {"notes": RULE}}},
            "No: Leave it",
            RULE,
        ),
        (
            {"multiSelect": True},
            {"answers": {"Q?": f"Cents, signed, No, {RULE}"}},
            "Cents, signed; No: Leave it",
            RULE,
        ),
    ],
)
def test_a_picked_option_is_in_the_dialogue_but_not_typed(
    load, stored, typed, question, result, chosen, words
):
    asked = {"questions": [{"question": "Q?", "options": OPTIONS, **question}]}
    load(made.claude_call("c", "AskUserQuestion", asked, "Answered.", toolUseResult=result))
    choices = [(event.role, event.text) for event in stored() if event.tool == "choice"]
    assert choices == ([("agent", f"The person chose: {chosen}")] if chosen else [])
    assert typed() == ([("answer", words)] if words else [])


def test_answers_are_read_from_the_text_when_there_is_nothing_else(load, typed):
    asked = {"questions": [{"question": "A?", "options": OPTIONS}, {"question": "B?"}]}
    output = 'User has answered your questions: "A?"="No", "B?"="Say "hi"". You can now continue.'
    load(made.claude_call("c", "AskUserQuestion", asked, output))
    assert typed() == [("answer", 'Say "hi"')]


def test_a_note_on_an_approved_plan_is_the_persons_and_the_plan_is_not(load, typed):
    plan = (
        f"Implement the following plan:\n\n# Tidy\nUse yarn.\n\nUser feedback on this plan: {RULE}"
    )
    load([made.claude("user", plan)])
    assert typed() == [("answer", RULE)]


@pytest.mark.parametrize("mode", ["paginated", "legacy"])
def test_codexs_answers_notes_and_steering(load, stored, typed, mode):
    def says(text):
        if mode == "paginated":
            return made.codex_item("UserMessage", content=[{"type": "text", "text": text}])
        return made.codex("event_msg", type="user_message", message=text)

    questions = [{"id": "a", "question": "Q?", "options": OPTIONS}, {"id": "b", "isSecret": True}]
    given = {"a": {"answers": ["No", f"user_note: {RULE}"]}, "b": {"answers": ["open sesame"]}}
    output = json.dumps({"answers": given})
    load(
        [
            made.codex("session_meta", id="one", cwd=made.CWD, history_mode=mode),
            made.codex("event_msg", type="task_started", turn_id="t"),
            says("Go."),
            *made.codex_call("c", "request_user_input", {"questions": questions}, output),
            says("Faster."),
        ]
    )
    assert typed() == [(None, "Go."), ("answer", RULE), ("interjection", "Faster.")]
    assert [event.tool for event in stored() if event.role != "human"] == ["question", "choice"]


def test_geminis_answers_and_rejected_plans(load, typed):
    def call(name, arguments, output):
        result = [{"functionResponse": {"response": {"output": output}}}]
        return {"id": name, "name": name, "args": arguments, "result": result}

    questions = [{"question": "Sure?", "type": "yesno"}, {"question": "How?", "type": "text"}]
    rejected = "Plan rejected. User feedback: Smaller.\n\nThe plan is stored at: /p.md\nRevise."
    calls = [
        call("ask_user", {"questions": questions}, json.dumps({"answers": {0: "Yes", 1: RULE}})),
        call("exit_plan_mode", {}, rejected),
    ]
    load([made.gemini_session()[0], {"id": "b", "type": "gemini", "toolCalls": calls}])
    assert typed() == [("answer", RULE), ("refusal", "Smaller.")]


def test_a_message_that_is_only_in_the_queue_is_heard(load, typed):
    load(CASES / "mid-turn-message.jsonl")
    assert typed() == [(None, "Tidy the cart module."), ("interjection", RULE)]


@pytest.mark.parametrize(
    ("rest", "times"),
    [
        ([], 1),
        ([queue("remove"), reply()], 1),
        ([queue("remove", RULE), attached(RULE), reply()], 1),
        ([attached(RULE), queue("remove"), reply()], 1),
        ([queue("remove"), reply(), attached(RULE)], 1),
        ([queue("remove"), made.claude("user", RULE, 5), reply()], 1),
        ([queue("dequeue"), reply(), made.claude("user", RULE, 20)], 1),
        ([queue("remove"), made.claude("user", f"Said:\n{RULE}", isCompactSummary=True)], 1),
        ([queue("remove"), reply(), made.claude("user", RULE, 20)], 2),
        ([queue("popAll", RULE), reply()], 0),
        ([queue("remove"), attached(RULE, origin={"kind": "peer"}), reply()], 0),
    ],
)
def test_a_queued_message_counts_as_often_as_the_person_sent_it(load, typed, rest, times):
    session = [made.claude("user", "Go."), queue("enqueue", RULE), *rest]
    load(session, session)
    assert [text for _, text in typed()] == ["Go."] + [RULE] * times


@pytest.mark.parametrize(
    ("note", "heard"), [(RULE, [("interjection", RULE)]), ("Tool loaded.", [])]
)
def test_a_note_beside_a_tools_result(load, typed, note, heard):
    call = made.claude_call("c", "Bash", {"command": "ls"}, "ok")
    call[1]["message"]["content"].append({"type": "text", "text": note})
    load(call)
    assert typed() == heard


def test_another_tools_wrapper_is_not_the_persons(load, typed):
    load(CASES / "foreign-wrappers.jsonl")
    assert typed() == [(None, "Fix the sidebar.")]


def headless(prompt, session="one", cwd=made.CWD):
    fields = {"sessionId": session, "cwd": cwd, "entrypoint": "sdk-ts"}
    return [made.claude("user", prompt, **fields), reply(**fields)]


def test_a_programs_runs_leave_nothing_and_no_project(load, stored, projects):
    note = "Schreibe eine Überschrift für die Änderung. Verwende niemals Markdown. " * 2
    load(CASES / "machine-prompts", headless(note, "a", "/tmp/tmpk2j4x"))
    load(headless("<observed_work>\nNever use tools here.\n</observed_work>", "b"))
    assert (stored(), projects()) == ([], [])


@pytest.mark.parametrize(
    ("prompt", "cwd"),
    [
        (RULE, made.CWD),
        (RULE, "/tmp/try"),
        (RULE, "/gone/.config/nvim"),
        (f"You are a careful reviewer. {RULE}", made.CWD),
        (
            f"<system_note>\nYou are an agent. Reply only in XML.\n</system_note>{RULE}",
            "/a",
        ),
    ],
)
def test_a_person_who_types_through_the_sdk_is_heard_every_time(load, typed, prompt, cwd):
    load(*(headless(prompt, session, cwd) for session in "abc"))
    assert [RULE in text for _, text in typed()] == [True] * 3


def test_a_plain_template_is_known_by_its_third_run_and_its_cards_go(load, typed, cli):
    template = "Never use markdown in release notes. Always write them in the present tense. "
    template += "Describe the following commit.\n\n"
    load(*(headless(template + change, change) for change in ("cart", "tax")))
    assert len(typed()) == 2
    load(headless(template + "login", "login"))
    assert typed() == [] and cli("list", "--all", "is:candidate", "--json").json == []


def test_a_person_can_carry_on_from_a_programs_run(load, typed):
    session = [*headless("You are a linter. Answer with JSON only."), made.claude("user", RULE, 20)]
    load(session, session)
    assert typed() == [(None, RULE)]


FORKS = sorted((CASES / "forked-sessions").iterdir())


@pytest.mark.parametrize("files", [*permutations(FORKS), FORKS[1:]])
def test_codex_forks_are_one_witness_with_its_first_date(load, stored, files):
    load(*files)
    copied = [event for event in stored() if event.time < timestamp("2026-11-17")]
    assert len(copied) == 5 and len({event.session_id for event in copied}) == 1
    own = [event for event in stored() if event not in copied]
    assert len(own) == 4 and len({event.session_id for event in stored()}) == 3


def test_a_codex_fork_that_dates_no_turn_is_told_by_its_copied_header(load, stored):
    def at(second, record):
        return record | {"timestamp": made.stamp(second)}

    parent = made.codex_legacy_session()
    parent[0]["payload"]["timestamp"] = made.stamp(0)
    own = made.codex("event_msg", type="user_message", message="Go on.")
    header = made.codex("session_meta", id="two", cwd=made.CWD)
    load([*(at(3000, record) for record in (header, *parent)), at(3020, own)], parent)
    assert [event.time - timestamp(made.stamp(0)) for event in stored()] == [0] * 5 + [3020]


@pytest.mark.parametrize("later", [0, 3000])
@pytest.mark.parametrize("order", ["pab", "apb", "bap", "ab"])
def test_claude_forks_are_one_witness_with_its_first_date(load, stored, order, later):
    def fork(name):
        here = {"sessionId": name, "promptId": str(uuid4())}
        copies = [r | here | {"timestamp": made.stamp(n + later)} for n, r in enumerate(parent)]
        return [*copies, made.claude("user", "Fix the total.", 3500, uuid=str(uuid4()), **here)]

    parent = [record | {"uuid": str(uuid4())} for record in made.claude_session()[1:]]
    files = {"p": parent, "a": fork("a"), "b": fork("b")}
    load(*(files[name] for name in order * 2))
    *copied, one, other = stored()
    assert len(copied) == 5 and len({event.session_id for event in copied}) == 1
    assert one.session_id != other.session_id
    assert copied[0].time == timestamp(made.stamp(0 if "p" in order else later))


def test_a_history_from_format_1_gains_what_was_missed_and_nothing_else(load, stored, typed, cli):
    """Release 0.1.0 imported the session, forgot its last episode, and wrote the export."""
    session = CASES / "format-1" / "session.jsonl"
    load(CASES / "format-1" / "export.jsonl", session)
    assert typed() == [
        (None, "yes"),
        ("interjection", "stop"),
        (None, "yes"),
        ("answer", "Always store money as integer cents."),
        ("refusal", "Never use npm, always use pnpm."),
        (None, "stop"),
        (None, "Why is  empty?"),
    ]
    cards = [card["text"] for card in cli("list", "--all", "is:candidate", "--json").json]
    assert cards and not [text for text in cards if "branch" in text or "noon" in text]
    before = stored()
    load([json.loads(line) for line in session.read_text().splitlines()])
    assert stored() == before


def test_an_upgrade_forgets_which_files_were_read(home, folder):
    home.mkdir()
    shutil.copy(CASES.parents[1] / "formats" / "1" / "mind.db", home)
    with closing(sqlite3.connect(home / "mind.db")) as released, released:
        released.execute("INSERT INTO index_imports VALUES (?, 'unchanged')", (_key(folder),))
    with Mind.open() as mind:
        assert Imports(mind.store).version_read(folder) is None
