"""The two ways to run an embedding model: compiled, or by sentence-transformers on torch."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mind_tui.embedding import runtimes
from mind_tui.embedding.model_cache import CachedModel

Vectors = NDArray[np.float32]

LONGEST_TEXT = 2000
"""In characters. Models stop reading sooner, and tokenising the rest would be wasted."""
BATCH_TOKENS = 1024
"""Bounds both the runtime's working memory and the time that a query can wait behind a batch."""


class CompiledEncoder:
    """The int8 graph, run by onnxruntime. Imports neither torch nor transformers."""

    def __init__(self, model: CachedModel, prompt: str = "") -> None:
        runtimes.opt_out()
        import onnxruntime

        from mind_tui.embedding.tokenizer import load_tokenizer

        self._prompt = prompt
        self._tokenize = load_tokenizer(model.tokenizer)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        # Planned reuse keeps buffers alive for longer than the arena alone does: 20 MB more.
        options.enable_mem_reuse = False
        options.intra_op_num_threads = max(1, min(4, (os.cpu_count() or 2) // 2))
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            str(model.graph), options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, texts: Sequence[str]) -> Vectors:
        by_length: dict[int, list[tuple[int, list[int]]]] = {}
        for place, text in enumerate(texts):
            ids = self._tokenize(self._prompt + _readable(text))
            by_length.setdefault(len(ids), []).append((place, ids))
        rows: dict[int, Vectors] = {}
        # Texts of one length need no padding, which would cost time and blur the int8 ranges.
        for length, group in by_length.items():
            step = max(1, BATCH_TOKENS // max(1, length))
            for start in range(0, len(group), step):
                places, batch = zip(*group[start : start + step], strict=True)
                output = self._session.run(None, {"ids": np.array(batch, dtype=np.int64)})[0]
                rows.update(zip(places, output, strict=True))
        return _unit(np.array([rows[place] for place in range(len(texts))]))


class TorchEncoder:
    """The original model: slow to import and large, but it runs anything."""

    def __init__(self, source: str) -> None:
        runtimes.opt_out()
        from sentence_transformers import SentenceTransformer

        self.model: Any = SentenceTransformer(source, device="cpu")

    def __call__(self, texts: Sequence[str]) -> Vectors:
        readable = [_readable(text) for text in texts]
        return _unit(self.model.encode(readable, show_progress_bar=False))


def _readable(text: str) -> str:
    return text[:LONGEST_TEXT].encode(errors="replace").decode()  # tokenizers reject surrogates


def _unit(rows: NDArray[Any]) -> Vectors:
    lengths = np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    return np.asarray(rows / lengths, dtype=np.float32)
