"""Explanations in a client's final report that are worth keeping as hypotheses."""

from itertools import islice

from mind_tui.domain.items import Kind
from mind_tui.language.clauses import card_text, skip
from mind_tui.language.cues import reads_as
from mind_tui.language.prose import sentences
from mind_tui.language.statements import LONGEST_PROMPT, MOST_SENTENCES, Statement
from mind_tui.language.tokens import terms

MOST_CLAIMS = 2
LEAST_TERMS = 4
CONFIDENCE = 0.5


def find_claims(report: str) -> list[Statement]:
    """Root causes, never "I fixed it". They are weak: a client's word is the least evidence."""
    found: dict[str, Statement] = {}
    for sentence in islice(sentences(report[:LONGEST_PROMPT]), MOST_SENTENCES):
        quote = report[sentence.start : sentence.end]
        text = card_text(quote)
        above = report[: sentence.start].rstrip("-*• \t\r\n").rpartition("\n")[2].strip("#*:： ")
        titled = skip("cause label", above) == len(above) > 0 and not skip("cause label", text)
        said = text[skip("cause label", text) :]
        if (
            (titled or reads_as("cause named", text) or said != text)
            and not any(reads_as(name, said) for name in ("no claim", "question"))
            and not quote.rstrip("*").endswith((":", "："))
            and len(terms(said)) >= LEAST_TERMS
        ):
            card = f"{above}: {text}" if titled else text
            found.setdefault(
                card,
                Statement(
                    card, quote, sentence.start, sentence.end, Kind.HYPOTHESIS, CONFIDENCE, True
                ),
            )
    return list(found.values())[:MOST_CLAIMS]
