"""Repeat, conflict or unrelated: how two statements bear on each other, without a model."""

import re
from collections import Counter
from functools import lru_cache

from mind_tui.domain.meaning import Relation
from mind_tui.language.comparison import referents
from mind_tui.language.comparison.ownership import holding
from mind_tui.language.comparison.repeats import repeats, respelled
from mind_tui.language.comparison.stances import (
    LONGEST_TEXT,
    Stance,
    implied,
    order,
    stance,
    terms_of,
    values,
)
from mind_tui.language.comparison.vocabulary import Word, implied_by

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！])|\n+")
_GENERIC = frozenset({"file"})
"""Stems that narrow nothing: to rule out "README files" is to rule out a README."""
LONGEST_SIMPLE = 12
"""In terms. Longer statements, and those of several sentences, meet on a word by chance."""
LEAST_OVERLAP = 0.4
LONGEST_PARAPHRASE = 6


@lru_cache(maxsize=8192)
def subject_terms(text: str) -> frozenset[str]:
    """Opaque strings to index. Statements that share none are unrelated."""
    content = stance(text).content
    choices = {f"~{word.role}" for word in content if word.role.startswith("choice")}
    return terms_of(content) | choices or frozenset({_spaced(text).casefold()[:64]})


def relate(a: str, b: str) -> Relation:
    if max(len(a), len(b)) <= LONGEST_TEXT:
        shortened = referents.shortened_paths(a, b)
        a, b = (referents.with_paths(text, shortened) for text in (a, b))
    if _spaced(a) == _spaced(b):
        return Relation.REPEAT
    if subject_terms(a).isdisjoint(subject_terms(b)):
        return Relation.UNRELATED
    a, b = sorted((a, b))
    first, second = stance(a), stance(b)
    if max(len(a), len(b)) <= LONGEST_TEXT and repeats(first, second):
        return Relation.CONFLICT if respelled(first, second) else Relation.REPEAT
    whole = len(_sentences(a)) == len(_sentences(b)) == 1
    if any(
        _overlap(ours, theirs, whole) and _conflict(ours, theirs, first, second)
        for ours in _sentences(a)
        for theirs in _sentences(b)
    ):
        return Relation.CONFLICT
    return Relation.UNRELATED


@lru_cache(maxsize=8192)
def _sentences(text: str) -> tuple[str, ...]:
    return tuple(filter(None, _SENTENCE_END.split(text[:LONGEST_TEXT].strip())))


def _overlap(a: str, b: str, whole: bool) -> bool:
    """Whether two sentences have enough in common to be about one thing."""
    ours, theirs = subject_terms(a), subject_terms(b)
    shared, most = len(ours & theirs), max(len(ours), len(theirs))
    if whole and most <= LONGEST_SIMPLE:
        return shared > 0
    return shared >= max(2, LEAST_OVERLAP * most)


def share_a_subject(a: str, b: str) -> bool:
    """Two brief statements may do so in other words. Longer ones have to show it."""
    is_brief = max(len(subject_terms(a)), len(subject_terms(b))) <= LONGEST_PARAPHRASE
    whole = len(_sentences(a)) == len(_sentences(b)) == 1
    return (is_brief and whole) or any(
        _overlap(ours, theirs, whole) for ours in _sentences(a) for theirs in _sentences(b)
    )


def _conflict(one: str, other: str, whole_a: Stance, whole_b: Stance) -> bool:
    """Of a sentence from each of two statements."""
    a, b = stance(one), stance(other)
    if referents.about_two_things(a, b) or referents.names_a_subfolder(one, other):
        return False
    return (
        (_denies(a, b, whole_a) and not referents.rules_out_other_code(one, other))
        or (_denies(b, a, whole_b) and not referents.rules_out_other_code(other, one))
        or _changes_holder(a, b)
        or _changes_value(a, b)
        or _fills_slot_differently(a, b)
        or _negates_by_prefix(a, b)
        or _swaps(a, b)
    )


def _changes_holder(a: Stance, b: Stance) -> bool:
    ours, theirs = holding(a), holding(b)
    if ours is None or theirs is None or ours.held != theirs.held:
        return False
    return bool(ours.holder - theirs.holder and theirs.holder - ours.holder)


def _negates_by_prefix(a: Stance, b: Stance) -> bool:
    """The one difference is "sorted" against "unsorted"."""
    differing = sorted(order([*a.beyond(b), *b.beyond(a)]), key=len)
    return (
        len(differing) == 2
        and bool(a.affirmed and b.affirmed)
        and differing[1].removesuffix(differing[0]) in ("un", "non", "non-", "in", "im", "dis")
    )


def _spaced(text: str) -> str:
    return " ".join(text.split()).rstrip(".。!")


def _denies(a: Stance, b: Stance, whole: Stance) -> bool:
    """Whether `a`, a sentence of `whole`, rules out what `b` asks for."""
    asked = terms_of(b.affirmed)
    for words in a.denied:
        ruled_out = terms_of(words)
        if any(ruled_out <= terms_of(also) for also in b.denied):
            continue
        if whole.recommends(asked, ruled_out):
            continue
        essential = ruled_out - implied(words) - _GENERIC or ruled_out
        if _roots(essential) <= _roots(asked):
            # "Use spaces, not tabs, in YAML" leaves tabs in Makefiles alone.
            setting = terms_of(a.affirmed[1:]) - implied(a.content) - ruled_out
            rest = asked - ruled_out - implied(b.content)
            if len(rest) <= 2 + 2 * len(ruled_out) and (
                len(ruled_out) > 1
                or not setting
                or 3 * len(setting & rest) > min(len(setting), len(rest))
                or (len(rest) < 2 and len(setting) < 4)
            ):
                return True
        elif asked and asked < ruled_out and len(asked) >= 2 * len(ruled_out - asked):
            return True
    return False


def _roots(terms: frozenset[str]) -> set[str]:
    """Looser than stems, for the languages that have no stemmer here."""
    return {term[:6] if term.isalpha() else term for term in terms}


def _changed_values(a: Stance, b: Stance) -> set[str]:
    """The choices, and `number`, for which the two ask for different things."""
    ours, theirs = values(a.affirmed), values(b.affirmed)
    return {
        role
        for role in ours.keys() & theirs.keys()
        if ours[role] - theirs[role] and theirs[role] - ours[role]
    }


def _changes_value(a: Stance, b: Stance) -> bool:
    """The same thing is given two values, and the rest of one statement is within the other's."""
    changed = _changed_values(a, b)
    if not changed or (len(changed) > 1 and any(_is_setting(role, a, b) for role in changed)):
        return False
    understood = frozenset().union(*map(implied_by, changed))
    ours, theirs = (
        terms_of(word for word in each.affirmed if word.role not in changed) - understood
        for each in (a, b)
    )
    fewer, more = sorted((ours, theirs), key=len)
    if not fewer:  # only a choice with a subject of its own needs no other
        return not more or (bool(understood) and len(more) <= 1)
    return fewer <= more


def _is_setting(role: str, a: Stance, b: Stance) -> bool:
    """It says where the rule holds: tabs in Go, spaces in Python."""
    return role != "number" and all(
        each.leading(word) in ("in", "for")
        for each in (a, b)
        for word in each.affirmed
        if word.role == role
    )


def _fills_slot_differently(a: Stance, b: Stance) -> bool:
    """One frame with one gap, such as "hosted on _" or "use _ for styling", filled two ways."""
    ours, theirs = a.beyond(b), b.beyond(a)
    if a.denied or b.denied or not (0 < len(ours) <= 3 and 0 < len(theirs) <= 3):
        return False
    choices = [values(each, "choice").keys() for each in (ours, theirs)]
    if len(ours) == len(a.content) or (all(choices) and not choices[0] & choices[1]):
        return False
    if (ours[0].role == "number") != (theirs[0].role == "number") and len(ours + theirs) > 2:
        return False
    slots = {_slot(a, ours), _slot(b, theirs)}
    if "cause" in slots:
        return slots == {"cause"} and len(a.content) - len(ours) > 1
    named = all(each[0].named or each[0].role.startswith("scope") for each in (ours, theirs))
    named = named or (slots == {"place"} and len(ours) == len(theirs) == 1 and any(choices))
    return slots == {"tool"} or (named and None not in slots and slots != {"tool", "place"})


def _slot(statement: Stance, gap: list[Word]) -> str | None:
    """What a run of words is in its statement, if it is something of which there can be but one."""
    content = statement.content
    start = content.index(gap[0])
    if list(content[start : start + len(gap)]) != gap:
        return None
    rest = content[start + len(gap) :]
    lead = statement.leading(gap[0])
    if "caus" in terms_of(content[:start]) and not rest:
        return "cause"
    if lead == "using" and not start and rest:
        purpose = statement.leading(rest[0]) in ("for", "as", "to")
        return "tool" if purpose else "value"
    if lead == "with" and start and not rest:
        return "tool"
    if lead == "using":  # a thing can use many things, but a purpose is served by one
        if statement.leading(content[0]) == "for":
            return "tool"
        return "value" if rest else None  # "uses the _ style"
    if start and lead in ("in", "to", "from"):
        return "place"
    topic = content[0].term
    topic_first = topic.isalpha() and not topic.isascii() and gap[0].term.isascii()
    return "value" if start and (topic_first or lead in ("as", "being")) else None


def _swaps(a: Stance, b: Stance) -> bool:
    """The same words in the same grammar, with two of the things in each other's place."""
    ours, theirs = order(a.affirmed), order(b.affirmed)
    if ours == theirs or Counter(ours) != Counter(theirs) or a.denied or b.denied:
        return False
    moved = {word for word, other in zip(a.affirmed, theirs, strict=True) if word.term != other}
    listed = any(word.role == "conjunction" for word in a.words) and not values(moved)
    grammar = [values(each.words, ("preposition", "direction")) for each in (a, b)]
    alike = a.voice == b.voice and grammar[0] == grammar[1]
    return len(moved) == 2 and len(ours) > 2 and alike and not listed
