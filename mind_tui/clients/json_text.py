"""Changing a JSON file so that whatever did not change keeps its bytes, comments too."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_SPACE = re.compile(r"[ \t\r\n]*")
_INDENT = re.compile(r"^[ \t]+(?=\")", re.MULTILINE)
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]++|\\.)*+"?|(//[^\r\n]*+|/\*.*?(?:\*/|\Z))', re.S)
_DECODER = json.JSONDecoder()


def parse(text: str, *, comments: bool = False) -> dict[str, Any]:
    """The object in a settings file. Raises ValueError for what could not be kept whole."""
    text = _blanked(text) if comments else text
    if not text.strip():
        return {}
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        comment = text[error.pos :].startswith(("//", "/*"))
        cause = "it has a comment" if comment else f"it is not valid JSON ({error.msg})"
        raise ValueError(f"{cause} on line {error.lineno}") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(document, dict):
        raise ValueError("it does not hold a JSON object")
    return document


def rewrite(text: str, document: dict[str, Any]) -> str:
    """`text`, changed as little as it takes to hold `document`."""
    writer = _Writer(text)
    start, end = _after_space(writer.plain, 0), len(writer.plain.rstrip())
    if start >= end:
        comments = text.strip() and text.rstrip() + writer.newline
        return comments + writer.write(document, None, 0) + writer.newline
    return text[:start] + writer.write(document, slice(start, end), 0) + text[end:]


class _Member(NamedTuple):
    """Of an object or an array, as it is written."""

    gap: str
    """The space and comments before it, without the comma."""
    head: str
    """The key and its colon."""
    key: str | None
    value: slice


class _Writer:
    def __init__(self, text: str) -> None:
        self.text, self.plain = text, _blanked(text)
        self.indent = found.group() if (found := _INDENT.search(self.plain)) else "  "
        self.newline = "\r\n" if "\r\n" in text else "\n"

    def write(self, value: Any, source: slice | None, depth: int) -> str:
        if source and self._holds(source, value):
            return self.text[source]
        if not isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=False)
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        members: list[_Member] = []
        last_gap = ""
        if source and self.plain[source.start] == opening:
            members, last_gap = self._members(source)
        inner, outer = (self.newline + self.indent * level for level in (depth + 1, depth))
        pairs = list(value.items() if isinstance(value, dict) else ((None, v) for v in value))
        lines = []
        for index, (key, member) in enumerate(pairs):
            at = self._place(members, key, member, replaces=len(members) == len(pairs) - index)
            gap = self._left_by(members[:at], inner)
            if at < len(members):
                own, head, _, was = members[at]
                gap += _on_a_new_line(own, inner, after_comment=bool(gap))
            else:
                # What follows the last member on its line stays beside it.
                gap += _left_in(last_gap, inner, after_comment=bool(gap)) + inner
                head = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "
                was, last_gap = None, ""
            members = members[at + 1 :]
            lines.append(gap + head + self.write(member, was, depth + 1))
        left = self._left_by(members, inner)
        left += _left_in(last_gap, inner, after_comment=bool(left))
        return opening + ",".join(lines) + left + (outer if lines or left else "") + closing

    def _holds(self, source: slice, value: Any) -> bool:
        return _same(json.loads(self.plain[source]), value)

    def _place(self, members: list[_Member], key: str | None, value: Any, *, replaces: bool) -> int:
        """Which member it was. Members are only ever changed, removed, or added at the end."""
        for at, member in enumerate(members):
            is_known = key is not None or replaces or self._holds(member.value, value)
            if member.key == key and is_known:
                return at
        return len(members) if key is not None else 0

    def _left_by(self, removed: list[_Member], line: str) -> str:
        """The comments before and inside them."""
        written = (each.gap + each.head + self.text[each.value] for each in removed)
        return "".join(line + comment for text in written for comment in _comments(text))

    def _members(self, source: slice) -> tuple[list[_Member], str]:
        """And the gap after the last."""
        members: list[_Member] = []
        gap, at = "", source.start + 1
        while True:
            start = _after_space(self.plain, at)
            gap += self.text[at:start]
            if start == source.stop - 1:
                return members, gap
            if self.plain[start] == ",":
                at = start + 1
                continue
            key, begins = None, start
            if self.plain[source.start] == "{":
                key, at = _DECODER.raw_decode(self.plain, start)
                begins = _after_space(self.plain, _after_space(self.plain, at) + 1)
            _, at = _DECODER.raw_decode(self.plain, begins)
            members.append(_Member(gap, self.text[start:begins], key, slice(begins, at)))
            gap = ""


def _on_a_new_line(gap: str, line: str, *, after_comment: bool) -> str:
    """A gap as it was, unless it is within one line or would run on from a comment."""
    if not gap.strip():
        return gap if "\n" in gap else line
    return line + gap.lstrip() if after_comment else gap


def _left_in(gap: str, line: str, *, after_comment: bool) -> str:
    return _on_a_new_line(gap, line, after_comment=after_comment).rstrip()


def _comments(text: str) -> Iterator[str]:
    return filter(None, _STRING_OR_COMMENT.findall(text))


def _blanked(text: str) -> str:
    """With spaces for comments, so that everything else keeps its place and its line."""
    return _STRING_OR_COMMENT.sub(lambda m: re.sub(r"[^\n]", " ", m[0]) if m[1] else m[0], text)


def _after_space(source: str, position: int) -> int:
    space = _SPACE.match(source, position)
    return space.end() if space else position


def _same(one: Any, other: Any) -> bool:
    # Plain equality would take 1 for true, and never NaN for itself.
    return json.dumps(one) == json.dumps(other)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f"it has the key {key!r} twice")
        members[key] = value
    return members
