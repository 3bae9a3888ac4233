"""Train the two classifiers that tell a remark on how work is done, and write their weights.

    python -m benchmarks.train_practice PATH

Reads the tuning histories under `PATH/histories`, and the prompts under `PATH/prompts` of the other
repositories in `data/practice-labels.toml`. Needs the default embedding model, and scikit-learn,
which sentence-transformers brings.
"""

import argparse
import hashlib
import json
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.inbox import TUNING, unpacked
from benchmarks.sandbox import Sandbox
from mind_tui.domain.meaning import Embedder
from mind_tui.embedding.embedder import READY, load_embedder
from mind_tui.language.sentences.practice import WEIGHTS, Classifier, Odds, features
from mind_tui.language.sentences.prose import own_sentences
from mind_tui.language.sentences.remarks import find_remarks
from mind_tui.language.tokens import terms

DATA = Path(__file__).with_name("data")
LABELS = DATA / "practice-labels.toml"
EMBEDDING_MODEL = "paraphrase-multilingual-MiniLM-L12-v2"
MATTER, PRACTICE, CONVERSATION = range(3)
FREEDOM = 1.5
"""The inverse strength of the L2 penalty."""
LEAST_USES = 4
LEAST_WEIGHT = 0.1


def trained_embedder() -> Embedder:
    embedder = load_embedder(EMBEDDING_MODEL, wait=True)
    if embedder.state != READY:
        raise SystemExit(embedder.state)
    return embedder


def name_of(sentence: str) -> str:
    return hashlib.sha256(sentence.encode()).hexdigest()[:8]


def messages(data: Path, repositories: list[str]) -> Iterator[tuple[str, str]]:
    """Each with whose it is. The smaller sources count as one person."""
    for name in TUNING:
        with tempfile.TemporaryDirectory() as scratch, Sandbox(Path(scratch)) as box:
            source = unpacked(data / "histories" / name, box.folder)
            box.mind("import", source, "--no-consolidate")
            said = box.query("SELECT text FROM events WHERE role = 'human' ORDER BY time, text")
        yield from ((name if name != "AppData" else "others", text) for text in said)
    for file in ("labelled.jsonl", "unlabelled.jsonl"):
        rows = map(json.loads, (data / "prompts" / file).read_bytes().splitlines())
        yield from (("others", row["text"]) for row in rows if row["repo"] in repositories)


def examples(data: Path) -> dict[str, tuple[str, int]]:
    """Each remark's wording, with its source and its class."""
    labels = tomllib.loads(LABELS.read_text(encoding="utf-8"))
    practices, small_talk = set(labels["practice"].split()), set(terms(labels["conversation"]))
    found: dict[str, tuple[str, int]] = {}
    for source, text in messages(data, labels["repositories"]):
        spans = [s for s in own_sentences(text) if name_of(text[s.start : s.end]) in practices]
        for remark in find_remarks(text):
            said = set(terms(remark.wording))
            label = CONVERSATION if len(said - small_talk) <= len(said) // 5 else MATTER
            marked = [span for span in spans if span.start <= remark.start < span.end]
            # A clause of a marked sentence may still be only the conversation around its point.
            if marked and (label == MATTER or remark.start == marked[0].start):
                label = PRACTICE
            found.setdefault(remark.wording, (source, label))
    return found


def train(
    rows: list[dict[str, float]], vectors: np.ndarray, labels: np.ndarray, sources: np.ndarray
) -> Classifier:
    uses = Counter(name for row in rows for name in row)
    columns = DictVectorizer(sparse=False, dtype=np.float32)
    common = [
        {name: part for name, part in row.items() if uses[name] >= LEAST_USES} for row in rows
    ]
    wording = columns.fit_transform(common)
    table = np.hstack([wording, vectors])
    model = LogisticRegression(C=FREEDOM, class_weight="balanced", max_iter=500)
    for source in sorted(set(sources)):
        unseen = sources == source
        chances = model.fit(table[~unseen], labels[~unseen]).predict_proba(table[unseen])
        area = roc_auc_score(labels[unseen] == PRACTICE, chances[:, PRACTICE])
        print(f"| {'meaning' if vectors.size else 'words'} | {source} | {area:.2f} |")
    model.fit(table, labels)

    def odds(label: int) -> Odds:
        weights = [round(w, 2) for w in (model.coef_[label] - model.coef_[MATTER]).tolist()]
        named = zip(columns.feature_names_, weights, strict=False)
        return Odds(
            round(float(model.intercept_[label] - model.intercept_[MATTER]), 2),
            {name: weight for name, weight in named if abs(weight) >= LEAST_WEIGHT},
            weights[wording.shape[1] :],
        )

    centre = [round(value, 4) for value in vectors.mean(axis=0).tolist()]
    return Classifier(odds(PRACTICE), odds(CONVERSATION), EMBEDDING_MODEL if centre else "", centre)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    found = examples(parser.parse_args().path.resolve())
    vectors = np.asarray(trained_embedder().embed(list(found)))
    sources, labels = map(np.array, zip(*found.values(), strict=True))
    rows = [features(wording) for wording in found]
    print(f"{len(rows)} remarks, {sum(labels == PRACTICE)} of them on how work is done\n")
    print(
        "| Classifier | Trained without, and tried on | Area under the ROC curve |\n|---|---|---|"
    )
    signs = [{name: part for name, part in row.items() if name.startswith("<")} for row in rows]
    classifiers = {
        "words": train(rows, vectors[:, :0], labels, sources),
        "meaning": train(signs, vectors, labels, sources),
    }
    stored = {name: asdict(classifier) for name, classifier in classifiers.items()}
    WEIGHTS.write_text(json.dumps(stored, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
