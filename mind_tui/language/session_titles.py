"""One line by which a person would know a session again."""

import posixpath
import re
from collections.abc import Sequence

from mind_tui.language.display import one_line
from mind_tui.language.tokens import terms

LONGEST = 140
_TELLING = 4
"""Distinct terms. With fewer, as in "push" or "review this branch", it could be any day's."""
_NAMED_FILES = 3
_COMMAND = re.compile(r"/[\w:-]+(?:\s+|$)")
_COURTESY = re.compile(
    r"(?:(?:ok|okay|so|now|hi|hey|yes|yeah|please|(?:can|could|would) you),? )+(?=\w)", re.I
)


def headline(requests: Sequence[str], files: Sequence[str]) -> str:
    """The first request that names its subject, else the fullest, with the files changed."""
    lines = [line for request in requests if (line := _line(request))]
    if telling := next((line for line in lines if _substance(line) >= _TELLING), None):
        return telling
    fullest = max(lines, key=_substance, default="")
    names = list(dict.fromkeys(map(posixpath.basename, files)))
    changed = ", ".join(names[:_NAMED_FILES]) + ", …" * (len(names) > _NAMED_FILES)
    if not changed:
        return fullest or "No request was recorded"
    return _cut(one_line(f"{fullest} (changed {changed})" if fullest else f"Changed {changed}"))


def _line(request: str) -> str:
    line = one_line(request)
    courtesy = _COURTESY.match(line)
    return _cut(line[courtesy.end() :] if courtesy else line)


def _substance(line: str) -> int:
    command = _COMMAND.match(line)
    return len(set(terms(line[command.end() :] if command else line)))


def _cut(line: str) -> str:
    if len(line) <= LONGEST:
        return line
    space = line.rfind(" ", LONGEST * 3 // 4, LONGEST)
    return line[: space if space > 0 else LONGEST - 1] + "…"
