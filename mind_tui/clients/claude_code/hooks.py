"""Claude Code's hook payloads."""

import re
from dataclasses import replace

from mind_tui.clients.fields import Record, mapping, text_of
from mind_tui.clients.head_and_tail import tail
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
    "PostToolUseFailure": ("tool_name", "tool_input", "error"),
}

_SDK = re.compile(rb'"entrypoint": ?"sdk')


def read(payload: Record, now: float, cwd: str | None) -> HookRequest:
    request = parse_common_fields("claude-code", payload, now, cwd)
    match request.name:
        case "SessionStart" | "SubagentStart":
            return request.starting(field(payload, "source"))
        case "UserPromptSubmit" if field(payload, "source") in ("", "user", "sdk"):
            request = _after_interruption(request).launched(_launch(payload, request))
            return request.prompted(field(payload, "prompt"))
        case "PostToolUse" if field(payload, "tool_name") == "AskUserQuestion":
            from mind_tui.clients.claude_code.answers import answers

            call, result = field(payload, "tool_use_id"), payload.get("tool_response")
            arguments = mapping(payload.get("tool_input"))
            return request.with_asides(
                answers(request.origin, call, arguments, mapping(result), text_of(result))
            )
        case "PreToolUse":
            return replace(request, intends=_tool_event(request, payload))
        case "PostToolUse" | "PostToolUseFailure":
            return replace(request, event=_tool_event(request, payload))
        case "Stop":  # never context here: it would restart the model
            request = _with_last_turn(request).finishing(payload)
            return request.stopping(field(payload, "last_assistant_message"))
        case "SessionEnd":
            return _after_interruption(request).stopping(field(payload, "last_assistant_message"))
    return request


def _tool_event(request: HookRequest, payload: Record) -> Event | None:
    from mind_tui.clients.claude_code.tools import tool_event

    failed = request.name == "PostToolUseFailure"
    return tool_event(
        request.origin,
        field(payload, "tool_use_id"),
        field(payload, "tool_name"),
        mapping(payload.get("tool_input")),
        field(payload, "error") if failed else payload.get("tool_response"),
        failed=failed,
    )


def _launch(payload: Record, request: HookRequest) -> Launch:
    stated = (field(payload, "source"), field(payload, "entrypoint"))
    is_sdk = any(name.startswith("sdk") for name in stated) or (
        not any(stated) and _SDK.search(tail(request.transcript))
    )
    return Launch.HEADLESS if is_sdk else Launch.TERMINAL


def _with_last_turn(request: HookRequest, *, overdue: bool = False) -> HookRequest:
    """No hook carries a refusal, and in some versions none carries a message typed mid-turn."""
    if request.subagent or not request.transcript:
        return request
    from mind_tui.clients.claude_code.transcript import last_turn

    start, asides = last_turn(request.transcript, request.origin.time, interrupted=overdue)
    return replace(request.with_asides(asides), overdue=start if overdue and asides else None)


def _after_interruption(request: HookRequest) -> HookRequest:
    """A turn that the person cuts short ends with no Stop."""
    if b"[Request interrupted by user" not in tail(request.transcript):
        return request
    return _with_last_turn(request, overdue=True)
