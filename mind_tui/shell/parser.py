"""Split a shell line into its simple commands, without running or expanding anything.

`shlex` loses operators' positions and chokes on here-documents and `$(...)`, both of which
clients write all day. This reader never fails: what it cannot follow stays part of a word.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

MAX_LINE = 20_000
"""Longer lines are scripts or pasted files; the rest is read as one opaque command."""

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
_SPECIAL = re.compile(r"""[()'"\\`]|\$\(|<<""")


@dataclass(frozen=True, slots=True)
class SimpleCommand:
    """One command of a line, with its quotes and redirections taken off."""

    words: tuple[str, ...]
    then: str
    """The operator after it: `&&`, `||`, `|`, `&`, `;`, or nothing for the last."""
    writes: tuple[str, ...] = ()
    """The files that its output is redirected to."""


def split(line: str) -> list[SimpleCommand]:
    """The simple commands of a line, in order. Parentheses are flattened."""
    found: list[SimpleCommand] = []
    words: list[str] = []
    writes: list[str] = []
    redirect = ""
    for kind, text in _tokens(line[:MAX_LINE]):
        if kind == "redirect":
            redirect = "" if text[-1].isdigit() or text[-1] == "-" else text
        elif kind == "word":
            if not redirect:
                words.append(text)
            elif ">" in redirect and not text.startswith("/dev/null"):
                writes.append(text)
            redirect = ""
        elif text not in "()" and (words or writes) and words != ["}"]:
            operator = {"\n": ";", ";;": ";", "|&": "|"}.get(text, text)
            found.append(SimpleCommand(tuple(words), operator, tuple(writes)))
            words, writes = [], []
        elif words == ["}"] and found:
            found[-1] = SimpleCommand(found[-1].words, text.replace("\n", ";"), found[-1].writes)
            words = []
    if (words or writes) and words != ["}"]:
        found.append(SimpleCommand(tuple(words), "", tuple(writes)))
    elif found and found[-1].then == ";":
        found[-1] = SimpleCommand(found[-1].words, "", found[-1].writes)
    return found


def _tokens(line: str) -> Iterator[tuple[str, str]]:
    at = 0
    heredocs: list[str] = []
    while at < len(line):
        match = _TOKEN.match(line, at)
        if match is None:
            word, at = _word(line, at)
            yield "word", word
            continue
        at = match.end()
        if match["heredoc"]:
            heredocs.append(match["tag"])
        elif match["redirect"]:
            yield "redirect", match["redirect"]
        elif match["operator"]:
            yield "operator", match["operator"]
            while match["operator"] == "\n" and heredocs:
                at = _past_heredoc(line, at, heredocs.pop(0))


def _past_heredoc(line: str, at: int, tag: str) -> int:
    end = re.compile(rf"^[ \t]*{re.escape(tag)}\r?$", re.MULTILINE).search(line, at)
    return end.end() if end else len(line)


def _word(line: str, at: int) -> tuple[str, int]:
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
        elif char == "`" or line.startswith(("$(", "<(", ">("), at):
            end = _past_nested(line, at if char == "`" else at + 1)
            part = line[at:end]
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
