import json
import os
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mind_tui.admin import connect
from mind_tui.clients import json_text
from mind_tui.clients.catalogue import client_named
from mind_tui.clients.codex.trust import approvals_on_file
from mind_tui.clients.hooks import CLIENTS
from mind_tui.clients.settings import LaunchCommands
from mind_tui.errors import Changed, MindError

THEIRS = """{
\t"model":   "opus", "limit": 1.0e3,
\t"env": {"NOTE": "caf\\u00e9 \\ud83d"},
\t"hooks": {
\t\t"Stop": [{"hooks": [{"type": "command", "command": "say done && mind-hook x | tee log"}]}],
\t\t"Notification": []
\t}
}"""
THEIR_TOML = """# my settings
model = "gpt"  # the usual

[mcp_servers.other]
command = "other"

[projects."/work"]
trust_level = "trusted"
"""


@pytest.fixture
def user(tmp_path):
    return tmp_path / "user"


def client_in(user, name, **environment):
    return client_named(name, {"HOME": str(user), **environment})


def wire_up(client, folder="/opt/my tools", home=None):
    commands = LaunchCommands((f"{folder}/mind-hook", client.name), (f"{folder}/mind", "mcp"), home)
    connect.apply(plan := connect.plan_connect(client, commands))
    return plan


def unwire(client):
    connect.apply(plan := connect.plan_disconnect(client))
    return plan


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize("name", CLIENTS)
@pytest.mark.parametrize("home", [None, "/data/it's mine"])
def test_connecting_a_fresh_client_is_idempotent_and_leaves_nothing_behind(user, name, home):
    client = client_in(user, name)
    assert len(wire_up(client, home=home).changes) == len(client.files)
    assert wire_up(client, home=home).changes == ()
    unwire(client)
    assert snapshot(user) == {}
    assert unwire(client).changes == ()


@pytest.mark.parametrize("name", CLIENTS)
@pytest.mark.parametrize("saved", [str, lambda t: "\ufeff" + t.replace("\n", "\r\n") + "\r\n\r\n"])
def test_their_settings_survive_and_come_back_byte_for_byte(user, name, saved):
    client = client_in(user, name)
    for file in client.files:
        put(file.path, saved(THEIR_TOML if file.path.suffix == ".toml" else THEIRS))
    original = snapshot(user)
    wire_up(client)
    wire_up(client, folder="/moved")
    text = client.files[0].path.read_bytes().decode()
    assert "say done" in text and "1.0e3" in text and "caf\\u00e9 \\ud83d" in text
    assert "my tools" not in text
    assert text.count("\r\n") == (0 if saved is str else text.count("\n"))
    unwire(client)
    assert snapshot(user) == original


def test_changes_made_while_connected_outlive_disconnecting(user):
    client = client_in(user, "claude-code")
    path = put(client.files[0].path, THEIRS)
    wire_up(client)
    document = json.loads(path.read_text())
    mine = {"type": "command", "command": "notify"}
    document["hooks"]["SessionStart"][0]["hooks"].append(mine)
    path.write_text(json.dumps({**document, "theme": {}}))
    unwire(client)
    expected = json.loads(THEIRS)
    expected["hooks"]["SessionStart"] = [{"hooks": [mine]}]
    assert json.loads(path.read_text()) == {**expected, "theme": {}}


def test_the_plan_is_the_real_change(user):
    client = client_in(user, "codex")
    put(client.files[1].path, THEIR_TOML)
    before = snapshot(user)
    plan = wire_up(client)
    promised = {c.path: c.after for c in plan.changes}
    promised |= {c.backup: c.before for c in plan.changes if c.backup}
    assert snapshot(user) == before | promised
    assert "+[mcp_servers.mind]" in plan.changes[1].diff


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"hooks": ', "not valid JSON"),
        ('{\n// mine\n"a": 1,}', "not valid JSON .* on line 3"),
        ("[]", "not hold a JSON object"),
        ('{"a": 1, "a": 2}', "twice"),
        ('{"hooks": []}', "'hooks' is not an object"),
        ('{"hooks": {"AfterAgent": {}}}', "not a list"),
        ('{"mcpServers": {"mind": {"command": "npx", "args": []}}}', "another MCP server"),
    ],
)
def test_what_cannot_be_understood_is_left_alone(user, text, cause):
    client = client_in(user, "gemini")
    path = put(client.files[0].path, text)
    with pytest.raises(MindError, match=cause):
        wire_up(client)
    assert snapshot(user) == {path: text.encode()}


def test_one_bad_file_keeps_the_other_untouched(user):
    client = client_in(user, "codex")
    path = put(client.files[1].path, "model = ")
    with pytest.raises(MindError, match="not valid TOML"):
        wire_up(client)
    assert list(snapshot(user)) == [path]


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = { other = { command = "x" } }\nmodel = "m"\n',
        'mcp_servers.other.command = "x"\nmodel = "m"\n',
        '[mcp_servers.other]\ncommand = "x"\n[a]\nb = 1\n[mcp_servers.more]\ncommand = "y"',
        '[mcp_servers]\nother = { command = "x" }\n',
    ],
)
def test_every_toml_layout_keeps_its_meaning(user, text):
    client = client_in(user, "codex")
    path = put(client.files[1].path, text)
    wire_up(client, home="/data")
    config = tomllib.loads(path.read_text())
    assert config["mcp_servers"].pop("mind")["env"] == {"MIND_HOME": "/data"}
    assert config == tomllib.loads(text)
    unwire(client)
    assert path.read_text() == text


def test_a_symlink_stays_one_and_the_mode_is_kept(user):
    client = client_in(user, "claude-code", CLAUDE_CONFIG_DIR=str(user / "moved"))
    target = put(user / "dotfiles" / "claude.json", "{}\n")
    target.chmod(0o640)
    (user / "moved").mkdir()
    (link := user / "moved" / "settings.json").symlink_to(target)
    wire_up(client)
    assert link.is_symlink() and "mind-hook" in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o640
    assert os.listdir(target.parent) == ["claude.json"]
    assert (user / "moved" / ".claude.json").exists()


def test_a_file_that_changes_before_the_answer_is_not_overwritten(user):
    client = client_in(user, "gemini")
    path = put(client.files[0].path, "{}")
    plan = connect.plan_connect(
        client, LaunchCommands(("mind-hook", "gemini"), ("mind", "mcp"), None)
    )
    path.write_text('{"new": 1}')
    with pytest.raises(Changed):
        connect.apply(plan)
    assert path.read_text() == '{"new": 1}'


def test_codex_hooks_are_appended_and_untrusted_until_each_is_approved(user):
    client = client_in(user, "codex")
    path = put(client.files[0].path, THEIRS)
    wire_up(client)
    assert "say done" in json.loads(path.read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]
    places = ["session_start:0", "subagent_start:0", "user_prompt_submit:0", "post_tool_use:0"]
    approvals = [
        f'[hooks.state."{path}:{place}:0"]\ntrusted_hash = "sha256:0"\n'
        for place in (*places, "pre_tool_use:0", "session_end:0", "stop:1")
    ]
    assert approvals_on_file(path, path.read_text(), "".join(approvals))
    assert not approvals_on_file(path, path.read_text(), "".join(approvals[:-1]))


values = st.recursive(
    st.none() | st.booleans() | st.integers(0, 1) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=1), inner),
    max_leaves=6,
)
documents = st.dictionaries(st.sampled_from("abc"), values)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(documents, documents, st.sampled_from([None, 0, 4]))
def test_rewritten_json_holds_exactly_the_new_document(old, new, indent):
    text = json.dumps(old, indent=indent)
    assert json.dumps(json.loads(json_text.rewrite(text, new))) == json.dumps(new)
    assert json_text.rewrite(text, old) == text
