"""What every finder needs: the mark, patterns compiled on demand, and bounded looks around."""

import re
from collections.abc import Iterator
from functools import cache

MARK = "[redacted]"

Span = tuple[int, int]


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def places(text: str, cue: str) -> Iterator[int]:
    at = text.find(cue)
    while at >= 0:
        yield at
        at = text.find(cue, at + len(cue))


def line_before(text: str, at: int, most: int) -> str:
    return text[max(at - most, 0) : at].rpartition("\n")[2]


def words_of(name: str) -> list[str]:
    """`APIKey_v2` is api, key and v."""
    return [word.lower() for word in compiled("[A-Z]?[a-z]+|(?:[A-Z](?![a-z]))+").findall(name)]
