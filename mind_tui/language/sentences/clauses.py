"""Cut a sentence down to the part that states something, and word it for a card."""

import re
import unicodedata
from dataclasses import dataclass

from mind_tui.language.cues import LASTING, cues, has_sign, reads_as
from mind_tui.language.lexicon import phrases
from mind_tui.language.sentences.prose import Sentence, masked
from mind_tui.language.tokens import fold

LONGEST_ANTECEDENT = 200
MOST_CUTS = 8
"""A sentence with more is a list, and is taken whole."""

_BREAK = re.compile(r"[,;:]\s+|[，；：、]\s*|\s[-–—]+\s|—|\.{2,}\s*")
_PAUSE = re.compile(r"^(?:[\s,;:!–—…、。*]|-(?=\s)|\.(?![\w/]))+")
_BETWEEN = " \t\r\n,;:.!-–—…，；：、。！*"
_DETAIL = re.compile(r"://|\w\(\)|\w:\d|[#\s]\d+\.\d+\s|#\d|->|<-|\b[0-9a-f]{7,}\b|(?:^| )/\w+/")
_LIST_GOES_ON = re.compile(r"\w+(?: \w+)?, (?:and|or) ")
_OWN_SUBJECT = LASTING | {"cause", "standing fact"}


@dataclass(frozen=True, slots=True)
class Clause:
    start: int
    end: int
    wording: str
    """What is classified: the clause alone."""
    card: str
    dangling: bool
    """It points at something that the prompt does not name."""
    asks: bool
    """It was cut from a question."""


def stated_clause(prompt: str, sentence: Sentence) -> Clause | None:
    """None when the sentence only asks, or holds nothing but conversation."""
    written = prompt[sentence.start : sentence.end]
    start, end = _without_errands(written)
    wording = written[start:end]
    opening = skip("lead-in", wording)
    request = skip("polite", wording[opening:])
    body = wording[opening + request :]
    if request:
        body = re.sub(r"^not\b", "do not", body.rstrip("?？"))
        body = body[skip("lead-in", body) :]
    if not body.strip(_BETWEEN) or body.endswith((":", "：")) or reads_as("question", body):
        return None
    # "Remember that" and "I told you" are the best signs there are, though no part of the card.
    if not {"henceforth", "standing fact"} & cues(wording[:opening] + " we"):
        wording = body
    first, last = sentence.start + start, sentence.start + end
    dangling = reads_as("dangling", body)
    if dangling:
        antecedent = sentence.start if start else sentence.follows
        if antecedent is not None and first - antecedent <= LONGEST_ANTECEDENT:
            first, dangling = antecedent, False
            body = prompt[first:last]
            body = body[skip("lead-in", body) :]
    if sentence.qualified_until is not None and end == len(written):
        body += prompt[last : sentence.qualified_until]
        last = sentence.qualified_until
    if reads_as("negative heading", sentence.heading):
        body = wording = f"{sentence.heading.rstrip(':：')}: {body}"
    elif reads_as("qualifying heading", sentence.heading):
        body = f"{sentence.heading.rstrip(':：')}: {body}"
    return Clause(
        first, last, wording, card_text(body), dangling, written[end:].endswith(("?", "？"))
    )


def card_text(body: str) -> str:
    text = " ".join(body.split()).strip(",;:，；：、 ")
    if text.count("**") % 2 == 0 or text.endswith("**"):
        text = re.sub(r"(?<![\w/*])\*\*(?=\w)|(?<=[\w.:!])\*\*(?![\w/*])", "", text)
    opening = text.partition(" ")[0].rstrip(",:")
    # `pnpm` and `main.go` keep their case; only a word of the sentence's own grammar is raised.
    return text[0].upper() + text[1:] if reads_as("plain opening", opening) else text


def points_elsewhere(text: str) -> bool:
    """Whether it leans on its conversation: "do the same for those", "the second one"."""
    return reads_as("pointing", masked(text))


def is_detailed(text: str) -> bool:
    """Whether it names what one task touches: a line, a numbered step, a function, a link."""
    return _DETAIL.search(text) is not None


def skip(name: str, text: str) -> int:
    """How many characters at the start of the text belong to phrases of that section."""
    # An accent typed apart from its letter takes no place in the folded text.
    places = [at for at, each in enumerate(text) if not unicodedata.combining(each)]
    letters = aligned("".join(text[at] for at in places))
    at = 0
    while found := phrases("sentences", name).match(letters[at:]):
        rest = letters[at + found.end() :]
        if re.match(r"[-/']|\.\w", rest):  # part of a name
            break
        at = len(letters) - len(_PAUSE.sub("", rest))
    return [*places, len(text)][at]


def aligned(text: str) -> str:
    """Folded character by character, so that offsets hold in the original."""
    if text.isascii():
        return text.lower()
    return "".join((fold(character) or character)[0] for character in text)


def _without_errands(sentence: str) -> tuple[int, int]:
    """The span left when one-off requests and questions around a lasting clause are cut away."""
    plain = masked(sentence)
    cuts = {(found.start(), found.end()) for found in _BREAK.finditer(plain)}
    cuts |= {
        (found.start() - 1, found.start())
        for found in phrases("sentences", "joint").finditer(aligned(plain))
        if plain[found.start() - 2] not in ",;:"
    }
    start, end = 0, len(sentence)
    if len(cuts) > MOST_CUTS:
        return start, end
    for before, after in sorted(cuts):
        head, rest = sentence[start:before], sentence[after:end]
        if reads_as("citing", head) or _LIST_GOES_ON.match(rest):
            break
        if (
            before > start
            and (_is_errand(head) or _is_preamble(head, rest))
            and _stands_alone(rest, head)
        ):
            start = after
    for before, after in sorted(cuts, reverse=True):
        head, rest = sentence[start:before], sentence[after:end]
        if (
            before > start
            and (rest.endswith(("?", "？")) or reads_as("errand", rest))
            and _is_errand(rest)
            and len(rest.split()) + (not rest.isascii()) > 2  # "..., right?" asks about the whole
            and _stands_alone(head, "")
            and len(head.split()) + 3 * (not head.isascii()) > 2
            and "supposing" not in cues(head)
            and not reads_as("question", head)
            and not reads_as("condition", head[skip("lead-in", head) :])
        ):
            end = before
    return start, end


def _is_errand(clause: str) -> bool:
    clause = clause[skip("lead-in", clause) :]
    if reads_as("question", clause):
        return not skip("polite", clause)
    found = cues(clause)
    return (
        bool(found & {"request", "symptom", "past"} or reads_as("errand", clause))
        and not found & _OWN_SUBJECT
        and not reads_as("condition", clause)
    )


def _is_preamble(clause: str, rest: str) -> bool:
    """Whatever comes before "and never ...", unless it is a rule too."""
    turns = phrases("sentences", "joint").match(aligned(f" {rest}"), 1) is not None
    return turns and not has_sign(clause) and not reads_as("condition", clause)


def _stands_alone(clause: str, dropped: str) -> bool:
    found = cues(clause[skip("lead-in", clause) :]) | (cues(clause) & {"henceforth"})
    if "this once" in cues(dropped):
        return bool(found & {"henceforth", "we do", "taste", "convention"})
    return bool(found & _OWN_SUBJECT)
