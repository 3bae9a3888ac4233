"""The sentences of a person's prompt that are worth remembering, each worded as a card."""

import math
from dataclasses import dataclass
from itertools import islice

from mind_tui.domain.items import Kind
from mind_tui.domain.meaning import Embedder
from mind_tui.language.clauses import Clause, stated_clause
from mind_tui.language.cues import cues, reads_as
from mind_tui.language.durability import log_odds
from mind_tui.language.kinds import infer_kind
from mind_tui.language.prose import Sentence, masked, own_sentences
from mind_tui.language.tokens import terms

__all__ = ["Statement", "find_statements", "infer_kind"]

LONGEST_PROMPT = 20_000
MOST_SENTENCES = 120
"""What lies beyond either limit is not read: it was pasted, not typed."""
MOST_STATEMENTS = 12

WEAK_FROM = 0.65
STRONG_FROM = 0.8
CROWDING = 0.5
"""Log-odds lost for each e-fold of sentences: a long brief has more chances to seem a rule."""
UNDER_RULES_HEADING = 3.0
REVIEW = 3.0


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
    reviewed = REVIEW * _is_review(text, written)
    for (sentence, clause), score in zip(stated, scores, strict=True):
        confidence = 1 / (1 + math.exp(reviewed - score - _setting(sentence, len(written))))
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


def _setting(sentence: Sentence, among: int) -> float:
    """What the rest of the prompt adds to a sentence's log-odds."""
    above = cues(sentence.heading)
    if "this once" in above:
        return -UNDER_RULES_HEADING
    if above & {"henceforth", "always", "never"} or reads_as("rules heading", sentence.heading):
        return UNDER_RULES_HEADING
    return -CROWDING * math.log(among)


def _statement(text: str, clause: Clause, confidence: float) -> Statement:
    return Statement(
        text=clause.card,
        quote=text[clause.start : clause.end],
        start=clause.start,
        end=clause.end,
        kind=infer_kind(clause.wording),
        confidence=round(confidence, 3),
        weak=clause.dangling or confidence < STRONG_FROM,
    )
