"""Mind inside the real clients, driven only through its commands and their settings."""

import json
import re
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from mind_tui.clients.codex.trust import listed_hooks
from tests.e2e.mock_model import Call, MockModel, Say, Shell
from tests.e2e.real_clients import RealClients

pytestmark = pytest.mark.e2e

RULE = "Always use pnpm in this repository, never npm."
FAILING = "sh check.sh"


class Machine:
    def __init__(self, folder, model):
        self.model = model
        self.clients = RealClients(folder / "home", model.url)
        # On a starved test machine a hook would rightly give up before it had answered.
        self.clients.environment["MIND_HOOK_TIMEOUT"] = "2.8"
        self.repo = folder / "shop"
        self.repo.mkdir()
        (self.repo / "check.sh").write_text("echo 'FAIL: total is off by one'; exit 3\n")
        self.clients.run("git", "init", "-q", cwd=self.repo)
        self.clients.run("git", "add", ".", cwd=self.repo)

    def mind(self, *arguments):
        program = shutil.which("mind", path=self.clients.environment["PATH"])
        return json.loads(self.clients.run(program, *arguments, "--json", cwd=self.repo))

    def ask(self, client, prompt, *steps, flags=(), **options):
        """Run one session, and return what the model was sent."""
        self.model.play(*steps)
        getattr(self.clients, client.removesuffix("-code"))(
            prompt, *flags, cwd=self.repo, **options
        )
        return self.model.requests

    def commands(self):
        query = "SELECT s.client, e.exit_code FROM events e JOIN sessions s ON s.id = e.session_id"
        self.mind("consolidate")
        with closing(sqlite3.connect(self.clients.home / "mind" / "mind.db")) as store:
            return sorted(store.execute(f"{query} WHERE e.command = ?", [FAILING]))

    def health(self, client):
        done = subprocess.run(
            ["mind", "doctor", "--json"], env=self.clients.environment, capture_output=True
        )
        return next(c for c in json.loads(done.stdout)["clients"] if c["client"] == client)


@pytest.fixture
def machine(tmp_path):
    with MockModel() as model:
        machine = Machine(tmp_path, model)
        machine.mind("connect", "--yes")
        yield machine
        machine.mind("daemon", "stop")


def test_a_rule_typed_into_one_client_reaches_the_others_once_accepted(machine):
    status = machine.clients.run("git", "status", "--porcelain", cwd=machine.repo)
    machine.ask("claude-code", f"Find out why the check fails. {RULE}", Shell(FAILING), Say("Hm."))

    deadline = time.monotonic() + 60  # the daemon, which a hook started, makes the card unasked
    while not (cards := machine.mind("list", "is:candidate")) and time.monotonic() < deadline:
        time.sleep(0.5)
    [card] = cards
    assert "pnpm" in card["text"] and card["kind"] == "directive"
    assert "pnpm" not in machine.ask("codex", "Add a dependency.", Say("Later."))[0]

    machine.mind("accept", card["id"])
    line = f"[{card['id']} directive] {card['text']}"
    for client in ("codex", "gemini"):
        requests = machine.ask(client, "Add a date library.", Shell(FAILING), Say("It fails."))
        assert [request.count(line) for request in requests] == [1, 1]

    assert machine.commands() == [("claude-code", 3), ("codex", 3), ("gemini", 3)]
    assert machine.mind("list", "is:candidate") == []
    assert machine.clients.run("git", "status", "--porcelain", cwd=machine.repo) == status


@pytest.mark.parametrize(
    ("client", "flags"),
    [("claude-code", ()), ("codex", ()), ("codex", ("-m", "gpt-5.5")), ("gemini", ())],
)
def test_importing_a_session_that_hooks_saw_adds_nothing(machine, client, flags):
    machine.mind("remember", RULE)
    machine.ask(client, "Fix the check.", Shell(FAILING), Say("I fixed it."), flags=flags)
    assert machine.commands() == [(client, 3)]
    assert machine.mind("status")["events"] == 3
    imported = machine.mind("import")
    assert (imported["events"], imported["candidates"]) == (0, 0)
    assert machine.health(client)["last_event"] is not None


def test_rules_are_sent_once_a_session_and_again_after_a_compaction(machine):
    machine.mind("remember", RULE)
    machine.ask("claude-code", "Look around.", Say("Seen."))
    assert machine.ask("claude-code", "Go on.", flags=["--continue"])[-1].count(RULE) == 1
    machine.ask("claude-code", "/compact", Say("<summary>Looked.</summary>"), flags=["--continue"])
    assert machine.ask("claude-code", "Go on.", flags=["--continue"])[-1].count(RULE) == 1


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini"])
def test_the_model_is_not_told_how_many_cards_wait(machine, client):
    machine.mind("propose", "The queue drops messages under load.")
    assert "card to review" not in machine.ask(client, "Hello.", Say("Hello."))[0]
    assert (machine.clients.home / "mind" / "logs" / "notice.seen").exists()


def test_doctor_agrees_with_codex_about_trust(machine):
    machine.mind("remember", RULE)
    assert RULE not in machine.ask("codex", "Hello.", trust_hooks=False)[0]
    assert machine.health("codex")["trusted"] is False

    # What the person's approval under /hooks writes.
    clients = machine.clients
    with open(clients.home / ".codex" / "config.toml", "a") as config:
        for hook in listed_hooks(str(clients.codex_program), machine.repo, clients.environment):
            config.write(f'\n[hooks.state."{hook["key"]}"]\n')
            config.write(f'trusted_hash = "{hook["currentHash"]}"\n')
    assert machine.health("codex")["trusted"] is True
    assert RULE in machine.ask("codex", "Hello.", trust_hooks=False)[0]

    hooks = clients.home / ".codex" / "hooks.json"
    hooks.write_text(hooks.read_text().replace('"timeout": 5', '"timeout": 6'))
    assert machine.health("codex")["trusted"] is False


def test_a_proposal_made_through_mcp_is_the_clients_and_waits_for_review(machine):
    claim = {"text": "The checkout test needs a running Redis."}
    steps = [Shell("sleep 10"), Call("mcp__mind__propose_belief", claim)]  # the server starts late
    machine.ask("claude-code", "Note it.", *steps, tools="Bash,mcp__mind__propose_belief")
    [card] = machine.mind("list", "is:candidate")
    assert card["text"] == claim["text"]
    assert "claude-code" in json.dumps(
        machine.mind("show", card["id"])["provenance"]["proposed_by"]
    )


def test_codex_can_search_through_mcp_without_approval(machine):
    belief = machine.mind("remember", "Invoices are rounded in the ledger service.")
    search = 'text(await tools.mcp__mind__search({query: "invoice rounding"}))'
    requests = machine.ask(
        "codex", "Hi.", Shell("sleep 9"), Call("exec", search), trust_hooks=False
    )
    assert belief["text"] not in requests[0] and belief["text"] in requests[-1]


def test_disconnected_clients_no_longer_call(machine):
    machine.mind("remember", RULE)
    machine.mind("disconnect", "--yes")
    for client in ("claude-code", "codex"):
        assert RULE not in machine.ask(client, "Hello.", Say("Hello."))[0]
    assert machine.mind("status")["events"] == 0


def test_work_left_in_claude_code_is_picked_up_in_codex(machine):
    goal, left = "Add a CSV export to the billing page.", "Rounding the totals is still to do."
    machine.clients.environment["CLAUDE_CODE_ENABLE_TODO_TOOLS"] = "1"
    machine.ask(
        "claude-code",
        goal,
        Call("TaskCreate", {"subject": "Document the columns", "description": "In the manual."}),
        Call("Write", {"file_path": str(machine.repo / "export.py"), "content": "ROWS = []\n"}),
        Shell(FAILING),
        Say(f"I wrote the exporter. {left}"),
    )

    [request] = machine.ask("codex", "continue", Say("I will round them."))
    start, handoff = re.findall("<mind-context>.*?</mind-context>", request)
    assert "unfinished work on" in start and goal in start and left not in start
    for part in (goal, "Changed export.py", f"`{FAILING}` exited 3", left, "Document the columns"):
        assert part in handoff
    assert "off by one" not in request


@pytest.mark.parametrize("client", ["codex", "gemini"])
def test_a_clients_open_items_reach_claude_code(machine, client):
    item = {"step": "Round the totals", "status": "pending"}
    step, flags = {
        "codex": (
            Call("update_plan", {"plan": [item]}),
            ("-m", "gpt-5.5", "-c", "tools.update_plan.enabled=true"),
        ),
        "gemini": (
            Call("write_todos", {"todos": [{"description": item["step"], "status": "pending"}]}),
            (),
        ),
    }[client]
    machine.ask(client, "Add a CSV export to the billing page.", step, Say("Later."), flags=flags)
    assert machine.mind("import")["events"] == 0
    assert item["step"] in machine.ask("claude-code", "Where did we leave off?", Say("There."))[0]


@pytest.mark.parametrize(("kind", "loads"), [("Explore", False), ("general-purpose", True)])
def test_a_subagent_gets_a_rule_from_claude_md_exactly_once(machine, kind, loads):
    (machine.repo / "CLAUDE.md").write_text(f"- {RULE}\n")
    machine.mind("remember", RULE)
    task = {"subagent_type": kind, "description": "Look", "prompt": "Find the MARKER."}
    steps = Call("Agent", task | {"run_in_background": False}), Say("Found."), Say("Done.")
    first, own, *_ = machine.ask("claude-code", "Look around.", *steps)
    assert (first.count(RULE), own.count(RULE)) == (1, 1)
    assert "Look around." not in own
    assert ("<mind-context" in own) is not loads


def test_gemini_reads_settings_with_comments_and_a_wrapper_without_entities(machine):
    machine.mind("disconnect", "gemini", "--yes")
    path = machine.clients.home / ".gemini/settings.json"
    path.write_text(f"// mine\n{path.read_text()[:-1]} // the last\n}}")
    machine.mind("connect", "gemini", "--yes")
    machine.mind("remember", "Always add 2>&1 to the build command.")
    request = machine.ask("gemini", "Build it.", Say("Done."))[-1]
    assert "[mind-context]" in request
    assert "2&gt;&1" in request
    assert "as angle brackets" in request
    assert "// the last" in path.read_text()
