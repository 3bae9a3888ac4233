"""Keep claims that are not believed from coming back through an episode's words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from mind_tui.domain.items import Status
from mind_tui.language.tokens import fold
from mind_tui.recall.context.relevance import telling, terms_of
from mind_tui.store.memories import WithheldClaim

COVERED = 0.75
"""The share of a claim's terms from which a sentence is taken to restate it."""

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？；])|\n")
_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|^[ \t]*(?:\||#{1,6} )[^\n]*", re.DOTALL | re.MULTILINE)
_MARKUP = re.compile(r"\*\*|^[ \t]*(?:[-*>]|\d{1,2}[.)]) ", re.MULTILINE)


def sentences(text: str) -> list[str]:
    """Its prose, if it has any: without code blocks, tables, headings or list marks."""
    prose = _MARKUP.sub("", _NOT_PROSE.sub("", text).strip() or text)
    return [sentence for part in _SENTENCE_END.split(prose) if (sentence := " ".join(part.split()))]


def restates(sentence: str, claim: WithheldClaim) -> bool:
    said, claimed = terms_of(sentence), terms_of(claim.text)
    shared = said & claimed
    if not telling(shared):
        return False
    if claim.successor:
        # What the correction took away, such as the old port, is wrong in any sentence.
        dropped = set(telling(claimed - terms_of(claim.successor)))
        if dropped and (dropped <= said or any(_is_value(term) for term in dropped & said)):
            return True
    if claim.status is Status.CANDIDATE and len(claimed) < 3:
        # Nobody has ruled on "run tests": it does not silence every sentence about running tests.
        return len(shared) >= 0.6 * len(said | claimed)
    return len(shared) >= COVERED * len(claimed)


def is_quoted(sentence: str, quotes: Iterable[str]) -> bool:
    said = fold(sentence).strip(" .!;")
    parts = (fold(part).strip(" .!;") for quote in quotes for part in sentences(quote))
    return any(part and (part in said or said in part) for part in parts)


class WithheldClaims:
    """Finds the claims that a sentence would bring back."""

    def __init__(self, claims: Sequence[WithheldClaim]) -> None:
        self._claims, self.numbers = claims, {claim.number for claim in claims}
        self._holding: dict[str, list[int]] = {}
        for at, claim in enumerate(claims):
            for term in terms_of(claim.text):
                self._holding.setdefault(term, []).append(at)

    def objections(self, sentence: str) -> Iterator[WithheldClaim]:
        shared = Counter(at for term in terms_of(sentence) for at in self._holding.get(term, ()))
        for at in sorted(shared):
            claim = self._claims[at]
            is_near = claim.successor or 2 * shared[at] >= len(terms_of(claim.text))
            if is_near and restates(sentence, claim):
                yield claim


def _is_value(term: str) -> bool:
    return len(term) > 2 and any(map(str.isdigit, term))
