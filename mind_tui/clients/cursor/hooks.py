"""Cursor's hook payloads, which it also sends to the hooks in Claude Code's settings."""

import json
from dataclasses import replace

from mind_tui.clients.fields import Record, mapping
from mind_tui.clients.hook_request import HookRequest, field, parse_common_fields
from mind_tui.domain.work import Role

PROMPT_EVENTS = ("beforesubmitprompt", "userpromptsubmit")
NEEDS = {
    "beforeSubmitPrompt": ("prompt",),
    "UserPromptSubmit": ("prompt",),
    "postToolUse": ("tool_name", "tool_input"),
    "afterAgentResponse": ("text",),
}


def read(payload: Record, now: float, cwd: str | None) -> HookRequest:
    request = parse_common_fields("cursor", payload, now, None)
    listed = payload.get("workspace_roots")
    roots = tuple(r for r in listed if isinstance(r, str) and r) if isinstance(listed, list) else ()
    origin = replace(request.origin, cwd=_workspace(payload, roots, cwd))
    request = replace(request, origin=origin, workspace=roots)
    match request.name.lower():
        case "sessionstart":
            return replace(request, action="")
        case name if name in PROMPT_EVENTS:
            return request.prompted(field(payload, "prompt"))
        case "posttooluse" | "posttoolusefailure" as name:
            from mind_tui.clients.cursor.tools import tool_event

            failed = name == "posttoolusefailure"
            event = tool_event(
                request.origin,
                field(payload, "tool_use_id"),
                field(payload, "tool_name"),
                mapping(payload.get("tool_input")),
                field(payload, "error_message") if failed else payload.get("tool_output"),
                failed=failed,
            )
            return replace(request, event=event)
        case "afteragentresponse":
            return replace(request, event=request.origin.said(Role.AGENT, field(payload, "text")))
        case "precompact":
            return replace(request, forgets=True)
        case "stop" | "sessionend" as name:
            is_first = field(payload, "status") == "completed" and not payload.get("loop_count")
            return replace(request, finishes=is_first and name == "stop").stopping("")
    return request


def reply(request: HookRequest, context: str, notice: str) -> str:
    answer: dict[str, object] = {"continue": True} if request.name.lower() in PROMPT_EVENTS else {}
    if context:
        answer["additional_context"] = context
    return json.dumps(answer)


def refusal(request: HookRequest, reason: str) -> str:
    return json.dumps({"followup_message": reason})


def _workspace(payload: Record, roots: tuple[str, ...], project_dir: str | None) -> str | None:
    """With several folders open, the one that the tool ran in; a prompt goes to the first."""
    cwd = field(payload, "cwd")
    if any(f"{cwd}/".startswith(f"{root.rstrip('/')}/") for root in roots):
        return cwd
    return roots[0] if roots else project_dir or cwd or None
