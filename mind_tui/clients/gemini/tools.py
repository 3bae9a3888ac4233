"""What a Gemini CLI tool call and its result amount to."""

import re
from dataclasses import replace

from mind_tui.clients import to_dos
from mind_tui.clients.events import Origin, path_in
from mind_tui.clients.fields import Record, mapping, string, text_of
from mind_tui.clients.missing_paths import not_found
from mind_tui.domain.work import Event

_EDITS = ("write_file", "replace", "edit")
_READS = re.compile(r"read_\w+|list_directory|glob|(?>\w*?search)\w*|web_fetch|activate_skill")
_EXIT_CODE = re.compile(r"^Exit Code: (.*)$", re.M)
_UNFINISHED = re.compile(
    r"^(?:Signal: (?!\(none\))|Background PIDs: (?!\(none\))"
    r"|Command (?:was (?:automatically )?cancelled|moved to background|is running|rejected))",
    re.M,
)
_TRAILER = re.compile(r"^(?:Exit Code|Signal|Background PIDs|Process Group PGID): .*\n?", re.M)


def tool_event(
    origin: Origin,
    call_id: str,
    name: str,
    arguments: Record,
    response: object,
    *,
    failed: bool = False,
) -> Event | None:
    # Hooks have no call ids, so the event is known by its content on both routes.
    origin = replace(origin, turn=call_id or None)
    result = mapping(response)
    output = text_of(result.get("llmContent") or result.get("returnDisplay") or response)
    output = re.sub(r"\A<untrusted_context>\n|\n</untrusted_context>\Z", "", output)
    failed = failed or bool(result.get("error"))
    if name == "run_shell_command":
        code = _exit_code(output, unproven=failed or bool(arguments.get("is_background")))
        printed = _TRAILER.sub("", output).removeprefix("Output: ")
        return origin.ran("", name, string(arguments.get("command")), printed, code)
    looks = _READS.fullmatch(name) and not name.startswith("mcp_")
    if failed and looks:
        return not_found(origin, "", name, arguments, f"{output} {result.get('error')}")
    if failed:
        return None
    if name == "write_todos":
        return to_dos.listed(origin, "", arguments.get("todos"))
    if name in _EDITS:
        return origin.edited("", name, [path_in(arguments)])
    if looks:
        return origin.read("", name, arguments)
    return origin.used("", name, output)


def _exit_code(output: str, *, unproven: bool) -> int | None:
    """Current versions state the code only when it is not 0."""
    if stated := _EXIT_CODE.findall(output):
        return int(stated[-1]) if re.fullmatch(r"-?[0-9]{1,10}", stated[-1].strip()) else None
    return None if unproven or not output or _UNFINISHED.search(output) else 0
