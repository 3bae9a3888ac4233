"""Train the two classifiers that pick durable sentences, and write their weights.

    python -m benchmarks.train_durability

Reads only `benchmarks/data/sentences`. Needs the default embedding model, and scikit-learn,
which sentence-transformers brings.
"""

import json
import random
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from mind_tui.domain.meaning import Embedder
from mind_tui.language.durability import WEIGHTS, Classifier, features
from mind_tui.language.embedding import READY, load_embedder
from mind_tui.language.lexicon import read_sections

DATA = Path(__file__).with_name("data")
EMBEDDING_MODEL = "paraphrase-multilingual-MiniLM-L12-v2"
TOPICS_A_FRAME = 10
LEAST_USES = 3
LEAST_WEIGHT = 0.03
FREEDOM = 1.5
"""The inverse strength of the L2 penalty."""
VECTOR_SCALE = 2.5
VARIED_WEIGHT = 0.3
"""At full weight, the plain facts of `en-varied-*` make every technical remark seem durable."""


def trained_embedder() -> Embedder:
    embedder = load_embedder(EMBEDDING_MODEL, wait=True)
    if embedder.state != READY:
        raise SystemExit(embedder.state)
    return embedder


def examples() -> list[tuple[str, str, float]]:
    return [
        (sentence, label, VARIED_WEIGHT if path.name.startswith("en-varied") else 1.0)
        for path in sorted(DATA.glob("sentences/*.txt"))
        for label, sentences in read_sections(path).items()
        for sentence in sentences
    ]


def framed() -> list[tuple[str, str, float]]:
    parts = read_sections(DATA / "frames.txt")
    chance = random.Random(0)
    return [
        (frame.format(**{slot: topic}), label, 1.0)
        for label in ("durable", "none")
        for frame in parts[label]
        for slot in ("do", "thing")
        if f"{{{slot}}}" in frame
        for topic in chance.sample(parts[slot], TOPICS_A_FRAME)
    ]


def train(
    rows: list[dict[str, float]],
    vectors: np.ndarray,
    durable: np.ndarray,
    emphasis: np.ndarray,
    embedding_model: str,
) -> Classifier:
    uses = Counter(name for row in rows for name in row)
    columns = DictVectorizer(sparse=False, dtype=np.float32)
    wording = columns.fit_transform(
        [{name: value for name, value in row.items() if uses[name] >= LEAST_USES} for row in rows]
    )
    table = np.hstack([wording, vectors * VECTOR_SCALE])
    model = LogisticRegression(C=FREEDOM, solver="liblinear", random_state=0)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    guessed = cross_val_predict(model, table, durable, cv=folds, params={"sample_weight": emphasis})
    print(
        f"| {embedding_model or 'none'} | {guessed[durable].sum()} of {durable.sum()} "
        f"| {guessed[~durable].sum()} of {(~durable).sum()} |"
    )
    weights = model.fit(table, durable, emphasis).coef_[0].tolist()
    return Classifier(
        bias=round(float(model.intercept_[0]), 2),
        features={
            name: round(weight, 2)
            for name, weight in zip(columns.feature_names_, weights, strict=False)
            if abs(weight) >= LEAST_WEIGHT
        },
        embedding_model=embedding_model,
        vector=[round(weight * VECTOR_SCALE, 2) for weight in weights[wording.shape[1] :]],
    )


def main() -> None:
    sentences, labels, weights = zip(*examples(), *framed(), strict=True)
    embedder = trained_embedder()
    vectors = np.asarray(embedder.embed(sentences))
    rows = [features(sentence) for sentence in sentences]
    durable, emphasis = np.array(labels) != "none", np.array(weights)
    print("| Embedding model | Durable found, 5-fold | Others taken, 5-fold |\n|---|---|---|")
    classifiers = {
        "wording": train(rows, vectors[:, :0], durable, emphasis, ""),
        "meaning": train(rows, vectors, durable, emphasis, embedder.name),
    }
    stored = {name: asdict(classifier) for name, classifier in classifiers.items()}
    WEIGHTS.write_text(json.dumps(stored, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
