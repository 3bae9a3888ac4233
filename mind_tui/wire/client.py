"""Asking the daemon.

A request is `[version, verb, argument...]`; an answer is `[OK, result...]`, `[FAILED, message]` or
`[OUTDATED]`. Every version must keep that much, so that an old daemon can be told to go.
"""

import os

from mind_tui import __version__
from mind_tui.errors import MindError
from mind_tui.wire import frames

SOCKET = "daemon.sock"
MODEL_SOCKET = "model.sock"
OK, FAILED, OUTDATED = b"ok", b"failed", b"outdated"
SWITCHES = ("MIND_CAPTURE", "MIND_INJECT", "MIND_SEMANTIC", "MIND_DAEMON")
TRIAL = "MIND_HOOK_TRIAL"
"""Set by the doctor: the hook is to say what it read, and keep nothing."""
MOVERS = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME")
"""These move a client's own folder. The daemon is told them, since it serves every client."""


class Unreachable(MindError):
    """The daemon gave no answer, so the caller does the work itself."""


class NotRunning(Unreachable):
    """Nothing listens, or what did was from before an upgrade and is leaving."""


def ask(
    home: str, verb: str, *arguments: bytes, timeout: float, socket: str = SOCKET
) -> list[bytes]:
    request = [__version__.encode(), verb.encode(), *arguments]
    try:
        status, *results = frames.exchange(os.path.join(home, socket), request, timeout)
    except (FileNotFoundError, NotADirectoryError, ConnectionRefusedError):
        raise NotRunning("The daemon is not running.") from None
    except (TimeoutError, BlockingIOError):  # the latter: its queue of connections is full
        raise Unreachable(f"The daemon did not answer within {timeout:.2g} s.") from None
    except OSError as error:
        raise Unreachable(f"The daemon gave no answer: {error.strerror or error}.") from None
    if status == OUTDATED:
        raise NotRunning("The daemon was from another version of Mind and is leaving.")
    if status != OK:
        raise MindError(frames.decode(b" ".join(results)))
    return results


def pack_switches() -> bytes:
    """This process's switches, which the daemon applies to the request in place of its own."""
    names = (name for name in SWITCHES if name in os.environ)
    return frames.encode("\0".join(f"{name}={os.environ[name]}" for name in names))


def unpack_switches(field: bytes) -> dict[str, str]:
    pairs = (entry.partition("=") for entry in frames.decode(field).split("\0") if entry)
    return {name: value for name, _, value in pairs}
