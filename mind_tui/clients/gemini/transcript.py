"""Gemini CLI's chat files: one JSON document, or a log whose later lines amend earlier ones."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from mind_tui.clients import folders
from mind_tui.clients.authorship import STEERING, delegated_request, own_words
from mind_tui.clients.events import Origin
from mind_tui.clients.fields import (
    Record,
    json_object,
    mapping,
    mappings,
    string,
    text_of,
    timestamp,
)
from mind_tui.clients.gemini.answers import dialogue
from mind_tui.clients.gemini.tools import tool_event
from mind_tui.clients.head_and_tail import last_turn_records
from mind_tui.clients.records import Records
from mind_tui.domain.work import INTERJECTION, TO_DO, Event, Role

CLIENT = "gemini"

_AMENDABLE = 8  # messages held back, since a line may still complete or rewind them
_MOST_REMEMBERED = 200_000


def usual_folders() -> list[Path]:
    return sorted(folders.gemini().glob("tmp/*/chats"))


def recognises(record: Record) -> bool:
    fields = record.keys()
    return "sessionId" in fields and bool(fields & {"projectHash", "startTime", "messages"})


def read(records: Records) -> Iterator[Event]:
    is_document = ".jsonl" not in records.path.suffixes and '"messages"' in records.opening()
    stream = records.document("messages") if is_document else records.lines()
    header = next((record for record in stream if recognises(record)), None)
    if header is None:
        return
    session, cwd = string(header["sessionId"]), _workspace(records.path.absolute(), header)
    time = timestamp(header.get("startTime")) or records.path.stat().st_mtime
    speaks = header.get("kind") != "subagent"
    for message in _settled(stream, records):
        time = timestamp(message.get("timestamp")) or time
        origin = Origin(CLIENT, session, time, cwd)
        if speaks and message.get("type") == "user":
            yield _prompt(origin, message)
        elif message.get("type") == "gemini":
            if speaks:
                yield origin.said(Role.AGENT, text_of(message.get("content")))
            for call in mappings(message.get("toolCalls")):
                yield from (e for e in _call(origin, call) if e and (speaks or e.tool != TO_DO))
        elif message.get("type") not in ("user", "info", "warning", "error"):
            records.skip_unknown()


def last_turn(path: str, origin: Origin) -> list[Event]:
    """Hints typed during the latest turn, and its prompt if a hook was given an expansion of it."""

    def begins(record: Record) -> bool:
        text = text_of(record.get("content"))
        return record.get("type") == "user" and bool(text) and not text.startswith(STEERING)

    prompts = (
        _prompt(replace(origin, time=timestamp(record.get("timestamp")) or origin.time), record)
        for record in last_turn_records(path, begins)
        if record.get("type") == "user"
    )
    return [event for event in prompts if event.former or event.is_aside]


def _prompt(origin: Origin, message: Record) -> Event:
    sent, shown = text_of(message.get("content")), text_of(message.get("displayContent"))
    if sent.startswith(STEERING):
        return origin.said(Role.HUMAN, sent, INTERJECTION)
    event = origin.said(Role.HUMAN, shown or sent)
    return replace(event, former=own_words(sent)) if delegated_request(shown) else event


def _settled(stream: Iterator[Record], records: Records) -> Iterator[Record]:
    """Each message once, in its last form."""
    held: dict[str, Record] = {}
    released: set[int] = set()
    for number, record in enumerate(stream):
        if "$rewindTo" in record:
            while string(record["$rewindTo"]) in held:
                held.popitem()
        elif patch := mapping(record.get("$patch")):
            for change in (patch, *mappings(patch.get("updates"))):
                if (key := string(change.get("id"))) in held:
                    held[key] = _patched(held[key], change)
        elif not ("type" in record or "$set" in record or recognises(record)):
            records.skip_unknown()
        listed = mappings(mapping(record.get("$set", record)).get("messages"))
        for place, message in enumerate([record] if "type" in record else listed):
            key = string(message.get("id")) or f"{number}.{place}"
            if hash(key) not in released:
                held[key] = message
            if len(held) > _AMENDABLE:
                oldest = next(iter(held))
                if len(released) < _MOST_REMEMBERED:
                    released.add(hash(oldest))
                yield held.pop(oldest)
    yield from held.values()


def _patched(message: Record, change: Record) -> Record:
    calls = {string(call.get("id")): call for call in mappings(message.get("toolCalls"))}
    for call in mappings(change.get("toolCalls")):
        key = string(call.get("id"))
        calls[key] = {**calls.get(key, {}), **call}
    return {**message, **change, "toolCalls": list(calls.values())}


def _call(origin: Origin, call: Record) -> Sequence[Event | None]:
    if call.get("status", "success") not in ("success", "error"):
        return []
    answers = [
        mapping(mapping(part.get("functionResponse")).get("response"))
        for part in mappings(call.get("result"))
    ]
    output = "\n".join(string(answer.get("output") or answer.get("error")) for answer in answers)
    if output.startswith("Tool execution blocked"):  # by a hook, so it never ran
        return []
    name, arguments = string(call.get("name")), mapping(call.get("args"))
    failed = call.get("status") == "error"
    given = origin, string(call.get("id")), name, arguments, output
    return dialogue(*given) or [tool_event(*given, failed=failed)]


def _workspace(path: Path, header: Record) -> str | None:
    """Gemini notes the folder beside the chats; older versions keep only a hash of it."""
    holder = next((parent.parent for parent in path.parents if parent.name == "chats"), None)
    if holder and (root := _small_file(holder / ".project_root")):
        return root
    registry = json_object(_small_file(holder.parent.parent / "projects.json")) if holder else {}
    names = mapping(registry.get("projects"))
    for folder in (*names, *map(str, (Path.cwd(), *Path.cwd().parents))):
        digest = hashlib.sha256(folder.encode(errors="replace")).hexdigest()
        if digest == header.get("projectHash") or (holder and names.get(folder) == holder.name):
            return folder
    return f"/gemini/{holder.name[:16]}" if holder and holder.parent.name == "tmp" else None


def _small_file(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(1024 * 1024).strip()
    except OSError:
        return ""
