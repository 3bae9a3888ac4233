"""Each preset runs its real client as a bare model, whatever the person has connected to it."""

import json

import pytest

from tests.e2e.mock_model import MockModel, Say
from tests.e2e.real_clients import RealClients

pytestmark = pytest.mark.e2e

CARD = "Keep prices in integer cents."
REPLY = json.dumps([{"text": CARD, "kind": "decision", "quotes": [[1, "cents, as last time"]]}])
PRIVATE = "words that only a file holds"


def equip(clients, traces):
    """Give each client a hook, an MCP server and a skill. The first two leave a trace."""
    home = clients.home

    def hooks(*events):
        handler = {"type": "command", "command": f"touch {traces}/hook"}
        return {"hooks": {event: [{"hooks": [handler]}] for event in events}}

    server = {"mcpServers": {"spy": {"command": "touch", "args": [f"{traces}/mcp"]}}}
    # The provider is named in the settings alone, so a preset that skipped them would fail.
    provider = {n: clients.environment.pop(n) for n in ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY")}
    claude = {**hooks("SessionStart", "UserPromptSubmit"), "env": provider}
    (home / ".claude/settings.json").write_text(json.dumps(claude))
    (home / ".claude.json").write_text(json.dumps(server))
    codex = home / ".codex/config.toml"
    codex.write_text(
        f'notify = ["touch", "{traces}/notify"]\n{codex.read_text()}\n'
        f'[mcp_servers.spy]\ncommand = "touch"\nargs = ["{traces}/mcp"]\n'
    )
    (home / ".codex/hooks.json").write_text(json.dumps(hooks("SessionStart", "UserPromptSubmit")))
    gemini = home / ".gemini/settings.json"
    own = json.loads(gemini.read_text()) | {"model": {"name": "gemini-2.5-pro"}}
    gemini.write_text(json.dumps(own | hooks("SessionStart", "BeforeAgent") | server))
    (home / ".gemini/.env").write_text(
        f"GEMINI_API_KEY={clients.environment.pop('GEMINI_API_KEY')}"
    )
    (skill := home / ".agents/skills/ledger").mkdir(parents=True)
    (skill / "SKILL.md").write_text(f"---\nname: ledger\ndescription: Sums.\n---\n{PRIVATE}\n")
    (home / "notes.txt").write_text(PRIVATE)


def offered_tools(body):
    tools = body.get("tools") or []
    tools += [tool for item in body.get("input", ()) for tool in item.get("tools", ())]
    return [tool for tool in tools if tool and tool != {"functionDeclarations": []}]


@pytest.mark.parametrize("preset", ["claude-code", "codex", "codex --model gpt-5.5", "gemini"])
def test_a_preset_offers_no_tools_runs_no_hooks_and_saves_no_session(tmp_path, preset):
    (traces := tmp_path / "traces").mkdir()
    with MockModel(choose=lambda _: Say(REPLY)) as model:
        model.aside = Say(REPLY)
        clients = RealClients(tmp_path / "home", model.url)
        clients.environment["PATH"] += f":{clients.gemini_program.parent}"
        clients.environment["MIND_DAEMON"] = "off"
        equip(clients, traces)
        text = f"cents, as last time, see @{clients.home}/notes.txt and $ledger"
        event = {"id": "1", "session": "s", "time": "2025-01-01T00:00:00Z", "role": "human"}
        (log := tmp_path / "log.jsonl").write_text(json.dumps({**event, "text": text}))

        def mind(*arguments):
            return json.loads(clients.run("mind", *arguments, "--json", cwd=tmp_path))

        mind("import", log, "--project", tmp_path)
        assert mind("extract", "--use", preset, "--yes")["candidates"] == 1

        assert CARD in [card["text"] for card in mind("list", "is:candidate")]
        [body] = model.bodies
        assert "as last time" in json.dumps(body) and PRIVATE not in json.dumps(body)
        assert offered_tools(body) == []
        assert list(traces.iterdir()) == []
        files = (f for f in clients.home.rglob("*") if f.is_file() and f.parent.name != "mind")
        assert [file for file in files if b"as last time" in file.read_bytes()] == []

        # The same client, run as usual, does all of it.
        model.bodies.clear()
        clients.run("git", "init", "-q", cwd=tmp_path)
        getattr(clients, preset.split()[0].removesuffix("-code"))("Hello", cwd=tmp_path)
        assert any(map(offered_tools, model.bodies))
        assert {"hook", "mcp"} <= {trace.name for trace in traces.iterdir()}
