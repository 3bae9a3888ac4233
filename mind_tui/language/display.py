"""Stored text made safe to show: it cannot move the cursor, retitle a window or reorder a line."""

import re

_COLOUR = re.compile(r"(?:\x1b\[|\x9b)[0-9;:]*[mK]")
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f"  # controls, except tab and newline
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # direction marks, overrides and isolates
    "\u200b\u2028\u2029\u2060\ufeff\U000e0000-\U000e007f"  # unseen by people, read by models
    "\ud800-\udfff]"  # lone surrogates cannot be encoded for the terminal
)


def _spelled(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code:02x}" if code < 0x100 else f"<U+{code:04X}>"


def visible(text: str) -> str:
    """Drop colour codes, expand tabs, keep newlines, and spell out other control characters."""
    if text.isprintable():
        return text
    text = _COLOUR.sub("", text).replace("\r\n", "\n")
    return _UNSAFE.sub(_spelled, text).expandtabs(4)


def one_line(text: str) -> str:
    """`visible`, with each run of white space, newlines included, as one space."""
    return " ".join(visible(text).split())


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
