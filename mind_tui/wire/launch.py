"""Starting the daemon, at most once for a home.

The starter takes the home's lock and hands it to the child, so a crowd of hooks spawns one process,
and the kernel frees the lock however that process ends.
"""

import fcntl
import os
import subprocess
import sys

from mind_tui.home import make_private
from mind_tui.wire.client import SWITCHES

LOCK = "daemon.lock"
LOCK_HANDED = "--lock="
"""Tells a spawned daemon that it has the lock, as the descriptor that follows."""
MODULE = "mind_tui.daemon"
_PERSONAL = {*SWITCHES, "MIND_ACTOR"}
"""These describe the process that happened to start the daemon, not the daemon."""


def take_lock(home: str) -> int | None:
    """A descriptor that holds the home's daemon lock, or None when another process holds it."""
    make_private(home)
    descriptor = os.open(os.path.join(home, LOCK), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    os.ftruncate(descriptor, 0)
    return descriptor


def sign_lock(descriptor: int, pid: int) -> None:
    os.pwrite(descriptor, b"%d\n" % pid, 0)


def lock_holder(home: str) -> int | None:
    """The process id of the daemon, whether or not it answers."""
    try:
        with open(os.path.join(home, LOCK), "rb") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return int(lock.read(20))
    except (OSError, ValueError):
        pass
    return None


def spawn(home: str, *flags: str) -> subprocess.Popen[bytes] | None:
    """Start the daemon without waiting for it. None when one is running or starting."""
    lock = take_lock(home)
    if lock is None:
        return None
    try:
        environment = {k: v for k, v in os.environ.items() if k not in _PERSONAL}
        child = subprocess.Popen(
            # -P keeps the user's repository, where hooks run, from supplying modules.
            [sys.executable, "-P", "-m", MODULE, home, f"{LOCK_HANDED}{lock}", *flags],
            # glibc would keep a heap for each thread, and these threads take turns anyway.
            env={"MALLOC_ARENA_MAX": "1", **environment, "MIND_HOME": home},
            pass_fds=[lock],
            # A client waits until every holder of the hook's pipes has closed them.
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        sign_lock(lock, child.pid)
        return child
    finally:
        os.close(lock)
