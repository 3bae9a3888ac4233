"""The embedding model, for a command: which process serves it, and what state it is in."""

import sys
from dataclasses import dataclass

from mind_tui.config import Config
from mind_tui.domain.meaning import Embedder
from mind_tui.errors import MindError
from mind_tui.mind import Mind


@dataclass(frozen=True, slots=True)
class ModelReport:
    name: str
    enabled: bool
    state: str
    folder: str
    dimensions: int | None
    agreement: float | None
    vectors: int
    waiting: int


def choose_embedder(config: Config, wait: bool = False) -> Embedder | None:
    """The daemon's model if it is ready, else a compiled one in this process, else none yet.

    A model that is not compiled is left to the daemon to fetch, unless the caller will `wait`.
    """
    if not config.semantic:
        return None
    from mind_tui.embedding.embedder import READY, absence, is_compiled, load_embedder
    from mind_tui.embedding.model_cache import CachedModel
    from mind_tui.wire.embedder import DaemonEmbedder

    if config.daemon and absence(CachedModel.of(config.model)):
        return load_embedder(config.model, wait=True)  # fails at once, and its state says why
    served = DaemonEmbedder(config.home, config.model, start=not wait) if config.daemon else None
    if served is not None and served.state == READY:
        return served
    if wait or is_compiled(config.model):
        return load_embedder(config.model, wait=True, progress=show_progress)
    return served


def fetch(config: Config, again: bool = False) -> None:
    from mind_tui.embedding import runtimes
    from mind_tui.embedding.embedder import READY, load_embedder
    from mind_tui.embedding.model_cache import CachedModel

    cached = CachedModel.of(config.model)
    if runtimes.can_compile() and (again or cached.is_damaged()):
        cached.discard()
    state = load_embedder(config.model, wait=True, progress=show_progress).state
    if state != READY:
        raise MindError(f"{config.model}: {state}. Search by words works without it.")


def inspect(mind: Mind) -> ModelReport:
    """Loads nothing."""
    from mind_tui.embedding import runtimes
    from mind_tui.embedding.embedder import absence
    from mind_tui.embedding.model_cache import CachedModel
    from mind_tui.store.vectors import VectorLog

    cached, log = CachedModel.of(mind.config.model), VectorLog(mind.store)
    manifest = cached.manifest()
    if absent := absence(cached):
        state = f"unavailable: {absent}"
    elif not (runtimes.can_run_compiled() if manifest else runtimes.can_compile()):
        state = "served by sentence-transformers, since onnxruntime or onnxscript is not installed"
    elif manifest is None:
        state = f"not ready; last seen: {seen}" if (seen := cached.progress()) else "not downloaded"
    elif manifest.fallback is not None:
        state = f"served by sentence-transformers, since compiling failed: {manifest.fallback}"
    else:
        state = "damaged" if cached.is_damaged() else "compiled to int8"
    stored, waiting = log.count(), log.backlog()
    if log.edition().model != cached.name:
        stored, waiting = 0, stored + waiting
    return ModelReport(
        cached.name,
        mind.config.semantic,
        state,
        str(cached.folder),
        manifest.dimensions if manifest else None,
        manifest.agreement if manifest else None,
        stored,
        waiting,
    )


def show_progress(state: str) -> None:
    """One line that is rewritten on a terminal; in a log, only the stages that take long."""
    if sys.stderr.isatty():
        print(f"\r\x1b[K{state}", end="", file=sys.stderr, flush=True)
    elif state not in ("", "ready", "model loading") and not state.endswith("MB)"):
        print(state, file=sys.stderr, flush=True)
