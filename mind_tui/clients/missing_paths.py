"""A read or search that failed because its path is not there, told alike for every client."""

import re

from mind_tui.clients.events import Origin, path_in
from mind_tui.clients.fields import Record
from mind_tui.domain.work import Event

_ABSENT = re.compile(r"does not exist|not found|no such file|ENOENT|no file was found", re.I)
_PREFIX = "No such file or directory: "


def not_found(origin: Origin, call: str, tool: str, arguments: Record, output: str) -> Event | None:
    """Any other failure of a read says nothing about the project."""
    if (path := path_in(arguments)) and _ABSENT.search(output[:500]):
        return origin.used(call, tool, _PREFIX + path)
    return None


def missing_path(text: str) -> str:
    return text.removeprefix(_PREFIX) if text.startswith(_PREFIX) else ""
