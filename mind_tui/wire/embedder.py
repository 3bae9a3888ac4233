"""The daemon's warm model, lent to other processes."""

import os
import time
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from mind_tui.errors import MindError
from mind_tui.wire import client, frames, launch

if TYPE_CHECKING:  # numpy costs a hook 100 ms
    import numpy as np
    from numpy.typing import NDArray

BATCH = 256
QUICK = 0.25
"""Seconds allowed for a question that a healthy daemon answers at once."""


def fetch_vectors(
    home: str, name: str, texts: Sequence[str], timeout: float
) -> "NDArray[np.float32] | None":
    """None when the model is not there, is another one, or takes over `timeout` for a batch."""
    parts = []
    for start in range(0, max(len(texts), 1), BATCH):
        fields = [frames.encode(text) for text in (name, *texts[start : start + BATCH])]
        try:
            width, data = client.ask(
                home, "embed", *fields, timeout=timeout, socket=client.MODEL_SOCKET
            )
        except MindError:
            return None
        parts.append(data)
    import numpy as np

    return np.frombuffer(bytearray().join(parts), dtype=np.float32).reshape(-1, int(width))


class DaemonEmbedder:
    """An `Embedder` that answers None until the daemon's model is ready.

    With `start`, using it starts the daemon if there is none.
    """

    def __init__(self, home: str | os.PathLike[str], model: str, *, start: bool = True) -> None:
        self._home = os.fspath(home)
        self._model = model
        self._start = start
        self._state = (0.0, "")

    @cached_property
    def name(self) -> str:
        from mind_tui.embedding.model_cache import CachedModel

        return CachedModel.of(self._model).name

    @property
    def state(self) -> str:
        if time.monotonic() > self._state[0]:
            self._state = (time.monotonic() + 1, self._wake())
        return self._state[1]

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32] | None":
        if self.state != "ready":
            return None
        vectors = fetch_vectors(self._home, self.name, texts, 1 + 0.5 * min(len(texts), BATCH))
        if vectors is None:
            self._state = (0.0, "")
        return vectors

    def _wake(self) -> str:
        try:
            state, name = map(frames.decode, client.ask(self._home, "model", timeout=QUICK))
        except client.NotRunning:
            return self._launch() if self._start else "daemon not running"
        except MindError:
            return "daemon not answering"
        return state if state != "ready" or name == self.name else "daemon serves another model"

    def _launch(self) -> str:
        try:
            launch.spawn(self._home, "--warm")
        except OSError as error:
            return f"daemon cannot start: {error.strerror}"
        return "model loading"
