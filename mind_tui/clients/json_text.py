"""Changing a JSON file so that whatever did not change keeps its bytes."""

import json
import re
from collections.abc import Iterator
from typing import Any

_SPACE = re.compile(r"[ \t\r\n]*")
_INDENT = re.compile(r"^[ \t]+(?=\")", re.MULTILINE)
_DECODER = json.JSONDecoder()


def parse(text: str) -> dict[str, Any]:
    """The object in a settings file. Raises ValueError for what could not be kept whole."""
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
    indent = found.group() if (found := _INDENT.search(text)) else "  "
    writer = _Writer(indent, "\r\n" if "\r\n" in text else "\n")
    body = text.strip()
    if not body:
        return writer.write(document, None, 0) + writer.newline
    before, _, after = text.partition(body)
    return before + writer.write(document, body, 0) + after


class _Writer:
    def __init__(self, indent: str, newline: str) -> None:
        self.indent, self.newline = indent, newline

    def write(self, value: Any, source: str | None, depth: int) -> str:
        if source is not None and _same(json.loads(source), value):
            return source
        if isinstance(value, dict) and value:
            members = list(_parts(source)) if source and source[0] == "{" else []
            old = {json.loads(k): (k, v) for k, v in zip(members[::2], members[1::2], strict=True)}
            lines = []
            for key, member in value.items():
                name, was = old.get(key) or (json.dumps(key, ensure_ascii=False), None)
                lines.append(f"{name}: {self.write(member, was, depth + 1)}")
            return self._block("{", lines, "}", depth)
        if isinstance(value, list) and value:
            elements = list(_parts(source)) if source and source[0] == "[" else []
            lines = [self.write(v, _take(elements, v), depth + 1) for v in value]
            return self._block("[", lines, "]", depth)
        return json.dumps(value, ensure_ascii=False)

    def _block(self, opening: str, lines: list[str], closing: str, depth: int) -> str:
        inner, outer = (self.newline + self.indent * level for level in (depth + 1, depth))
        return opening + inner + ("," + inner).join(lines) + outer + closing


def _parts(source: str) -> Iterator[str]:
    """The text of each element of an array, or of each key and value of an object, in turn."""
    position = _after_space(source, 1)
    while position < len(source) - 1:
        _, end = _DECODER.raw_decode(source, position)
        yield source[position:end]
        position = _after_space(source, _after_space(source, end) + 1)


def _after_space(source: str, position: int) -> int:
    space = _SPACE.match(source, position)
    return space.end() if space else position


def _take(elements: list[str], value: Any) -> str | None:
    for index, element in enumerate(elements):
        if _same(json.loads(element), value):
            return elements.pop(index)
    return None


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
