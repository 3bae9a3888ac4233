"""The signs in a sentence's wording of whether it will matter later, in ten languages."""

from functools import lru_cache

from mind_tui.language.lexicon import entries, phrases
from mind_tui.language.tokens import fold

LASTING = frozenset(
    {"henceforth", "always", "never", "ban", "desist", "each time", "convention", "project"}
    | {"we do", "taste", "setup", "general rule"}
)
"""Cues that reach beyond the task at hand."""
FAINT = frozenset(
    {"cause", "standing fact", "usage", "manner", "tongue", "stack", "prohibition", "obligation"}
    | {"should", "result"}
)
"""Cues that are as common in talk of one task as in what lasts."""


@lru_cache(maxsize=2048)
def cues(text: str) -> frozenset[str]:
    """The names of the sections of `data/cues.txt` that the text matches."""
    folded = fold(text).strip()
    return frozenset(name for name in entries("cues") if phrases("cues", name).search(folded))


def has_sign(text: str) -> bool:
    return bool(cues(text) & (LASTING | FAINT))


def reads_as(name: str, text: str) -> bool:
    """Whether the text matches that section of `data/sentences.txt`."""
    return phrases("sentences", name).search(fold(text).strip()) is not None
