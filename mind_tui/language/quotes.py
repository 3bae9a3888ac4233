"""Find a quote in a text, whatever became of its spacing, case and typography."""

import unicodedata
from functools import lru_cache

DISTINCTIVE = 10
"""Bytes. Shorter words are found almost anywhere, so alone they show nothing."""

_PLAIN = str.maketrans(
    dict.fromkeys("‘’‚‛′", "'")
    | dict.fromkeys("“”„‟«»", "'")
    | {'"': "'"}
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("`*\u200b\u00ad", "")
)
_EDGES = " \t\n.,;:!?…。、！？"


def find_quote(quote: str, text: str) -> tuple[int, int] | None:
    """Where the words lie in the text. A short quote must be whole words."""
    wanted, _ = _plain(quote.strip(_EDGES))
    plain, places = _plain(text)
    at = plain.find(wanted) if wanted else -1
    while at >= 0:
        start, end = places[at], places[at + len(wanted) - 1] + 1
        beside = text[max(start - 1, 0) : start] + text[end : end + 1]
        if is_distinctive(quote) or not any(c.isascii() and c.isalnum() for c in beside):
            exact = text.find(quote.strip(), max(start - len(quote), 0), end + len(quote))
            return (exact, exact + len(quote.strip())) if exact >= 0 else (start, end)
        at = plain.find(wanted, at + 1)
    return None


def is_distinctive(quote: str) -> bool:
    return len(" ".join(quote.split()).encode(errors="replace")) >= DISTINCTIVE


def is_all_of(quote: str, text: str) -> bool:
    return _plain(quote.strip(_EDGES))[0] == _plain(text.strip(_EDGES))[0]


@lru_cache(maxsize=512)
def _plain(text: str) -> tuple[str, tuple[int, ...]]:
    """The text without what may differ, and where each remaining character came from."""
    kept = [
        (part, place)
        for place, character in enumerate(text)
        for part in unicodedata.normalize("NFKD", character).casefold().translate(_PLAIN)
        if not part.isspace()
    ]
    return "".join(part for part, _ in kept), tuple(place for _, place in kept)
