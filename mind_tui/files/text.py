"""Turning people's files into text, however an editor saved them."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mind_tui.errors import MindError

_NOT_TEXT = "latin-1"
"""Any bytes are valid in this, so it is reached only by those that nothing else can read."""


class Decoded(NamedTuple):
    text: str
    """Without its byte order mark."""
    encoding: str


def decode(data: bytes) -> Decoded:
    if data.isascii():  # spares a hook the import, which takes as long as three Pythons to start
        return Decoded(data.decode(), "utf-8")
    from bs4.dammit import UnicodeDammit

    found = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", _NOT_TEXT])
    return Decoded(found.unicode_markup or "", found.original_encoding or "utf-8")


def read_text(path: Path, limit: int) -> str:
    """With `\\n` for every line end."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise MindError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > limit:
        raise MindError(f"{path} is over the limit of {limit:,} bytes.")
    text, encoding = decode(data)
    if encoding == _NOT_TEXT:
        raise MindError(f"{path} is not text; save it as UTF-8.")
    return re.sub(r"(?<!\r)\r++\n|\r", "\n", text)


def json_lines(data: io.BufferedReader, longest: int = -1) -> Iterator[Decoded]:
    """A JSON file of any size, line by line. A line of over `longest` characters comes in parts.

    Each is decoded by itself, so that one torn by a crash does not spoil the others. A crash can
    also leave zeros at the start.
    """
    width = json.detect_encoding(data.peek(4)[:4].replace(bytes(4), b""))
    errors = "surrogateescape" if width.startswith("utf-8") else "replace"
    with io.TextIOWrapper(data, width, errors) as file:
        while line := file.readline(longest):
            yield decode(line.encode(errors=errors))
