"""Cursor's agent transcripts, which record no results, no folder and hardly any times."""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from mind_tui.clients import folders
from mind_tui.clients.cursor.tools import tool_event
from mind_tui.clients.events import Origin, path_in
from mind_tui.clients.fields import Record, mapping, mappings, string, text_of, timestamp
from mind_tui.clients.records import Records
from mind_tui.domain.work import TO_DO, Event, Role

CLIENT = "cursor"

_FOLDER = "agent-transcripts"
_TIMESTAMP = re.compile(r"<timestamp>([^<]{1,80})</timestamp>")
_SPOKEN_TIME = re.compile(
    r"\b(\w{3})\w* (\d+, \d+),? (\d+:\d+ [AP]M) \(UTC(?:([-+])(\d+):?(\d\d)?)?\)"
)
_LINES_TO_FIND_FOLDER = 200


def usual_folders() -> list[Path]:
    return sorted(folders.cursor_transcripts().glob(f"projects/*/{_FOLDER}"))


def recognises(record: Record) -> bool:
    return record.get("role") in ("user", "assistant") and "content" in mapping(
        record.get("message")
    )


def read(records: Records) -> Iterator[Event]:
    path = records.path.absolute()
    is_subagent = path.parent.name == "subagents"
    session = path.parent.parent.name if is_subagent else path.name.partition(".")[0]
    cwd = _workspace(path)
    time = path.stat().st_mtime
    for record in records.lines():
        if not recognises(record):
            if record.get("type") != "turn_ended":
                records.skip_unknown()
            continue
        content = record["message"]["content"]
        text = text_of(content)
        if record["role"] == "user" and (stamp := _TIMESTAMP.search(text)):
            time = _time(stamp[1]) or time
        origin = Origin(CLIENT, session, time, cwd)
        if not is_subagent and record["role"] == "user":
            yield origin.said(Role.HUMAN, text)
        elif not is_subagent:
            yield origin.said(Role.AGENT, text.replace("[REDACTED]", ""))
        for block in mappings(content):
            if block.get("type") == "tool_use":
                given = block.get("input")
                arguments = {"patch": given} if isinstance(given, str) else mapping(given)
                event = tool_event(origin, "", string(block.get("name")), arguments, None)
                if event and not (is_subagent and event.tool == TO_DO):
                    yield event


def _time(text: str) -> float | None:
    spoken = _SPOKEN_TIME.search(text)
    if spoken is None:
        return timestamp(text)
    try:
        local = datetime.strptime(" ".join(spoken.group(1, 2, 3)), "%b %d, %Y %I:%M %p")
    except ValueError:
        return None
    offset = int(spoken[5] or 0) * 3600 + int(spoken[6] or 0) * 60
    return timestamp(
        local.replace(tzinfo=UTC).timestamp() + (offset if spoken[4] == "-" else -offset)
    )


def _workspace(path: Path) -> str | None:
    """The folder behind the slug. `a-b` and `a/b` share one, so it is never simply reversed."""
    holder = next((parent.parent for parent in path.parents if parent.name == _FOLDER), None)
    if holder is None:
        return None
    slug = _slug(holder.name)
    for record in Records(path).lines(_LINES_TO_FIND_FOLDER):
        for block in mappings(mapping(record.get("message")).get("content")):
            arguments = mapping(block.get("input"))
            touched = Path((path_in(arguments) or string(arguments.get("working_directory")))[:999])
            for folder in (touched, *touched.parents):
                if folder.is_absolute() and _slug(str(folder)) == slug:
                    return str(folder)
    found = list(_folders_with_slug("/", slug))
    return found[0] if len(found) == 1 else f"/{holder.name}"


def _slug(path: str) -> str:
    return re.sub("[^A-Za-z0-9]+", "-", path).strip("-")


def _folders_with_slug(parent: str, slug: str) -> Iterator[str]:
    try:
        names = os.listdir(parent)
    except OSError:
        return
    for name in names:
        part, folder = _slug(name), os.path.join(parent, name)
        if part == slug and os.path.isdir(folder):
            yield folder
        elif part and slug.startswith(f"{part}-"):
            yield from _folders_with_slug(folder, slug[len(part) + 1 :])
