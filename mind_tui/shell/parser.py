"""Split a shell line into its simple commands, without running or expanding anything.

`shlex` loses operators' positions and chokes on here-documents and `$(...)`, both of which
clients write all day. This reader never fails: what it cannot follow stays part of a word.
"""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import NamedTuple

MAX_LINE = 20_000
"""Longer lines are scripts or pasted files; the rest is read as one opaque command."""

_DEEPEST = 8
_TOKEN = re.compile(
    r"""
      (?P<space>[ \t\r]+|\\\r?\n|\#[^\n]*)
    | (?P<heredoc><<-?[ \t]*["'\\]?(?P<tag>[\w.-]+)["']?)
    | (?P<redirect>\d*(?:>&|<&)[\d-]+|&>>?|\d*>[>|]?(?!\()|\d*<(?:<<)?(?!\())
    | (?P<operator>&&|\|\||\|&?|;;?|&|\n|\(|\))
    """,
    re.VERBOSE,
)
_PLAIN = re.compile(r"""[^\s;&|<>()'"\\`$]+""")
_HEREDOC = re.compile(r"""<<-?[ \t]*["'\\]?([\w.-]+)["']?""")
_SUBSTITUTION = re.compile(r"\\.|\$\(|`", re.DOTALL)
_SPECIAL = re.compile(r"""[()'"\\`]|\$\(|<<""")


@dataclass(frozen=True, slots=True)
class SimpleCommand:
    """One command of a line, with its quotes and redirections taken off."""

    words: tuple[str, ...]
    then: str
    """The operator after it: `&&`, `||`, `|`, `&`, `;`, or nothing for the last."""
    writes: tuple[str, ...] = ()
    """The files that its output is redirected to."""
    quoted: frozenset[str] = frozenset()
    """The words that began with a quote."""
    subshells: tuple[int, ...] = ()
    """Those that it runs in, the outermost first, each by a number of its own."""


class Nested(NamedTuple):
    """Text within a line that is not among its words."""

    text: str
    reader: tuple[str, ...] | None = None
    """For a here-document, the command that reads it. None for a substitution, which is run."""


def split(line: str, limit: int = MAX_LINE) -> list[SimpleCommand]:
    """The simple commands of a line, in order. Parentheses are flattened."""
    found: list[SimpleCommand] = []
    words: list[str] = []
    writes: list[str] = []
    quoted: set[str] = set()
    redirect, subshells = "", tuple[int, ...]()

    def command(then: str) -> SimpleCommand:
        return SimpleCommand(tuple(words), then, tuple(writes), frozenset(quoted), subshells)

    for kind, text, within in _in_subshells(_tokens(line[:limit], [])):
        subshells = subshells if words or writes else within
        if kind == "redirect":
            redirect = "" if text[-1].isdigit() or text[-1] == "-" else text
        elif kind == "label":
            words = []
        elif kind != "operator":
            if not redirect:
                words.append(text)
                quoted.update([text] * (kind == "quoted"))
            elif ">" in redirect and not text.startswith("/dev/null"):
                writes.append(text)
            redirect = ""
        elif (words or writes) and words != ["}"]:
            operator = {"\n": ";", ";;": ";", "|&": "|"}.get(text, text)
            found.append(command(operator))
            words, writes, quoted = [], [], set()
        elif words == ["}"] and found:
            found[-1] = replace(found[-1], then=text.replace("\n", ";"))
            words = []
    if (words or writes) and words != ["}"]:
        found.append(command(""))
    elif found and found[-1].then == ";":
        found[-1] = replace(found[-1], then="")
    return found


def nested(line: str, limit: int = MAX_LINE) -> list[Nested]:
    """A line's here-documents and substitutions, but not those within a substitution."""
    found: list[Nested] = []
    if "(" in line or "`" in line or "<<" in line:
        deque(_tokens(line[:limit], found), maxlen=0)
    return found


def _in_subshells(
    tokens: Iterator[tuple[str, str]],
) -> Iterator[tuple[str, str, tuple[int, ...]]]:
    """Takes out parentheses. Those of an array hold no command, and a lone `)` ends a label."""
    opened: list[int] = []
    before = ""
    for number, (kind, text) in enumerate(tokens):
        if (kind, text) == ("operator", "(") and before.endswith("="):
            deque(takewhile(("operator", ")").__ne__, tokens), maxlen=0)
        elif (kind, text) == ("operator", "("):
            opened.append(number)
        elif (kind, text) != ("operator", ")"):
            yield kind, text, tuple(opened[:_DEEPEST])
        elif opened:
            opened.pop()
        else:
            yield "label", text, ()
        before = text


def _tokens(line: str, inner: list[Nested]) -> Iterator[tuple[str, str]]:
    at = 0
    words: list[str] = []
    heredocs: list[tuple[re.Match[str], list[str]]] = []
    while at < len(line):
        match = _TOKEN.match(line, at)
        if match is None:
            kind = "quoted" if line[at] in "'\"" else "word"
            word, at = _word(line, at, inner)
            words.append(word)
            yield kind, word
            continue
        at = match.end()
        if match["heredoc"]:
            heredocs.append((match, words))
        elif match["redirect"]:
            yield "redirect", match["redirect"]
        elif match["operator"]:
            words = []
            yield "operator", match["operator"]
            while match["operator"] == "\n" and heredocs:
                opening, reader = heredocs.pop(0)
                start, at = at, _past_heredoc(line, at, opening["tag"])
                body = line[start:at].rstrip().removesuffix(opening["tag"])
                inner.append(Nested(body, tuple(reader)))
                if {*opening["heredoc"]}.isdisjoint("'\"\\"):
                    inner += _substitutions(body)


def _substitutions(text: str) -> Iterator[Nested]:
    """In text between double quotes, or the like."""
    at = 0
    while match := _SUBSTITUTION.search(text, at):
        at = match.end()
        if not match[0].startswith("\\"):
            at = _past_nested(text, at - 1)
            yield Nested(text[match.end() : at - 1])


def _past_heredoc(line: str, at: int, tag: str) -> int:
    end = re.compile(rf"^[ \t]*{re.escape(tag)}\r?$", re.MULTILINE).search(line, at)
    return end.end() if end else len(line)


def _word(line: str, at: int, inner: list[Nested]) -> tuple[str, int]:
    parts: list[str] = []
    start = at
    while at < len(line):
        char = line[at]
        if plain := _PLAIN.match(line, at):
            end, part = plain.end(), plain[0]
        elif char == "\\":
            end, part = at + 2, line[at + 1 : at + 2].strip("\n")
        elif char in "'\"":
            end = _past_nested(line, at)
            part = line[at + 1 : end].removesuffix(char)
            inner += _substitutions(part) if char == '"' else ()
        elif char == "`" or line.startswith(("$(", "<(", ">("), at):
            end = _past_nested(line, at if char == "`" else at + 1)
            part = line[at:end]
            inner.append(Nested(part[1 if char == "`" else 2 : -1]))
        elif char == "$" or at == start:
            end, part = at + 1, char
        else:
            break
        parts.append(part)
        at = end
    return "".join(parts), at


def _past_nested(line: str, at: int) -> int:
    """The position after the quote or parenthesis that closes the one at `at`."""
    closers = [")" if line[at] == "(" else line[at]]
    at += 1
    while closers:
        if closers[-1] == "'":
            at = line.find("'", at) + 1 or len(line)
            closers.pop()
            continue
        match = _SPECIAL.search(line, at)
        if match is None:
            return len(line)
        mark, at = match[0], match.end()
        if mark == "\\":
            at += 1
        elif mark == closers[-1]:
            closers.pop()
        elif mark == "$(" or (mark == "(" and closers[-1] == ")"):
            closers.append(")")
        elif closers[-1] == ")" and mark in "'\"`":
            closers.append(mark)
        elif closers[-1] == ")" and (heredoc := _HEREDOC.match(line, match.start())):
            at = _past_heredoc(line, heredoc.end(), heredoc[1])
    return at
