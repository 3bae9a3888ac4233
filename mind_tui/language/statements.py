"""The sentences of a person's prompt that are worth remembering."""

import re
from dataclasses import dataclass

from mind_tui.domain.items import Kind
from mind_tui.domain.meaning import Embedder

_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s|$)|[。！？]|$)", re.MULTILINE)
_RULE = re.compile(r"\b(always|never|must|use|don't|do not|should|want|every)\b", re.IGNORECASE)
_LASTING = re.compile(r"\b(always|never|i prefer|from now on|in this project)\b", re.IGNORECASE)
_TASTE = re.compile(r"\bi (prefer|like|hate)\b", re.IGNORECASE)
_GUESS = re.compile(r"\b(caus\w+|because|i think|i suspect|probably)\b", re.IGNORECASE)
_RESULT = re.compile(r"\b(passes|fails|takes|exits)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    quote: str
    start: int
    end: int
    kind: Kind
    confidence: float
    weak: bool


def find_statements(text: str, embedder: Embedder | None = None) -> list[Statement]:
    return [
        Statement(m[0], m[0], m.start(), m.end(), infer_kind(m[0]), 0.7, weak=False)
        for m in _SENTENCE.finditer(text)
        if _LASTING.search(m[0]) and not m[0].endswith("?")
    ]


def infer_kind(text: str) -> Kind:
    if _TASTE.search(text):
        return Kind.PREFERENCE
    if _RULE.search(text):
        return Kind.DIRECTIVE
    if _GUESS.search(text):
        return Kind.HYPOTHESIS
    return Kind.OBSERVATION if _RESULT.search(text) else Kind.DIRECTIVE
