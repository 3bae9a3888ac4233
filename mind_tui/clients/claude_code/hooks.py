"""Claude Code's hook payloads."""

import re
from dataclasses import replace

from mind_tui.clients import tails
from mind_tui.clients.fields import Record, mapping, text_of
from mind_tui.clients.signals import Signal, field, nested_reply, opening
from mind_tui.domain.work import Launch

reply = nested_reply

NEEDS = {
    "UserPromptSubmit": ("prompt",),
    "PostToolUse": ("tool_name", "tool_input", "tool_response"),
    "PostToolUseFailure": ("tool_name", "tool_input", "error"),
}

_SDK = re.compile(rb'"entrypoint": ?"sdk')


def read(payload: Record, now: float, cwd: str | None) -> Signal:
    signal = opening("claude-code", payload, now, cwd)
    match signal.name:
        case "SessionStart" | "SubagentStart":
            return signal.starting(field(payload, "source"))
        case "UserPromptSubmit" if field(payload, "source") in ("", "user", "sdk"):
            signal = _after_interruption(signal).launched(_launch(payload, signal))
            return signal.prompted(field(payload, "prompt"))
        case "PostToolUse" if field(payload, "tool_name") == "AskUserQuestion":
            from mind_tui.clients.claude_code.answers import answers

            call, result = field(payload, "tool_use_id"), payload.get("tool_response")
            arguments = mapping(payload.get("tool_input"))
            return signal.overhearing(
                answers(signal.origin, call, arguments, mapping(result), text_of(result))
            )
        case "PostToolUse" | "PostToolUseFailure":
            from mind_tui.clients.claude_code.tools import tool_event

            failed = signal.name == "PostToolUseFailure"
            event = tool_event(
                signal.origin,
                field(payload, "tool_use_id"),
                field(payload, "tool_name"),
                mapping(payload.get("tool_input")),
                field(payload, "error") if failed else payload.get("tool_response"),
                failed=failed,
            )
            return replace(signal, event=event)
        case "Stop":  # never context here: it would restart the model
            return _with_asides(signal).stopping(field(payload, "last_assistant_message"))
        case "SessionEnd":
            return _after_interruption(signal).stopping(field(payload, "last_assistant_message"))
    return signal


def _launch(payload: Record, signal: Signal) -> Launch:
    stated = (field(payload, "source"), field(payload, "entrypoint"))
    is_sdk = any(name.startswith("sdk") for name in stated) or (
        not any(stated) and _SDK.search(tails.tail(signal.transcript))
    )
    return Launch.HEADLESS if is_sdk else Launch.TERMINAL


def _with_asides(signal: Signal, *, overdue: bool = False) -> Signal:
    """No hook carries a refusal, and in some versions none carries a message typed mid-turn."""
    if signal.subagent or not signal.transcript:
        return signal
    from mind_tui.clients.claude_code.transcript import last_turn

    start, asides = last_turn(signal.transcript, signal.origin.time, interrupted=overdue)
    return replace(signal.overhearing(asides), overdue=start if overdue and asides else None)


def _after_interruption(signal: Signal) -> Signal:
    """A turn that the person cuts short ends with no Stop."""
    if b"[Request interrupted by user" not in tails.tail(signal.transcript):
        return signal
    return _with_asides(signal, overdue=True)
