import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from mind_tui.hook.handler import HookCall, HookHandler

RULE = "Never force-push a shared branch."
FORCE = "git push --force origin main"


@pytest.fixture
def guard(cli):
    """guard("--path", "gen/**"): arms it on a new belief, and returns that belief's id."""

    def arm(*options, rule=RULE, remember=()):
        belief = cli("remember", rule, *remember, "--json").json["id"]
        assert cli("guard", "add", belief, *options, "--yes", "--json").json["state"] == "armed"
        return belief

    return arm


@pytest.fixture
def denial(hook):
    """The reason for which a command, or an edit of a Path, is refused; else None."""

    def attempt(action, client="claude-code", **fields):
        is_edit = isinstance(action, Path)
        given = {"file_path": str(action)} if is_edit else {"command": action}
        call = {"tool_name": "Edit" if is_edit else "Bash", "tool_input": given, **fields}
        if (reply := hook(client, "PreToolUse", **call)) is None:
            return None
        assert list(reply) == ["hookSpecificOutput"]
        assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
        return reply["hookSpecificOutput"]["permissionDecisionReason"]

    return attempt


@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_a_guard_stops_a_session_once_and_gives_the_belief(client, guard, denial, cli, events):
    belief = guard("--command", "git push*--force*")
    assert denial("git push", client) is None
    assert f"[{belief} directive] {RULE}" in denial(f"make && {FORCE}", client)
    assert denial(FORCE, client) is None
    assert denial(FORCE, client, session_id="s2")

    why = cli("why", "--json").json
    assert FORCE in why["action"]
    assert [(item["id"], item["included"]) for item in why["items"]] == [(belief, True)]
    assert "guard g1" in why["items"][0]["reason"]
    assert cli("guard", "list", "--json").json[0]["firings"] == 2
    assert events() == []


def test_a_firm_guard_stops_every_time(guard, denial):
    guard("--command", "git push*--force*", "--always")
    assert all("every time" in denial(FORCE) for _ in range(3))


def test_guards_that_match_together_fire_together_so_one_retry_passes(guard, denial):
    guard("--command", "git push*")
    guard("--command", "*--force*", rule="Ask me before overriding a safety check.")
    reason = denial(FORCE)
    assert RULE in reason and "Ask me" in reason
    assert denial(FORCE) is None


def test_gemini_is_refused_in_its_own_format_and_cursor_never_before_a_tool(guard, hook):
    guard("--command", "git push*", "--always")
    call = {"tool_input": {"command": FORCE}}
    reply = hook("gemini", "BeforeTool", tool_name="run_shell_command", **call)
    assert reply["decision"] == "deny" and RULE in reply["reason"]
    assert hook("claude-code", "preToolUse", tool_name="Shell", cursor_version="3", **call) == {}


def test_a_path_is_guarded_however_it_is_reached(guard, denial, hook, folder, tmp_path):
    (folder / "gen").mkdir()
    (folder / "alias").symlink_to("gen")
    guard("--path", "gen/**", "--always", rule="Never edit generated code.")

    assert denial(folder / "gen/new/a.go")
    assert denial(folder / "src/../gen/a.go")
    assert denial(folder / "alias/a.go")
    assert denial(folder / "gen/a.go", cwd=str(tmp_path))
    assert denial("sed -i s/a/b/ a.go", cwd=str(folder / "gen"))
    assert denial("echo x > gen/a.go")
    patch = {"command": "*** Begin Patch\n*** Update File: gen/a.go\n*** End Patch"}
    assert hook("codex", "PreToolUse", tool_name="apply_patch", tool_input=patch)
    elsewhere = {"command": "rm a.go", "dir_path": "gen"}
    assert hook("gemini", "BeforeTool", tool_name="run_shell_command", tool_input=elsewhere)

    assert denial(folder / "src/a.go") is None
    assert denial(tmp_path / "gen/a.go") is None
    assert denial("cat gen/a.go") is None
    read = {"file_path": str(folder / "gen/a.go")}
    assert hook("claude-code", "PreToolUse", tool_name="Read", tool_input=read) is None


def test_a_guard_holds_only_where_its_belief_does(guard, denial, make_repo, folder):
    other = str(make_repo("other"))
    guard("--command", "git push*", "--always")
    assert denial(FORCE, cwd=other) is None
    assert denial(f"cd {other} && {FORCE}") is None
    assert denial(f"git -C {other} push") is None
    assert denial(f"cd / && {FORCE}")
    assert denial(f"cd {folder} && {FORCE}", cwd=other)
    guard("--command", "sudo *", rule="Never use sudo.", remember=["--global"])
    assert denial("sudo ls", cwd=other)


@pytest.mark.parametrize(
    "ending",
    [
        ("retire", "b1"),
        ("reject", "b1"),
        ("remember", "Force-push when you rebase.", "--supersedes", "b1"),
        ("edit", "b1", "Always force-push after a rebase."),
        ("edit", "b1", "--global"),
        ("guard", "remove", "g1"),
    ],
)
def test_it_ends_with_its_belief_and_undo_brings_it_back(ending, guard, denial, cli):
    guard("--command", "git push*", "--always")
    assert cli(*ending).code == 0
    assert denial(FORCE) is None
    cli("undo")
    assert denial(FORCE)


def test_arming_is_undone_and_restoring_a_belief_arms_nothing(guard, denial, cli):
    guard("--command", "git push*", "--always")
    cli("undo")
    assert denial(FORCE) is None
    cli("redo")
    cli("retire", "b1")
    assert cli("restore", "b1", "--json").json["status"] == "accepted"
    assert denial(FORCE) is None
    assert cli("guard", "list", "--json").json[0]["state"] == "not armed"
    again = cli("guard", "add", "b1", "--yes", "--json").json
    assert (again["id"], again["state"], again["always"]) == ("g1", "armed", True)


def test_an_export_restores_a_guard_unarmed(guard, denial, cli, home, tmp_path):
    guard("--command", "git push*", "--always")
    cli("export", tmp_path / "all.jsonl")
    for file in home.glob("mind.db*"):
        file.unlink()
    assert cli("import", tmp_path / "all.jsonl").code == 0
    assert denial(FORCE) is None
    cli("undo")
    cli("redo")
    assert denial(FORCE) is None
    cli("guard", "add", "b1", "--command", "git push*", "--yes")
    assert denial(FORCE)
    assert len(cli("guard", "list", "--json").json) == 1


def test_a_client_can_neither_arm_nor_lift_one(guard, cli, monkeypatch):
    guard("--command", "git push*")
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "Only a person" in cli("guard", "add", "b1", "--command", "rm *", "--yes").err
    assert "Only a person" in cli("guard", "remove", "g1").err
    assert "Only a person" in cli("pause").err
    assert "Only a person" in cli("pause", "--global").err
    assert cli("pause", "--capture").code == 0


def test_a_pause_lifts_guards(guard, denial, cli):
    guard("--command", "git push*", "--always")
    cli("pause")
    assert denial(FORCE) is None
    cli("resume")
    cli("pause", "--capture")
    assert denial(FORCE)
    assert FORCE not in cli("why").out


def test_a_locked_or_damaged_store_lets_the_action_pass(guard, denial, home):
    guard("--command", "git push*", "--always")
    with closing(sqlite3.connect(home / "mind.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert denial(FORCE) is None
    assert denial(FORCE)
    (home / "mind.db").write_bytes(b"not a store" * 100)
    assert denial(FORCE) is None


def test_a_refusal_that_never_reached_the_client_is_not_spent(guard, denial, mind, folder):
    guard("--command", "git push*")
    call = {"hook_event_name": "PreToolUse", "session_id": "s1", "tool_name": "Bash"}
    payload = json.dumps({**call, "tool_input": {"command": FORCE}}).encode()
    handler = HookHandler(mind.config, HookCall("claude-code", payload, 1.0, str(folder), None))
    assert RULE in handler.answer(mind)
    handler.take_back(mind)
    assert mind.recall.why.count(None) == 0
    assert denial(FORCE)


def test_a_secret_in_a_stopped_command_is_not_kept(guard, denial, on_disk):
    guard("--command", "git push*")
    secret = "ghp_" + "a1B2c3" * 6
    assert denial(f"git push https://{secret}@example.com/a.git")
    assert on_disk(secret) == []


def test_with_no_guard_the_hook_before_a_tool_opens_nothing(home, folder):
    call = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Bash"}
    done = subprocess.run(
        [os.path.join(os.path.dirname(sys.executable), "mind-hook"), "claude-code"],
        input=json.dumps({**call, "tool_input": {"command": FORCE}}).encode(),
        capture_output=True,
    )
    assert (done.returncode, done.stdout, home.exists()) == (0, b"", False)


class Session:
    def __init__(self, hook, folder):
        self.hook, self.folder, self.calls = hook, folder, iter(range(1000))
        self.prompt()

    def prompt(self):
        self.hook("claude-code", "UserPromptSubmit", prompt=f"Do task {next(self.calls)}")

    def tool(self, event="PostToolUse", **fields):
        self.hook("claude-code", event, tool_use_id=f"t{next(self.calls)}", **fields)

    def edit(self, path="a.py"):
        given = {"file_path": str(self.folder / path)}
        self.tool(tool_name="Edit", tool_input=given, tool_response={})

    def run(self, command, output="", code=0):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        if code:
            self.tool("PostToolUseFailure", error=f"Exit code {code}\n{output}", **call)
        else:
            self.tool(tool_response={"stdout": output}, **call)

    def finish(self, **fields):
        reply = self.hook("claude-code", "Stop", last_assistant_message="Done.", **fields)
        assert reply is None or reply["decision"] == "block"
        return reply and reply["reason"]


@pytest.fixture
def session(guard, hook, folder):
    guard("--before-finish", "npm test", "--always", rule="Run the tests before you finish.")
    return Session(hook, folder)


@pytest.mark.parametrize(
    ("after_the_edit", "lack"),
    [
        ([], "has not run"),
        ([("npm test",)], None),
        ([("cd web && CI=1 npm run test -- --silent",)], None),
        ([("npm test > test.log",), ("rm test.log",), ("echo a > /tmp/notes",)], None),
        ([("sed -i s/a/b/ a.py && npm test",)], None),
        ([("npm test | tail -3", "Tests: 4 passed, 4 total")], None),
        ([("npm test | tail -3", "ok  \tshop/a\t0.2s\nok  \tshop/b\t(cached)")], None),
        ([("npm test | tail -3", "FAIL\tshop/a [build failed]\nok  \tshop/b\t0.2s")], "failed"),
        ([("npm test | tail -3", "done")], "exit code showed"),
        ([("npm test | tail -3", "Tests: 1 failed, 3 passed")], "failed"),
        ([("npm test && git push", "Tests: 4 passed\nfatal: no upstream", 1)], None),
        ([('npm test > /tmp/log; echo "exit=$?"', "exit=0")], None),
        ([('npm test > /tmp/log; echo "exit=$?"', "exit=2")], "failed"),
        ([("npm test", "Command running in background with ID: b1")], "exit code showed"),
        ([("npm test",), ("npm test", "", 1)], "failed"),
        ([("npm test", "", 1), ("npm test",)], None),
        ([("npm test",), ("sed -i s/a/b/ a.py",)], "has not run"),
        ([('echo "npm test"',), ("npm test --help",), ("npm run lint",)], "has not run"),
    ],
)
def test_a_finish_needs_a_pass_since_the_last_edit(session, after_the_edit, lack):
    session.run("npm test")
    session.edit()
    for run in after_the_edit:
        session.run(*run)
    reason = session.finish()
    assert (lack in reason and "Run the tests" in reason) if lack else reason is None


def test_a_finish_takes_either_command_and_passes_over_excepted_edits(guard, hook, folder):
    guard("--before-finish", "make test || pytest && make lint !*.md", "--always", rule="Test it.")
    session = Session(hook, folder)
    session.edit("docs/a.md")
    assert session.finish() is None
    session.edit()
    assert "`make test` has not run" in session.finish()
    session.prompt()
    session.run("pytest")
    session.run("make lint | tail", "a.py:3: line too long")
    assert "`make lint` ran, but" in session.finish()
    session.prompt()
    session.run("make lint | tail", "0 issues.")
    session.edit("README.md")
    assert session.finish() is None


def test_a_finish_is_sent_back_at_most_once_a_turn(session):
    assert session.finish() is None
    session.edit("../elsewhere.md")
    assert session.finish() is None
    session.edit()
    assert session.finish(stop_hook_active=True) is None
    assert session.finish(agent_id="a1") is None
    assert session.finish()
    assert session.finish() is None
    session.prompt()
    assert session.finish()


def test_a_finish_guard_keeps_to_its_beliefs_paths(guard, hook, folder):
    guard("--before-finish", "make api", rule="Test the API.", remember=["--path", "api/**"])
    session = Session(hook, folder)
    session.edit("web/a.ts")
    assert session.finish() is None
    session.edit("api/a.py")
    assert session.finish()
    session.prompt()
    assert session.finish() is None


def test_a_pass_counts_among_other_tasks_but_not_in_another_repository(
    guard, hook, folder, make_repo
):
    guard("--before-finish", "make test", "--always", rule="Run the tests.")
    session = Session(hook, folder)
    session.edit()
    session.run(f"cd {make_repo('other')} && make test")
    assert session.finish()
    session.prompt()
    session.run("make -j4 lint test")
    assert session.finish() is None


def test_the_reason_coming_back_as_a_prompt_is_nobodys_words(session, hook, events):
    session.edit()
    hook("claude-code", "UserPromptSubmit", prompt=session.finish())
    assert not [event for event in events() if "guard" in event.text]
    assert session.finish() is None
