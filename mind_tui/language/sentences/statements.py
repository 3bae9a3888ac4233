"""The sentences of a person's prompt that may last by themselves, each worded as a card.

Most of what lasts shows only by coming back: see `learning/habits`. One sentence is strong only if
it says that it reaches beyond the task, and can be judged without its conversation.
"""

import re
from dataclasses import dataclass

from mind_tui.domain.items import Kind
from mind_tui.language.cues import FAINT, LASTING, cues, reads_as
from mind_tui.language.kinds import infer_kind
from mind_tui.language.sentences.clauses import Clause, is_detailed, points_elsewhere, stated_clause
from mind_tui.language.sentences.prose import Sentence, masked, own_sentences
from mind_tui.language.tokens import terms, words

MOST_STATEMENTS = 12
LONGEST_STRONG = 220
"""In characters: people state rules briefly."""
BRIEF = 3
"""Sentences. In a longer message, an order is most likely part of a task's description."""

ANNOUNCED, GENERAL, POSSIBLE = 0.9, 0.7, 0.5
"""How sure it is that a sentence lasts."""

_FOR_GOOD = {"henceforth", "always", "never", "each time"}
_NORMS = {"obligation", "should", "prohibition", "usage", "wish", "request", "we do", "ban"}
_GENERAL = {"general rule", "ban", "desist", "convention", "we do", "taste", "setup", "manner"}
_MODAL = re.compile(r"\b(?:should|must|needs?|ha(?:s|ve) to)\b", re.IGNORECASE)
_LONGEST_SUBJECT = 8
_EVERYWHERE = {"universal", "project"}
_ASIDE = re.compile(r"(?<=\w{3}) (?:where|which|since|because|if|so that|so we) ")
_LATE_WE = re.compile(r"(?:(?!(?:we|our)\b)[^\s,;:]+ ){3,}(?:we|our)\b|(?:if|when|for \d+) ", re.I)
_OF_ONE_THING = re.compile(
    r"(?:\S+, )*(?:\S+ ){1,3}(?:the|an?|this|that|these|those|my|your|it|them)\b", re.I
)
_FRAGMENT = re.compile(
    r"(?i:(?:basically|like|maybe|as|here|for when) )"
    r"|(?=(?:[^A-Z&]*+[A-Z&]){3})(?:[A-Z&]\S*+ ?)++(?<![.!])$"
)
_SHOUTED = re.compile(r"\b(?:NEVER|ALWAYS|ONLY|EVERY|MUST|IMPORTANT)\b")


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    quote: str
    start: int
    end: int
    kind: Kind
    confidence: float
    weak: bool


def find_statements(text: str, *, objecting: bool = False) -> list[Statement]:
    """In the prompt's order. `text[start:end]` is each statement's quote.

    `objecting`: the person stopped the client to say this, which few do for a passing thought.
    """
    written = list(own_sentences(text))
    pointed = objecting or (reads_as("for the record", text) and len(written) <= 2 * BRIEF)
    found: dict[str, Statement] = {}
    for sentence in written:
        clause = stated_clause(text, sentence)
        if clause is None or not _says_something(clause):
            continue
        if reach := _reach(sentence, clause, brief=len(written) <= BRIEF, pointed=pointed):
            found.setdefault(clause.card, _statement(text, clause, reach))
    # A sentence that came along as another's antecedent is not a card as well.
    whole = [s for s in found.values() if not any(_is_within(s, other) for other in found.values())]
    best = sorted(whole, key=lambda statement: -statement.confidence)[:MOST_STATEMENTS]
    return sorted(best, key=lambda statement: statement.start)


def _is_within(part: Statement, other: Statement) -> bool:
    return other.start <= part.start and part.end < other.end and other.weak <= part.weak


def _says_something(clause: Clause) -> bool:
    """It names something, in words that are the writer's own rather than a quotation."""
    own = masked(clause.wording).replace("_", "")
    return len(own.strip(" .")) >= 3 and bool(terms(clause.card))


def _reach(sentence: Sentence, clause: Clause, *, brief: bool, pointed: bool) -> float:
    above, found = cues(sentence.heading), cues(clause.wording)
    if "this once" in above:
        return 0
    if above & {"always", "never"} or reads_as("rules heading", sentence.heading):
        return ANNOUNCED
    # What a clause on the side says of "we" or "always" only describes.
    main = cues(_ASIDE.split(masked(clause.wording), maxsplit=1)[0])
    if _LATE_WE.match(clause.wording) and "project" not in main:  # "No keys we don't expect"
        main -= {"we do"}
    demands = bool(found & _NORMS) or reads_as("order", clause.card)
    is_errand = "request" in main and not main & {"manner", "tongue"}
    if is_errand and _OF_ONE_THING.match(clause.wording):
        return GENERAL if pointed and found & (_FOR_GOOD | {"should"}) else 0
    if "henceforth" in above or main & {"henceforth", "tongue"}:
        return ANNOUNCED
    if found & {"specification", "not now", "review"} or ("symptom" in main and not demands):
        return 0
    if "standing order" in main or (main & _FOR_GOOD and demands):
        return ANNOUNCED
    if found & {"this once", "symptom"} or not found & (LASTING | FAINT):
        return 0
    if {"request", "universal"} <= main and not main & {"each time", "general rule", "usage"}:
        return POSSIBLE if brief else 0  # in an order, "all" is the extent of one task
    stressed = pointed or _SHOUTED.search(masked(clause.wording))
    if main & _GENERAL or (demands and stressed) or _binds_all(clause.wording):
        return GENERAL
    if brief:
        return GENERAL if _is_general(clause, main) else POSSIBLE
    return POSSIBLE if found & LASTING else 0


def _binds_all(wording: str) -> bool:
    """ "Every handler needs a test" does. "Fix any file that needs it" is one task."""
    subject, *rest = _MODAL.split(wording, maxsplit=1)
    is_subject = len(words(subject)) <= _LONGEST_SUBJECT and "that" not in words(subject)
    return bool(rest) and is_subject and bool(cues(subject) & _EVERYWHERE)


def _is_general(clause: Clause, main: frozenset[str]) -> bool:
    """Signs that are enough where the sentence is most of its message."""
    # "Use tabs" is about every file. "Use the helper" is about one place, and "don't change
    # anything" only asks the client to wait.
    orders = main & {"usage", "prohibition"} and not main & {"universal", "wish"}
    if orders and not _OF_ONE_THING.match(clause.wording):
        return True
    if "cause" in cues(clause.wording):
        return "past" not in main or not reads_as("personal", clause.card)
    if "result" in main and clause.card.startswith("`"):
        return True
    binds = "should" in main and "universal" in main
    return binds or (bool(main & {"stack", "always", "never", "project"}) and "past" not in main)


def _stands_alone(clause: Clause, kind: Kind, reach: float) -> bool:
    found, card = cues(clause.wording), clause.card
    if clause.dangling or len(card) > LONGEST_STRONG or reads_as("reproach", card):
        return False
    musing = "supposing" in found or ("hedge" in found and kind is not Kind.HYPOTHESIS)
    if points_elsewhere(card) or (musing and not found & (_FOR_GOOD | {"taste"})):
        return False
    if _FRAGMENT.match(card):
        return False
    about_one_screen = "interface" in found and not found & {"taste", "universal"}
    return reach == ANNOUNCED or not (
        (clause.asks and "we do" not in found) or about_one_screen or is_detailed(card)
    )


def _statement(text: str, clause: Clause, reach: float) -> Statement:
    kind = infer_kind(clause.card)
    return Statement(
        text=clause.card,
        quote=text[clause.start : clause.end],
        start=clause.start,
        end=clause.end,
        kind=kind,
        confidence=reach,
        weak=reach < GENERAL or not _stands_alone(clause, kind, reach),
    )
