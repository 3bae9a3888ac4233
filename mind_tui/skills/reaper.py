"""`python reaper.py COMMAND` runs a shell command and then ends everything that it started.

Clients run their tools in sessions of their own, which killing a process group misses. On Linux a
subreaper inherits such processes and so can end them. This file is a script, with standard
library imports only, so that it starts in milliseconds.
"""

import contextlib
import ctypes
import os
import select
import signal
import sys

_PR_SET_CHILD_SUBREAPER = 36


def main(command: str) -> int:
    # The keeper leaves our process group and watches this pipe, so it outlives even a SIGKILL.
    watched, held = os.pipe()
    if not (keeper := os.fork()):
        os.close(held)
        os._exit(_keep(command, watched))
    signal.signal(signal.SIGTERM, lambda *_: os.write(held, b"."))
    return os.waitstatus_to_exitcode(os.waitpid(keeper, 0)[1])


def _keep(command: str, watched: int) -> int:
    os.setsid()
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    if not (shell := os.fork()):
        os.setsid()
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these; a shell must not
            signal.signal(number, signal.SIG_DFL)
        os.execv("/bin/sh", ["sh", "-c", command])
    code, pause = -signal.SIGKILL, 0.002
    while not select.select([watched], [], [], pause)[0]:
        ended, status = os.waitpid(-1, os.WNOHANG)
        if ended == shell:
            code = os.waitstatus_to_exitcode(status)
            break
        pause = min(2 * pause, 0.05)
    with contextlib.suppress(OSError):
        os.killpg(shell, signal.SIGKILL)
    with contextlib.suppress(OSError):  # until there is no child left to wait for
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                for child in _children():
                    os.kill(child, signal.SIGKILL)
                select.select([], [], [], 0.002)
    return code if code >= 0 else 128 - code


def _children() -> list[int]:
    found = []
    for entry in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else ()):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{entry}/stat", "rb") as stat:
            if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(entry))
    return found


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
