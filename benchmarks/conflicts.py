"""How pairs of statements are judged, against their labels.

    python -m benchmarks.conflicts [--part test|tuning] [--no-model] [--nli NAME] [--errors]

Errors are listed for the tuning part alone, so that the test part stays one.
"""

import argparse
from collections import Counter

from benchmarks.train_practice import DATA, trained_embedder
from mind_tui.domain.meaning import Relation
from mind_tui.language.comparison.judge import DEFAULT_NLI_MODEL, judge_pairs
from mind_tui.language.comparison.relations import relate
from mind_tui.language.lexicon import read_sections


def labelled_pairs(part: str) -> dict[tuple[str, str], Relation]:
    return {
        (first, second): Relation(label)
        for label, lines in read_sections(DATA / f"pairs-{part}.txt").items()
        for first, _, second in (line.partition(" | ") for line in lines)
    }


def report(models: str, labels: list[Relation], answers: list[Relation]) -> None:
    counts, totals = Counter(zip(labels, answers, strict=True)), Counter(labels)
    for label in (Relation.CONFLICT, Relation.REPEAT, Relation.UNRELATED):
        cells = (
            f"{counts[label, answer]} ({counts[label, answer] / totals[label]:.1%})"
            for answer in (Relation.CONFLICT, Relation.REPEAT, Relation.UNRELATED)
        )
        print(f"| {models} | {totals[label]} {label} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nli", default=DEFAULT_NLI_MODEL)
    parser.add_argument("--part", choices=("test", "tuning"), default="test")
    parser.add_argument("--no-model", action="store_true")
    parser.add_argument("--errors", action="store_true")
    options = parser.parse_args()
    if options.errors and options.part == "test":
        parser.error("--errors needs --part tuning")
    labelled = labelled_pairs(options.part)
    pairs, labels = list(labelled), list(labelled.values())
    print("| Models | Labelled | Called conflict | Called repeat | Called unrelated |")
    print("|---|---|---|---|---|")
    answers = [relate(*pair) for pair in pairs]
    report("no", labels, answers)
    if not options.no_model:
        judgement = judge_pairs(pairs, trained_embedder(), options.nli)
        if judgement.problem:
            raise SystemExit(judgement.problem)
        answers = judgement.relations
        report("yes", labels, answers)
    if options.errors:
        for pair, label, answer in zip(pairs, labels, answers, strict=True):
            if label is not answer:
                print(f"{label} called {answer}: {' | '.join(pair)}")


if __name__ == "__main__":
    main()
