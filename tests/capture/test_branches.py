import json
import subprocess
import time

import pytest

from mind_tui import config
from mind_tui.capture.spool import Spool
from mind_tui.hook.handler import HookCall, HookHandler
from mind_tui.repository import head_branch
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from tests.clients.transcripts import claude_session, codex, codex_item, log_line, write

KEY = "sk_test_" + "Zq8Lm3Xv7Rt2Kp9Wd4Hs6Bn1"


def git(root, *words):
    subprocess.run(["git", *words], cwd=root, check=True, capture_output=True)


def branches(mind):
    return [event.branch for event in Events(mind.store).where()]


def test_the_branch_is_read_in_subfolders_and_worktrees(make_repo, tmp_path):
    root = make_repo("shop", files={"src/a.py": ""})
    git(root, "worktree", "add", "-b", "fix/größe", tmp_path / "second")
    assert head_branch(root / "src") == "main"
    assert head_branch(tmp_path / "second") == "fix/größe"
    git(root, "checkout", "--detach")
    assert head_branch(root) is None
    assert head_branch(tmp_path) is None


@pytest.mark.parametrize(
    ("client", "moment"),
    [
        ("claude-code", "UserPromptSubmit"),
        ("codex", "UserPromptSubmit"),
        ("cursor", "beforeSubmitPrompt"),
        ("gemini", "BeforeAgent"),
    ],
)
def test_a_spooled_event_keeps_the_branch_of_its_hook(mind, home, make_repo, client, moment):
    root = make_repo("shop")
    payload = {"hook_event_name": moment, "session_id": "s", "prompt": "Fix the total."}
    payload |= {"cwd": str(root), "workspace_roots": [str(root)]}
    HookHandler(
        config.load(home), HookCall(client, json.dumps(payload).encode(), time.time(), None, None)
    )
    git(root, "checkout", "-b", "later")
    Spool(home).drain(mind.store, mind.config)
    assert branches(mind) == ["main"]
    assert Episodes(mind.store).find(1).branch == "main"


def test_importing_again_fills_in_branches(cli, mind, tmp_path):
    records = claude_session()
    cli("import", write(tmp_path / "one.jsonl", records))
    assert Episodes(mind.store).find(1).branch is None
    names = ["main"] * 4 + ["fix/total"] * 4 + ["HEAD"]
    named = [record | {"gitBranch": name} for record, name in zip(records, names, strict=True)]
    assert cli("import", write(tmp_path / "one.jsonl", named), "--json").json["events"] == 0
    assert branches(mind) == ["main", "main", "fix/total", "fix/total", None]
    assert Episodes(mind.store).find(1).branch == "fix/total"


def test_a_codex_task_that_creates_a_branch_belongs_to_it(cli, mind, tmp_path):
    switch = {"command": ["bash", "-lc", "git switch -c vat"], "exit_code": 0, "id": "c1"}
    records = [
        codex("session_meta", id="one", history_mode="paginated", git={"branch": "main"}),
        codex_item("UserMessage", content=[{"text": "Add VAT on a new branch."}]),
        codex_item(
            "CommandExecution", aggregated_output="Switched to a new branch 'vat'", **switch
        ),
        codex_item("AgentMessage", content=[{"text": "Ready."}]),
    ]
    cli("import", write(tmp_path / "rollout.jsonl", records))
    assert branches(mind) == ["main", "vat", "vat"]
    assert Episodes(mind.store).find(1).branch == "vat"


def test_a_branch_is_redacted_and_bounded(cli, mind, tmp_path, on_disk):
    names = (f"try/{KEY}", "x" * 5000, 7)
    lines = [log_line(n, "human", f"Step {n}.", branch=name) for n, name in enumerate(names)]
    cli("import", write(tmp_path / "log.jsonl", lines))
    secret, long, wrong = branches(mind)
    assert secret.startswith("try/")
    assert not on_disk(KEY)
    assert len(long) <= 200
    assert wrong is None
