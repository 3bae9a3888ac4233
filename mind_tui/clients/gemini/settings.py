"""Where Gemini CLI keeps its hooks and MCP servers."""

import os
from collections.abc import Mapping
from pathlib import Path

from mind_tui.clients import folders
from mind_tui.clients.head_and_tail import head
from mind_tui.clients.settings import ClientSettings, HookEntry, JsonSettings

TIMEOUT = 5000
"""Gemini counts milliseconds."""
HOOKS = (
    HookEntry("SessionStart", TIMEOUT),
    HookEntry("BeforeAgent", TIMEOUT),
    HookEntry("BeforeTool", TIMEOUT, "run_shell_command|write_file|replace"),
    HookEntry("AfterTool", TIMEOUT),
    HookEntry("AfterAgent", TIMEOUT),
    HookEntry("PreCompress", TIMEOUT, "manual"),
    HookEntry("SessionEnd", TIMEOUT),
)
_TRACES = ("tmp", "projects.json", "installation_id", "settings.json.before-mind")


def settings(user_home: Path, environment: Mapping[str, str]) -> ClientSettings:
    folder = folders.gemini(environment, user_home)
    off_switch = (("hooksConfig", "enabled"), False)
    return ClientSettings(
        name="gemini",
        title="Gemini CLI",
        folder=folder,
        executables=("gemini",),
        hooks=JsonSettings(
            folder / "settings.json", HOOKS, server={}, off_switch=off_switch, comments=True
        ),
        other_files=(),
        next_step="Start a new session.",
        used_by="Antigravity" if _is_antigravitys(folder) else None,
    )


def _is_antigravitys(folder: Path) -> bool:
    """It keeps its files here too, and ignores the hooks. Settings may be Mind's own doing."""
    if not any(folder.glob("antigravity*")) or any(os.path.exists(folder / n) for n in _TRACES):
        return False
    written = head(str(folder / "settings.json"))
    return not written or b"mind-hook" in written
