"""The real `mind-hook` program. How long it takes is for `benchmarks.faults`."""

import contextlib
import json
import os
import socket
import sys

import pytest

import mind_tui
from benchmarks.faults.stores import stored
from benchmarks.sandbox import Sandbox, eventually
from mind_tui.admin.doctor import diagnose
from mind_tui.admin.health import glance
from mind_tui.clients import hooks
from mind_tui.clients.hook_request import BadPayload
from mind_tui.wire import control

HEAVY = {"textual", "typer", "rich", "mcp", "numpy", "torch", "onnxruntime", "tokenizers"}
ODD_VALUES = [None, 7, True, "", "\0\ud800", [], [None], {}, {"command": 7, "stdout": []}]


@pytest.fixture
def box(tmp_path):
    with Sandbox(tmp_path, MIND_DAEMON="off", MIND_HOOK_TIMEOUT="60") as box:
        yield box


def complaints(box):
    findings = diagnose(box.home, box.environment).findings
    assert all(finding.remedy for finding in findings if finding.level != "ok")
    return " ".join(finding.detail for finding in findings if finding.level != "ok")


@pytest.mark.parametrize(
    ("payload", "arguments", "cause"),
    [
        (b'{"prompt": "my password is hunter2hunter2', ["codex"], "not valid JSON"),
        (b"", ["gemini"], "empty"),
        (b"[" * 100_000, ["cursor"], "not valid JSON"),
        (b'{"hook_event_name": "Stop"}', ["codex"], "no session id"),
        (b"{}", ["emacs"], "Unknown client 'emacs'"),
        (b"{}", ["codex", "--frobnicate"], "Unknown arguments: --frobnicate"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_call_is_silent_and_reported(box, mind, on_disk, payload, arguments, cause):
    assert box.hook(payload, *arguments) == ""
    assert cause in complaints(box)
    assert cause in glance(mind).problems[-1]
    assert on_disk("hunter2") == []


def test_an_unusable_store_keeps_the_event_and_is_reported(box):
    (box.home / "mind.db").mkdir(parents=True)
    assert box.hook(box.prompt("Fix the totals.")) == ""
    assert "mind.db" in complaints(box) and "1 event from hooks" in complaints(box)
    (box.home / "mind.db").rmdir()
    assert stored(box).events == 1


def test_a_home_that_cannot_exist_is_reported(box):
    box.home.touch()
    assert box.hook(box.prompt("Fix the totals."), MIND_DAEMON="on") == ""
    assert "not a folder" in complaints(box)


def test_stdin_that_never_closes_does_not_hold_the_client(box):
    with box.start("mind-hook", "codex", MIND_HOOK_TIMEOUT="0.2") as hook:
        assert hook.wait(30) == 0
    assert "waiting for the payload" in complaints(box)


def test_a_client_that_stops_listening_does_not_make_the_hook_fail(box):
    with box.start("mind-hook", "gemini") as hook:
        hook.stdout.close()
        hook.stdin.write(json.dumps(box.payload("AfterAgent", prompt_response="Done.")).encode())
        hook.stdin.close()
        assert (hook.wait(60), hook.stderr.read()) == (0, b"")
    assert stored(box).events == 1


def test_a_daemon_that_never_answers_loses_nothing(box):
    box.home.mkdir()
    with socket.socket(socket.AF_UNIX) as hung, contextlib.chdir(box.home):
        hung.bind("daemon.sock")
        hung.listen()
        box.hook(box.command("call-1"), MIND_DAEMON="on", MIND_HOOK_TIMEOUT="1")
    assert "did not answer" in complaints(box)
    assert box.query("SELECT source FROM events") == ["call-1"]


def test_a_hook_that_runs_out_of_time_keeps_its_event_and_still_starts_the_daemon(box):
    box.hook(box.command("call-1"), MIND_DAEMON="on", MIND_HOOK_TIMEOUT="0.05")
    eventually(lambda: control.status(str(box.home)).running)
    assert stored(box).events == 1


def test_a_trials_client_causes_no_capture_no_injection_and_no_process(box):
    switches = {"MIND_CAPTURE": "off", "MIND_INJECT": "off", "MIND_DAEMON": "on"}
    assert box.hook(box.prompt("Fix the totals."), **switches) == ""
    assert not box.home.exists()


def test_a_repository_cannot_supply_modules_and_is_left_unchanged(box):
    for name in ("store", "json", "mind_tui"):
        (box.repo / f"{name}.py").write_text("open('imported', 'w')")
    before = box.run("git", "status", "--porcelain", "--ignored").stdout
    box.hook(b"\xef\xbb\xbf" * 2 + json.dumps(box.prompt("Hi there.")).encode(), MIND_DAEMON="on")
    eventually(lambda: control.status(str(box.home)).running)
    assert box.query("SELECT text FROM events") == ["Hi there."]
    assert box.run("git", "status", "--porcelain", "--ignored").stdout == before


def test_the_home_named_in_the_command_serves_a_client_without_the_variable(box):
    box.hook(box.command("call-1"), "claude-code", "--home", str(box.home), MIND_HOME="")
    assert box.query("SELECT source FROM events") == ["call-1"]


def imported_by_hook(box, payload, **variables):
    """Without `site`, since an editable install's start-up imports much of the standard library."""
    code = "from mind_tui.hook.main import main; main()"
    paths = os.pathsep.join([os.path.dirname(mind_tui.__path__[0]), *sys.path])
    command = (sys.executable, "-S", "-X", "importtime", "-c", code, "claude-code")
    done = box.run(*command, stdin=json.dumps(payload).encode(), PYTHONPATH=paths, **variables)
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


def test_a_hook_imports_nothing_heavy_and_next_to_nothing_with_the_daemon_up(box):
    alone = imported_by_hook(box, box.prompt("Fix the totals."), MIND_SEMANTIC="on")
    assert "sqlite3" in alone and not alone & HEAVY
    control.start(str(box.home), semantic=False)
    served = imported_by_hook(box, box.prompt("And the tax."), MIND_DAEMON="on")
    assert "_socket" in served and not served & {"json", "re", "socket", "typing", "enum"}


@pytest.mark.parametrize("client", hooks.CLIENTS)
def test_a_field_of_the_wrong_type_counts_as_absent(client):
    names = (
        "SessionStart UserPromptSubmit PostToolUse PostToolUseFailure Stop BeforeAgent AfterTool"
    )
    keys = "cwd prompt source tool_input tool_response tool_output error transcript_path"
    for name in names.split():
        for key in (*keys.split(), "workspace_roots", "tool_name", "agent_id"):
            for value in ODD_VALUES:
                payload = {"hook_event_name": name, "session_id": "s", "tool_name": "Bash"}
                raw = json.dumps({**payload, key: value}).encode()
                assert hooks.read(client, raw, 0.0, "/work", None).origin.session == "s"
    with pytest.raises(BadPayload):
        hooks.read(client, b'{"hook_event_name": 7, "session_id": "s"}', 0.0, None, None)
