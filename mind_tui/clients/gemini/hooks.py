"""Gemini CLI's hook payloads."""

import mmap
import os
import re
from dataclasses import replace

from mind_tui.clients.fields import Record, mapping, text_of
from mind_tui.clients.gemini.commands import is_expansion
from mind_tui.clients.signals import Signal, field, nested_reply, opening
from mind_tui.domain.context import PREFACE, WRAPPER

NEEDS = {
    "BeforeAgent": ("prompt",),
    "AfterTool": ("tool_name", "tool_input", "tool_response"),
    "AfterAgent": ("prompt_response",),
}
SUMMARY = b"<state_snapshot>"
FARTHEST_BACK = 32 * 1024 * 1024
_PREFACE_WITH_ENTITIES = (
    "Notes from Mind, the user's memory. Read &lt; and &gt; as angle brackets.\n"
)
"""No longer than the usual one, so that the budget holds."""


def read(payload: Record, now: float, cwd: str | None) -> Signal:
    signal = opening("gemini", payload, now, cwd)
    match signal.name:
        case "SessionStart" if field(payload, "source") == "clear":
            return replace(signal, forgets=True)  # `/clear` throws this reply's context away
        case "SessionStart":
            return signal.starting(field(payload, "source"))
        case "BeforeAgent":
            signal = replace(signal, window=_latest_summary(signal.transcript))
            prompt = field(payload, "prompt")
            if is_expansion(prompt, signal.origin.cwd, signal.transcript):
                # The command as typed is in the transcript by the end of the turn.
                return replace(signal, action=prompt)
            return signal.prompted(prompt)
        case "AfterTool":
            from mind_tui.clients.gemini.answers import dialogue
            from mind_tui.clients.gemini.tools import tool_event

            # There is no call id; the time tells one run of a command from the next.
            call, name = field(payload, "timestamp"), field(payload, "tool_name")
            response = payload.get("tool_response")
            given = signal.origin, call, name, mapping(payload.get("tool_input"))
            if said := dialogue(*given, text_of(mapping(response).get("llmContent"))):
                return signal.overhearing(said)
            return replace(signal, event=tool_event(*given, response))
        case "PreCompress":
            # The automatic one fires before every model request, compressing or not, so where
            # there is a transcript it is the better witness.
            witnessed = field(payload, "trigger") == "auto" and _has_content(signal.transcript)
            return replace(signal, forgets=not witnessed)
        case "AfterAgent" | "SessionEnd":
            if signal.name == "AfterAgent" and signal.transcript:
                from mind_tui.clients.gemini.transcript import last_turn

                signal = signal.overhearing(last_turn(signal.transcript, signal.origin))
            return signal.stopping(field(payload, "prompt_response"))
    return signal


def reply(signal: Signal, context: str, notice: str) -> str:
    return nested_reply(signal, _without_tags(context), notice) or "{}"


def _without_tags(context: str) -> str:
    """Gemini writes `<` and `>` as entities, and has a tag of its own around all this."""
    body = context.removeprefix(f"<{WRAPPER}>\n").removesuffix(f"</{WRAPPER}>\n")
    if body == context:
        return context
    body = re.sub(rf"(?i)\[(?=\s*+/?\s*+{WRAPPER})", "(", body)
    if "<" in body or ">" in body:
        body = body.replace(PREFACE, _PREFACE_WITH_ENTITIES, 1)
    return f"[{WRAPPER}]\n{body}[/{WRAPPER}]\n"


def _latest_summary(transcript: str | None) -> str | None:
    """A name for the session's latest compression, which no hook announces."""
    if transcript is None or not _has_content(transcript):
        return None
    try:
        with (
            open(transcript, "rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
        ):
            position = content.rfind(SUMMARY, max(0, len(content) - FARTHEST_BACK))
    except (OSError, ValueError):
        return None
    return f"compressed-{position}" if position >= 0 else None


def _has_content(transcript: str | None) -> bool:
    return bool(transcript and os.path.isfile(transcript) and os.path.getsize(transcript))
