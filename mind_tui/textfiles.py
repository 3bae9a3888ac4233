"""Reading a text file however an editor saved it."""

import re
from pathlib import Path

from mind_tui.errors import MindError


def encoding_of(start: bytes) -> str:
    """By the byte order mark, which the codec then drops."""
    return "utf-16" if start[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"


def read_text(path: Path, limit: int) -> str:
    """With `\\n` for every line end. What is not Unicode is taken to be Windows-1252."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise MindError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > limit:
        raise MindError(f"{path} is over the limit of {limit:,} bytes.")
    marked = encoding_of(data)
    for encoding in (marked,) if marked == "utf-16" else (marked, "cp1252"):
        try:
            return re.sub(r"(?<!\r)\r++\n|\r", "\n", data.decode(encoding))
        except UnicodeDecodeError:
            continue
    raise MindError(f"{path} is not text; save it as UTF-8.")
