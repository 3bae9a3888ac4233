"""Gemini CLI's hook payloads."""

import json
import mmap
import os
import re
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from mind_tui.clients import folders
from mind_tui.clients.fields import Record, mapping, text_of
from mind_tui.clients.hook_request import HookRequest, field, nested_reply, parse_common_fields
from mind_tui.domain.context import PREFACE, WRAPPER
from mind_tui.files.links import way_out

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

_MOST_COMMANDS = 300
_LARGEST_COMMAND = 256 * 1024
_FEWEST_CHARACTERS = 12
_FILLED_IN = re.compile(r"\{\{args\}\}|[!@]\{(?:[^{}]|\{\{args\}\}|\{[^{}]*+\})*+\}")


def read(payload: Record, now: float, cwd: str | None) -> HookRequest:
    request = parse_common_fields("gemini", payload, now, cwd)
    match request.name:
        case "SessionStart" if field(payload, "source") == "clear":
            return replace(request, forgets=True)  # `/clear` throws this reply's context away
        case "SessionStart":
            return request.starting(field(payload, "source"))
        case "BeforeAgent":
            request = replace(request, window=_latest_summary(request.transcript))
            prompt = field(payload, "prompt")
            if _is_custom_command(prompt, request.origin.cwd, request.transcript):
                # The command as typed is in the transcript by the end of the turn.
                return replace(request, action=prompt)
            return request.prompted(prompt)
        case "BeforeTool":
            from mind_tui.clients.gemini.tools import tool_event

            name, arguments = field(payload, "tool_name"), mapping(payload.get("tool_input"))
            return replace(request, intends=tool_event(request.origin, "", name, arguments, None))
        case "AfterTool":
            from mind_tui.clients.gemini.answers import dialogue
            from mind_tui.clients.gemini.tools import tool_event

            # There is no call id; the time tells one run of a command from the next.
            call, name = field(payload, "timestamp"), field(payload, "tool_name")
            response = payload.get("tool_response")
            given = request.origin, call, name, mapping(payload.get("tool_input"))
            if said := dialogue(*given, text_of(mapping(response).get("llmContent"))):
                return request.with_asides(said)
            window = _latest_summary(request.transcript)
            return replace(request, event=tool_event(*given, response), window=window)
        case "PreCompress":
            # The automatic one fires before every model request, compressing or not, so where
            # there is a transcript it is the better witness.
            witnessed = field(payload, "trigger") == "auto" and _has_content(request.transcript)
            return replace(request, forgets=not witnessed)
        case "AfterAgent" | "SessionEnd":
            if request.name == "AfterAgent" and request.transcript:
                from mind_tui.clients.gemini.transcript import last_turn

                request = request.with_asides(last_turn(request.transcript, request.origin))
            request = request.finishing(payload) if request.name == "AfterAgent" else request
            return request.stopping(field(payload, "prompt_response"))
    return request


def reply(request: HookRequest, context: str, notice: str) -> str:
    return nested_reply(request, _without_tags(context), notice) or "{}"


def refusal(request: HookRequest, reason: str) -> str:
    return json.dumps({"decision": "deny", "reason": reason})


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


def _is_custom_command(prompt: str, cwd: str | None, transcript: str | None) -> bool:
    """Whether the prompt is one of the user's, the project's or an extension's commands.

    A hook is given a command's expansion, as if the person had typed it.
    """
    above = Path(transcript or "").parents
    home = next((folder for folder in above if folder.name == ".gemini"), folders.gemini())
    try:
        projects = Path(cwd).glob(".gemini/commands/**/*.toml") if cwd else ()
        files = chain(
            home.glob("commands/**/*.toml"),
            (path for path in projects if not way_out(path, cwd, given=True)),
            home.glob("extensions/*/commands/**/*.toml"),
        )
        return any(_fits(prompt, _template(path)) for path in islice(files, _MOST_COMMANDS))
    except (OSError, ValueError):
        return False


def _template(path: Path) -> str:
    import tomllib

    try:
        if not path.is_file() or path.stat().st_size > _LARGEST_COMMAND:
            return ""
        template = tomllib.loads(path.read_text("utf-8-sig", "replace")).get("prompt")
    except (OSError, ValueError, RecursionError):
        return ""
    return template if isinstance(template, str) else ""


def _fits(prompt: str, template: str) -> bool:
    first, *rest = fixed = [part.strip() for part in _FILLED_IN.split(template)]
    if sum(map(len, fixed)) < _FEWEST_CHARACTERS or not prompt.lstrip().startswith(first):
        return False
    at = len(first)
    for part in rest:
        if (found := prompt.find(part, at)) < 0:
            return False
        at = found + len(part)
    # With no place for arguments, Gemini appends the command as it was typed.
    return bool(rest) or prompt.lstrip()[at:].lstrip()[:1] in ("", "/")
