"""Whether a remark is about how work is done, rather than conversation or the matter in hand.

Two small logistic models, trained on real people's sentences by `benchmarks/train_practice.py`.
One reads words. The other reads the remark's vector, and so fits only the model it was trained on.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from mind_tui.domain.remarks import Mood
from mind_tui.language.cues import cues
from mind_tui.language.lexicon import DATA
from mind_tui.language.sentences.remarks import as_remark, constrains, is_english
from mind_tui.language.tokens import index_terms

WEIGHTS = DATA / "practice.json"
CONSTRAINT = 0.45
STEP = 0.2
"""The least for a short order that is not conversation: "bump the version"."""
_SHORT = 7
_CUE = 0.3
_HEADS = ("practice", "conversation")


@dataclass(frozen=True, slots=True)
class Odds:
    """The odds of one class against that of remarks on the matter in hand."""

    bias: float
    features: dict[str, float]
    vector: Sequence[float]

    def of(self, found: dict[str, float], vector: Sequence[float]) -> float:
        wording = sum(self.features.get(name, 0) * part for name, part in found.items())
        meaning = sum(a * b for a, b in zip(self.vector, vector, strict=True))
        return math.exp(self.bias + wording + meaning)


@dataclass(frozen=True, slots=True)
class Classifier:
    practice: Odds
    conversation: Odds
    embedding_model: str
    centre: Sequence[float]
    """What the vectors of all remarks have in common, which tells nothing of any two."""

    def chance(self, wording: str, vector: Sequence[float] = ()) -> float:
        """A third is undecided: the three classes were weighted alike.

        The training knew few people's concerns, so the form of a remark can outweigh its topic.
        """
        found, remark = features(wording), as_remark(wording)
        practice, talk = self.practice.of(found, vector), self.conversation.of(found, vector)
        chance = practice / (1 + practice + talk)
        if constrains(remark):
            return max(chance, CONSTRAINT)
        if remark.mood is not Mood.ORDER or len(wording.split()) > _SHORT or chance >= STEP:
            return chance
        if vector and is_english(wording):  # by meaning, "run the linter" is too like "run it"
            return max(chance, min(by_words().chance(wording), STEP))
        return STEP if talk < 1 + practice else chance


def features(remark: str) -> dict[str, float]:
    said = set(index_terms(remark))
    signs = {f"<{sign}>": _CUE for sign in cues(remark)}
    return signs | dict.fromkeys(said, 1 / math.sqrt(len(said) or 1))


@cache
def _classifiers() -> dict[str, Classifier]:
    stored = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return {
        name: Classifier(**{**fields, **{head: Odds(**fields[head]) for head in _HEADS}})
        for name, fields in stored.items()
    }


def by_words() -> Classifier:
    return _classifiers()["words"]


def by_meaning() -> Classifier:
    return _classifiers()["meaning"]
