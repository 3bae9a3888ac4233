"""The daemon's child that holds the embedding model.

Loading a model keeps the interpreter's lock for seconds, and no hook may wait for that. This
process reports its state on stdout, listens once the model answers, and ends when its stdin closes.
"""

import os
import signal
import sys
import threading

from mind_tui.daemon.listener import Listener, WireRequest
from mind_tui.embedding.embedder import READY, LocalEmbedder
from mind_tui.errors import MindError
from mind_tui.wire import frames
from mind_tui.wire.client import MODEL_SOCKET


def main(home: str, configured: str) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # The states get a descriptor of their own, since libraries print to stdout.
    states = os.fdopen(os.dup(1), "w", buffering=1, encoding="utf-8", errors="replace")
    os.dup2(2, 1)
    embedder = LocalEmbedder(configured)

    def embed(request: WireRequest) -> list[bytes]:
        name, *texts = map(frames.decode, request.arguments)
        if name != embedder.name:
            raise MindError(f"The daemon serves {embedder.name}, not {name}.")
        vectors = embedder.embed(texts)
        assert vectors is not None
        return [b"%d" % vectors.shape[1], vectors.astype("float32").tobytes()]

    def tell(state: str) -> None:
        if state != READY:  # not before the socket listens
            print(state, file=states)

    if not embedder.wait(tell):
        tell(embedder.state)
        return
    Listener(os.path.join(home, MODEL_SOCKET), {"embed": embed})
    print(READY, file=states)
    threading.Event().wait()


def _end_with_parent() -> None:
    while os.read(0, 1):
        pass
    # The daemon made this process the leader of a group, which takes in a running compiler.
    if os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
