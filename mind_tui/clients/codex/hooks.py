"""Codex's hook payloads."""

from dataclasses import replace

from mind_tui.clients.fields import Record, mapping
from mind_tui.clients.signals import Signal, field, nested_reply, opening
from mind_tui.domain.work import Event

reply = nested_reply


def read(payload: Record, now: float, cwd: str | None) -> Signal:
    signal = opening("codex", payload, now, cwd)
    match signal.name:
        case "SessionStart":
            return signal.starting(field(payload, "source"))
        case "SubagentStart":
            return replace(signal, action="")
        case "UserPromptSubmit":
            return signal.prompted(field(payload, "prompt"))
        case "PostToolUse":
            return replace(signal, event=_tool_result(signal, payload))
        case "Stop" | "SessionEnd":
            return signal.stopping(field(payload, "last_assistant_message"))
    return signal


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
