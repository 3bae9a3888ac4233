"""Explanations in a client's final report that are worth keeping as hypotheses."""

import re
from itertools import islice

from mind_tui.domain.items import Kind
from mind_tui.language.cues import reads_as
from mind_tui.language.sentences.clauses import card_text, skip
from mind_tui.language.sentences.prose import LONGEST_PROMPT, MOST_SENTENCES, Sentence, sentences
from mind_tui.language.sentences.statements import Statement
from mind_tui.language.tokens import terms

MOST_CLAIMS = 2
LEAST_TERMS = 4
CONFIDENCE = 0.5

_REPAIR = re.compile(
    r"(?:I(?:'ve| have)? )?(?:fixed|resolved|found) (?P<fault>[^.:;—]{2,80})[.:;—] *", re.I
)


def find_claims(report: str) -> list[Statement]:
    """Root causes, never "I fixed it". They are weak: a client's word is the least evidence."""
    written = islice(sentences(report[:LONGEST_PROMPT]), MOST_SENTENCES)
    claims = filter(None, (_claim(report, sentence) for sentence in written))
    return list({claim.text: claim for claim in claims}.values())[:MOST_CLAIMS]


def _claim(report: str, sentence: Sentence) -> Statement | None:
    start, end = sentence.start, sentence.end
    repair = _REPAIR.match(report, start, end)
    if repair:
        start = repair.end()
    elif sentence.follows is not None:
        repair = _REPAIR.match(report, sentence.follows, start)
    quote = report[start:end]
    if not quote.strip("* ") or quote.rstrip("*").endswith((":", "：")):
        return None
    text = card_text(quote)
    said = text[skip("cause label", text) :]
    above = report[:start].rstrip("-*• \t\r\n").rpartition("\n")[2].strip("#*:： ")
    if said == text and skip("cause label", above) == len(above) > 0:
        text = f"{above}: {text}"
    if (
        (said == text and not reads_as("cause named", text))
        or any(reads_as(name, said) for name in ("no claim", "question"))
        or len(terms(said)) < LEAST_TERMS
    ):
        return None
    if repair and repair["fault"] != "it":  # the repair is left out, but it names what "it" is
        text = re.sub(r"^(It|This)\b", lambda _: card_text(repair["fault"]), text)
    return Statement(text, quote, start, end, Kind.HYPOTHESIS, CONFIDENCE, weak=True)
