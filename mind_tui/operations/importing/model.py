"""The model for an import, kept out of the importing process where that is possible."""

import time

from mind_tui.config import Config
from mind_tui.domain.meaning import Embedder
from mind_tui.language.embedding import is_compiled
from mind_tui.operations.models import choose_embedder
from mind_tui.wire.embedder import DaemonEmbedder

_PATIENCE = 20.0
_STARTING = ("model loading", "daemon not answering")


def embedder_for_import(config: Config) -> Embedder | None:
    """The daemon's, since a second copy would take more memory than any file does."""
    if not (config.semantic and config.daemon):
        return choose_embedder(config)
    served = DaemonEmbedder(config.home, config.model)
    deadline = time.monotonic() + (_PATIENCE if is_compiled(config.model) else 0)
    while served.state in _STARTING and time.monotonic() < deadline:
        time.sleep(0.1)
    return served
