import json
from datetime import datetime

import pytest

from mind_tui.capture.excerpts import clean
from mind_tui.clients import event_log
from mind_tui.clients.claude_code import transcript as claude_code
from mind_tui.clients.codex import transcript as codex
from mind_tui.clients.cursor import transcript as cursor
from mind_tui.clients.gemini import transcript as gemini
from mind_tui.clients.records import Records
from tests.clients import transcripts as made


@pytest.fixture
def read(tmp_path):
    def events(client, records, name="one.jsonl"):
        path = made.write(tmp_path / name, records)
        return list(filter(None, map(clean, client.read(Records(path)))))

    return events


def outline(events):
    return [
        (e.command, e.exit_code) if e.command else e.files[0][-8:] if e.files else (e.role, e.text)
        for e in events
    ]


BASIC = [
    ("human", "Fix the total."),
    ("make test", 3),
    "price.py",
    ("make test", 0),
    ("agent", "Fixed."),
]


@pytest.mark.parametrize(
    ("client", "session"),
    [
        (claude_code, made.claude_session),
        (codex, made.codex_session),
        (codex, made.codex_legacy_session),
        (codex, made.codex_bare_session),
        (gemini, made.gemini_session),
    ],
)
def test_every_form_of_one_session_gives_the_same_events(read, client, session):
    events = read(client, session())
    assert outline(events) == BASIC
    assert {event.session for event in events} == {"one"}
    assert client is gemini or {event.cwd for event in events} == {made.CWD}


@pytest.mark.parametrize(
    "fields",
    [
        {"isMeta": True},
        {"isCompactSummary": True},
        {"isSidechain": True},
        {"promptSource": "system"},
        {"origin": {"kind": "task-notification"}},
        {"type": "attachment", "attachment": {"type": "hook_additional_context"}},
        {"type": "progress"},
    ],
)
def test_claude_turns_that_nobody_typed_are_dropped(read, fields):
    assert read(claude_code, [made.claude("user", "Always use yarn") | fields]) == []


def test_words_typed_while_refusing_a_call_are_the_persons_unless_a_server_says_so(read):
    refusal = "The user doesn't want to proceed with this tool use. No. the user said:\nUse tabs"
    calls = [
        record
        for name in ("Edit", "mcp__web__get")
        for record in made.claude_call(name, name, {}, refusal, failed=True)
    ]
    assert outline(read(claude_code, calls)) == [("human", "Use tabs")]


@pytest.mark.parametrize(
    "result",
    [
        {"toolUseResult": {"backgroundTaskId": "b1"}},
        {"toolUseResult": {"interrupted": True}},
        {"toolUseResult": {"returnCodeInterpretation": "No matches found"}},
        {"failed": True},
    ],
)
def test_a_claude_command_with_no_stated_result_has_no_exit_code(read, result):
    call = made.claude_call("c", "Bash", {"command": "make"}, "output", **result)
    assert outline(read(claude_code, call)) == [("make", None)]


def test_what_minds_own_tools_answer_is_not_recorded(read):
    assert read(claude_code, made.claude_call("c", "mcp__mind__search", {}, "Use pnpm")) == []


def test_a_codex_subagent_adds_its_own_commands_to_its_parents_session(read):
    header = {"thread_source": "subagent", "subagent_history_start_ordinal": 3}
    records = [
        made.codex(
            "session_meta", id="child", session_id="one", history_mode="paginated", **header
        ),
        made.codex("session_meta", id="one"),
        made.codex_item("CommandExecution", id="copied", command=["ls"]),
        made.codex_item("UserMessage", content=[{"text": "Always use yarn"}]),
        made.codex_item("CommandExecution", id="own", command=["make"], exit_code=0),
    ]
    events = read(codex, [record | {"ordinal": n} for n, record in enumerate(records)])
    assert [(event.session, event.source) for event in events] == [("one", "own")]


def test_a_polled_codex_command_gets_the_code_of_its_header_not_its_output(read):
    running = "Process running with session ID 7\nOutput:\nProcess exited with code 0\n"
    ended = "Process exited with code 2\nOutput:\nFAIL"
    records = [
        *made.codex_call("c1", "exec_command", {"cmd": "make"}, running),
        *made.codex_call("c2", "write_stdin", {"session_id": 7}, ended),
    ]
    assert [(event.source, event.exit_code) for event in read(codex, records)] == [("c1", 2)]


@pytest.mark.parametrize("session", [made.codex_session, made.codex_legacy_session])
def test_a_hook_can_look_up_codexs_exit_code(tmp_path, session):
    path = made.write(tmp_path / "rollout.jsonl", session())
    assert [codex.find_exit_code(path, call) for call in ("c1", "c3", "c9")] == [3, 0, None]
    assert codex.find_exit_code(tmp_path, "c1") is None


def test_cursor_gives_words_and_calls_but_no_results(read):
    events = read(cursor, made.cursor_session(), "gone-shop/agent-transcripts/one/one.jsonl")
    assert outline(events) == [BASIC[0], "price.py", ("make test", None), BASIC[-1]]
    nine = datetime.fromisoformat(made.stamp(0)).timestamp()
    assert {(event.cwd, event.time) for event in events} == {(made.CWD, nine)}


def test_a_cursor_slug_is_used_only_when_one_folder_fits_it(read, tmp_path):
    name = f"{str(tmp_path / 'a-b').replace('/', '-')}/agent-transcripts/one.jsonl"
    (tmp_path / "a-b").mkdir()
    assert read(cursor, made.cursor_session()[:1], name)[0].cwd == str(tmp_path / "a-b")
    (tmp_path / "a/b").mkdir(parents=True)
    assert not read(cursor, made.cursor_session()[:1], name)[0].cwd.startswith(str(tmp_path))


@pytest.mark.parametrize("indent", [None, 2])
def test_geminis_older_document_reads_like_its_log(tmp_path, indent):
    header, *messages = made.gemini_session()
    path = tmp_path / "tmp/shop/chats/session-1.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(header | {"messages": messages}, indent=indent))
    (tmp_path / "tmp/shop/.project_root").write_text(made.CWD)
    events = list(filter(None, map(clean, gemini.read(Records(path)))))
    assert (outline(events), events[0].cwd) == (BASIC, made.CWD)


def test_geminis_amendments_and_rewinds_are_applied(read):
    header, asked, worked, said = made.gemini_session()
    scheduled = [call | {"status": "scheduled"} for call in worked["toolCalls"]]
    records = [
        header,
        {"$set": {"messages": [asked]}},
        worked | {"toolCalls": scheduled},
        worked,
        {"id": "x", "type": "user", "content": "Wrong window."},
        {"$rewindTo": "x"},
        said | {"content": "Fi"},
        {"$patch": {"id": "c", "content": "Fixed."}},
    ]
    assert outline(read(gemini, records)) == BASIC


@pytest.mark.parametrize(
    "spelling",
    [
        {"time": "2026-03-02 10:00:01+01:00"},
        {"time": "2026-03-02T09:00:01"},
        {"time": 1772442001},
        {"role": " Tool"},
        {"exit_code": "1"},
        {"exit_code": 1.0},
    ],
)
def test_other_spellings_in_an_event_log_mean_the_same(read, spelling):
    line = made.log_line(1, "tool", "FAIL", command="make", exit_code=1)
    assert read(event_log, [line | spelling]) == read(event_log, [line]) != []
