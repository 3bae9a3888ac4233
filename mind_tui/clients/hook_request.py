"""What a hook's payload asks of Mind, in no client's format."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from mind_tui.clients.events import Origin
from mind_tui.clients.fields import Record
from mind_tui.domain.work import Event, Launch, Role
from mind_tui.errors import MindError

UNKNOWN_EVENT = "a `hook_event_name` that Mind knows"


class BadPayload(MindError):
    """What a hook was given is not what any client sends."""


class ToolInput(NamedTuple):
    """What a tool was given that its event does not keep apart."""

    opened: tuple[str, ...]
    """The files that it read, or the folder that it searched."""
    cwd: str
    """Where a shell was told to start."""


@dataclass(frozen=True, slots=True)
class HookRequest:
    origin: Origin
    name: str
    """The client's name for the hook event, which its reply must repeat."""
    subagent: str | None = None
    subagent_type: str | None = None
    window: str | None = None
    """Names a context window that has replaced the session's first."""
    event: Event | None = None
    asides: tuple[Event, ...] = ()
    """More of the dialogue: from a tool's result, or from the transcript's last turn."""
    overdue: Origin | None = None
    """Set when the asides are of an earlier turn, which was interrupted: where that one began."""
    action: str | None = None
    """What context is wanted for: "" asks for the standing rules, None for nothing."""
    forgets: bool = False
    """The model has lost what it was sent before."""
    greets: bool = False
    """The client can show the person a line that the model does not see."""
    closes: bool = False
    intends: Event | None = None
    """A tool call that has not run yet, and that a guard may stop. It is never stored."""
    finishes: bool = False
    """The client is about to end its turn, and no hook has sent it back in this one."""
    after_tool: ToolInput | None = None
    """Set when `event` is a tool call, and the reply to it can carry context."""
    transcript: str | None = None
    workspace: tuple[str, ...] = ()
    """The folders that are open in the session, if the client has several."""
    lacks: str | None = None
    """What the payload should have had: "" if it is whole, None if nothing is expected of it."""

    @property
    def context_owner(self) -> str:
        """Whose context it is: a subagent has none of what its parent was sent."""
        part = self.subagent or self.window
        return f"{self.origin.session}/{part}" if part else self.origin.session

    @property
    def ends_session(self) -> bool:
        return self.name.lower() == "sessionend" and not self.subagent

    def starting(self, source: str) -> "HookRequest":
        lost = source in ("compact", "clear")
        greets = self.name == "SessionStart" and source != "compact"
        return replace(self, action="", forgets=lost, greets=greets)

    def launched(self, launch: Launch) -> "HookRequest":
        return replace(self, origin=replace(self.origin, launch=launch))

    def on_branch(self, branch: str | None) -> "HookRequest":
        """An aside keeps the branch that the transcript gives it, since it was said earlier."""
        return replace(
            self,
            origin=replace(self.origin, branch=branch),
            event=self.event and replace(self.event, branch=branch),
            asides=tuple(replace(aside, branch=aside.branch or branch) for aside in self.asides),
        )

    def with_asides(self, asides: Iterable[Event]) -> "HookRequest":
        """The hook knows the session and the folder better than a part of a transcript does."""
        here = self.origin
        found = (replace(e, session=here.session, cwd=here.cwd) for e in asides)
        return replace(self, asides=tuple(found))

    def prompted(self, prompt: str) -> "HookRequest":
        # A subagent's prompt was written by a model.
        event = None if self.subagent else self.origin.said(Role.HUMAN, prompt)
        return replace(self, event=event, action=prompt)

    def stopping(self, last_words: str) -> "HookRequest":
        if self.subagent:
            return self
        event = self.origin.said(Role.AGENT, last_words) if last_words else None
        return replace(self, event=event, closes=True)

    def finishing(self, payload: Record) -> "HookRequest":
        return replace(self, finishes=not (self.subagent or payload.get("stop_hook_active")))


def decode(raw: bytes) -> Record:
    # Cursor on Windows sends one or two byte order marks.
    text = raw.decode("utf-8", "replace").lstrip("\ufeff")
    if not text.strip():
        raise BadPayload("The payload is empty.")
    try:
        payload = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise BadPayload(f"The payload is not valid JSON: {error}.") from None
    if not isinstance(payload, dict):
        raise BadPayload("The payload is not a JSON object.")
    return payload


def field(payload: Record, *keys: str) -> str:
    """The first of these that holds text, else "". A lone surrogate cannot be stored."""
    for key in keys:
        if isinstance(value := payload.get(key), str) and value:
            return value.encode("utf-8", "replace").decode()
    return ""


def parse_common_fields(client: str, payload: Record, now: float, cwd: str | None) -> HookRequest:
    """The fields that all four clients send in much the same way."""
    name = field(payload, "hook_event_name").strip()
    session = field(payload, "conversation_id", "session_id")
    if not name or not session:
        raise BadPayload(f"The payload has no {'session id' if name else 'hook_event_name'}.")
    if transcript := field(payload, "transcript_path"):
        transcript = os.path.join(cwd or "", transcript)
    if stated := field(payload, "cwd"):
        cwd = os.path.join(cwd or "", stated)
    turn = field(payload, "prompt_id", "turn_id", "generation_id") or None
    subagent = field(payload, "agent_id") or None
    return HookRequest(
        Origin(client, session, now, cwd, turn),
        name,
        subagent=subagent,
        subagent_type=subagent and field(payload, "agent_type"),
        transcript=transcript or None,
    )


def nested_reply(request: HookRequest, context: str, notice: str) -> str:
    """Shared by Claude Code, Codex and Gemini. Codex drops a reply with any other key."""
    reply: dict[str, Any] = {}
    if context:
        reply["hookSpecificOutput"] = {"hookEventName": request.name, "additionalContext": context}
    if notice:
        reply["systemMessage"] = notice
    return json.dumps(reply) if reply else ""


def nested_refusal(request: HookRequest, reason: str) -> str:
    """Claude Code's and Codex's. Mind never says "allow", which would skip the client's asking."""
    if request.finishes:
        return json.dumps({"decision": "block", "reason": reason})
    denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return json.dumps({"hookSpecificOutput": {"hookEventName": request.name, **denial}})
