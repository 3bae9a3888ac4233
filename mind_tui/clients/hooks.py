"""From any client's hook payload to a request, and from an answer back to that client's reply."""

import os
from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import Protocol, cast

from mind_tui.clients.events import path_in
from mind_tui.clients.fields import Record, json_object, string
from mind_tui.clients.hook_request import (
    UNKNOWN_EVENT,
    BadPayload,
    HookRequest,
    ToolInput,
    decode,
    field,
)
from mind_tui.domain.work import TO_DO, Event, Role
from mind_tui.repository import head_branch

CLIENTS = ("claude-code", "codex", "cursor", "gemini")


class HookFormat(Protocol):
    NEEDS: Mapping[str, tuple[str, ...]]
    """The fields without which a hook event tells Mind nothing. The prompt's comes first."""

    def read(self, payload: Record, now: float, cwd: str | None) -> HookRequest: ...

    def reply(self, request: HookRequest, context: str, notice: str) -> str: ...

    def refusal(self, request: HookRequest, reason: str) -> str:
        """Needed only by a format that sets `intends` or `finishes`."""


def read(
    client: str,
    raw: bytes,
    now: float,
    cwd: str | None,
    cursor_dir: str | None,
    entrypoint: str = "",
) -> HookRequest:
    """`cwd` and `cursor_dir` (CURSOR_PROJECT_DIR) are the hook's, for a payload with no folder.

    So is `entrypoint` (CLAUDE_CODE_ENTRYPOINT), which no payload states.
    """
    if client not in CLIENTS:
        raise BadPayload(f"Unknown client {client[:40]!r}; expected one of {', '.join(CLIENTS)}.")
    payload = decode(raw)
    if client == "cursor" or "cursor_version" in payload:
        # Cursor starts hooks in its own settings folder, which is nobody's project.
        client, cwd = "cursor", cursor_dir
    elif client == "claude-code" and _is_vscodes(payload, entrypoint):
        client = "vscode"
    known = _format(client)
    request = known.read({"entrypoint": entrypoint, **payload}, now, cwd)
    needs = {name.lower(): fields for name, fields in known.NEEDS.items()}
    request = replace(request, lacks=_lacking(payload, needs.get(request.name.lower())))
    if request.subagent and request.event and request.event.tool == TO_DO:
        request = replace(request, event=None)  # it would pass for the session's own list
    if request.event and request.event.role is Role.TOOL and _can_inject(request):
        request = replace(request, after_tool=_tool_input(request.event, payload))
    if (call := request.intends) and call.cwd:
        start = os.path.join(call.cwd, _tool_input(call, payload).cwd)
        request = replace(request, intends=replace(call, cwd=os.path.normpath(start)))
    # Now, because a spooled event may be stored when another branch is checked out.
    return request.on_branch(head_branch(request.origin.cwd)) if request.origin.cwd else request


def reply(request: HookRequest, context: str = "", notice: str = "") -> str:
    return _format(request.origin.client).reply(request, context, notice)


def refusal(request: HookRequest, reason: str) -> str:
    return _format(request.origin.client).refusal(request, reason)


def prompt_event(client: str) -> str:
    return next(iter(_format(client).NEEDS))


def _can_inject(request: HookRequest) -> bool:
    return (request.origin.client, request.name.lower()) != ("cursor", "posttoolusefailure")


def _tool_input(event: Event, payload: Record) -> ToolInput:
    arguments, tool = json_object(payload.get("tool_input")), (event.tool or "").lower()
    # These give names, and open no file.
    only_lists = tool == "ls" or any(word in tool for word in ("glob", "list", "file_search"))
    several = arguments.get("paths") or arguments.get("include")  # Gemini's read_many_files
    paths = [path_in(arguments), *map(string, several if isinstance(several, list) else ())]
    cwd = field(arguments, "dir_path", "working_directory", "cwd") if event.command else ""
    return ToolInput(() if only_lists else tuple(filter(None, paths)), cwd)


def _is_vscodes(payload: Record, entrypoint: str) -> bool:
    """Claude Code names its entry point, dates no payload, and gives its tools capitals."""
    transcript, tool = field(payload, "transcript_path"), field(payload, "tool_name")
    if "github.copilot" in transcript.lower():
        return True
    if entrypoint or "/projects/" in transcript:
        return False
    return "timestamp" in payload or (tool[:1].islower() and not tool.startswith("mcp__"))


def _lacking(payload: Record, needed: tuple[str, ...] | None) -> str | None:
    if needed is None:
        return UNKNOWN_EVENT if "prompt" in payload else None
    has_prompt = isinstance(payload.get("prompt"), str)
    absent = (name for name in needed if not (has_prompt if name == "prompt" else name in payload))
    return next((f"`{name}`" for name in absent), "")


def _format(client: str) -> HookFormat:
    # By name, because a hook has no time to import those that it does not need.
    return cast(HookFormat, import_module(f"mind_tui.clients.{client.replace('-', '_')}.hooks"))
