"""Texts that make a careless pattern or loop go over the same ground again and again."""

import re
from collections.abc import Iterator
from importlib import import_module
from typing import Any, NamedTuple

_parser = import_module("re._parser")
_compiler = import_module("re._compiler")

RUNS = [*" \n\t-=_.,:/\\*#`'\"<>([{$!?1aA中я", "\r\n", " \n", "a ", "a\n", "a.", "a-", "a/", "- "]
RUNS += ["aB", "1.", "a, ", "a=", ". "]
_LETTERS = " a1\n-./A_\t,:*#=<>([`'\"\\!中я"
_FAR = 50
"""A repeat with a higher limit than this is as good as endless."""


class Text(NamedTuple):
    start: str
    run: str
    end: str = ""

    def of(self, times: int) -> str:
        """A `¤` in the run counts up, for code that does each distinct thing once."""
        numbered = (self.run.replace("¤", f"{n:04}") for n in range(times))
        return self.start + ("".join(numbered) if "¤" in self.run else self.run * times) + self.end

    def __str__(self) -> str:
        return f"{self.start!r} + {self.run!r} × n + {self.end!r}"


def against(pattern: re.Pattern[Any]) -> list[Text]:
    """For each endless repeat: the way to it, and then a run; or that way, over and over.

    A pattern with no such repeat does a bounded amount of work at each place, and gets none.
    """
    source = pattern.pattern
    tree = _parser.parse(source if isinstance(source, str) else source.decode(), pattern.flags)
    pairs: dict[tuple[str, str], None] = {}
    for way, bodies in _repeats(tree, ""):
        pairs |= {("", run): None for run in RUNS}
        pairs |= {(way, run): None for run in (*bodies, " ", "\n", "-", "a", "a ")}
        for body in ("", *bodies[:3]):
            pairs |= {("", way + body + gap): None for gap in ("", " ", "\n")}
            pairs |= {(way, body + word): None for word in _words(tree)[:8]}
    return [Text(start, run, end) for start, run in pairs if run for end in ("", "\0x\0")]


def _repeats(tree: Any, way: str) -> Iterator[tuple[str, list[str]]]:
    for node in tree:
        kind, value = str(node[0]), node[1]
        if kind.endswith("_REPEAT") and value[1] > _FAR:
            yield way, _examples(value[2], tree.state)
        for inner in _inner(node):
            yield from _repeats(inner, way)
        way += _example(node, tree.state)[0]


def _words(tree: Any) -> list[str]:
    """The stretches of literal text in a pattern."""
    own = "".join(chr(value) if str(kind) == "LITERAL" else "\0" for kind, value in tree)
    inner = (word for node in tree for each in _inner(node) for word in _words(each))
    return list(dict.fromkeys(filter(None, (*own.split("\0"), *inner))))


def _inner(node: Any) -> list[Any]:
    parts = node[1] if isinstance(node[1], tuple) else [node[1]]
    flat = (each for part in parts for each in (part if isinstance(part, list) else [part]))
    return [each for each in flat if isinstance(each, _parser.SubPattern)]


def _examples(tree: Any, state: Any) -> list[str]:
    each = [_example(node, state) for node in tree]
    made = ("".join(some[at % len(some)] for some in each) for at in range(5))
    return list(dict.fromkeys(made))


def _example(node: Any, state: Any) -> list[str]:
    """A few short texts that this part of a pattern matches."""
    kind, value = str(node[0]), node[1]
    if kind == "LITERAL":
        return [chr(value)]
    if kind in ("IN", "ANY", "NOT_LITERAL"):
        listed = [v for _, v in value if type(v) in (int, tuple)] if kind == "IN" else []
        own = "".join(chr(v[0] if isinstance(v, tuple) else v) for v in listed)
        accepts = _compiler.compile(_parser.SubPattern(state, [node])).match
        return [each for each in dict.fromkeys(_LETTERS + own) if accepts(each)][:5] or [""]
    if kind.endswith("_REPEAT"):
        some = _examples(value[2], state)
        return [each * value[0] for each in some] if value[0] else ["", *some]
    if kind == "ASSERT_NOT" or (kind == "ASSERT" and value[0] > 0):
        return [""]
    return [each for inner in _inner(node) for each in _examples(inner, state)] or [""]
