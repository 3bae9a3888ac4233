"""A read or search that failed because its path is not there, told alike for every client."""

import re

from mind_tui.clients.events import Origin, path_in
from mind_tui.clients.fields import Record
from mind_tui.domain.work import Event

_ABSENT = re.compile(r"does not exist|not found|no such file|ENOENT|no file was found", re.I)
_MISSED = "No such file or directory: "


def missed(origin: Origin, call: str, tool: str, arguments: Record, output: str) -> Event | None:
    """Any other failure of a look says nothing about the project."""
    if (path := path_in(arguments)) and _ABSENT.search(output[:500]):
        return origin.used(call, tool, _MISSED + path)
    return None


def missed_path(text: str) -> str:
    return text.removeprefix(_MISSED) if text.startswith(_MISSED) else ""
