"""Text as it is shown: made safe, shortened, and with counts and ages in words.

Safe text cannot move the cursor, retitle a window or reorder a line.
"""

import re

from mind_tui.domain.durations import DAY, HOUR, MINUTE

_COLOUR = re.compile(r"(?:\x1b\[|\x9b)[0-9;:]*[mK]")
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f"  # controls, except tab and newline
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # direction marks, overrides and isolates
    "\u200b\u2028\u2029\u2060\ufeff\U000e0000-\U000e007f"  # unseen by people, read by models
    "\ud800-\udfff]"  # lone surrogates cannot be encoded for the terminal
)
_SPANS = (
    (365 * DAY, "y", "year"),
    (30 * DAY, "mo", "month"),
    (DAY, "d", "day"),
    (HOUR, "h", "hour"),
    (MINUTE, "m", "minute"),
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


def shortened(text: str, room: int) -> str:
    """At most `room` characters, of which the last is `…` if any were cut."""
    return text if len(text) <= room else f"{text[: room - 1]}…"


def age(then: float, now: float) -> str:
    """`2d`, for a column."""
    return next(
        (f"{int((now - then) // span)}{unit}" for span, unit, _ in _SPANS if now - then >= span),
        "now",
    )


def ago(then: float, now: float) -> str:
    """`2 days ago`, for a sentence."""
    for span, _, unit in _SPANS:
        if now - then >= span:
            return f"{count(int((now - then) // span), unit)} ago"
    return "just now"
