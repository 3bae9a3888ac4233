import os
from pathlib import Path

import pytest

from mind_tui.clients.catalogue import client_named
from mind_tui.clients.claude_code import transcript as claude_code
from mind_tui.clients.codex import transcript as codex
from mind_tui.clients.gemini import transcript as gemini
from mind_tui.clients.instruction_files import user_files
from mind_tui.clients.preloading import ClientEnvironment, preloaded


@pytest.mark.parametrize("home_is_spelt", ["~", "{home}"])
@pytest.mark.parametrize(
    ("client", "variable", "instructions", "reader", "transcripts"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", "CLAUDE.md", claude_code, "projects"),
        ("codex", "CODEX_HOME", "AGENTS.md", codex, "sessions"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/GEMINI.md", gemini, "tmp/a/chats"),
    ],
)
def test_settings_instructions_and_transcripts_all_follow_a_moved_folder(
    monkeypatch, home_is_spelt, client, variable, instructions, reader, transcripts
):
    monkeypatch.setenv(variable, home_is_spelt.format(home=Path.home()) + "/moved")
    file = Path.home() / "moved" / instructions
    (file.parent / transcripts).mkdir(parents=True)
    file.write_text("Use tabs.")
    assert client_named(client, os.environ).folder == file.parent
    assert user_files() == [file]
    assert preloaded(client, None, ClientEnvironment()) == {str(file.resolve()): "Use tabs."}
    assert reader.usual_folders()[0] == file.parent / transcripts
