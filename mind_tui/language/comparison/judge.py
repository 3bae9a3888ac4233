"""Repeat, conflict or unrelated, with models for the pairs that wording leaves open.

An NLI model calls almost any two different rules a contradiction. So it is asked only about
pairs that are close in meaning, and that nothing in their wording shows to be about two things.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from mind_tui.domain.meaning import Embedder, Relation
from mind_tui.embedding.entailment import Inference, infer
from mind_tui.errors import MindError
from mind_tui.language.comparison import referents
from mind_tui.language.comparison.ownership import holding
from mind_tui.language.comparison.relations import relate, share_a_subject
from mind_tui.language.comparison.repeats import same_commitments
from mind_tui.language.comparison.stances import (
    LONGEST_TEXT,
    Stance,
    order,
    stance,
    terms_of,
    values,
)
from mind_tui.language.comparison.vocabulary import Word

DEFAULT_NLI_MODEL = "cross-encoder/nli-deberta-v3-xsmall"

CLOSE = 0.5
CLOSE_WITH_ONE_SUBJECT = 0.45
CLOSE_DESPITE_DOUBT = 0.7
"""The cosines from which a pair is put to the NLI model."""
CONTRADICTS = 0.96
ENTAILS = 0.9
LONGEST_JUDGED = 24
"""In words of content. The model finds a contradiction in any two paragraphs."""

_ENGLISH = re.compile(
    r"\b(the|is|are|be|with|for|to|of|and|not|don't|never|always|must|should|before|we|keep)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Judgement:
    relations: list[Relation]
    problem: str | None = None
    """Why the models did not answer, in which case wording alone decided."""


def judge_pairs(
    pairs: Sequence[tuple[str, str]], embedder: Embedder, nli_model: str = DEFAULT_NLI_MODEL
) -> Judgement:
    relations = [relate(a, b) for a, b in pairs]
    undecided = [
        at
        for at, (a, b) in enumerate(pairs)
        if relations[at] is Relation.UNRELATED and (_may_conflict(a, b) or _may_repeat(a, b))
    ]
    if not undecided:
        return Judgement(relations)
    texts = list(dict.fromkeys(text for at in undecided for text in pairs[at]))
    vectors = embedder.embed(texts)
    if vectors is None:
        return Judgement(relations, embedder.state)
    vector = dict(zip(texts, vectors, strict=True))
    close = [
        at
        for at in undecided
        if float(vector[pairs[at][0]] @ vector[pairs[at][1]]) >= _closeness_needed(*pairs[at])
    ]
    try:
        inferences = infer([pairs[at] for at in close], nli_model) if close else []
    except MindError as error:
        return Judgement(relations, str(error))
    for at, inference in zip(close, inferences, strict=True):
        relations[at] = _decide(*pairs[at], inference)
    return Judgement(relations)


def _decide(a: str, b: str, inference: Inference) -> Relation:
    if inference.contradiction >= CONTRADICTS and _may_conflict(a, b):
        return Relation.CONFLICT
    if inference.entailment >= ENTAILS and _may_repeat(a, b):
        return Relation.REPEAT
    return Relation.UNRELATED


def _closeness_needed(a: str, b: str) -> float:
    first, second = stance(a), stance(b)
    shared = terms_of(first.content) & terms_of(second.content)
    ours, theirs = first.beyond(second), second.beyond(first)
    if shared and ours and theirs:
        if not (a + b).isascii() and not _ENGLISH.search(f"{a} {b}"):  # the default reads it poorly
            return CLOSE_DESPITE_DOUBT
        # The model hears a contradiction in any "never", and in one thing using two others.
        negated = bool(first.affirmed) != bool(second.affirmed)
        used = first.leading(ours[0]) == second.leading(theirs[0]) == "using"
        if (negated and not _same_roots(ours, theirs)) or (used and first.content[0] != ours[0]):
            return CLOSE_DESPITE_DOUBT
    same_opening = order(first.content[:1]) == order(second.content[:1])
    return CLOSE_WITH_ONE_SUBJECT if same_opening and len(shared) > 1 else CLOSE


def _same_roots(ours: list[Word], theirs: list[Word]) -> bool:
    """Inflections that the English and Russian stemmers do not know."""
    return bool({word.term[:5] for word in ours} & {word.term[:5] for word in theirs})


def _may_conflict(a: str, b: str) -> bool:
    first, second = stance(a), stance(b)
    if max(len(first.content), len(second.content)) > LONGEST_JUDGED:
        return False
    if not first.affirmed and not second.affirmed:  # doing nothing obeys both
        return False
    return share_a_subject(a, b) and not (
        referents.about_two_things(first, second)
        or referents.names_a_subfolder(a, b)
        or referents.rules_out_other_code(a, b)
        or referents.rules_out_other_code(b, a)
        or _two_holdings(first, second)
        or _two_subjects(first, second)
        or _two_aspects(first, second)
        or _two_purposes(first, second)
        or _two_choices(first, second)
        or _narrows(first, second)
        or _narrows(second, first)
        or _follows(first, second)
        or _follows(second, first)
    )


def _two_subjects(a: Stance, b: Stance) -> bool:
    """One predicate said of two things: the read timeout is 5 s, the connect timeout 2 s."""
    if min(len(a.content), len(b.content)) < 2:
        return False
    own_openings = all(
        ours.content[0].term not in terms_of(theirs.content) and not ours.leading(ours.content[0])
        for ours, theirs in ((a, b), (b, a))
    )
    measured = values(a.content[1:]).keys() & values(b.content[1:]).keys()
    described = a.voice & b.voice and terms_of(a.content) & terms_of(b.content)
    return own_openings and bool(measured or described)


def _two_holdings(a: Stance, b: Stance) -> bool:
    """Who owns billing has no bearing on who owns search."""
    ours, theirs = holding(a), holding(b)
    return bool(ours and theirs and ours.by_verb and theirs.by_verb and ours.held != theirs.held)


def _two_aspects(a: Stance, b: Stance) -> bool:
    """One says with what, the other when or where."""
    ours, theirs = (
        {each.leading(word) for word in each.beyond(other)} & {"in", "with", "from", "for"}
        for each, other in ((a, b), (b, a))
    )
    return bool(ours and theirs and not ours & theirs)


def _two_purposes(a: Stance, b: Stance) -> bool:
    ours, theirs = (
        [word for word in each.content if each.leading(word) == "for"] for each in (a, b)
    )
    return bool(
        ours
        and theirs
        and not terms_of(ours) & terms_of(b.content)
        and not terms_of(theirs) & terms_of(a.content)
    )


def _two_choices(a: Stance, b: Stance) -> bool:
    """One picks a database and the other a language."""
    ours, theirs = (values(each.beyond(other), "choice") for each, other in ((a, b), (b, a)))
    return bool(ours and theirs and not ours.keys() & theirs.keys())


def _narrows(a: Stance, b: Stance) -> bool:
    """Only a part is ruled out: "use Docker", but "don't run Docker as root" is no conflict."""
    return not a.affirmed and terms_of(b.content) < terms_of(a.content)


def _follows(a: Stance, b: Stance) -> bool:
    """The model hears the `pytest` in "use `uv run pytest`" as the one that is ruled out."""
    asked = terms_of(a.affirmed)
    return not a.denied and any(b.recommends(asked, terms_of(words)) for words in b.denied)


def _may_repeat(a: str, b: str) -> bool:
    """Only in English: elsewhere the default model takes similar spelling for agreement."""
    if not all(
        text.isascii() and len(text) <= LONGEST_TEXT and _ENGLISH.search(text) for text in (a, b)
    ):
        return False
    first, second = stance(a), stance(b)
    ours, theirs = first.beyond(second), second.beyond(first)
    shared = [
        [term for term in order(each.content) if term in terms_of(other.content)]
        for each, other in ((first, second), (second, first))
    ]
    return (
        same_commitments(first, second)
        and bool(ours and theirs)
        and not any(word.named for word in (*ours, *theirs))
        and (shared[0] == shared[1] or first.voice != second.voice)
    )
