"""What a question is about, and how much each of its terms says."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mind_tui.language.intent import subject_of
from mind_tui.language.mentions import names
from mind_tui.language.tokens import is_unspaced, stem, terms, words
from mind_tui.recall.context.relevance import telling
from mind_tui.store.word_index import WordIndex

LESSER = 0.3
"""What an everyday word is worth, or a part of a name that also counts whole."""
UNHEARD = 0.7
"""And a word that no episode has: the asker's own way of putting it, or another subject."""

_INFLECTED = re.compile("[\u3041-\u309f]")


class QuestionTopic(NamedTuple):
    weights: Mapping[str, float]
    core: frozenset[str]
    is_familiar: bool
    """The asker says that it came up before, or the project has used most of its terms."""
    is_strange: bool
    """It names a file or an identifier that no episode has."""


def core_of(question: str) -> frozenset[str]:
    """A pair of characters with hiragana in it lies across an ending or a particle."""
    subject = subject_of(question)
    whole = telling({*map(stem, words(subject))}.intersection(terms(subject)))
    return frozenset(term for term in whole if not _INFLECTED.search(term))


def weigh(
    question: str, index: WordIndex, partitions: Sequence[int], *, of_the_past: bool
) -> QuestionTopic:
    wanted, core = list(dict.fromkeys(terms(subject_of(question)))), core_of(question)
    counts = index.frequencies(partitions, wanted)
    total = sum(size.documents for size in index.sizes(partitions).values())
    weights = {}
    for term in wanted:
        holding = sum(counts.get((partition, term), 0) for partition in partitions)
        rarity = math.log(1 + (total + 1) / (max(holding, 1) + 0.5))
        # A pair of characters that nobody has used most likely lies across two words.
        trust = 1 if holding else LESSER if is_unspaced(term) else UNHEARD
        weights[term] = rarity * (1 if term in core else LESSER) * trust
    heard = core.intersection(term for _, term in counts)
    is_strange = any(term in core - heard for name in names(question) for term in terms(name)[:1])
    return QuestionTopic(weights, core, of_the_past or 3 * len(heard) >= 2 * len(core), is_strange)
