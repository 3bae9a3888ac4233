"""The doctor tries things, instead of taking the settings' word for it."""

import json
import os
import sqlite3
from contextlib import closing

import pytest

from benchmarks.sandbox import Sandbox
from tests.clients import transcripts as made

CLIENTS = ("claude-code", "codex", "cursor", "gemini")


@pytest.fixture
def box(tmp_path):
    with Sandbox(tmp_path, MIND_HOOK_TIMEOUT="20") as box:
        yield box


def findings(box, **variables):
    found = box.mind("doctor", **variables)["findings"]
    return {each["subject"]: f"{each['level']}: {each['detail']}" for each in found}


def edit_hooks(box, change):
    path = box.folder / "user/.claude/settings.json"
    settings = json.loads(path.read_text())
    change(settings["hooks"])
    path.write_text(json.dumps(settings))


def dump(box):
    with closing(sqlite3.connect(box.home / "mind.db", timeout=30)) as store:
        tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage"
        return {t: store.execute(f"SELECT * FROM {t}").fetchall() for t in box.query(tables)}


def test_it_starts_the_daemon_and_tries_each_hook_through_it(box):
    box.mind("connect", *CLIENTS, "--yes")
    found = findings(box)
    assert found["daemon"].startswith("ok: Running")
    assert all("trial prompt was answered" in found[client] for client in CLIENTS)
    assert all("no event yet" in found[client] for client in CLIENTS)
    assert box.mind("daemon", "status")["requests"] == len(CLIENTS)
    assert box.query("SELECT count(*) FROM events UNION SELECT count(*) FROM projects") == [0]


def test_a_trial_leaves_nothing_stored(box):
    box.mind("remember", "Always use pnpm.", "--global")
    box.mind("connect", *CLIENTS, "--yes")
    box.mind("consolidate")
    findings(box, MIND_DAEMON="off")
    before = dump(box)
    assert "answered" in findings(box, MIND_DAEMON="off")["claude-code"]
    assert dump(box) == before
    assert box.query("SELECT count(*) FROM requests") == [0]
    assert not [*box.home.glob("spool/*"), *box.home.glob("logs/*.seen")]


def test_a_daemon_that_cannot_start_is_a_finding_with_its_cause(box):
    (box.home / "daemon.sock/in-the-way").mkdir(parents=True)
    verdict = findings(box)["daemon"]
    assert verdict.startswith("warning: It cannot start.")
    assert "Error" in verdict


def test_the_daemon_starts_on_a_python_whose_spawn_cannot_detach(box):
    refusal = "import os\ndef no(*a, **k): raise NotImplementedError\nos.posix_spawn = no\n"
    (box.folder / "sitecustomize.py").write_text(refusal)
    status = box.mind("daemon", "start", PYTHONPATH=str(box.folder))
    assert os.getsid(status["pid"]) == status["pid"]


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("echo 'No module named x' >&2; exit 1", "exited 1 on a trial prompt: No module"),
        ("", "older"),
    ],
)
def test_a_hook_that_is_there_but_does_not_work(box, script, said):
    box.mind("connect", "claude-code", "--yes")
    (program := box.folder / "mind-hook").write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    handler = {"command": f"{program} claude-code"}
    edit_hooks(box, lambda hooks: hooks["UserPromptSubmit"][0]["hooks"][0].update(handler))
    assert said in findings(box, MIND_DAEMON="off")["claude-code"]


def test_a_connection_that_lacks_a_newer_hook(box):
    box.mind("connect", "claude-code", "--yes")
    edit_hooks(box, lambda hooks: hooks.pop("SubagentStart"))
    verdict = findings(box, MIND_DAEMON="off")["claude-code"]
    assert verdict.startswith("warning")
    assert "SubagentStart" in verdict
    box.mind("connect", "claude-code", "--yes")
    assert findings(box, MIND_DAEMON="off")["claude-code"].startswith("ok")


@pytest.mark.parametrize(
    ("name", "fields", "times", "said"),
    [
        ("UserPromptSubmit", {"prompt": ""}, 2, "last 2 prompts arrived empty"),
        ("UserPromptSubmit", {"user_prompt": "Fix it."}, 1, "lack `prompt`"),
        ("UserPromptSubmit", {"prompt": [{"text": "Fix it."}]}, 1, "lack `prompt`"),
        ("UserPromptSubmit", {"prompt": "<new_frame>Fix it.</new_frame>"}, 3, "empty of words"),
        ("PromptSent", {"prompt": "Fix it."}, 1, "hook_event_name"),
        ("PostToolUse", {"tool": "Bash"}, 1, "lack `tool_name`"),
        (
            "PostToolUse",
            {"tool_name": "Bash", "tool_input": {"cmd": "ls"}, "tool_response": "a"},
            1,
            "tool_input.command",
        ),
    ],
)
def test_payloads_that_have_drifted_are_noticed_until_they_mend(box, name, fields, times, said):
    box.environment["MIND_DAEMON"] = "off"
    box.mind("connect", "claude-code", "--yes")
    for _ in range(times):
        box.hook(box.payload(name, **fields))
    assert said in findings(box)["claude-code"]
    box.hook(box.command("c1") if name == "PostToolUse" else box.prompt("Fix it."))
    assert findings(box)["claude-code"].startswith("ok")


def test_transcripts_whose_format_has_drifted(box):
    box.environment["MIND_DAEMON"] = "off"
    box.mind("connect", "claude-code", "--yes")
    folder = box.folder / "user/.claude/projects/shop"
    made.write(folder / "a.jsonl", [{"type": "turn", "sessionId": "a", "says": "Fix it."}] * 20)
    assert "can read no prompt" in findings(box)["claude-code"]
    made.write(folder / "b.jsonl", made.claude_session())
    assert findings(box)["claude-code"].startswith("ok")
