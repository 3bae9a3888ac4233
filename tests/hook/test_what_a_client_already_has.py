"""A rule is withheld only when the model that asks has really been given it."""

import json

import pytest

from benchmarks.sandbox import Sandbox

RULE = "Always run the linter before you push."


@pytest.fixture
def sent(cli, hook, folder):
    """sent(files, imported=...): whether the rule reaches a client that has these files."""

    def run(files, imported, client="claude-code", name="SessionStart", **fields):
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        cli("import", folder / imported)
        [card] = [c for c in cli("list", "--json").json if c["text"] == RULE]
        assert cli("accept", card["id"]).code == 0
        return RULE in json.dumps(hook(client, name, **fields))

    return run


@pytest.mark.parametrize(
    ("main", "expected"),
    [
        ("@docs/AGENTS.md", False),
        ("@middle.md", False),
        (
            f"# Rules\n\n- Be brief.\n- {RULE.replace('before ', 'before' + chr(10) + '  ')}\n",
            False,
        ),
        (f"Be brief. **{RULE}** Thanks.", False),
        ("Import like this:\n\n```\n@docs/AGENTS.md\n```", True),
        ("Import with `see @docs/AGENTS.md`.", True),
        ("Import like this:\n\n    @docs/AGENTS.md", True),
        ("<!-- @docs/AGENTS.md -->", True),
        (f"<!--\n- {RULE}\n-->", True),
        (f"Do not {RULE.lower()}", True),
        (f"{RULE[:-1]} a tag.", True),
    ],
)
def test_what_claude_md_really_brings_in(sent, main, expected):
    files = {"CLAUDE.md": main, "docs/AGENTS.md": f"- {RULE}", "middle.md": "@docs/AGENTS.md"}
    assert sent(files | {".cursorrules": f"- {RULE}"}, ".cursorrules") is expected


@pytest.mark.parametrize(
    ("kind", "expected"), [("Explore", True), ("Plan", True), ("general-purpose", False)]
)
def test_subagents_that_go_without_claude_md(sent, kind, expected):
    start = {"name": "SubagentStart", "agent_id": "a1", "agent_type": kind}
    assert sent({"CLAUDE.md": f"- {RULE}"}, "CLAUDE.md", **start) is expected


def test_a_setting_that_changes_what_is_loaded(sent):
    files = {"GEMINI.md": f"- {RULE}", ".gemini/settings.json": '{"context": {"fileName": "A.md"}}'}
    assert sent(files, "GEMINI.md", "gemini")


@pytest.mark.parametrize(
    ("client", "variable", "usual", "moved"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ".claude/CLAUDE.md", "CLAUDE.md"),
        ("codex", "CODEX_HOME", ".codex/AGENTS.md", "AGENTS.md"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/GEMINI.md", ".gemini/GEMINI.md"),
    ],
)
def test_a_clients_own_folder_may_be_elsewhere_than_the_daemon_thinks(
    tmp_path, client, variable, usual, moved
):
    with Sandbox(tmp_path, MIND_HOOK_TIMEOUT="20") as box:
        for path in (tmp_path / "user" / usual, tmp_path / "work" / moved):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"- {RULE}\n")
        box.mind("remember", RULE, "--global")
        box.mind("daemon", "start")

        def is_sent(session, **variables):
            return RULE in box.hook(box.payload("SessionStart", session), client, **variables)

        assert not is_sent("a")
        assert not is_sent("b", **{variable: str(tmp_path / "work")})
        assert is_sent("c", **{variable: str(tmp_path / "empty")})
