"""Whether an import is making cards. Until it ends, other processes leave the work to it."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_LOCK = "import.lock"


@contextmanager
def announced(home: Path) -> Iterator[None]:
    """The lock is shared, since imports may run side by side, and ends with its process."""
    with ExitStack() as held:
        with suppress(OSError):  # unannounced, an import is only slower
            lock = os.open(home / _LOCK, os.O_RDONLY | os.O_CREAT, 0o600)
            held.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_SH)
        yield


def is_running(home: Path) -> bool:
    try:
        with open(home / _LOCK, "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
