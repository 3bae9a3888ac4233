"""Claude Code's session files."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from mind_tui.clients.claude_code.tools import tool_event
from mind_tui.clients.events import Calls, Origin
from mind_tui.clients.fields import Record, mapping, mappings, moment, string, text_of
from mind_tui.clients.records import Records
from mind_tui.domain.work import Event, Role

CLIENT = "claude-code"

_BOOKKEEPING = re.compile(
    r"system|summary|progress|attachment|file-history-snapshot|queue-operation|last-prompt|mode"
    r"|call-started|api-request.*|cost-state|tools-used|\w+-title|tag|agent-\w+|pr-link"
    r"|permission-mode|\w+-latch"
)
_NOT_TYPED = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isSidechain")
_REFUSAL_WITH_WORDS = re.compile(
    r"The user doesn't want to proceed with this tool use\..{0,200}the user said:\n(.+)", re.S
)


def folders() -> list[Path]:
    if moved := os.environ.get("CLAUDE_CONFIG_DIR"):
        return [Path(moved).expanduser() / "projects"]
    return [Path.home() / ".claude/projects", Path.home() / ".config/claude/projects"]


def recognises(record: Record) -> bool:
    kind = string(record.get("type"))
    if kind in ("summary", "file-history-snapshot"):
        return "leafUuid" in record or "snapshot" in record
    return "sessionId" in record and (kind in ("user", "assistant") or _is_bookkeeping(kind))


def read(records: Records) -> Iterator[Event]:
    calls = Calls()
    time, turn = records.path.stat().st_mtime, None
    for record in records.lines():
        kind = string(record.get("type"))
        queued = mapping(record.get("attachment"))
        if kind not in ("user", "assistant") and queued.get("type") != "queued_command":
            if not _is_bookkeeping(kind):
                records.skip_unknown()
            continue
        # A fork starts with a copy of its parent, which must not count as a second witness.
        session = string(mapping(record.get("forkedFrom")).get("sessionId"))
        session = session or string(record.get("sessionId"))
        content = mapping(record.get("message")).get("content", queued.get("prompt"))
        if not session or not isinstance(content, str | list):
            records.skip("a message without a session or content")
            continue
        time = moment(record.get("timestamp")) or time
        turn = string(record.get("promptId")) or turn
        origin = Origin(CLIENT, session, time, string(record.get("cwd")) or None, turn)
        for block in mappings(content):
            if block.get("type") == "tool_use":
                name, arguments = string(block.get("name")), mapping(block.get("input"))
                calls.start(string(block.get("id")), name, arguments)
            elif block.get("type") == "tool_result":
                yield from _result(origin, block, record, calls)
        if not (text := text_of(content)):
            continue
        if kind == "assistant":
            is_notice = mapping(record.get("message")).get("model") == "<synthetic>"
            if not (is_notice or record.get("isSidechain") or record.get("isApiErrorMessage")):
                yield origin.said(Role.AGENT, text)
        elif _is_typed(record) and _is_typed(queued):
            yield origin.said(Role.HUMAN, text)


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
    # An MCP server writes its own error text, and so could imitate this.
    refusal = failed and not name.startswith("mcp__") and _REFUSAL_WITH_WORDS.match(output)
    if refusal:
        yield origin.said(Role.HUMAN, refusal[1])
        return
    response = {**mapping(record.get("toolUseResult")), "stdout": output, "stderr": ""}
    if event := tool_event(origin, call_id, name, arguments, response, failed=failed):
        yield event
