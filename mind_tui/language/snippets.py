"""The part of a long text that a search matched."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from mind_tui.language.display import one_line
from mind_tui.language.tokens import fold, index_terms, is_unspaced

_WORD = re.compile(r"\w+(?:[./:'’@#+-]+\w+)*")
_DECORATION = re.compile(r"\*\*|^ *+(?:#{1,6} |```\w*)|^[|: -]{4,}+$", re.M)
_SENTENCE_END = re.compile(r"[.!?:] |[。！？]")
_SHORTEST_START = 4
"""A word that begins with a term this long matches it, since the term may be half typed."""


class Snippet(NamedTuple):
    text: str
    marks: list[tuple[int, int]]
    """Where in it each matching word starts and ends."""


class _Mark(NamedTuple):
    start: int
    end: int
    terms: frozenset[str]


def passage(text: str, terms: Collection[str], length: int) -> Snippet:
    """One line of at most `length` characters, around as many of the terms as it can hold."""
    line = one_line(_DECORATION.sub("", text)) or one_line(text)
    marks = sorted(_marks(line, terms))
    start = 0 if len(line) <= length else _start(line, marks, length - 2)
    opening = "…" * (start > 0)
    end = start + length - len(opening)
    end -= end < len(line)
    shift = len(opening) - start
    return Snippet(
        opening + line[start:end] + "…" * (end < len(line)),
        [(m.start + shift, min(m.end, end) + shift) for m in marks if start <= m.start < end],
    )


def _marks(line: str, terms: Collection[str]) -> Iterator[_Mark]:
    """Scripts without spaces are marked by the pair; any other word is marked whole."""
    spaced = [term for term in terms if not is_unspaced(term)]
    for term in set(terms).difference(spaced):
        for found in re.finditer(re.escape(term), line):
            yield _Mark(*found.span(), frozenset([term]))
    starts = [term for term in spaced if len(term) >= _SHORTEST_START]
    held: dict[str, frozenset[str]] = {}
    for found in _WORD.finditer(line) if spaced else ():
        if (word := found[0]) not in held:
            begun = filter(fold(word).startswith, starts)
            held[word] = frozenset(index_terms(word)).intersection(spaced).union(begun)
        if held[word]:
            yield _Mark(*found.span(), held[word])


def _start(line: str, marks: list[_Mark], room: int) -> int:
    """The earliest stretch with the most terms, from its sentence's start if that fits."""
    most, first, last = 0, 0, 0
    for at, mark in enumerate(marks):
        seen, reach = set(mark.terms), mark.end
        for other in marks[at + 1 : at + room]:
            if other.end > mark.start + room:
                break
            if not other.terms <= seen:
                seen, reach = seen | other.terms, other.end
        if len(seen) > most:
            most, first, last = len(seen), mark.start, reach
    # What follows a match says more than what precedes it, so it keeps half the spare room.
    earliest = max(0, first - max(0, room - (last - first)) // 2)
    sentences = [end.end() for end in _SENTENCE_END.finditer(line, earliest, first)]
    if len(line) - max(sentences, default=earliest) < room * 2 // 3:
        earliest = len(line) - room
    elif sentences or not earliest:
        return max(sentences, default=0)
    space = line.find(" ", earliest, first)
    return space + 1 if space >= 0 else first
