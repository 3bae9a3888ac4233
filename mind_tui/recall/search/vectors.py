"""Stored vectors held in memory, one partition at a time, and kept current from the store's log.

This is the only part of recall that imports numpy.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mind_tui.store.vectors import Edition, VectorChange, VectorLog

Vector = NDArray[np.float32]

_BLOCK = 256
"""Rows widened at once, few enough to stay in the processor's cache."""
USUAL_BASELINE = 0.05
"""Recall's thresholds suit a model that gives unrelated texts about this cosine. Some give 0.75,
so theirs are stretched to the same range."""


def pack(vectors: NDArray[np.float32]) -> list[bytes]:
    """One signed byte a dimension, scaled to fill the range. Only the direction matters."""
    peaks = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12)
    return [row.tobytes() for row in np.rint(vectors * (127 / peaks)).astype(np.int8)]


def _signs(vectors: NDArray[Any]) -> NDArray[np.uint64]:
    bits = np.packbits(vectors > 0, axis=1)
    if spare := -bits.shape[1] % 8:
        bits = np.pad(bits, ((0, 0), (0, spare)))
    return np.ascontiguousarray(bits).view(np.uint64)


class _Partition:
    def __init__(self, width: int) -> None:
        self.read_to = 0
        self._rows: dict[int, int] = {}
        self._keys = np.empty(0, np.int64)
        self._values = np.empty((0, width), np.int8)
        self._scales = np.empty(0, np.float32)
        self._signs = np.empty((-(-width // 64), 0), np.uint64)  # word by word, for a flat scan

    def apply(self, changes: Sequence[VectorChange]) -> None:
        width = self._values.shape[1]
        for change in changes:
            self._remove(change.key)
        added = [(c.key, c.vector) for c in changes if c.vector and len(c.vector) == width]
        self.read_to = changes[-1].id
        start, end = len(self._rows), len(self._rows) + len(added)
        if end > len(self._keys):
            self._grow(end + end // 4)
        values = np.frombuffer(b"".join(blob for _, blob in added), np.int8).reshape(-1, width)
        self._values[start:end] = values
        lengths = np.linalg.norm(values.astype(np.float32), axis=1)
        self._scales[start:end] = 1 / np.maximum(lengths, 1)
        self._signs[:, start:end] = _signs(values).T
        self._keys[start:end] = [key for key, _ in added]
        self._rows.update((key, row) for row, (key, _) in enumerate(added, start))

    def nearest(self, query: Vector, count: int, rescored: int) -> list[tuple[float, int]]:
        """Narrow by how many signs agree, then take true cosines of what is left."""
        size = len(self._rows)
        if size <= rescored:
            rows = np.arange(size)
        else:
            differing = np.zeros(size, np.uint16)
            for word, column in zip(_signs(query[None])[0], self._signs, strict=True):
                differing += np.bitwise_count(column[:size] ^ word)
            edge = np.searchsorted(np.bincount(differing).cumsum(), rescored)
            rows = np.flatnonzero(differing <= edge)
            if len(rows) > 2 * rescored:  # a flood of like vectors, all at the edge
                rows = rows[np.argpartition(differing[rows], rescored)[:rescored]]
        cosines = self._cosines(query, rows)
        best = np.argsort(-cosines, kind="stable")[:count]
        return list(zip(cosines[best].tolist(), self._keys[rows[best]].tolist(), strict=True))

    def cosines(self, query: Vector, keys: Iterable[int]) -> dict[int, float]:
        held = [key for key in keys if key in self._rows]
        rows = np.array([self._rows[key] for key in held], np.int64)
        return dict(zip(held, self._cosines(query, rows).tolist(), strict=True))

    def _cosines(self, query: Vector, rows: NDArray[Any]) -> Vector:
        # einsum, because BLAS would wake a pool of spinning threads for a millisecond's work.
        cosines: Vector = self._scales[rows]
        for start in range(0, len(rows), _BLOCK):
            block = self._values[rows[start : start + _BLOCK]].astype(np.float32)
            cosines[start : start + _BLOCK] *= np.einsum("ij,j->i", block, query)
        return cosines

    def _remove(self, key: int) -> None:
        row = self._rows.pop(key, None)
        last = len(self._rows)
        if row is not None and row != last:
            for array in (self._keys, self._values, self._scales, self._signs.T):
                array[row] = array[last]
            self._rows[int(self._keys[row])] = row

    def _grow(self, capacity: int) -> None:
        def grown(old: NDArray[Any]) -> NDArray[Any]:
            new = np.empty((capacity, *old.shape[1:]), old.dtype)
            new[: len(old)] = old
            return new

        self._keys, self._values = grown(self._keys), grown(self._values)
        self._scales = grown(self._scales)
        self._signs = np.ascontiguousarray(grown(self._signs.T).T)


class VectorCache:
    """Reads only the partitions asked for, and of those only what changed since the last query."""

    def __init__(self, log: VectorLog) -> None:
        self._log = log
        self._partitions: dict[int, _Partition] = {}
        self._edition: tuple[Edition, int] | None = None
        self._baseline = 0.0

    def refresh(self, partitions: Iterable[int], width: int) -> None:
        edition = self._log.edition()
        self._baseline = max(0.0, min(0.95, edition.baseline - USUAL_BASELINE))
        if self._edition != (edition, width):
            self._edition, self._partitions = (edition, width), {}
        for number in partitions:
            partition = self._partitions.get(number) or self._partitions.setdefault(
                number, _Partition(width)
            )
            while changes := self._log.since(number, partition.read_to):
                partition.apply(changes)

    def nearest(
        self, query: Vector, partitions: Iterable[int], count: int, rescored: int
    ) -> list[tuple[float, int]]:
        """Cosines and keys, the closest first."""
        found = [
            pair
            for partition in partitions
            for pair in self._partitions[partition].nearest(query, count, rescored)
        ]
        return [(self._scaled(c), key) for c, key in sorted(found, reverse=True)[:count]]

    def cosines(self, query: Vector, partition: int, keys: Iterable[int]) -> dict[int, float]:
        found = self._partitions[partition].cosines(query, keys)
        return {key: self._scaled(cosine) for key, cosine in found.items()}

    def _scaled(self, cosine: float) -> float:
        return (cosine - self._baseline) / (1 - self._baseline)
