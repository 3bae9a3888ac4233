"""How likely a sentence is to matter in a later session: two small logistic models.

One reads cues and words. The other also reads the sentence's vector, and so fits only the
embedding model that it was trained with. `benchmarks/train_durability.py` writes both.
"""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, pairwise

from mind_tui.domain.meaning import Embedder
from mind_tui.language.cues import LASTING, cues
from mind_tui.language.lexicon import DATA
from mind_tui.language.tokens import words

WEIGHTS = DATA / "durability.json"
HOPELESS = -5.0
"""Log-odds by wording below which meaning cannot lift a sentence, so it is not embedded."""
MEANING_SHARE = 0.6
"""Alone, the second model lets a sentence's topic outvote its "always"."""

_SIGNS = LASTING | {
    "cause",
    "standing fact",
    "usage",
    "manner",
    "tongue",
    "stack",
    "prohibition",
    "obligation",
    "should",
    "result",
}
_MENTION = re.compile(r"^(?:@\S+\s+)+")
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|「[^」]*」|«[^»]*»')
_NAME = re.compile(r"\b[A-Za-z][a-z]+[A-Z][a-z]\w*|\w\(|\w\.[a-z]{1,4}\b|@\w|\w_\w|\b\d+\b")


@dataclass(frozen=True, slots=True)
class Classifier:
    bias: float
    features: dict[str, float]
    embedding_model: str = ""
    vector: Sequence[float] = ()

    def log_odds(self, found: dict[str, float], vector: Sequence[float] = ()) -> float:
        wording = sum(self.features.get(name, 0.0) * value for name, value in found.items())
        meaning = sum(a * b for a, b in zip(self.vector, vector, strict=True))
        return self.bias + wording + meaning


def has_sign(sentence: str) -> bool:
    """Whether any cue speaks for it, however faintly."""
    return bool(cues(sentence) & _SIGNS)


def features(sentence: str) -> dict[str, float]:
    """Cues, pairs of cues, words and pairs of words. Many words weigh no more than a few."""
    sentence = _QUOTED.sub("_", _MENTION.sub("", sentence)).strip()
    signs = sorted(cues(sentence))
    said = words(sentence)
    names = len(_NAME.findall(sentence))
    grams = {*said, *(f"{a} {b}" for a, b in pairwise(["^", *said]))}
    return {
        "<short>": float(len(said) < 3),
        "<long>": min(2.0, max(0, len(sentence) - 90) / 60),
        "<names>": min(names, 3) / 2,
        "<no sign>": float(not has_sign(sentence)),
        **{f"<{sign}>": 1.0 for sign in signs},
        **{f"<{a} & {b}>": 0.4 for a, b in combinations(signs, 2)},
        **dict.fromkeys(grams, min(0.6, 2.2 / math.sqrt(len(grams) or 1))),
    }


@cache
def _classifiers() -> dict[str, Classifier]:
    stored = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return {name: Classifier(**fields) for name, fields in stored.items()}


def log_odds(sentences: Sequence[str], embedder: Embedder | None) -> list[float]:
    plain, full = _classifiers()["wording"], _classifiers()["meaning"]
    found = [features(sentence) for sentence in sentences]
    scores = [plain.log_odds(each) for each in found]
    hopeful = [place for place, score in enumerate(scores) if score > HOPELESS]
    if hopeful and embedder is not None and embedder.name == full.embedding_model:
        vectors = embedder.embed([sentences[place] for place in hopeful])
        if vectors is not None and vectors.shape[1] == len(full.vector):
            for place, vector in zip(hopeful, vectors.tolist(), strict=True):
                meant = full.log_odds(found[place], vector)
                scores[place] += MEANING_SHARE * (meant - scores[place])
    return scores
