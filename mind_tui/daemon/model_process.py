"""Starting, watching and ending the process that holds the model."""

import contextlib
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from mind_tui.embedding.embedder import READY, RETRY_AFTER
from mind_tui.embedding.model_cache import CachedModel
from mind_tui.wire.client import MODEL_SOCKET
from mind_tui.wire.embedder import fetch_vectors

if TYPE_CHECKING:
    from mind_tui.embedding.encoders import Vectors

NOT_LOADED = "model not loaded"
LOADING = "model loading"
FAILURE = "model unavailable"

log = logging.getLogger(__name__)


class ModelProcess:
    """Loads nothing until a request wants the model, and never makes that request wait."""

    def __init__(self, home: str) -> None:
        self.home = home
        self.name = ""
        self.state = NOT_LOADED
        self._configured: str | None = None
        self._child: subprocess.Popen[bytes] | None = None
        self.started = 0.0
        self._retry_at = 0.0
        self._changing = threading.RLock()

    @property
    def wanted(self) -> bool:
        return self._configured is not None

    @property
    def loading(self) -> bool:
        return self._child is not None and self.state != READY

    def want(self, configured: str, *, retry: bool = False) -> None:
        with self._changing:
            resting = time.monotonic() < self._retry_at and not retry
            if configured == self._configured and (self._child is not None or resting):
                return
            self.release()
            self._configured, self.name = configured, CachedModel.of(configured).name
            self.state, self.started = LOADING, time.monotonic()
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", "mind_tui.daemon.model", self.home, configured],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )
            threading.Thread(target=self._follow, args=[self._child], daemon=True).start()

    def release(self) -> None:
        with self._changing:
            child, self._child, self._configured = self._child, None, None
            self.state = NOT_LOADED
            if child is not None:
                _end(child)
            with contextlib.suppress(OSError):
                os.unlink(os.path.join(self.home, MODEL_SOCKET))

    def _follow(self, child: "subprocess.Popen[bytes]") -> None:
        assert child.stdout is not None
        for line in child.stdout:
            state = line.decode(errors="replace").strip()
            if state == READY:
                import_module("numpy")  # now, not inside the first hook that gets a vector
                log.info("The model %s answers.", self.name)
            with self._changing:
                if child is self._child:
                    self.state = state
        status = child.wait()
        with self._changing:
            if child is not self._child:
                return
            # Worth starting again soon if it was killed while serving, but not if it cannot load.
            self._retry_at = time.monotonic() + (5 if self.state == READY else RETRY_AFTER)
            if not self.state.startswith(FAILURE):
                self.state = f"{FAILURE}: its process ended with status {status}"
            self._child = None
            log.warning("%s", self.state)


class ChildEmbedder:
    """The child's model as one thread sees it."""

    def __init__(self, model_process: ModelProcess, timeout: float) -> None:
        self._model_process = model_process
        self.timeout = timeout

    @property
    def name(self) -> str:
        return self._model_process.name

    @property
    def state(self) -> str:
        return self._model_process.state

    def embed(self, texts: Sequence[str]) -> "Vectors | None":
        if self.state != READY:
            return None
        return fetch_vectors(self._model_process.home, self.name, texts, self.timeout)


def _end(child: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()
