"""What a Claude Code tool call and its result amount to."""

import re

from mind_tui.clients import to_dos
from mind_tui.clients.events import Origin, path_in
from mind_tui.clients.fields import Record, mapping, string, text_of
from mind_tui.clients.missing_paths import not_found
from mind_tui.domain.work import REFUSED_COMMAND, REFUSED_EDIT, Event

_SHELLS = ("Bash", "PowerShell")
_EDITS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_READS = ("Read", "Grep", "Glob", "LS", "NotebookRead", "Skill", "WebFetch", "WebSearch")
_BOOKKEEPING = re.compile(r"Todo\w+|Task(?:Create|Update|List|Get)|ToolSearch|\w+PlanMode")
_CREATED = re.compile(r"Task #(\w+) created")
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\b\n?")
_NEVER_RAN = re.compile(
    r"<tool_use_error>|The user doesn't want to|Claude requested permissions|Permission (?:to|for) "
    r"|\[Request interrupted|This command requires approval|PreToolUse:"
)
_UNFINISHED = ("interrupted", "backgroundTaskId", "returnCodeInterpretation")


def tool_event(
    origin: Origin,
    call_id: str,
    name: str,
    arguments: Record,
    response: object,
    *,
    failed: bool = False,
) -> Event | None:
    details = mapping(response)
    streams = (string(details.get("stdout")), string(details.get("stderr")))
    output = "\n".join(filter(None, streams)) or text_of(response)
    if failed and name in _READS:
        return not_found(origin, call_id, name, arguments, output)
    if _BOOKKEEPING.fullmatch(name):
        return None if failed else _to_do(origin, call_id, name, arguments, details, output)
    if failed and _NEVER_RAN.match(output):
        return None
    if name in _SHELLS:
        code: int | None = None
        if failed and (line := _EXIT_CODE.match(output)):
            code, output = int(line[1]), output[line.end() :]
        elif not failed and not _is_unproven(arguments, details, output):
            code = 0
        return origin.ran(call_id, name, string(arguments.get("command")), output, code)
    if name in _EDITS:
        return None if failed else origin.edited(call_id, name, [path_in(arguments)])
    # A tool that Mind does not know, given a file, may well answer with the file.
    if name in _READS or (path_in(arguments) and not name.startswith("mcp__")):
        return origin.read(call_id, name, arguments)
    return origin.used(call_id, name, output)


def refused_call(origin: Origin, call_id: str, name: str, arguments: Record) -> Event | None:
    if name in _SHELLS:
        return origin.used(call_id, REFUSED_COMMAND, string(arguments.get("command")))
    return origin.used(call_id, REFUSED_EDIT, path_in(arguments)) if name in _EDITS else None


def _to_do(
    origin: Origin, call_id: str, name: str, arguments: Record, details: Record, output: str
) -> Event | None:
    subject = string(arguments.get("subject"))
    if name == "TodoWrite":
        return to_dos.listed(origin, call_id, arguments.get("todos"))
    if name == "TaskCreate":
        said = _CREATED.match(output)
        number = mapping(details.get("task")).get("id") or (said and said[1])
        return to_dos.changed(origin, call_id, number, subject, "pending")
    if name == "TaskUpdate" and details.get("success") is not False:
        status = string(arguments.get("status"))
        return to_dos.changed(origin, call_id, arguments.get("taskId"), subject, status)
    return None


def _is_unproven(arguments: Record, details: Record, output: str) -> bool:
    """Claude Code also reports as a success a command that is still running, or a failed grep."""
    return (
        bool(arguments.get("run_in_background"))
        or any(details.get(field) for field in _UNFINISHED)
        or output.startswith("Command running in background")
    )
