"""Text to a model's token ids.

`tokenizers` holds a multilingual Unigram vocabulary as a trie of hash maps: 290 MB and most of a
second to load. A plain dictionary gives the same ids from a tenth of that, so for such models the
library only normalises and splits the text, and the best path through each word is found here.
"""

import json
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

UNKNOWN_PENALTY = 10.0
"""As in SentencePiece: an unknown character scores this much below the rarest piece."""


class Unigram:
    def __init__(self, saved: dict[str, Any]) -> None:
        self._shell = Tokenizer.from_str(saved["shell"])
        self._ids = {piece: number for number, piece in enumerate(saved["pieces"])}
        self._scores: list[float] = saved["scores"]
        self._longest = max(map(len, self._ids))
        self._unknown: int = saved["unknown"]
        self._unknown_score = min(self._scores) - UNKNOWN_PENALTY
        self._first, self._last = saved["ends"]
        self._room: int = saved["limit"] - 2
        self._cut = lru_cache(maxsize=20_000)(self._best_path)

    def __call__(self, text: str) -> list[int]:
        if self._shell.normalizer is not None:
            text = self._shell.normalizer.normalize_str(text)
        ids: list[int] = []
        for word, _ in self._shell.pre_tokenizer.pre_tokenize_str(text):
            ids += self._cut(word)
            if len(ids) >= self._room:
                break
        return [self._first, *ids[: self._room], self._last]

    def _best_path(self, word: str) -> tuple[int, ...]:
        best = [(0.0, 0, 0)]  # for each length of prefix: score, where its last piece starts, id
        for end in range(1, len(word) + 1):
            choice = (float("-inf"), 0, 0)
            for start in range(max(0, end - self._longest), end):
                piece = self._ids.get(word[start:end])
                if piece is not None:
                    score = best[start][0] + self._scores[piece]
                elif start == end - 1:
                    piece, score = self._unknown, best[start][0] + self._unknown_score
                else:
                    continue
                if score > choice[0]:
                    choice = (score, start, piece)
            best.append(choice)
        path: list[int] = []
        end = len(word)
        while end:
            _, end, piece = best[end]
            if piece != self._unknown or path[-1:] != [piece]:  # unknown neighbours fuse
                path.append(piece)
        return tuple(reversed(path))


def save_tokenizer(tokenizer: Any, path: Path, probes: tuple[str, ...]) -> None:
    """Write the light form if it gives the original's ids on every probe, else the original."""
    whole = json.loads(tokenizer.to_str())
    model, ends = whole["model"], tokenizer.encode("").ids
    saved: dict[str, Any] = {"whole": tokenizer.to_str()}
    if model["type"] == "Unigram" and whole["pre_tokenizer"] and len(ends) == 2:
        empty = {"type": "WordLevel", "vocab": {}, "unk_token": ""}
        shell: dict[str, Any] = {
            **whole,
            "model": empty,
            "added_tokens": [],
            "post_processor": None,
        }
        light = {
            "shell": json.dumps(shell),
            "pieces": [piece for piece, _ in model["vocab"]],
            "scores": [score for _, score in model["vocab"]],
            "unknown": model["unk_id"],
            "ends": ends,
            "limit": whole["truncation"]["max_length"],
        }
        cut = Unigram(light)
        if all(cut(probe) == tokenizer.encode(probe).ids for probe in probes):
            saved = light
    path.write_text(json.dumps(saved, ensure_ascii=False), encoding="utf-8")


def load_tokenizer(path: Path) -> Callable[[str], list[int]]:
    saved = json.loads(path.read_bytes())
    if "whole" not in saved:
        return Unigram(saved)
    tokenizer = Tokenizer.from_str(saved["whole"])
    return lambda text: list(tokenizer.encode(text).ids)
