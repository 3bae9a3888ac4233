"""What a Cursor tool call and its result amount to."""

import re
from dataclasses import replace

from mind_tui.clients import to_dos
from mind_tui.clients.events import Origin, patch_files, path_in
from mind_tui.clients.fields import Record, integer, json_object, string, text_of
from mind_tui.clients.missing_paths import not_found
from mind_tui.domain.work import Event

_SHELLS = ("Shell", "run_terminal_cmd")
_EDITS = ("Write", "StrReplace", "Edit", "MultiEdit", "Delete", "EditNotebook", "ApplyPatch")
_READS = ("Read", "ReadFile", "Grep", "Glob", "LS", "SemanticSearch", "WebSearch", "WebFetch")
_EXIT_CODE = re.compile(r"exit(?:ed with)? code:? (-?\d{1,10})\b", re.I)


def tool_event(
    origin: Origin,
    call_id: str,
    name: str,
    arguments: Record,
    response: object,
    *,
    failed: bool = False,
) -> Event | None:
    # Transcripts have no call ids, so the event is known by its content on both routes.
    origin = replace(origin, turn=call_id or None)
    result = json_object(response)
    streams = (string(result.get(key)) for key in ("stdout", "output", "stderr"))
    output = "\n".join(filter(None, streams)) or text_of(result or response)
    if name in _SHELLS:
        code = integer(result.get("exitCode", result.get("exit_code")))
        if failed and code is None and (said := _EXIT_CODE.search(output)):
            code = int(said[1])
        return origin.ran("", "Shell", string(arguments.get("command")), output, code)
    if failed and name in _READS:
        return not_found(origin, "", name, arguments, output)
    if failed:
        return None
    if name == "TodoWrite":
        return to_dos.listed(origin, "", arguments.get("todos"), merge=bool(arguments.get("merge")))
    if name in _EDITS:
        patched = patch_files(string(arguments.get("patch")))
        # Hooks call every edit `Write`.
        return origin.edited("", "Write", patched or [path_in(arguments)])
    if name in _READS:
        return origin.read("", name, arguments)
    return origin.used("", name, output) if output else None
