"""Where Gemini CLI keeps its hooks and MCP servers."""

from collections.abc import Mapping
from pathlib import Path

from mind_tui.clients.settings import ClientSettings, HookEntry, JsonSettings

TIMEOUT = 5000
"""Gemini counts milliseconds."""
HOOKS = (
    HookEntry("SessionStart", TIMEOUT),
    HookEntry("BeforeAgent", TIMEOUT),
    HookEntry("AfterTool", TIMEOUT),
    HookEntry("AfterAgent", TIMEOUT),
    HookEntry("PreCompress", TIMEOUT, "manual"),
    HookEntry("SessionEnd", TIMEOUT),
)


def settings(user_home: Path, environment: Mapping[str, str]) -> ClientSettings:
    folder = Path(environment.get("GEMINI_CLI_HOME") or user_home) / ".gemini"
    off_switch = (("hooksConfig", "enabled"), False)
    return ClientSettings(
        name="gemini",
        title="Gemini CLI",
        folder=folder,
        executables=("gemini",),
        files=(JsonSettings(folder / "settings.json", HOOKS, server={}, off_switch=off_switch),),
        next_step="Start a new session.",
    )
