"""Gemini CLI's hook payloads."""

import mmap
import os
from dataclasses import replace

from mind_tui.clients.fields import Record, mapping, text_of
from mind_tui.clients.gemini.commands import is_expansion
from mind_tui.clients.signals import Signal, field, nested_reply, opening

SUMMARY = b"<state_snapshot>"
FARTHEST_BACK = 32 * 1024 * 1024


def read(payload: Record, now: float, cwd: str | None) -> Signal:
    signal = opening("gemini", payload, now, cwd)
    match signal.name:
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
    return nested_reply(signal, context, notice) or "{}"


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
