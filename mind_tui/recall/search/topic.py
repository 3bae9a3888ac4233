"""What a search is about, once it is known whether it is a question."""

from typing import NamedTuple

from mind_tui.language.intent import Intent, intent_of, subject_of
from mind_tui.language.tokens import terms


class SearchTopic(NamedTuple):
    words: str
    is_asked: bool = False
    is_shared: bool = False
    """It asks what the person said, or settled with a client."""


def read_subject(query: str) -> SearchTopic:
    """A question about the past loses its frame, unless the frame is all that there is."""
    intent = intent_of(query)
    if intent is not Intent.PAST:
        return SearchTopic(query, intent is Intent.QUESTION)
    words = subject_of(query)
    return SearchTopic(words if terms(words) else query, is_asked=True, is_shared=True)
