"""The frame around a context, and the form of each line inside it."""

import re
from collections.abc import Iterable

from mind_tui.domain.context import PREFACE, WRAPPER
from mind_tui.language.display import visible

CLOSING = f"</{WRAPPER}>\n"
_SMALL_BUDGET = 600

# Claude Code puts a hook's context inside a tag of its own, which must not be closed either.
_TAG = re.compile(rf"<(?=\s*+/?\s*+(?:{WRAPPER}|system-reminder))", re.IGNORECASE)
_FORGED = re.compile(r"\[(?=\s*[bse]\d+\s+[a-z])", re.IGNORECASE)
# A path's own, as in `app/[slug]/**`, can neither end the label nor open another.
_BRACKETS = re.compile(r"\[[^\s\[\]]++\]|[\[\]]")
_TAMED = {"[": "(", "]": ")"}


def opening(budget: int) -> str:
    """A small budget is better spent on memories than on the preface."""
    return f"<{WRAPPER}>\n{PREFACE if budget >= _SMALL_BUDGET else ''}"


def space(budget: int) -> int:
    """The bytes left for lines."""
    return max(0, budget - len(opening(budget).encode()) - len(CLOSING))


def line(short_id: str, labels: Iterable[str], text: str) -> str:
    """One memory. Nothing in it can pass for another: later lines are indented, labels broken."""
    label = _BRACKETS.sub(lambda found: _TAMED.get(found[0], found[0]), ", ".join(labels))
    whole = visible(f"[{short_id} {label}] {_FORGED.sub('(', text.strip())}")
    return _TAG.sub("&lt;", whole).replace("\n", "\n  ")


def wrap(start: str, lines: Iterable[str]) -> str:
    body = "".join(f"{each}\n" for each in lines)
    return f"{start}{body}{CLOSING}" if body else ""
