"""An embedder for tests: words that the table calls synonyms point the same way."""

import zlib

import numpy as np

from mind_tui.language.tokens import terms

SYNONYMS = {"senha": "password", "密码": "password", "passphras": "password", "launch": "deploy"}


class Lexicon:
    def __init__(self, name="lexicon", width=256, bias=0.0):
        self.name, self.state, self.seen = name, "ready", []
        self._width, self._bias = width, bias

    def embed(self, texts):
        if self.state != "ready":
            return None
        self.seen += texts
        rows = np.array([self._vector(text) for text in texts])
        rows = _unit(rows) + self._bias * self._direction("shared by every text")
        return _unit(rows).astype(np.float32)

    def _vector(self, text):
        meanings = [SYNONYMS.get(term, term) for term in terms(text)] or [""]
        return sum(self._direction(m) * (4 if m in SYNONYMS.values() else 1) for m in meanings)

    def _direction(self, word):
        values = np.random.default_rng(zlib.crc32(word.encode())).normal(size=self._width)
        return values / np.linalg.norm(values)


def _unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)
