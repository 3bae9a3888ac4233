"""The model for an import, kept out of the importing process where that is possible."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from mind_tui.config import Config
from mind_tui.domain.meaning import Embedder
from mind_tui.language.embedding import is_compiled, load_embedder
from mind_tui.wire.embedder import DaemonEmbedder

if TYPE_CHECKING:
    from mind_tui.language.encoders import Vectors

_STARTING = ("model loading", "daemon not answering")
_MOST_KEPT = 10_000


class Hurried:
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
        return Hurried(load_embedder(config.model)) if is_compiled(config.model) else None
    served = DaemonEmbedder(config.home, config.model)
    _ = served.state  # asking starts the daemon
    return Hurried(served)


def is_moments_away(embedder: Embedder | None, config: Config) -> bool:
    """Nobody waits for a download."""
    return embedder is not None and embedder.state in _STARTING and is_compiled(config.model)
