"""VS Code's hook payloads: Claude Code's hook events, with tools of its own."""

import re
from dataclasses import replace

from mind_tui.clients.events import Origin, patch_files, path_in
from mind_tui.clients.fields import Record, json_object, mappings, string, text_of
from mind_tui.clients.hook_request import HookRequest, field, nested_reply, parse_common_fields
from mind_tui.domain.work import Event

reply = nested_reply

NEEDS = {"UserPromptSubmit": ("prompt",), "PostToolUse": ("tool_name", "tool_input")}

_EDITING = re.compile(r"edit|replace|patch|(?:create|write)_?file", re.I)
_EXIT_CODE = re.compile(r"Command exited with code (-?\d{1,10})\s*+\Z")


def read(payload: Record, now: float, cwd: str | None) -> HookRequest:
    request = parse_common_fields("vscode", payload, now, cwd)
    match request.name:
        case "SessionStart" | "SubagentStart":
            return request.starting(field(payload, "source"))
        case "UserPromptSubmit":
            return request.prompted(field(payload, "prompt"))
        case "PostToolUse":
            return replace(request, event=_tool_event(request.origin, payload))
        case "Stop" | "SessionEnd":
            return request.stopping(field(payload, "last_assistant_message"))
    return request


def _tool_event(origin: Origin, payload: Record) -> Event:
    """Extensions add tools of any name, so only a terminal's output is kept."""
    call, name = field(payload, "tool_use_id"), field(payload, "tool_name")
    arguments = json_object(payload.get("tool_input"))
    if "terminal" in name.lower() and (command := string(arguments.get("command"))):
        output = text_of(payload.get("tool_response"))
        said = _EXIT_CODE.search(output[-100:])
        return origin.ran(call, name, command, output, int(said[1]) if said else None)
    if not _EDITING.search(name):
        return origin.read(call, name, arguments)
    listed = arguments.get("files")
    paths = [path_in(each) for each in (arguments, *mappings(arguments.get("replacements")))]
    paths += map(string, listed if isinstance(listed, list) else ())
    return origin.edited(call, name, [*paths, *patch_files(string(arguments.get("input")))])
