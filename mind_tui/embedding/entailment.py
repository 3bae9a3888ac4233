"""Ask a natural-language-inference cross-encoder about pairs of statements.

torch takes most of a gigabyte and never gives it back, so the model lives in a child process
that answers one batch and exits. This module is both sides of that exchange.
"""

import json
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from mind_tui.embedding.model_cache import CachedModel
from mind_tui.embedding.runtimes import OPT_OUTS
from mind_tui.errors import MindError
from mind_tui.shell import processes

LONGEST_RUN = 900.0
"""Seconds, with room for the first download."""
LONGEST_TOKENS = 192


@dataclass(frozen=True, slots=True)
class Inference:
    """Each is the lower of the two probabilities from reading the pair both ways round."""

    contradiction: float
    entailment: float


def infer(pairs: Sequence[tuple[str, str]], model: str) -> list[Inference]:
    # -P and the root folder keep the user's repository from supplying modules or the model.
    finished = processes.run(
        [sys.executable, "-P", "-m", __spec__.name, CachedModel.of(model).source],
        cwd=os.path.abspath(os.sep),
        timeout=LONGEST_RUN,
        stdin=json.dumps(pairs),
        # One thread: this is background work, and OpenMP spins when cores are shared.
        env={**OPT_OUTS, "OMP_NUM_THREADS": "1"},
        output_limit=processes.OUTPUT_LIMIT + 32 * len(pairs),
        keep_stderr=False,
    )
    answer = finished.output.strip().rpartition("\n")[2]
    if not finished.passed:
        raise MindError(f"NLI model {model} is unavailable: {answer or finished.ending}")
    return [Inference(*scores) for scores in json.loads(answer)]


def _score(pairs: list[list[str]], model: str) -> list[list[float]]:
    if os.path.isabs(model) and not os.path.isdir(model):
        raise FileNotFoundError("no such folder")
    from sentence_transformers import CrossEncoder

    encoder = CrossEncoder(model, device="cpu", max_length=LONGEST_TOKENS)
    encoder.model.float()  # some are published in half precision, which crawls on a CPU
    labels = {name.lower(): at for at, name in encoder.model.config.id2label.items()}
    if not {"contradiction", "entailment"} <= labels.keys():
        raise ValueError("it has no `contradiction` and `entailment` labels")
    readable = [[text.encode(errors="replace").decode() for text in pair] for pair in pairs]
    wanted = [labels["contradiction"], labels["entailment"]]

    def read(batch: list[list[str]]) -> list[list[float]]:
        if not batch:
            return []
        return list(encoder.predict(batch, batch_size=16, apply_softmax=True)[:, wanted].tolist())

    scores = read(readable)
    # The lower of the two readings counts, so a low first one needs no second.
    telling = [at for at, row in enumerate(scores) if max(row) > 0.5]
    for at, back in zip(telling, read([readable[at][::-1] for at in telling]), strict=True):
        scores[at] = list(map(min, scores[at], back))
    return [[round(score, 4) for score in row] for row in scores]


def main(model: str) -> int:
    try:
        print(json.dumps(_score(json.load(sys.stdin), model)))
    except Exception as error:  # the parent reports the cause; a traceback would help nobody
        print((str(error).strip().splitlines() or [type(error).__name__])[0][:200])
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
