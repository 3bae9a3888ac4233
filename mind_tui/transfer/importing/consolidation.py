"""An import's share of the background work: making cards while it reads, then indexing."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from mind_tui.background import step
from mind_tui.config import Config
from mind_tui.domain.meaning import Embedder
from mind_tui.embedding.embedder import is_compiled, load_embedder
from mind_tui.learning.copied_text import ENOUGH_SESSIONS
from mind_tui.mind import Mind
from mind_tui.store.vectors import VectorLog
from mind_tui.store.write_lock import WriteThrottle
from mind_tui.wire.embedder import DaemonEmbedder

if TYPE_CHECKING:
    from mind_tui.embedding.encoders import Vectors

_STARTING = ("model loading", "daemon not answering")
_MOST_KEPT = 10_000


FEW_VECTORS = 200
"""So many take a second or two, and are not worth leaving to anyone."""
_EARLY_TIMEOUT = 4.0
"""Seconds from the start in which the first cards may wait for the model."""
_LAST_TIMEOUT = 20.0


class ImportEmbedder:
    """The model while a person waits: no text is embedded twice, and no core is left idle."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._kept: dict[str, Vectors] = {}

    @property
    def name(self) -> str:
        return self._embedder.name

    @property
    def state(self) -> str:
        return self._embedder.state

    def embed(self, texts: Sequence[str]) -> "Vectors | None":
        import numpy as np

        if not texts:
            return self._embedder.embed(texts)
        if len(self._kept) > _MOST_KEPT:
            self._kept.clear()
        new = sorted({text for text in texts if text not in self._kept}, key=lambda t: (len(t), t))
        halves = [half for half in (new[::2], new[1::2]) if half]  # one call uses half the cores
        with ThreadPoolExecutor(2) as pool:
            for half, vectors in zip(halves, pool.map(self._embedder.embed, halves), strict=True):
                if vectors is None:
                    return None
                self._kept.update(zip(half, vectors, strict=True))
        return np.stack([self._kept[text] for text in texts])


def embedder_for_import(config: Config) -> Embedder | None:
    """The daemon's, since a second copy would take more memory than any file does.

    It is returned at once, and loads while the first files are read.
    """
    if not config.semantic:
        return None
    if not config.daemon:
        return ImportEmbedder(load_embedder(config.model)) if is_compiled(config.model) else None
    served = DaemonEmbedder(config.home, config.model)
    _ = served.state  # asking starts the daemon
    return ImportEmbedder(served)


def is_moments_away(embedder: Embedder | None, config: Config) -> bool:
    """Nobody waits for a download."""
    return embedder is not None and embedder.state in _STARTING and is_compiled(config.model)


class Consolidation:
    """`tick` is called between steps, and may raise to stop."""

    def __init__(self, mind: Mind) -> None:
        self._mind = mind
        self._started = time.monotonic()
        self._sessions = 0
        # A template in every session is known by then, and so raises no card.
        self._next_round = ENOUGH_SESSIONS

    def after_session(self, tick: Callable[[], None]) -> None:
        """Learn whenever what has been read has doubled, so passes over all of it stay few."""
        self._sessions += 1
        if self._sessions == self._next_round:
            self._next_round *= 2
            self._learn(self._started + _EARLY_TIMEOUT, tick)

    def finish(self, tick: Callable[[], None]) -> None:
        mind = self._mind
        self._learn(time.monotonic() + _LAST_TIMEOUT, tick)
        _repeat(lambda: step(mind, vectors=False, comparisons=False), tick)
        vectors = VectorLog(mind.store)
        _repeat(lambda: vectors.backlog() <= FEW_VECTORS and mind.recall.work(), tick)

    def _learn(self, model_deadline: float, tick: Callable[[], None]) -> None:
        mind = self._mind
        while is_moments_away(mind.embedder, mind.config) and time.monotonic() < model_deadline:
            tick()
            time.sleep(0.1)
        _repeat(lambda: mind.learner.pending() and mind.learner.work(), tick)


def _repeat(work: Callable[[], int], tick: Callable[[], None]) -> None:
    throttle = WriteThrottle()
    tick()
    while work():
        throttle.pause_if_due()
        tick()
