"""The sentences of a person's prompt that are worth remembering, each worded as a card."""

import math
from dataclasses import dataclass
from itertools import islice

from mind_tui.domain.items import Kind
from mind_tui.domain.meaning import Embedder
from mind_tui.language.clauses import Clause, stated_clause
from mind_tui.language.cues import LASTING, cues, reads_as
from mind_tui.language.durability import has_sign, log_odds
from mind_tui.language.kinds import infer_kind
from mind_tui.language.prose import Sentence, masked, own_sentences
from mind_tui.language.tokens import terms

__all__ = ["Statement", "find_statements", "infer_kind"]

LONGEST_PROMPT = 20_000
MOST_SENTENCES = 120
"""What lies beyond either limit is not read: it was pasted, not typed."""
MOST_STATEMENTS = 12

WEAK_FROM = 0.5
STRONG_FROM = 0.6
STRONG_DESPITE_DOUBT = 0.92
LONGEST_STRONG = 200
"""In characters: people state rules briefly."""

# Log-odds for what the classifier cannot see, or cannot learn from balanced examples.
CROWDING = 0.7
CROWDING_IF_LASTING = 0.3
"""Lost for each e-fold of sentences: a long brief has more chances to seem a rule."""
NO_SIGN = 1.5
ONE_TASK = 1.0
IN_REVIEW = 3.0
UNDER_HEADING = 3.0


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
    """In the prompt's order. `text[start:end]` is each statement's quote."""
    written = list(islice(own_sentences(text[:LONGEST_PROMPT]), MOST_SENTENCES))
    stated = [
        (sentence, clause)
        for sentence in written
        if (clause := stated_clause(text, sentence)) and _says_something(clause)
    ]
    scores = log_odds([clause.wording for _, clause in stated], embedder)
    found: dict[str, Statement] = {}
    reviewed = IN_REVIEW * _is_review(text, written)
    for (sentence, clause), score in zip(stated, scores, strict=True):
        confidence = 1 / (1 + math.exp(reviewed - score - _setting(sentence, clause, len(written))))
        if confidence >= WEAK_FROM:
            found.setdefault(clause.card, _statement(text, clause, confidence))
    best = sorted(found.values(), key=lambda statement: -statement.confidence)[:MOST_STATEMENTS]
    return sorted(best, key=lambda statement: statement.start)


def _says_something(clause: Clause) -> bool:
    """It names something, in words that are the writer's own rather than a quotation."""
    own = masked(clause.wording).replace("_", "")
    return len(own.strip(" .")) >= 3 and bool(terms(clause.card))


def _is_review(text: str, written: list[Sentence]) -> bool:
    """A pasted review finds fault in polished prose, and nobody in it says "I" or "we"."""
    said = [text[sentence.start : sentence.end] for sentence in written]
    return any("review" in cues(each) for each in said) and not any(
        reads_as("personal", each) for each in said
    )


def _setting(sentence: Sentence, clause: Clause, among: int) -> float:
    """What the rest of the prompt adds to a sentence's log-odds."""
    above = cues(sentence.heading)
    if "this once" in above:
        return -UNDER_HEADING
    if above & {"henceforth", "always", "never"} or reads_as("rules heading", sentence.heading):
        return UNDER_HEADING
    found = cues(clause.wording)
    limited = "this once" in found and not found & {"henceforth", "always", "never", "each time"}
    return -(
        (CROWDING_IF_LASTING if found & LASTING else CROWDING) * math.log(among)
        + NO_SIGN * (not has_sign(clause.wording))
        + ONE_TASK * (limited or "specification" in found)
    )


def _is_weak(clause: Clause, kind: Kind, confidence: float) -> bool:
    found = cues(clause.wording)
    musing = "supposing" in found or ("hedge" in found and kind is not Kind.HYPOTHESIS)
    if clause.dangling or len(clause.wording) > LONGEST_STRONG or reads_as("reproach", clause.card):
        return True
    if musing and not found & {"always", "never", "each time", "taste"}:
        return True
    doubtful = clause.asks or "review" in found or not has_sign(clause.wording)
    return confidence < (STRONG_DESPITE_DOUBT if doubtful else STRONG_FROM)


def _statement(text: str, clause: Clause, confidence: float) -> Statement:
    kind = infer_kind(clause.card)
    return Statement(
        text=clause.card,
        quote=text[clause.start : clause.end],
        start=clause.start,
        end=clause.end,
        kind=kind,
        confidence=round(confidence, 3),
        weak=_is_weak(clause, kind, confidence),
    )
