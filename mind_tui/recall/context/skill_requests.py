"""Whether a prompt asks for what a skill's trigger names.

This is stricter than `relevance.bears`, and reads the trigger alone: each session that joins a
trial for other work takes one of its few places, and hides some of any effect.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from mind_tui.domain.skills import SkillContent
from mind_tui.language.lexicon import phrases
from mind_tui.language.tokens import fold, terms
from mind_tui.recall.context.relevance import telling

_SLACK = 3
"""How many other terms may stand among a request's own."""
_SENTENCES_READ = 4
_LONGEST_PROMPT = 4000

_SENTENCE_END = re.compile(r"(?:[.!?](?=\s)|[\n。！？])\s*+")
_QUOTED = re.compile(r'["“]([^"“”\n]{3,200})["”]')
_EXCEPTION = re.compile(r"\b(?:do not|don't|never|not (?:for|when)|unless|except)\b[^.;]*", re.I)
_JOINT = re.compile(r"[.;,:](?= |$)|[。；，、]|\b(?:or|when|whenever|before|after|if)\b", re.I)
_CLAUSE_END = re.compile(r"([,;:()—，；、]| - |\b(?:and|but|just|so|then)\b)")
_URGING = re.compile(r"n[o']?t forget|why (?:not|don't)")
_FRAME = frozenset(terms("use skill user asks asked wants mentions says requests task here"))


class _Wording(NamedTuple):
    terms: tuple[str, ...]
    is_quoted: bool
    text: str

    def is_among(self, said: frozenset[str]) -> bool:
        """A description is in its author's words and not the person's, so half of it will do."""
        needed = set(telling(self.terms))
        shared = needed & said
        if self.is_quoted:  # "fix the tests" is more than its one telling word
            return shared == needed and (len(needed) > 1 or said.issuperset(self.terms))
        has_half = 2 * len(shared) >= len(needed) and len(shared | said & {self.terms[0]}) > 1
        return shared == needed or has_half or len(shared) > 3

    def is_in(self, sentence: str) -> bool:
        said, width = terms(sentence), len(self.terms) + _SLACK
        return any(self.is_among(frozenset(said[at : at + width])) for at in range(len(said)))

    def is_denied_in(self, sentence: str) -> bool:
        return self.is_in(fold(sentence)) and not self.is_in(_affirmed(sentence))


def is_asked_for(trigger: str, prompt: str) -> bool:
    return any(_mentions(trigger, prompt))


def why_unwanted(skill: SkillContent, prompt: str) -> str | None:
    """Why an active skill stays out of a prompt that it bears on, if it does."""
    mentions = set(_mentions(skill.trigger, prompt))
    if mentions == {False}:
        return "The prompt names its trigger only to rule it out."
    if not mentions and _QUOTED.search(skill.trigger):
        from mind_tui.skills.risks import Hazard, risks

        if any(risk.hazard is Hazard.DESTRUCTIVE for risk in risks(replace(skill, files=()))):
            return "It has a destructive step, and the prompt is none of the requests it quotes."
    return None


def _mentions(trigger: str, prompt: str) -> Iterator[bool]:
    """For each time that the prompt names a request of the trigger, whether it is wanted."""
    prompt = prompt[:_LONGEST_PROMPT].strip()
    anywhere = frozenset(terms(prompt))
    for each in (each for each in _wordings(trigger) if each.is_among(anywhere)):
        for sentence in filter(each.is_in, _SENTENCE_END.split(prompt)[:_SENTENCES_READ]):
            # A request such as "the build does not start" is itself a denial.
            yield not each.is_denied_in(sentence) or each.is_denied_in(each.text)


def _affirmed(sentence: str) -> str:
    """With each clause cut short at its negation."""
    negation = phrases("instructions", "negation", for_ascii=sentence.isascii())
    return " ".join(
        clause if _URGING.search(clause) else negation.split(clause)[0]
        for clause in _CLAUSE_END.split(fold(sentence))
    )


@lru_cache(maxsize=64)
def _wordings(trigger: str) -> list[_Wording]:
    """Each request that it quotes, and each of its other clauses."""
    # A quoted request may itself say "don't", which starts no exception.
    masked = _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), trigger)
    for start, end in (each.span() for each in _EXCEPTION.finditer(masked)):
        trigger = trigger[:start] + " " * (end - start) + trigger[end:]
    found = [_Wording(tuple(terms(each)), True, each) for each in _QUOTED.findall(trigger)]
    for clause in _JOINT.split(_QUOTED.sub(",", trigger)):
        found.append(_Wording(tuple(t for t in terms(clause) if t not in _FRAME), False, clause))
    return [each for each in found if telling(each.terms)]
