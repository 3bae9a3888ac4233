"""Words, path patterns and commands, and whether an action mentions one."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mind_tui.language import globs
from mind_tui.language.tokens import index_terms, stem, words
from mind_tui.society.definition import ParseError, Symbol

LONGEST_SYMBOL = 200
_EACH_END = 2000
"""How much of each end of an action is read: a pasted log in the middle says little of the task."""

_PUNCTUATION = "`'\"()[]{}<>,;:!?@"
_FILE_NAME = re.compile(r"[\w-]*\.[A-Za-z]\w{0,7}")


class ParsedAction(NamedTuple):
    """An action, and the work just before it, in the forms that symbols are matched against."""

    stems: frozenset[str]
    tokens: tuple[str, ...]
    paths: tuple[str, ...]

    @property
    def keys(self) -> set[str]:
        """A symbol can match only if its `lookup_key` is among these."""
        return {"", *self.stems, *self.tokens, *"/".join(self.paths).split("/")}


def parse_symbol(text: str, form: str | None = None) -> Symbol:
    """`$ make test` is a command, `src/**` and `a.py` are paths, and anything else is words."""
    text = " ".join(text.split())
    if len(text) > LONGEST_SYMBOL:
        raise ParseError(f"A symbol has at most {LONGEST_SYMBOL} characters; this has {len(text)}.")
    form = form or _form(text)
    if form == "command":
        text = text.removeprefix("$").strip()
        parts = _tokens(text)
    elif form == "path":
        pattern = text.replace("\\", "/").casefold().removeprefix("./").lstrip("/")
        parts = (pattern + "*" if pattern.endswith("/") else pattern,) if pattern else ()
    else:
        parts = tuple(stem(word) for word in words(text))
    if not parts:
        raise ParseError(f"{text!r} holds no word, path or command to match.")
    return Symbol(form, text, parts)


def lookup_key(symbol: Symbol) -> str:
    """The one string by which to look a symbol up. Empty for a pattern, which is always tried."""
    if symbol.form != "path":
        return symbol.parts[0]
    return "" if globs.is_pattern(symbol.parts[0]) else symbol.parts[0].rpartition("/")[2]


def parse_action(
    action: str, files: Iterable[str] = (), commands: Iterable[str] = ()
) -> ParsedAction:
    if len(action) > 2 * _EACH_END:
        action = f"{action[:_EACH_END]} {action[-_EACH_END:]}"
    tokens = _tokens(action)
    paths = [token.partition(":")[0] for token in tokens if "/" in token or "." in token]
    paths += (file.replace("\\", "/").casefold() for file in files)
    for command in commands:
        tokens += ("", *_tokens(command[:LONGEST_SYMBOL]))
    return ParsedAction(frozenset(index_terms(action)), tokens, tuple(dict.fromkeys(paths)))


def any_matches(symbols: Sequence[Symbol], action: ParsedAction) -> bool:
    """The path patterns among them are read together, so that one can exclude from another."""
    # A K-line may serve every project, and an action may give a path from anywhere.
    patterns = [globs.at_any_depth(symbol.parts[0]) for symbol in symbols if symbol.form == "path"]
    return any(_is_mentioned(symbol, action) for symbol in symbols if symbol.form != "path") or (
        bool(patterns) and globs.covers(patterns, action.paths)
    )


def matches(symbol: Symbol, action: ParsedAction) -> bool:
    return any_matches([symbol], action)


def _is_mentioned(symbol: Symbol, action: ParsedAction) -> bool:
    parts = symbol.parts
    if symbol.form == "word":
        return action.stems.issuperset(parts)
    return any(
        token == parts[0] and action.tokens[at : at + len(parts)] == parts
        for at, token in enumerate(action.tokens)
    )


def _form(text: str) -> str:
    if text.startswith("$ "):
        return "command"
    if " " not in text and ("/" in text or "*" in text or _FILE_NAME.fullmatch(text)):
        return "path"
    return "word"


def _tokens(text: str) -> tuple[str, ...]:
    pieces = text.replace("\\", "/").casefold().split()
    bare = (piece.rstrip(_PUNCTUATION + ".").lstrip(_PUNCTUATION) for piece in pieces)
    return tuple(token.removeprefix("./") for token in bare if token)
