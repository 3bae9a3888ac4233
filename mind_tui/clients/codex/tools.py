"""What a Codex tool call and its result amount to."""

import re
import shlex

from mind_tui.clients import to_dos
from mind_tui.clients.events import Origin, patch_files
from mind_tui.clients.fields import Record, integer, json_object, mapping, string, text_of
from mind_tui.domain.work import Event

SHELLS = ("Bash", "exec_command", "shell", "shell_command", "local_shell", "container.exec")
PLANNING = "update_plan"

_BOOKKEEPING = re.compile(r"write_stdin|exec|wait|view_image|\w*_agents?|tool_search")
_HEADER_END = re.compile(r"^Output:\n?", re.M)
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})\b", re.M)
_RUNNING = re.compile(r"^Process running with session ID (\d{1,10})", re.M)


def tool_event(
    origin: Origin,
    call_id: str,
    name: str,
    arguments: Record,
    response: object,
    *,
    failed: bool = False,
) -> Event | None:
    command = script_of(arguments.get("command") or arguments.get("cmd"))
    if name == "apply_patch":
        return None if failed else origin.edited(call_id, name, patch_files(command))
    if name in SHELLS:
        return origin.ran(call_id, "Bash", command, text_of(response), None)
    if name == PLANNING:
        return None if failed else to_dos.listed(origin, call_id, arguments.get("plan"))
    if _BOOKKEEPING.fullmatch(name):
        return None
    return origin.used(call_id, name, text_of(response))


def script_of(command: object) -> str:
    """The line that was run, without the `bash -lc` around it."""
    if not isinstance(command, list):
        return string(command)
    words = [string(word) for word in command]
    if len(words) >= 3 and words[-2] in ("-c", "-lc", "-Command"):
        return words[-1]
    return shlex.join(words)


def shell_result(output: object) -> tuple[str, int | None, int | None]:
    """From a result as the model saw it: the output, the exit code, and the id if still running."""
    wrapped = json_object(output)
    if "metadata" in wrapped:
        code = integer(mapping(wrapped["metadata"]).get("exit_code"))
        return string(wrapped.get("output")), code, None
    text = text_of(output)
    # Only the header is Codex's: the command may print anything.
    end = _HEADER_END.search(text, 0, 600)
    if end is None:
        return text, None, None
    exited, running = (line.search(text, 0, end.start()) for line in (_EXIT_CODE, _RUNNING))
    return (
        text[end.end() :],
        int(exited[1]) if exited else None,
        int(running[1]) if running else None,
    )
