"""Statements that give something to one holder: "Priya owns billing", "Redis is the cache"."""

from functools import cache
from typing import NamedTuple

from mind_tui.language.comparison.stances import Stance, is_content, terms_of
from mind_tui.language.comparison.vocabulary import DEFINITE, Word, listed_terms

_LONGEST_NAME = 3


class Holding(NamedTuple):
    holder: frozenset[str]
    held: frozenset[str]
    by_verb: bool


def holding(statement: Stance) -> Holding | None:
    """By a verb of sole charge, or by "is the", since "the" says that there is only one."""
    words = statement.words
    verb = next((at for at, word in enumerate(words) if word.term in _verbs()), None)
    being = next((at for at, word in enumerate(words) if word.role == "being"), None)
    if statement.denied or statement.permits or any(word.role == "break" for word in words[:-1]):
        return None
    if being is not None and any(word.spelling == DEFINITE for word in words[being + 1 :][:2]):
        return _split(words[:being], words[being:])
    if verb is None or any(word.role == "direction" for word in words[verb + 1 : verb + 2]):
        return None  # "leads to" is a cause
    if any(word.term == "by" for word in words[verb + 1 : verb + 2]):
        return _split(words[verb + 1 :], words[: verb + 1])
    if being is not None and being > verb:  # "the owner of billing is Priya"
        return _split(words[being:], words[:being])
    return _split(words[:verb], words[verb:])


def _split(holder: tuple[Word, ...], held: tuple[Word, ...]) -> Holding | None:
    name, thing = (terms_of(filter(is_content, part)) for part in (holder, held))
    by_verb = not _verbs().isdisjoint(thing)
    is_whole = 0 < len(name) <= _LONGEST_NAME and thing
    return Holding(name, thing - _verbs() or thing, by_verb) if is_whole else None


@cache
def _verbs() -> frozenset[str]:
    return listed_terms("charge")
