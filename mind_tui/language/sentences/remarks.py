"""A person's message as remarks: each clause by itself, without the politeness around it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from mind_tui.domain.remarks import Mood, Remark
from mind_tui.language.cues import LASTING, cues, reads_as
from mind_tui.language.sentences.clauses import card_text, skip
from mind_tui.language.sentences.prose import masked, own_sentences
from mind_tui.language.tokens import ENGLISH, STOP_WORDS, is_unspaced, terms, words

MOST_SENTENCES = 25
"""A message with more is a document, of which only the opening is the person's remark."""
OPENING = 5
LONGEST_REMARK = 260

_JOINT = re.compile(r"[,;:]\s+|[，；]|\s[-–—]+\s|\s(?=(?:and|but|then) )")
_SEQUEL = re.compile(r"^(?:(?:then|now|just|next|yes|yep|great),? )+", re.IGNORECASE)
_MENTION = re.compile(r"(?<!\S)@(?=[\w.])")
_COURTESY = re.compile(
    r"(?<![ ,])[ ,]*+\b(?:please|plz|pls|for me|too|as well|and|again)\W*$"
    r"|(?<![\s.,;:!?…。！？])[\s.,;:!?…。！？]++$",
    re.I,
)
_WITHOUT_I = re.compile(r"(?:don.?t )?(?:need|want|like|see|think|know) ", re.IGNORECASE)
_FINITE = re.compile(r"(?:(?!that|if|whether|wh)\S+ ){1,4}(?:is|are|was|were|has|'s|looks|seems) ")


def find_remarks(message: str) -> list[Remark]:
    return [remark for remark in find_clauses(message) if is_telling(remark)]


def is_telling(remark: Remark) -> bool:
    """One word can restate a rule ("don't commit"), but is too little to learn one from."""
    return len(set(terms(remark.wording))) > 1


def find_clauses(message: str) -> list[Remark]:
    written = list(own_sentences(message))
    spans = (
        span
        for sentence in written[: OPENING if len(written) > MOST_SENTENCES else None]
        for span in _clauses(message, sentence.start, sentence.end)
    )
    found = (_remark(message, start, end) for start, end in spans if end - start <= LONGEST_REMARK)
    return [remark for remark in found if terms(remark.wording)]


def as_remark(quote: str) -> Remark:
    """One clause that has already been cut out."""
    return _remark(quote, 0, len(quote))


def as_sentence(wording: str) -> str:
    """With a capital, unless it opens with a name such as `main.go`, and a full stop."""
    first = wording.partition(" ")[0].rstrip(",").replace("'", "")
    raised = wording[:1].upper() + wording[1:] if first.isalpha() and first.islower() else wording
    return raised + ("。" if is_unspaced(wording[-1:]) else ".")


def tidied(quote: str) -> str:
    """A quote as it could stand on a card: "Add a test.", for "ok, can we add a test?"."""
    remark = as_remark(quote)
    if remark.mood is Mood.ORDER and remark.wording:
        return as_sentence(remark.wording)
    return card_text(quote[skip("lead-in", quote) :] or quote)


def constrains(remark: Remark) -> bool:
    """Whether it says how to go about a task, and so is no task itself."""
    found = cues(remark.wording) & (LASTING | {"prohibition", "usage", "tongue"})
    limits = bool(found) or reads_as("constraint", remark.wording)
    return limits and remark.mood in (Mood.ORDER, Mood.NORM)


def is_english(text: str) -> bool:
    """It has no letter from another alphabet, and no word of another language's grammar."""
    foreign = any(letter.isalpha() and not letter.isascii() for letter in text)
    return not foreign and (STOP_WORDS - ENGLISH).isdisjoint(words(text))


def _remark(message: str, start: int, end: int) -> Remark:
    said = " ".join(message[start:end].split())
    said = _without_lead_in(said)
    asked = skip("request frame", said)
    body = _MENTION.sub("", said[asked:])
    wording = _COURTESY.sub("", _COURTESY.sub("", body))
    if asked:
        wording = re.sub(r"^not\b", "do not", _without_lead_in(wording))
    return Remark(start, end, wording, Mood.ORDER if asked else _mood(body))


def _without_lead_in(said: str) -> str:
    said = _SEQUEL.sub("", said[skip("lead-in", said) :])
    return said[skip("lead-in", said) :]


def _mood(said: str) -> Mood:
    # The second half of "can you look at it and update the docs?" is no question.
    if reads_as("question", said.rstrip("?") if "request" in cues(said) else said):
        return Mood.QUESTION
    if _WITHOUT_I.match(said):
        return Mood.REPORT
    found = cues(said)
    if found & {"prohibition", "standing order", "desist", "henceforth"} or _opens_with_verb(said):
        return Mood.ORDER
    if found & {"obligation", "should", "wish", "taste", "general rule"} and "past" not in found:
        return Mood.NORM
    return Mood.ORDER if found & {"request", "usage"} and not said.isascii() else Mood.REPORT


def _opens_with_verb(said: str) -> bool:
    """Whatever else a sentence opens with is a word of grammar, or a subject with its own verb."""
    first = next(iter(words(said)), "")
    if first in ("be", "do", "let"):
        return True
    inflected = re.search(r"(?:ing|[^e]ed|[^su]s|ly)$", first)
    plain = first.isalpha() and first not in STOP_WORDS and not inflected
    described = reads_as("report", said) or _FINITE.match(said.lower())
    return plain and not described and not cues(said) & {"symptom", "should", "hedge"}


def _clauses(message: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A sentence is cut wherever a new request begins."""
    plain = masked(message[start:end])
    cuts = [(0, 0)]
    for joint in _JOINT.finditer(plain):
        before, after = plain[cuts[-1][1] : joint.start()], plain[joint.end() :]
        if _begins_request(after) and not reads_as("condition", before[skip("lead-in", before) :]):
            cuts.append(joint.span())
    for (_, first), (last, _) in pairwise([*cuts, (len(plain), 0)]):
        if first < last:
            yield start + first, start + last


def _begins_request(rest: str) -> bool:
    rest = _without_lead_in(rest)
    if skip("request frame", rest):
        return True
    # In "look at the comments and fix them", the second half is nothing without the first.
    leans = len(rest.split()) < 4 or re.match(r"\S+ (?:it|them|that|this)\b", rest)
    return not leans and bool(cues(rest) & {"request", "prohibition", "standing order"})
