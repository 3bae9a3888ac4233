"""`python -m mind_tui.daemon HOME [--warm] [--text-only] [--stay]`: the daemon's process."""

import logging
import logging.handlers
import os
import signal
import sys
import threading

from mind_tui.redaction import redact
from mind_tui.wire import launch
from mind_tui.wire.control import log_path

LOG_SIZE = 256 * 1024
RESTART = 75
"""The exit status that makes a service manager start the upgraded daemon."""

log = logging.getLogger("mind_tui")


class _Redacting(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record)[-8000:])


def main(home: str, *flags: str) -> int:
    home = os.path.abspath(home)
    os.umask(0o077)
    os.chdir(os.sep)  # not the repository of whichever hook started it
    if not _hold_lock(home, flags):
        print(f"A daemon is already running for {home}.", file=sys.stderr)
        return 1
    _open_log(home)
    # A request gives up the interpreter's lock at each query, and by default would then wait 5 ms
    # for background work to hand it back.
    sys.setswitchinterval(0.0002)
    try:
        from mind_tui.daemon.service import Daemon, StopReason

        daemon = Daemon(home, models="--text-only" not in flags, stays="--stay" in flags)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: threading.Thread(target=daemon.stop).start())
        log.info("Started as process %d.", os.getpid())
        ending = daemon.serve(load_model="--warm" in flags)
    except Exception:
        log.exception("The daemon failed.")
        return 1
    log.info("Left: %s.", ending)
    return 0 if ending in (StopReason.STOPPED, StopReason.IDLE) else RESTART


def _hold_lock(home: str, flags: tuple[str, ...]) -> bool:
    handed = [flag for flag in flags if flag.startswith(launch.LOCK_HANDED)]
    lock = int(handed[0].removeprefix(launch.LOCK_HANDED)) if handed else launch.take_lock(home)
    if lock is None or not os.fstat(lock).st_nlink:  # the latter: the home has just been removed
        return False
    os.set_inheritable(lock, False)
    launch.sign_lock(lock, os.getpid())
    return True


def _open_log(home: str) -> None:
    path = log_path(home)
    path.parent.mkdir(exist_ok=True)
    handler = logging.handlers.RotatingFileHandler(
        path, maxBytes=LOG_SIZE, backupCount=1, encoding="utf-8", errors="replace"
    )
    handler.setFormatter(_Redacting("%(asctime)s %(levelname)s %(message)s"))
    logging.raiseExceptions = False  # a full disk must not end the daemon
    log.addHandler(handler)
    log.setLevel(logging.INFO)


if __name__ == "__main__":
    # No teardown: a background job may be mid-step, and its transaction simply rolls back.
    os._exit(main(*sys.argv[1:]))
