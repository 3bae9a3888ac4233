"""What a rewriting took out of a text, and where the rest of it went."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile
from operator import eq
from typing import NamedTuple


class Difference(NamedTuple):
    start: int
    end: int
    replacement: str


def differences(old: str, new: str) -> list[Difference]:
    return list(_differences(old, new)) if old != new else []


def patched(old: str, changes: Sequence[Difference]) -> str:
    for start, end, replacement in reversed(changes):
        old = old[:start] + replacement + old[end:]
    return old


def moved(span: tuple[int, int], changes: Sequence[Difference]) -> tuple[int, int]:
    """The span in the new text. It takes in the whole replacement of what it overlapped."""
    start, end = span
    for change in changes:
        if change.start < end and start < change.end:
            start, end = min(start, change.start), max(end, change.end)
    growth = [(one, len(one.replacement) - (one.end - one.start)) for one in changes]
    return (
        start + sum(by for change, by in growth if change.end <= start),
        end + sum(by for change, by in growth if change.start < end),
    )


def _alike(one: str, other: str) -> int:
    """For how many characters they begin alike."""
    return sum(takewhile(bool, map(eq, one, other)))


def _differences(old: str, new: str) -> Iterator[Difference]:
    from difflib import SequenceMatcher  # a hook imports this module, and rarely gets here

    before, after = (re.findall(r"\S+\s*|\s+", text) for text in (old, new))
    places = [0, *accumulate(map(len, before))]
    for sort, first, last, low, high in SequenceMatcher(None, before, after).get_opcodes():
        if sort != "equal":
            was, now = "".join(before[first:last]), "".join(after[low:high])
            head = _alike(was, now)
            tail = _alike(was[head:][::-1], now[head:][::-1])
            yield Difference(places[first] + head, places[last] - tail, now[head : len(now) - tail])
