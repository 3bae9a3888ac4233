"""Where Cursor keeps its hooks and MCP servers."""

from collections.abc import Mapping
from pathlib import Path

from mind_tui.clients.settings import ClientSettings, HookEntry, JsonSettings

# No permission events: on those, Cursor blocks the action when a hook's output is malformed.
EVENTS = (
    "sessionStart",
    "beforeSubmitPrompt",
    "postToolUse",
    "postToolUseFailure",
    "afterAgentResponse",
    "preCompact",
    "stop",
    "sessionEnd",
)


def settings(user_home: Path, environment: Mapping[str, str]) -> ClientSettings:
    folder = user_home / ".cursor"
    hooks = tuple(HookEntry(event, 5) for event in EVENTS)
    return ClientSettings(
        name="cursor",
        title="Cursor",
        folder=folder,
        executables=("cursor", "cursor-agent"),
        hooks=JsonSettings(folder / "hooks.json", hooks, grouped=False, required={"version": 1}),
        other_files=(JsonSettings(folder / "mcp.json", server={"type": "stdio"}),),
        next_step="Restart Cursor. On its command line, approve with `agent mcp enable mind`.",
    )
