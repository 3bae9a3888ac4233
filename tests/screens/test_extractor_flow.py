import json
import os

import pytest

from mind_tui import config
from mind_tui.transfer.importing import importer
from tests.screens.driving import console

CARD = "Keep prices in integer cents."


@pytest.fixture
def claude(tmp_path, folder, monkeypatch):
    """A past session, and a client whose program is the file returned."""
    line = {
        "type": "user",
        "uuid": "u1",
        "sessionId": "s1",
        "cwd": str(folder),
        "timestamp": "2025-01-01T00:00:00Z",
        "message": {"role": "user", "content": "cents, as last time"},
    }
    (sessions := tmp_path / "user/.claude/projects/shop").mkdir(parents=True)
    (sessions / "s1.jsonl").write_text(json.dumps(line) + "\n")
    assert importer.discover()
    reply = json.dumps([{"text": CARD, "kind": "decision", "quotes": ["cents, as last time"]}])
    (program := tmp_path / "claude").write_text(f"#!/bin/sh\ncat > $0.asked; echo '{reply}'\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.defpath}")
    return program


async def test_the_first_screen_imports_then_asks_and_only_then_sends(mind, claude):
    async with console(mind) as ui:
        assert "in about 1 call" in " ".join(ui.text.split())
        await ui.press("L", "1")
        await ui.settle()
        assert all(words in ui.text for words in ("1 message of yours", "Anthropic", "Calls: 1"))
        await ui.press("y", "enter", "escape")
        assert not claude.with_suffix(".asked").exists()
        assert not config.load(mind.home).extractor_command

        await ui.press("L", "1")
        await ui.settle()
        await ui.press("Y")
        await ui.settle()
        assert CARD in ui.text and "1 call: 1 new candidate" in ui.status
        assert config.load(mind.home).extractor_command == "claude-code"

        await ui.press("L")
        await ui.settle()
        await ui.press("N")
        assert not (config.load(mind.home).extractor_command or mind.config.extractor_command)


async def test_a_failed_call_says_why(mind, claude):
    claude.write_text("#!/bin/sh\necho 'Usage limit reached'; exit 1\n")
    async with console(mind) as ui:
        await ui.press("L", "1")
        await ui.settle()
        await ui.press("Y")
        await ui.settle()
        assert "Usage limit reached" in " ".join(ui.text.replace("│", " ").split())
