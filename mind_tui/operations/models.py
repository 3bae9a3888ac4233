"""The embedding model, for a command: which process serves it, and what state it is in."""

import sys

from mind_tui.config import Config
from mind_tui.domain.meaning import Embedder


def choose_embedder(config: Config, wait: bool = False) -> Embedder | None:
    """The daemon's model if it is ready, else a compiled one in this process, else none yet.

    A model that is not compiled is left to the daemon to fetch, unless the caller will `wait`.
    """
    if not config.semantic:
        return None
    from mind_tui.language.embedding import READY, is_compiled, load_embedder
    from mind_tui.wire.embedder import DaemonEmbedder

    served = DaemonEmbedder(config.home, config.model, start=not wait) if config.daemon else None
    if served is not None and served.state == READY:
        return served
    if is_compiled(config.model):
        return load_embedder(config.model, wait=True)
    if wait:
        return load_embedder(config.model, wait=True, progress=show_progress)
    return served


def show_progress(state: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{state}…\r", end="", file=sys.stderr, flush=True)
    elif not state.startswith("model downloading ("):  # a log needs no line for each megabyte
        print(f"{state}…", file=sys.stderr, flush=True)
