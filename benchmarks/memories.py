"""Corpora for the recall benchmarks, and a cache that spares embedding them twice."""

import hashlib
import json
import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mind_tui.domain.meaning import Embedder

CACHE = Path(__file__).parent.parent / ".bench"


@dataclass(frozen=True)
class Turn:
    id: str
    session: str
    opens: bool
    """Whether the conversation's first speaker said it."""
    text: str


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[str]


@dataclass(frozen=True)
class Conversation:
    name: str
    turns: list[Turn]
    questions: list[Question]


def read_locomo(data: Path) -> list[Conversation]:
    """One document a turn, as `speaker: text`, and every question that names evidence."""
    found = []
    for sample in json.loads((data / "locomo" / "conversations.json").read_bytes()):
        name, talk = sample["sample_id"], sample["conversation"]
        turns = [
            Turn(
                f"{name}/{turn['dia_id']}",
                f"{name}/{session}",
                turn["speaker"] == talk["speaker_a"],
                f"{turn['speaker']}: {turn['text']}",
            )
            for session in talk
            if re.fullmatch(r"session_\d+", session)
            for turn in talk[session]
        ]
        questions = [
            Question(qa["question"], frozenset(f"{name}/{turn}" for turn in qa["evidence"]))
            for qa in sample["qa"]
            if qa.get("evidence")
        ]
        found.append(Conversation(name, turns, questions))
    return found


def filler(data: Path, count: int) -> list[str]:
    """Distinct sentences from a seeded word chain over LoCoMo's turns and real prompts.

    They share the questions' vocabulary and its frequencies, which makes them hard distractors
    and gives the index realistically long posting lists.
    """
    sources = [turn.text for talk in read_locomo(data) for turn in talk.turns]
    for line in (data / "prompts" / "unlabelled.jsonl").read_text("utf-8").split("\n"):
        if line:
            sources.append(json.loads(line)["text"][:300])
    following = defaultdict(list)
    for text in sources:
        words = [word for word in text.split() if len(word) < 24]
        for word, after in zip(["", *words], words, strict=False):
            following[word].append(after)
    rng = random.Random(4)
    made: dict[str, None] = {}
    while len(made) < count:
        words = [""]
        for _ in range(rng.randint(8, 18)):
            words.append(rng.choice(following.get(words[-1]) or following[""]))
        made[" ".join(words[1:])] = None
    return list(made)


class Remembering:
    """The real embedder, with its answers kept on disk. For building stores, never for timing."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self.name, self.state = embedder.name, embedder.state
        width = self._fresh(["width"]).shape[1]
        self._row = np.dtype([("digest", "V16"), ("vector", "f4", width)])
        self._file = CACHE / f"vectors-{re.sub(r'[^A-Za-z0-9]+', '-', self.name)}.bin"
        CACHE.mkdir(exist_ok=True)
        rows = np.fromfile(self._file, self._row) if self._file.exists() else []
        self._known = {bytes(row["digest"]): row["vector"] for row in rows}

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        digests = [hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts]
        new = {d: text for d, text in zip(digests, texts, strict=True) if d not in self._known}
        if new:
            made = list(zip(new, self._fresh(list(new.values())), strict=True))
            self._known.update(made)
            with self._file.open("ab") as file:
                file.write(np.array(made, self._row).tobytes())
        return np.array([self._known[digest] for digest in digests], dtype=np.float32)

    def _fresh(self, texts: Sequence[str]) -> NDArray[np.float32]:
        vectors = self._embedder.embed(texts)
        if vectors is None:
            raise SystemExit(f"This benchmark needs the model: {self._embedder.state}")
        return vectors
