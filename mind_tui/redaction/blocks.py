"""Whole blocks that are removed: private keys, and what is marked `<private>…</private>`."""

import re
from collections.abc import Iterator
from itertools import pairwise

from mind_tui.redaction.scanning import MARK, Span, compiled

_EDGE = r"(?:BEGIN|END) ([A-Z0-9 ]{3,40}?) ?----|Private-(?:Lines|MAC):"
_MATERIAL = r"[A-Za-z0-9+/]{16,}+=*|(?<![A-Za-z0-9+/])[A-Za-z0-9+/]++=+(?![\w\"'])"
_GAP = 120
"""Between two lines of a key there is at most this much else, such as headers or a file's name."""


_TAG = r"(?i)<(/?)private(?:\s[^<>]{0,200}+)?>"


def private_keys(text: str) -> Iterator[Span]:
    for start, end, is_private in _armoured(text):
        if is_private:
            yield start, end


def public_blocks(text: str) -> list[Span]:
    return [(start, end) for start, end, is_private in _armoured(text) if not is_private]


def _armoured(text: str) -> Iterator[tuple[int, int, bool]]:
    """The material after each first line, and before each last line that has no first."""
    if "----" not in text and "Private-" not in text:
        return
    for first, last in pairwise((None, *compiled(_EDGE).finditer(text), None)):
        opens = first is not None and not first[0].startswith("END")
        closes = last is not None and last[0].startswith("END")
        if not (edge := first if opens else last if closes else None):
            continue
        start, end = first.end() if first else 0, last.start() if last else len(text)
        lines = list(_material(text, start, end))
        span = _run_from(start, lines) if opens else _run_from(end, lines[::-1])
        if span and closes and end - span[1] < _GAP:
            short_line = compiled(r"(?s).*[A-Za-z\d+/=](?<!\\[nr])").match(text, span[1], end)
            span = span[0], short_line.end() if short_line else span[1]
        if span:
            yield *span, not edge[1] or "PRIVATE" in edge[1] or "SECRET" in edge[1]


def _material(text: str, start: int, end: int) -> Iterator[Span]:
    for line in compiled(_MATERIAL).finditer(text, start, end):
        if not line[0][1:].islower():
            # In a JSON string, the first letter may belong to a line break.
            yield line.start() + text.endswith("\\", 0, line.start()), line.end()


def _run_from(edge: int, lines: list[Span]) -> Span | None:
    """The lines that follow one another from the edge on, in either direction."""
    reached: list[int] = []
    for line in lines:
        if min(abs(end - near) for end in line for near in reached[-2:] or [edge]) > _GAP:
            break
        reached += line
    return (min(reached), max(reached)) if reached else None


def without_private(text: str) -> str:
    """A tag whose partner is missing, as in a cut text, hides all that may have been inside."""
    if "<" not in text or "private" not in text.lower():
        return text
    tags = list(compiled(_TAG).finditer(text))
    last_closing = max((tag.start() for tag in tags if tag[1]), default=-1)
    kept: list[str] = []
    depth = at = 0
    for tag in tags:
        if not depth and _is_mentioned(tag) and (tag[1] or tag.start() > last_closing):
            continue
        if not depth:
            kept.append(MARK if tag[1] else text[at : tag.start()] + MARK)
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        at = tag.end()
    return "".join(kept) + ("" if depth else text[at:])


def _is_mentioned(tag: re.Match[str]) -> bool:
    before, after = tag.string[tag.start() - 1 : tag.start()], tag.string[tag.end() : tag.end() + 4]
    return (before in ("`", "'", '"') and after.startswith(before)) or after == " tag"
