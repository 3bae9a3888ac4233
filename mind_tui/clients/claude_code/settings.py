"""Where Claude Code keeps its hooks and MCP servers."""

from collections.abc import Mapping
from pathlib import Path

from mind_tui.clients import folders
from mind_tui.clients.settings import ClientSettings, HookEntry, JsonSettings

HOOKS = (
    HookEntry("SessionStart", 5),
    HookEntry("SubagentStart", 5),
    HookEntry("UserPromptSubmit", 5),
    HookEntry("PreToolUse", 5, "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit"),
    HookEntry("PostToolUse", 5),
    HookEntry("PostToolUseFailure", 5),
    HookEntry("Stop", 5),
    HookEntry("SessionEnd", 3),
)


def settings(user_home: Path, environment: Mapping[str, str]) -> ClientSettings:
    folder = folders.claude_code(environment, user_home)
    servers = (folders.moved_claude_code(environment) or user_home) / ".claude.json"
    return ClientSettings(
        name="claude-code",
        title="Claude Code",
        folder=folder,
        executables=("claude",),
        hooks=JsonSettings(
            folder / "settings.json", HOOKS, off_switch=(("disableAllHooks",), True)
        ),
        other_files=(JsonSettings(servers, server={"type": "stdio"}),),
        next_step="Start a new session. Hooks run in folders that you have trusted.",
    )
