"""Reads a little of a transcript from inside a hook. A file that cannot be read holds nothing."""

import os
from collections.abc import Callable

from mind_tui.clients.fields import Record, json_object

LONGEST_TURN = 8 * 1024 * 1024
"""Bytes. Of a longer turn, the start is left to an import."""

_USUAL_SIZE = 32 * 1024
_FIRST_READ = 256 * 1024


def head(path: str | None) -> bytes:
    return _read(path, _USUAL_SIZE, from_end=False)


def tail(path: str | None, size: int = _USUAL_SIZE) -> bytes:
    return _read(path, size, from_end=True)


def last_turn_records(path: str | None, begins: Callable[[Record], bool]) -> list[Record]:
    """The records from the last one that `begins` a turn."""
    for size in (_FIRST_READ, LONGEST_TURN):
        content, records = tail(path, size), []
        for line in reversed(content.split(b"\n")):
            if record := json_object(line.decode("utf-8-sig", "replace")):
                records.append(record)
                if begins(record):
                    return records[::-1]
        if len(content) < size:
            break
    return records[::-1]


def _read(path: str | None, size: int, *, from_end: bool) -> bytes:
    try:
        if not path or not os.path.isfile(path):  # a pipe would hold the hook up
            return b""
        with open(path, "rb") as file:
            if from_end:
                file.seek(max(0, file.seek(0, os.SEEK_END) - size))
            return file.read(size)
    except (OSError, ValueError):
        return b""
