"""What became of a thing that was said, later in the same session."""

from mind_tui.domain.work import Episode, Outcome
from mind_tui.language.cues import reads_as
from mind_tui.language.lexicon import phrases
from mind_tui.language.tokens import fold
from mind_tui.recall.context.relevance import telling
from mind_tui.recall.context.withheld_claims import sentences, terms_of

BARE_REPLY = 4
"""Terms. "Yes" and "option 2, but async" mean nothing without the question."""
LONGEST_REPLY = 240
"""In characters. A longer message starts something of its own."""


def overturning(later: Episode, earlier: Episode, claim: str, *, is_next: bool) -> str | None:
    """The words of a later task after which the client's `claim` no longer stands, if any."""
    claimed = set(telling(terms_of(claim)))
    is_related = is_next or len(claimed & terms_of(f"{later.goal}\n{later.report}")) >= 3
    if not is_related:
        return None
    names_cause = reads_as("cause named", claim)
    for sentence in sentences(later.report):
        is_about_it = not claimed.isdisjoint(terms_of(f"{later.goal}\n{sentence}"))
        corrects = _has("correction", sentence) and (is_next or is_about_it)
        if corrects or (names_cause and is_about_it and reads_as("cause named", sentence)):
            return sentence
    is_claim = names_cause or earlier.outcome is Outcome.SUCCESS
    return later.goal if is_next and is_claim and _has("persisting", later.goal[:200]) else None


def is_reply(later: Episode, earlier: Episode) -> bool:
    """It settles what the client had asked, or turns down what was just said."""
    was_asked = earlier.report.rstrip().endswith(("?", "？"))
    is_bare = len(telling(terms_of(later.goal))) <= BARE_REPLY
    return (was_asked and is_bare) or (
        len(later.goal) <= LONGEST_REPLY and _has("reversal", later.goal)
    )


def _has(name: str, text: str) -> bool:
    return phrases("aftermath", name, for_ascii=text.isascii()).search(fold(text)) is not None
