"""Claude Code's session files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from mind_tui.clients import folders
from mind_tui.clients.authorship import own_words
from mind_tui.clients.claude_code.answers import ASKING, answers, is_refusal, refusal
from mind_tui.clients.claude_code.tools import refused_call, tool_event
from mind_tui.clients.events import Calls, Origin
from mind_tui.clients.fields import Record, mapping, mappings, string, text_of, timestamp
from mind_tui.clients.head_and_tail import last_turn_records
from mind_tui.clients.records import Records
from mind_tui.domain.work import ANSWER, INTERJECTION, REFUSED_CALLS, TO_DO, Event, Launch, Role

CLIENT = "claude-code"

_BOOKKEEPING = re.compile(
    r"system|summary|progress|attachment|file-history-snapshot|queue-operation|last-prompt|mode"
    r"|call-started|api-request.*|cost-state|tools-used|\w+-title|tag|agent-\w+|pr-link"
    r"|permission-mode|\w+-latch"
)
_NOT_TYPED = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isSidechain")
_PLAN_FEEDBACK = "\n\nUser feedback on this plan: "

_MOST_QUEUED = 64


def usual_folders() -> list[Path]:
    former = [] if folders.moved_claude_code() else [Path.home() / ".config/claude/projects"]
    return [folders.claude_code() / "projects", *former]


def recognises(record: Record) -> bool:
    kind = string(record.get("type"))
    if kind in ("summary", "file-history-snapshot"):
        return "leafUuid" in record or "snapshot" in record
    return "sessionId" in record and (kind in ("user", "assistant") or _is_bookkeeping(kind))


def read(records: Records) -> Iterator[Event]:
    session = _Session(records.path.stat().st_mtime)
    for record in records.lines():
        kind = string(record.get("type"))
        if kind in ("user", "assistant") and not (_session_of(record) and _has_content(record)):
            records.skip("a message without a session or content")
        elif kind in ("user", "assistant") or _is_bookkeeping(kind):
            yield from session.take(record)
        else:
            records.skip_unknown()
    yield from session.queue.rest()


def last_turn(path: str, now: float, *, interrupted: bool) -> tuple[Origin, list[Event]]:
    """Where the latest turn began, and its asides. If asked, only of one that was cut short."""
    records = last_turn_records(path, _begins_turn)
    session = _Session(now)
    events = [event for record in records[:1] for event in session.take(record)]
    start = session.origin
    spoken = [record for record in records if record.get("type") in ("user", "assistant")]
    if interrupted and not any(map(_is_interruption, spoken[-1:])):
        return start, []
    events += [event for record in records[1:] for event in session.take(record)]
    # What still waits in the queue is about to become a prompt.
    events += session.queue.taken()
    return start, [event for event in events if event.is_aside or event.tool in REFUSED_CALLS]


class _Session:
    """Follows one file."""

    def __init__(self, time: float) -> None:
        self.queue = _MessageQueue()
        self._calls = Calls()
        self.origin = Origin(CLIENT, "", time)

    def take(self, record: Record) -> Iterator[Event]:
        kind, attached = record.get("type"), mapping(record.get("attachment"))
        if kind == "queue-operation":
            self._queue(record)
        elif kind == "assistant":
            yield from self.queue.taken()
            yield from self._reply(record)
        elif attached.get("type") == "queued_command" and _session_of(record):
            origin, text = self._advance(record), text_of(attached.get("prompt"))
            if not self.queue.was_given(text):
                self.queue.note_record(text)
                if _is_typed(record) and _is_typed(attached):
                    yield origin.said(Role.HUMAN, text, INTERJECTION)
        elif kind == "user":
            yield from self._turn(record)

    def _advance(self, record: Record) -> Origin:
        turn, lineage = self.origin.turn, self.origin.lineage
        if _begins_turn(record) and not record.get("isSidechain"):
            # A fork's copies get its own `promptId`. They keep `turnPromptId` and `uuid`.
            turn = string(record.get("turnPromptId") or record.get("promptId")) or turn
            lineage = string(record.get("uuid")) or None
        started_by = (string(record.get("entrypoint")), string(record.get("promptSource")))
        is_sdk = any(name.startswith("sdk") for name in started_by)
        self.origin = Origin(
            CLIENT,
            _session_of(record),
            timestamp(record.get("timestamp")) or self.origin.time,
            string(record.get("cwd")) or None,
            turn or string(record.get("promptId")) or None,
            lineage=lineage,
            launch=Launch.HEADLESS if is_sdk else Launch.TERMINAL,
            branch=string(record.get("gitBranch")) or None,
        )
        return self.origin

    def _queue(self, record: Record) -> None:
        if record.get("operation") != "enqueue":
            self.queue.change(record)
            return
        text = text_of(record.get("content"))
        # Before the first record there is no turn to interrupt. A command has its own record.
        typed = self.origin.session and _is_typed(record) and own_words(text)
        origin = replace(self.origin, time=timestamp(record.get("timestamp")) or self.origin.time)
        self.queue.add(origin.said(Role.HUMAN, text, INTERJECTION), heard=bool(typed))

    def _reply(self, record: Record) -> Iterator[Event]:
        origin, message = self._advance(record), mapping(record.get("message"))
        for block in mappings(message.get("content")):
            if block.get("type") == "tool_use":
                name, arguments = string(block.get("name")), mapping(block.get("input"))
                self._calls.start(string(block.get("id")), name, arguments)
        is_notice = message.get("model") == "<synthetic>" or record.get("isApiErrorMessage")
        if (text := text_of(message)) and not (is_notice or record.get("isSidechain")):
            yield origin.said(Role.AGENT, text)

    def _turn(self, record: Record) -> Iterator[Event]:
        origin, results = self._advance(record), _results(record)
        for block in results:
            yield from _result(origin, block, record, self._calls)
        text = text_of(mapping(record.get("message")).get("content"))
        if not text or record.get("isCompactSummary"):
            return
        self.queue.note_record(text)
        if not _is_typed(record):
            return
        yield origin.said(Role.HUMAN, text, INTERJECTION if results else None)
        if text.startswith("Implement the following plan:") and _PLAN_FEEDBACK in text:
            yield origin.said(Role.HUMAN, text.rpartition(_PLAN_FEEDBACK)[2], ANSWER)


def _session_of(record: Record) -> str:
    # A fork starts with a copy of its parent, which must not count as a second witness.
    parent = string(mapping(record.get("forkedFrom")).get("sessionId"))
    return parent or string(record.get("sessionId"))


def _begins_turn(record: Record) -> bool:
    if record.get("type") != "user" or record.get("isMeta") or record.get("isCompactSummary"):
        return False
    return not (_results(record) or _is_interruption(record))


def _is_interruption(record: Record) -> bool:
    return text_of(mapping(record.get("message"))).startswith("[Request interrupted by user")


def _has_content(record: Record) -> bool:
    return isinstance(mapping(record.get("message")).get("content"), str | list)


def _results(record: Record) -> list[Record]:
    blocks = mappings(mapping(record.get("message")).get("content"))
    return [block for block in blocks if block.get("type") == "tool_result"]


def _is_bookkeeping(kind: str) -> bool:
    return bool(_BOOKKEEPING.fullmatch(kind))


def _is_typed(record: Record) -> bool:
    return (
        not any(record.get(flag) for flag in _NOT_TYPED)
        and not re.search("system|wake|schedul|hook", string(record.get("promptSource")))
        and mapping(record.get("origin")).get("kind", "human") in ("human", "user")
        and record.get("commandMode", "prompt") == "prompt"
    )


def _result(origin: Origin, block: Record, record: Record, calls: Calls) -> Iterator[Event]:
    call_id = string(block.get("tool_use_id"))
    if (call := calls.finish(call_id)) is None:
        return
    name, arguments = call
    output, failed = text_of(block.get("content")), bool(block.get("is_error"))
    details = mapping(record.get("toolUseResult"))
    if failed and is_refusal(output) and (tried := refused_call(origin, call_id, name, arguments)):
        yield tried
    if failed and (words := refusal(origin, name, output)):
        yield words
    elif name == ASKING and not failed:
        yield from answers(origin, call_id, arguments, details, output)
    else:
        response = {**details, "stdout": output, "stderr": ""}
        event = tool_event(origin, call_id, name, arguments, response, failed=failed)
        if event and not (event.tool == TO_DO and record.get("isSidechain")):
            yield event


@dataclass(slots=True, eq=False)
class _QueuedMessage:
    event: Event
    recorded: bool
    """It is not to be given: it has a record of its own, or nobody typed it."""


class _MessageQueue:
    """Messages typed while Claude Code works. Some versions record them only as changes to a queue.

    Gives each message that reached the model with no record of its own, once.
    """

    def __init__(self) -> None:
        self._queued: list[_QueuedMessage] = []
        self._taken: list[_QueuedMessage] = []
        self._given: list[str] = []

    def add(self, event: Event, *, heard: bool) -> None:
        self._queued = [*self._queued[-_MOST_QUEUED:], _QueuedMessage(event, recorded=not heard)]

    def change(self, record: Record) -> None:
        operation, text = record.get("operation"), text_of(record.get("content"))
        if operation == "popAll" and not text:  # back into the input box, unsent
            self._queued.clear()
        message = next((m for m in self._queued if text in ("", m.event.text)), None)
        if message is None:
            return
        self._queued.remove(message)
        # What is dequeued starts a turn of its own, as an ordinary prompt.
        if operation == "remove" and "absorbed" in (string(record.get("reason")) or "absorbed"):
            self._taken = [*self._taken[-_MOST_QUEUED:], message]

    def note_record(self, text: str) -> None:
        """One record can hold several messages, or a shell command in a tag."""
        lines = f"\n{text.removeprefix('<bash-input>').removesuffix('</bash-input>').strip()}\n"
        for message in (*self._taken, *self._queued):
            if not message.recorded and f"\n{message.event.text.strip()}\n" in lines:
                message.recorded = True
                if message.event.text == text:
                    return

    def was_given(self, text: str) -> bool:
        """For a record that comes after the model's reply. Each message excuses one."""
        if found := text in self._given:
            self._given.remove(text)
        return found

    def taken(self) -> list[Event]:
        """Ask once the model has replied: a record would have come by then."""
        events = [message.event for message in self._taken if not message.recorded]
        self._taken = []
        self._given = [*self._given[-_MOST_QUEUED:], *(event.text for event in events)]
        return events

    def rest(self) -> list[Event]:
        return self.taken() + [message.event for message in self._queued if not message.recorded]
