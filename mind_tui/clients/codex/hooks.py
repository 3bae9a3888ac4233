"""Codex's hook payloads."""

import re
from dataclasses import replace

from mind_tui.clients.fields import Record, json_object, mapping
from mind_tui.clients.head_and_tail import head
from mind_tui.clients.hook_request import (
    HookRequest,
    field,
    nested_refusal,
    nested_reply,
    parse_common_fields,
)
from mind_tui.domain.work import Event, Launch

reply, refusal = nested_reply, nested_refusal

NEEDS = {
    "UserPromptSubmit": ("prompt",),
    "PostToolUse": ("tool_name", "tool_input", "tool_response"),
}

_EXEC = re.compile(rb'"source": ?"(?:exec|mcp)"')


def read(payload: Record, now: float, cwd: str | None) -> HookRequest:
    request = parse_common_fields("codex", payload, now, cwd)
    match request.name:
        case "SessionStart" | "SubagentStart":
            return request.starting(field(payload, "source"))
        case "UserPromptSubmit":
            return request.launched(_launch(payload, request)).prompted(field(payload, "prompt"))
        case "PostToolUse" if field(payload, "tool_name") == "request_user_input":
            from mind_tui.clients.codex.answers import answers

            call, arguments = field(payload, "tool_use_id"), json_object(payload.get("tool_input"))
            result = payload.get("tool_response")
            return request.with_asides(answers(request.origin, call, arguments, result))
        case "PreToolUse":
            return replace(request, intends=_tool_event(request, payload))
        case "PostToolUse":
            return replace(request, event=_tool_result(request, payload))
        case "Stop" | "SessionEnd":
            if request.name == "Stop" and request.transcript and not request.subagent:
                from mind_tui.clients.codex.transcript import last_turn

                request = request.with_asides(last_turn(request.transcript, request.origin))
            request = request.finishing(payload) if request.name == "Stop" else request
            return request.stopping(field(payload, "last_assistant_message"))
    return request


def _launch(payload: Record, request: HookRequest) -> Launch:
    if payload.get("transcript_path", "") is None:
        return Launch.UNRECORDED
    header = head(request.transcript).partition(b"\n")[0]
    return Launch.HEADLESS if _EXEC.search(header) else Launch.TERMINAL


def _tool_event(request: HookRequest, payload: Record) -> Event | None:
    from mind_tui.clients.codex.tools import tool_event

    call, name = field(payload, "tool_use_id"), field(payload, "tool_name")
    arguments = mapping(payload.get("tool_input"))
    return tool_event(request.origin, call, name, arguments, payload.get("tool_response"))


def _tool_result(request: HookRequest, payload: Record) -> Event | None:
    from mind_tui.clients.codex.transcript import find_exit_code

    event = _tool_event(request, payload)
    if event is None or event.command is None or request.transcript is None:
        return event
    # The payload looks the same whether the command passed or failed.
    return replace(event, exit_code=find_exit_code(request.transcript, event.source))
