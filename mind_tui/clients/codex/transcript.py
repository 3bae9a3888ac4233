"""Codex's rollout files: paginated, legacy, and the early form that has no envelope."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from mind_tui.clients import folders
from mind_tui.clients.codex.answers import ASKING, answers
from mind_tui.clients.codex.tools import PLANNING, SHELLS, script_of, shell_result, tool_event
from mind_tui.clients.events import Calls, Origin, patch_files
from mind_tui.clients.fields import (
    Record,
    integer,
    json_object,
    mapping,
    string,
    text_of,
    timestamp,
)
from mind_tui.clients.head_and_tail import last_turn_records, tail
from mind_tui.clients.records import Records
from mind_tui.domain.work import INTERJECTION, Event, Launch, Role

CLIENT = "codex"

_TAIL_BYTES = 2 * 1024 * 1024
_MOST_RUNNING = 64
_BOOKKEEPING = re.compile(r"compacted|world_state|token_usage\w*|inter_agent\w*|\w+_context")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_OLD_CWD = re.compile(r"<cwd>([^<\n]+)</cwd>|Current working directory: (.+)")
_SWITCHES = re.compile(r"\b(?:git (?:checkout|switch)|gh pr checkout)\b")
_SWITCHED = re.compile(r"^(?:Switched to [a-z ]*branch '(\S+)'|HEAD is now at )", re.M)

_TIMED_ID = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f]{3}-")
_COPYING_TIME = 1.0
"""Seconds in which a history is copied."""
_MOST_ANCESTORS = 100


def usual_folders() -> list[Path]:
    return [folders.codex() / "sessions", folders.codex() / "archived_sessions"]


def recognises(record: Record) -> bool:
    if "payload" in record:
        return record.get("type") in ("session_meta", "response_item", "event_msg", "turn_context")
    return _is_bare_header(record)


def read(records: Records) -> Iterator[Event]:
    named = re.search(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", records.path.name)
    origin = Origin(CLIENT, named[0] if named else records.path.stem, records.path.stat().st_mtime)
    rollout = _Rollout(origin, records.skip_unknown)
    for record in records.lines():
        yield from filter(None, rollout.take(record))
    yield from rollout.unfinished()


def last_turn(path: str, origin: Origin) -> list[Event]:
    """The latest turn's answers, and what was typed while it ran."""

    def begins(record: Record) -> bool:
        return mapping(record.get("payload")).get("type") == "task_started"

    rollout, records = _Rollout(origin, lambda: None), last_turn_records(path, begins)
    return [e for record in records for e in rollout.take(record) if e and e.is_aside]


def find_exit_code(transcript_path: str | os.PathLike[str], call_id: str) -> int | None:
    """The exit code that Codex leaves out of its hook payload, if it has been written yet."""
    lines = tail(os.fspath(transcript_path), _TAIL_BYTES).split(b"\n") if call_id else []
    wanted = call_id.encode(errors="replace")
    for line in reversed(lines):
        if wanted not in line:
            continue
        payload = mapping(json_object(line.decode(errors="replace")).get("payload"))
        item = mapping(payload.get("item")) or payload
        if call_id in (item.get("id"), item.get("call_id")):
            code = integer(item.get("exit_code"))
            if code is None and item.get("type") in _OUTPUTS:
                code = shell_result(item.get("output"))[1]
            if code is not None:
                return code
    return None


def _is_bare_header(record: Record) -> bool:
    return {"id", "timestamp"} <= record.keys() <= {"id", "timestamp", "instructions", "git", "cwd"}


class _Rollout:
    """Follows one file. It holds the same activity in two views, of which only one is read."""

    def __init__(self, origin: Origin, skip_unknown: Callable[[], None]) -> None:
        self._origin, self._skip_unknown = origin, skip_unknown
        self._thread, self._written = origin.session, origin.time
        self._ancestry = _ForkHistory()
        self._copied_after = 0.0
        """How much later than they happened the present turn's records were written."""
        self._in_turn = self._is_working = False
        self._has_header = self._paginated = self._is_subagent = False
        self._first_own = 0
        self._calls = Calls()
        self._running: dict[int, Event] = {}

    def take(self, record: Record) -> Iterator[Event | None]:
        kind, payload = string(record.get("type")), mapping(record.get("payload"))
        self._written = timestamp(record.get("timestamp")) or self._written
        self._origin = replace(self._origin, time=self._written - self._copied_after)
        if kind == "session_meta" or _is_bare_header(record):
            self._header(payload or record)
        elif "record_type" in record or _is_below(record.get("ordinal"), self._first_own):
            return
        elif kind == "turn_context":
            self._origin = replace(self._origin, cwd=string(payload.get("cwd")) or self._origin.cwd)
        elif kind == "event_msg":
            yield self._notice(payload)
        elif kind == "response_item":
            # No item holds a question and its answer, or the plan.
            if not self._paginated or payload.get("name", ASKING) in (ASKING, PLANNING):
                yield from self._response(payload)
        elif kind == "message":
            yield self._bare_message(record)
        elif kind in (*_CALLS, *_OUTPUTS, "reasoning"):
            yield from self._response(record)
        elif not _BOOKKEEPING.fullmatch(kind):
            self._skip_unknown()

    def unfinished(self) -> list[Event]:
        return list(self._running.values())

    def _header(self, meta: Record) -> None:
        if not self._is_subagent:
            self._ancestry.add(meta, self._written)
        if self._has_header:
            return  # a subagent's file, or a fork's, repeats its parent's
        self._has_header = True
        self._paginated = meta.get("history_mode") == "paginated"
        spawned = mapping(meta.get("source")).get("subagent")
        self._is_subagent = bool(spawned) or meta.get("thread_source") == "subagent"
        self._first_own = integer(meta.get("subagent_history_start_ordinal")) or 0
        # Hooks report a subagent's calls under its parent's session.
        names = ("session_id", "parent_thread_id", "id") if self._is_subagent else ("id",)
        git = mapping(meta.get("git"))
        self._origin = replace(
            self._origin,
            session=next(filter(None, (string(meta.get(n)) for n in names)), self._origin.session),
            cwd=string(meta.get("cwd")) or None,
            remote=string(git.get("repository_url")) or None,
            commit=string(git.get("commit_hash")) or None,
            branch=string(git.get("branch")) or None,
            launch=Launch.HEADLESS if meta.get("source") in ("exec", "mcp") else Launch.TERMINAL,
        )
        self._thread = self._origin.session

    def _begin_turn(self, turn: Record) -> None:
        self._is_working = False
        if self._is_subagent:
            return
        own = self._thread, self._written
        thread, began = self._ancestry.copied_from(turn, self._written) or own
        self._copied_after = max(0.0, self._written - began)
        time, lineage = min(began, self._written), string(turn.get("turn_id")) or None
        self._origin = replace(self._origin, session=thread, time=time, lineage=lineage)

    def _said(self, role: Role, content: object) -> Event | None:
        if self._is_subagent:
            return None
        if role is Role.HUMAN and not self._in_turn:  # older files do not mark turns
            self._begin_turn({})
        steers = role is Role.HUMAN and self._in_turn and self._is_working
        self._is_working = True
        return self._origin.said(role, text_of(content), INTERJECTION if steers else None)

    def _notice(self, payload: Record) -> Event | None:
        if turn := string(payload.get("turn_id")):
            self._origin = replace(self._origin, turn=turn)
        kind = payload.get("type")
        if kind == "task_started":
            self._begin_turn(payload)
        if kind in ("task_started", "task_complete", "turn_aborted"):
            self._in_turn = kind == "task_started"
        if kind == "item_completed" and (self._paginated or not self._has_header):
            return self._item(mapping(payload.get("item")))
        if self._paginated:
            return None
        if kind == "user_message":
            return self._said(Role.HUMAN, payload.get("message"))
        if kind == "agent_message":
            return self._said(Role.AGENT, payload.get("message"))
        if kind == "exec_command_end" and "command" in payload:
            return self._command(string(payload.get("call_id")), payload)
        return None

    def _item(self, item: Record) -> Event | None:
        kind, call = item.get("type"), string(item.get("id"))
        if kind == "UserMessage":
            return self._said(Role.HUMAN, item.get("content"))
        if kind == "AgentMessage":
            return self._said(Role.AGENT, item.get("content"))
        if kind == "CommandExecution" and item.get("status") != "declined":
            return self._command(call, item)
        if kind == "FileChange" and item.get("status") not in ("failed", "declined"):
            return self._origin.edited(call, "apply_patch", mapping(item.get("changes")))
        if kind == "McpToolCall":
            name = f"mcp__{string(item.get('server'))}__{string(item.get('tool'))}"
            error = string(mapping(item.get("error")).get("message"))
            return self._origin.used(call, name, text_of(item.get("result")) or error)
        return None

    def _command(self, call: str, item: Record) -> Event:
        output, code = string(item.get("aggregated_output")), integer(item.get("exit_code"))
        return self._ran(call, script_of(item.get("command")), output, code)

    def _ran(self, call: str, command: str, output: str, code: int | None) -> Event:
        # The header names only the branch on which the session began.
        if _SWITCHES.search(command) and (switched := _SWITCHED.findall(output)):
            self._origin = replace(self._origin, branch=switched[-1] or None)
        return self._origin.ran(call, "Bash", command, output, code)

    def _bare_message(self, record: Record) -> Event | None:
        text = text_of(record.get("content"))
        if text.startswith("<environment_context>") and (cwd := _OLD_CWD.search(text)):
            self._origin = replace(self._origin, cwd=cwd[1] or cwd[2])
        role = {"user": Role.HUMAN, "assistant": Role.AGENT}.get(string(record.get("role")))
        return self._said(role, text) if role else None

    def _response(self, item: Record) -> Iterator[Event | None]:
        call = string(item.get("call_id"))
        if item.get("type") in _CALLS:
            self._start(call, item)
        elif item.get("type") in _OUTPUTS and (started := self._calls.finish(call)):
            name, arguments = started
            if name == ASKING and not self._is_subagent:
                yield from answers(self._origin, call, arguments, item.get("output"))
            elif not (self._is_subagent if name == PLANNING else self._paginated):
                yield self._finish(call, name, arguments, item.get("output"))

    def _start(self, call: str, item: Record) -> None:
        name = string(item.get("name")) or "shell"
        if namespace := string(item.get("namespace")):
            name = f"{namespace.rstrip('_')}__{name}"
        arguments = json_object(item.get("arguments") or item.get("action"))
        command = script_of(arguments.get("cmd") or arguments.get("command"))
        if name == "apply_patch" or command.startswith("apply_patch"):
            patch = command or string(item.get("input") or arguments.get("input"))
            name, command = "apply_patch", "\n".join(patch_files(patch))
        elif name == "write_stdin":
            command = str(integer(arguments.get("session_id")))
        lists = {key: arguments.get(key) for key in ("questions", "plan")}
        self._calls.start(call, name, {"command": command, **lists})

    def _finish(self, call: str, name: str, arguments: Record, result: object) -> Event | None:
        output, code, process = shell_result(result)
        command = string(arguments.get("command"))
        if name == "apply_patch":
            applied = code == 0 or output.startswith("Success")
            return self._origin.edited(call, name, command.split("\n")) if applied else None
        if name == "write_stdin":
            polled = integer(command)
            if code is None or polled not in self._running:
                return None
            event = self._running.pop(polled)
            return replace(event, text=event.text + output, exit_code=code)
        if name not in SHELLS:
            return tool_event(self._origin, call, name, arguments, result)
        event = self._ran(call, command, output, code)
        if process is None or process in self._running or len(self._running) >= _MOST_RUNNING:
            return event
        self._running[process] = event
        return None


def _is_below(ordinal: object, first: int) -> bool:
    return isinstance(ordinal, int) and ordinal < first


class _ForkHistory:
    """Which thread each turn of a rollout belongs to, and when it really happened.

    A fork's file may repeat its ancestors' headers and turns, stamped with the time of the fork.
    """

    def __init__(self) -> None:
        self._threads: dict[str, float] = {}
        """When each began, the file's own first."""
        self._opened = 0.0

    def add(self, header: Record, written: float) -> None:
        if not self._threads:
            self._opened = written
        if len(self._threads) < _MOST_ANCESTORS:
            self._threads[string(header.get("id"))] = timestamp(header.get("timestamp")) or written
            if parent := string(header.get("forked_from_id")):
                self._threads.setdefault(parent, 0.0)

    def copied_from(self, turn: Record, written: float) -> tuple[str, float] | None:
        """The thread and the time of the turn that this record starts, unless it is our own."""
        if len(self._threads) < 2:
            return None
        (own, _), *ancestors = self._threads.items()
        began = _turn_start(turn)
        if began is None and ancestors[0][1] and 0 <= written - self._opened < _COPYING_TIME:
            return ancestors[0]  # the oldest files date no turn
        began = began or written
        thread = next((t for t, since in self._threads.items() if since <= began), ancestors[-1][0])
        return None if thread == own else (thread, began)


def _turn_start(turn: Record) -> float | None:
    """`started_at` is in whole seconds, and a turn's id holds the milliseconds."""
    stated = timestamp(turn.get("started_at"))
    timed = _TIMED_ID.match(string(turn.get("turn_id")))
    exact = int(timed[1] + timed[2], 16) / 1000 if timed else None
    if stated and not (exact and abs(exact - stated) < 2):
        return stated + 0.999
    return exact
