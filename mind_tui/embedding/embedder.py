"""An embedder in this process that never makes its caller wait for the model."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from mind_tui.embedding import runtimes
from mind_tui.embedding.model_cache import DOWNLOADED, WITNESS, CachedModel, Manifest
from mind_tui.embedding.runtimes import OPT_OUTS
from mind_tui.errors import MindError

if TYPE_CHECKING:  # numpy costs a hook 100 ms
    from mind_tui.embedding.encoders import Vectors

READY = "ready"
RETRY_AFTER = 600.0
"""Seconds before a long-lived process tries again: the network may have come back."""
LONGEST_COMPILE = 3600.0


class LocalEmbedder:
    """Downloads, compiles and loads a model on a thread of its own, starting at first use."""

    def __init__(self, configured: str) -> None:
        self.model = CachedModel.of(configured)
        self._encode: Callable[[Sequence[str]], Vectors] | None = None
        self._failure: tuple[float, str] | None = None
        self._loader: threading.Thread | None = None
        self._starting = threading.Lock()

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def state(self) -> str:
        if self._encode is not None:
            return READY
        if self._failure is not None:
            return f"model unavailable: {self._failure[1]}"
        return (self.model.manifest() is None and self.model.progress()) or "model loading"

    def embed(self, texts: Sequence[str]) -> "Vectors | None":
        if self._encode is None:
            self.start()
            return None
        return self._encode(texts) if texts else self._encode([""])[:0]

    def start(self) -> threading.Thread:
        with self._starting:
            due = self._failure is not None and time.monotonic() - self._failure[0] > RETRY_AFTER
            if self._loader is None or due:
                self._failure = None
                self._loader = threading.Thread(target=self._load, name="model", daemon=True)
                self._loader.start()
            return self._loader

    def wait(self, progress: Callable[[str], None] | None = None) -> bool:
        """Block until the model answers or has failed, passing on each state and then ""."""
        loader, told = self.start(), ""
        while loader.is_alive():
            if progress is not None and (state := self.state) != told:
                progress(told := state)
            loader.join(0.2)
        if progress is not None and told:
            progress("")
        return self._encode is not None

    def _load(self) -> None:
        try:
            if os.path.isabs(self.model.source) and not os.path.isdir(self.model.source):
                raise MindError(f"{self.model.source} is not a folder")
            if absent := absence(self.model):
                raise MindError(absent)
            found = self.model.manifest()
            if not (runtimes.can_run_compiled() if found else runtimes.can_compile()):
                found = Manifest(0, fallback="no runtime")  # not kept: the cache is shared
            try:
                self._encode = self._open(found or self._compile())
            except Exception:  # the runtimes raise bare exceptions on a damaged file
                if found is None or found.fallback is not None or not runtimes.can_compile():
                    raise
                self.model.discard()
                self._encode = self._open(self._compile())
        except Exception as error:  # whatever went wrong, text search must go on answering
            self._failure = (time.monotonic(), str(error).strip().partition("\n")[0][:200])

    def _open(self, manifest: Manifest) -> "Callable[[Sequence[str]], Vectors]":
        from mind_tui.embedding.encoders import CompiledEncoder, TorchEncoder

        encode = (
            CompiledEncoder(self.model, manifest.prompt)
            if manifest.fallback is None
            else TorchEncoder(self.model.source)
        )
        vector = encode([WITNESS])[0]
        if manifest.witness is not None and not (vector * manifest.witness).sum() > 0.9:
            raise MindError("its compiled files are damaged")
        return encode

    def _compile(self) -> Manifest:
        # -P and the root folder keep the user's repository from supplying modules or the model.
        child = subprocess.run(
            [sys.executable, "-P", "-m", "mind_tui.embedding.compiler", self.model.source],
            cwd=os.path.abspath(os.sep),
            env={**os.environ, **OPT_OUTS},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=LONGEST_COMPILE,
            check=False,
        )
        manifest = self.model.manifest()
        if manifest is None and self.model.progress().startswith(DOWNLOADED):
            return Manifest(0, fallback="the compiler was killed")  # not kept: next time may do
        if manifest is None:
            said = child.stdout.decode(errors="replace").strip().rpartition("\n")[2]
            raise MindError(said or f"the compiler exited with status {child.returncode}")
        return manifest


def load_embedder(
    name: str, wait: bool = False, progress: Callable[[str], None] | None = None
) -> LocalEmbedder:
    """Start loading a sentence-transformers model or folder. A failure shows in `.state`."""
    embedder = LocalEmbedder(name)
    embedder.start()
    if wait:
        embedder.wait(progress)
    return embedder


def is_compiled(name: str) -> bool:
    """Whether the model would load in a second or two, with no download and no torch."""
    manifest = CachedModel.of(name).manifest()
    return manifest is not None and manifest.fallback is None and runtimes.can_run_compiled()


def absence(model: CachedModel) -> str | None:
    """Why nothing that is installed can serve the model."""
    usable = runtimes.can_run_original() or is_compiled(model.source)
    return None if usable else runtimes.why_absent()
