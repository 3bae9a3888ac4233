"""Whether a prompt asks for what a skill's trigger names.

This is stricter than `relevance.bears`, and reads the trigger alone: each session that joins a
trial for other work takes one of its few places, and hides some of any effect.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from mind_tui.language.tokens import terms
from mind_tui.recall.context.relevance import telling

_SLACK = 3
"""How many other terms may stand among a request's own."""
_SENTENCES_READ = 4
_LONGEST_PROMPT = 4000

_SENTENCE_END = re.compile(r"(?:[.!?](?=\s)|[\n。！？])\s*+")
_QUOTED = re.compile(r'["“]([^"“”\n]{3,200})["”]')
_EXCEPTION = re.compile(r"\b(?:do not|don't|never|not (?:for|when)|unless|except)\b[^.;]*", re.I)
_JOINT = re.compile(r"[.;,:](?= |$)|[。；，、]|\b(?:or|when|whenever|before|after|if)\b", re.I)
_FRAME = frozenset(terms("use skill user asks asked wants mentions says requests task here"))


class _Wording(NamedTuple):
    terms: tuple[str, ...]
    is_quoted: bool

    def is_among(self, said: frozenset[str]) -> bool:
        """A description is in its author's words and not the person's, so half of it will do."""
        needed = set(telling(self.terms))
        shared = needed & said
        if self.is_quoted:  # "fix the tests" is more than its one telling word
            return shared == needed and (len(needed) > 1 or said.issuperset(self.terms))
        has_half = 2 * len(shared) >= len(needed) and len(shared | said & {self.terms[0]}) > 1
        return shared == needed or has_half or len(shared) > 3


def is_asked_for(trigger: str, prompt: str) -> bool:
    prompt = prompt[:_LONGEST_PROMPT].strip()
    anywhere = frozenset(terms(prompt))
    if not (wanted := [each for each in _wordings(trigger) if each.is_among(anywhere)]):
        return False
    return any(
        each.is_among(frozenset(said[at : at + len(each.terms) + _SLACK]))
        for said in map(terms, _SENTENCE_END.split(prompt)[:_SENTENCES_READ])
        for at in range(len(said))
        for each in wanted
    )


@lru_cache(maxsize=64)
def _wordings(trigger: str) -> list[_Wording]:
    """Each request that it quotes, and each of its other clauses."""
    # A quoted request may itself say "don't", which starts no exception.
    masked = _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), trigger)
    for start, end in (each.span() for each in _EXCEPTION.finditer(masked)):
        trigger = trigger[:start] + " " * (end - start) + trigger[end:]
    found = [_Wording(tuple(terms(each)), True) for each in _QUOTED.findall(trigger)]
    for clause in _JOINT.split(_QUOTED.sub(",", trigger)):
        found.append(_Wording(tuple(t for t in terms(clause) if t not in _FRAME), False))
    return [each for each in found if telling(each.terms)]
