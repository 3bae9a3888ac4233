"""Repeat, conflict or unrelated: how two statements bear on each other, without a model."""

import re

from mind_tui.domain.meaning import Relation

_NEGATIONS = frozenset({"never", "not", "don't", "avoid", "no"})
_FILLERS = frozenset({"always", "here", "the", "a", "an", "please", "do", "use", "we", "is", "in"})


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"[\w']+", text.casefold()) if word not in _FILLERS]


def subject_terms(text: str) -> frozenset[str]:
    return frozenset(_words(text)) - _NEGATIONS


def relate(a: str, b: str) -> Relation:
    if _words(a) == _words(b):
        return Relation.REPEAT
    if subject_terms(a) == subject_terms(b) and _NEGATIONS & {*_words(a), *_words(b)}:
        return Relation.CONFLICT
    return Relation.UNRELATED
