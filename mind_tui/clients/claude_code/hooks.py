"""Claude Code's hook payloads."""

from dataclasses import replace

from mind_tui.clients.fields import Record, mapping
from mind_tui.clients.signals import Signal, field, nested_reply, opening

reply = nested_reply


def read(payload: Record, now: float, cwd: str | None) -> Signal:
    signal = opening("claude-code", payload, now, cwd)
    match signal.name:
        case "SessionStart":
            return signal.starting(field(payload, "source"))
        case "SubagentStart":
            return replace(signal, action="")
        case "UserPromptSubmit" if field(payload, "source") in ("", "user", "sdk"):
            return signal.prompted(field(payload, "prompt"))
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
        case "Stop" | "SessionEnd":  # never context here: it would restart the model
            return signal.stopping(field(payload, "last_assistant_message"))
    return signal
