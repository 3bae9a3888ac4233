"""Forks, commands and other tools' runs, as the real clients report and record them."""

import json

import pytest

from tests.e2e.test_real_clients import RULE, machine  # noqa: F401 (a fixture)

pytestmark = pytest.mark.e2e


def test_only_the_person_is_heard_and_only_once(machine, tmp_path):  # noqa: F811
    clients, elsewhere = machine.clients, tmp_path / "observer"
    elsewhere.mkdir()
    (clients.home / ".gemini/commands").mkdir()
    (clients.home / ".gemini/commands/tidy.toml").write_text('prompt = "Always use yarn. {{args}}"')

    machine.ask("claude-code", RULE)
    machine.ask("claude-code", "Go on.", flags=("--continue", "--fork-session"))
    machine.ask("gemini", "/tidy cart")
    template = "You are an observer. Never use tools. Answer with XML only."
    clients.claude(template, cwd=elsewhere)
    clients.codex(template, "--ephemeral", "--skip-git-repo-check", cwd=elsewhere)
    machine.mind("consolidate")

    assert machine.mind("import")["events"] == 0
    assert [card["text"] for card in machine.mind("list", "--all", "is:candidate")] == [RULE]
    assert "observer" not in json.dumps(machine.mind("project", "list"))
