"""Text that a template, not a person, puts into session after session.

A person repeats a rule in a few words, a few times. The longer a passage that comes back word for
word, the fewer sessions it takes to show that nobody is typing it.
"""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass

from mind_tui.language.tokens import fold

_LIMITS = ((300, 6), (100, 10), (0, 25))
"""(characters that recur together, sessions after which they are boilerplate)"""
ENOUGH_SESSIONS = max(sessions for _, sessions in _LIMITS)
_MAX_PHRASES = 200
_SENTENCE = re.compile(r"\S[^\n]*?(?:[.!?](?=\s|$)|[。！？]|$)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Phrase:
    start: int
    end: int
    fingerprint: int


def phrases(prompt: str) -> list[Phrase]:
    found = []
    for sentence, _ in zip(_SENTENCE.finditer(prompt), range(_MAX_PHRASES), strict=False):
        if len(sentence[0].encode(errors="replace")) >= 8:
            words = " ".join(fold(sentence[0]).split()).encode(errors="replace")
            digest = hashlib.blake2b(words, digest_size=8).digest()
            found.append(Phrase(*sentence.span(), int.from_bytes(digest, signed=True)))
    return found


def recurring(found: list[Phrase], sessions: Mapping[int, int]) -> list[Phrase]:
    """The phrases that are boilerplate, given in how many sessions each fingerprint was seen."""
    for size, enough in _LIMITS:
        common = [phrase for phrase in found if sessions.get(phrase.fingerprint, 0) >= enough]
        if common and sum(phrase.end - phrase.start for phrase in common) >= size:
            return common
    return []
