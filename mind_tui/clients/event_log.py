"""The event log, through which any other tool feeds Mind."""

import os
from collections.abc import Iterator

from mind_tui.clients.fields import Record, integer, string, timestamp
from mind_tui.clients.records import Records
from mind_tui.domain.work import Event, Role

CLIENT = "event-log"

_ROLES = {role.value: role for role in Role} | {"user": Role.HUMAN, "assistant": Role.AGENT}
_REQUIRED = ("id", "session", "time", "role", "text")


def recognises(record: Record) -> bool:
    """Lenient, so that a log with a mistake in it is told which field is wrong."""
    fields = _tidy(record)
    return sum(name in fields for name in _REQUIRED) >= len(_REQUIRED) - 1


def read(records: Records) -> Iterator[Event]:
    for record in records.lines():
        fields = _tidy(record)
        source, session = _name(fields.get("id")), _name(fields.get("session"))
        time = timestamp(fields.get("time"))
        role = _ROLES.get(string(fields.get("role")).strip().lower())
        text, command = fields.get("text"), string(fields.get("command"))
        if not source or not session:
            records.skip(f"`{'session' if source else 'id'}` is missing")
        elif time is None:
            records.skip("`time` is not ISO 8601, such as 2026-03-02T09:30:00Z")
        elif role is None:
            records.skip("`role` is not human, agent or tool")
        elif not isinstance(text, str) and not (text is None and command):
            records.skip("`text` is not a string")
        else:
            cwd, files = string(fields.get("cwd")), fields.get("files")
            if cwd.startswith("."):
                cwd = os.path.join(records.path.absolute().parent, cwd)
            yield Event(
                client=CLIENT,
                session=session,
                source=source,
                time=time,
                role=role,
                text=text or "",
                cwd=cwd or None,
                branch=string(fields.get("branch")) or None,
                tool=string(fields.get("tool")) or None,
                command=command or None,
                exit_code=integer(fields.get("exit_code", fields.get("exitcode"))),
                files=tuple(filter(None, map(string, files))) if isinstance(files, list) else (),
            )


def _tidy(record: Record) -> Record:
    return {key.strip().lower(): value for key, value in record.items()}


def _name(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip() if type(value) in (str, int, float) else ""
