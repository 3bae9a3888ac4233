"""What a rule demands, apart from when and why, and whether a remark demands the same."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from mind_tui.domain.items import under_heading
from mind_tui.domain.remarks import Mood, Remark
from mind_tui.language.comparison.stances import stance, terms_of
from mind_tui.language.cues import cues, reads_as
from mind_tui.language.lexicon import phrases
from mind_tui.language.sentences.clauses import aligned, skip
from mind_tui.language.sentences.remarks import find_clauses

_COVERED = 0.75
_MOST_DILUTED = 4
"""Terms of a remark for each that it shares. In a longer one, words meet by chance."""
_SENTENCE_END = re.compile(r"(?<=[.!?:]) |; |(?<=[。！？；])|\n")
_FRAME = re.compile(r"^(?:always|offer to) |^(?:do|check) that(?:,| before) .*")
"""Words that add nothing to a demand, most of them Mind's own around a habit."""


@dataclass(frozen=True, slots=True)
class Demand:
    wording: str
    wanted: frozenset[str]
    banned: tuple[frozenset[str], ...]
    occasion: str = ""
    """The words that open the rule's moment, such as "before"."""

    @property
    def terms(self) -> frozenset[str]:
        return self.wanted.union(*self.banned)


@lru_cache(maxsize=4096)
def demands_of(rule: str) -> tuple[Demand, ...]:
    """Its opening clause, and each later one that asks for something."""
    found: list[Demand] = []
    for sentence in _SENTENCE_END.split(under_heading(rule)[1].lower()):
        opening, comma, rest = sentence.partition(", ")
        is_led = comma and (reads_as("condition", opening) or opening.startswith("until "))
        for clause in find_clauses(_FRAME.sub("", rest if is_led else sentence)):
            if not found or _asks(clause):
                tail = phrases("sentences", "occasion").search(aligned(clause.wording), 1)
                wording = clause.wording[: tail.start() if tail else None].rstrip(", ")
                occasion = opening.split(" ")[0] if is_led else tail[0] if tail else ""
                found.append(replace(_demand(wording), occasion=occasion))
                # "Can we add a test?" leaves out what it is for.
                if " for " in wording and not found[-1].banned:
                    found.append(replace(_demand(wording.partition(" for ")[0]), occasion="for"))
    return tuple(found)


def demand_in(remark: Remark) -> Demand | None:
    """What it asks for, also as a reproach: "you forgot to lint", "why did you push?"."""
    said = remark.wording
    if opening := skip("objection", said):
        return _demand(f"do not {said[opening:]}")
    if opening := skip("reminder", said):
        return _demand(said[opening:])
    return _demand(said) if _asks(remark) or reads_as("check", said) else None


def asks_the_same(rule: Demand, said: Demand) -> bool:
    """By words alone: most of what the rule wants is wanted, or most of what it bans is banned."""
    if not rule.terms:  # all its words are common ones: "don't write code"
        return " " in rule.wording and said.wording.lower().startswith(rule.wording)
    banned = frozenset[str]().union(*said.banned)
    wants_it = len(rule.wanted) > 1 and _covers(said.wanted, rule.wanted)
    wants_it = wants_it and not _only_runs_it(rule, said)
    bans_it = any(
        _covers(banned, each) or (len(banned) > 1 and banned <= each) for each in rule.banned
    )
    is_the_point = len(said.terms) <= _MOST_DILUTED * len(said.terms & rule.terms)
    return (wants_it or bans_it) and is_the_point and not goes_against(rule, said)


def goes_against(rule: Demand, said: Demand) -> bool:
    pairs = ((rule, said), (said, rule))
    return any(
        _covers(one.wanted, ban) and not stance(other.wording).recommends(one.wanted, ban)
        for one, other in pairs
        for ban in other.banned
    )


def _only_runs_it(rule: Demand, said: Demand) -> bool:
    """ "Run `uv run pytest`" sets a task, where the rule says to use that command."""
    verb, _, command = said.wording.lower().replace("`", "").rstrip(".!").partition(" ")
    return verb == "run" and rule.wording.replace("`", "").startswith(f"use {command}")


def _asks(remark: Remark) -> bool:
    return remark.mood in (Mood.ORDER, Mood.NORM) or "ban" in cues(remark.wording)


def _covers(said: frozenset[str], rule: frozenset[str]) -> bool:
    return len(said & rule) >= _COVERED * len(rule)


def _demand(wording: str) -> Demand:
    """Its verb counts towards what is wanted: "add tests" is not "run the tests"."""
    found = stance(wording)
    verbs = (w for w in found.words if w.role in ("light verb", "using")) if found.affirmed else ()
    return Demand(wording, terms_of((*found.affirmed, *verbs)), tuple(map(terms_of, found.denied)))
