"""A statement's words, each looked up in `data/wording.txt`."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from mind_tui.language.lexicon import entries
from mind_tui.language.tokens import fold, stem

_LETTER = "[^\\W\u0e00-\u0eff\u3005-\u9fff\uac00-\ud7af]"
_TOKEN = (
    f"(?:(?<!{_LETTER})(?:--?|[.~]{{0,8}}+/|[.@$*]{{1,8}}+))?"
    f"{_LETTER}+(?:[-./:'@\\\\]+{_LETTER}+)*(?:\\+\\+|[#/])?"
    r"|`|(?<=`)[^\w\s`]+(?=`)|(?<=\s)[*'\"]+(?=\s|$)|(?<=se )-(?=\s)"
    r"|[<>=!&|]{2,}|[^\s`\"'“”‘«»「」*()!。.-]|\.\s|。"
)
VERSION, DEFINITE = "v", "the"
_LONGEST_PHRASE = 7
_BREAKS = frozenset(",;:、。—–.")
_PORTUGUESE = re.compile(
    r"\b(nao|sempre|em|uma?|d[ao]s?|na|com|ao|pel[oa]|os?|voce|\w+(cao|coes))\b|^use \w+ no "
)
_NOT_PORTUGUESE = re.compile(r"^(no|do) |\b(the|is|are|in|of|to|for|with|el|la|los|las|en|del)\b")


@dataclass(frozen=True, slots=True)
class Word:
    term: str
    """The same for all the ways of saying it."""
    role: str = ""
    """The section that lists it, such as `negation` or `choice database`."""
    named: bool = False
    """Written like a name or a literal, so that another could stand in its place."""
    spelling: str = ""
    """Of an identifier, whose case matters; `VERSION` for "v2", and `DEFINITE` for "the"."""


@cache
def _known() -> dict[tuple[str, ...], Word]:
    known: dict[tuple[str, ...], Word] = {}
    for role, lines in entries("wording").items():
        for spellings in lines:
            if not spellings[0].startswith("about "):
                word = Word(" ".join(_key(spellings[0])), role, role.startswith(("choice", "num")))
                for spelling in spellings:
                    known.setdefault(_key(spelling), word)
    return known


def _key(spelling: str) -> tuple[str, ...]:
    return tuple(map(_stem, re.findall(_TOKEN, spelling)))


def _stem(token: str) -> str:
    return stem(token if token == "let's" else token.removesuffix("'s"))


@cache
def implied_by(choice: str) -> frozenset[str]:
    """The terms that go without saying once that choice is named: "package", for pnpm."""
    first = entries("wording").get(choice, [[""]])[0]
    if not first[0].startswith("about "):
        return frozenset()
    return frozenset(word.term for word in read_words(" , ".join(first).removeprefix("about ")))


@cache
def listed_terms(section: str) -> frozenset[str]:
    """The terms that a section's words are read as, even where an earlier section has them."""
    lines = entries("wording")[section]
    return frozenset(_known()[_key(spelling)].term for line in lines for spelling in line)


def read_words(text: str) -> Iterator[Word]:
    # "100ms" and "100 ms" are the same; an accent typed apart from its letter is not a symbol.
    text = re.sub(r"\b(\d+)(ms|s|h|[kmg]b)\b", r"\1 \2", unicodedata.normalize("NFKC", text))
    raw = re.findall(_TOKEN, re.sub(r"\b[nN]'", "ne ", text.replace("’", "'")))
    folded = [fold(token).strip() for token in raw]
    keys = [_stem(token) for token in folded]
    joined = " ".join(folded)
    portuguese = _PORTUGUESE.search(joined) and not _NOT_PORTUGUESE.search(joined)
    foreign = re.search("[а-я\u3041-\u9fff]", joined) is not None
    at, in_code = 0, False
    while at < len(raw):
        size, word = _longest_phrase(keys, at)
        if raw[at] == "`":
            in_code = not in_code and "`" in raw[at + 1 :]
        elif in_code and (word is None or word.role in ("filler", "same")):
            known = word.term if word and word.role == "same" else None
            word = replace(_unknown(raw[at], known or keys[at], opening=False), named=True)
        elif foreign and word is None and raw[at].isascii() and raw[at].isalpha():
            word = Word(keys[at], named=True)
        elif keys[at] == "to" and "prefer" in keys[: at - 1] and "to" not in keys[:at]:
            word = Word("to", "contrast")
        elif folded[at] == DEFINITE and size == 1:
            word = Word("a", "filler", spelling=DEFINITE)
        elif raw[at] == "é":  # folds to "and"
            word = Word("be", "being")
        elif portuguese and folded[at] == "no":  # "in the"
            word = Word("in", "preposition")
        elif folded[at] in _BREAKS:
            word = Word(folded[at], "break")
        elif word is None and keys[at]:
            word = _unknown(raw[at], keys[at], opening=at == 0)
        if word is not None:
            yield word
        at += size


def _longest_phrase(keys: list[str], at: int) -> tuple[int, Word | None]:
    for size in range(min(_LONGEST_PHRASE, len(keys) - at), 0, -1):
        if word := _known().get(tuple(keys[at : at + size])):
            return size, word
    return 1, None


def _unknown(raw: str, key: str, opening: bool) -> Word:
    if re.fullmatch(r"v?\d[\d.:,x]*", key):
        return Word(key.removeprefix("v"), "number", named=True, spelling=VERSION * (key[0] == "v"))
    if raw.startswith("-"):  # -v is not -V
        return Word(raw, named=True)
    if re.search(r"[\d_./@\\]|.[A-Z]", raw):
        return Word(key, named=True, spelling=raw.removesuffix("s"))
    return Word(key, named=(raw[0].isupper() and not opening and raw != "I") or not raw.isalnum())
