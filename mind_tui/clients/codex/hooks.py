"""Codex's hook payloads."""

import re
from dataclasses import replace

from mind_tui.clients import tails
from mind_tui.clients.fields import Record, embedded, mapping
from mind_tui.clients.signals import Signal, field, nested_reply, opening
from mind_tui.domain.work import Event, Launch

reply = nested_reply

NEEDS = {
    "UserPromptSubmit": ("prompt",),
    "PostToolUse": ("tool_name", "tool_input", "tool_response"),
}

_EXEC = re.compile(rb'"source": ?"(?:exec|mcp)"')


def read(payload: Record, now: float, cwd: str | None) -> Signal:
    signal = opening("codex", payload, now, cwd)
    match signal.name:
        case "SessionStart" | "SubagentStart":
            return signal.starting(field(payload, "source"))
        case "UserPromptSubmit":
            return signal.launched(_launch(payload, signal)).prompted(field(payload, "prompt"))
        case "PostToolUse" if field(payload, "tool_name") == "request_user_input":
            from mind_tui.clients.codex.answers import answers

            call, arguments = field(payload, "tool_use_id"), embedded(payload.get("tool_input"))
            result = payload.get("tool_response")
            return signal.overhearing(answers(signal.origin, call, arguments, result))
        case "PostToolUse":
            return replace(signal, event=_tool_result(signal, payload))
        case "Stop" | "SessionEnd":
            if signal.name == "Stop" and signal.transcript and not signal.subagent:
                from mind_tui.clients.codex.transcript import last_turn

                signal = signal.overhearing(last_turn(signal.transcript, signal.origin))
            return signal.stopping(field(payload, "last_assistant_message"))
    return signal


def _launch(payload: Record, signal: Signal) -> Launch:
    if payload.get("transcript_path", "") is None:
        return Launch.UNRECORDED
    header = tails.head(signal.transcript).partition(b"\n")[0]
    return Launch.HEADLESS if _EXEC.search(header) else Launch.TERMINAL


def _tool_result(signal: Signal, payload: Record) -> Event | None:
    from mind_tui.clients.codex.tools import tool_event
    from mind_tui.clients.codex.transcript import find_exit_code

    call, name = field(payload, "tool_use_id"), field(payload, "tool_name")
    event = tool_event(
        signal.origin, call, name, mapping(payload.get("tool_input")), payload.get("tool_response")
    )
    if event is None or event.command is None or signal.transcript is None:
        return event
    # The payload looks the same whether the command passed or failed.
    return replace(event, exit_code=find_exit_code(signal.transcript, call))
