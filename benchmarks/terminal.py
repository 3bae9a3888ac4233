"""The real console on a pseudo-terminal."""

import fcntl
import os
import pty
import re
import struct
import subprocess
import termios
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from benchmarks.sandbox import Sandbox

TIMEOUT = 280.0
_ESCAPES = re.compile(r"\x1b\[[0-9;?<>=$ ]*[A-Za-z]")


class Terminal:
    def __init__(self, box: Sandbox) -> None:
        self._keyboard, screen = pty.openpty()
        fcntl.ioctl(screen, termios.TIOCSWINSZ, struct.pack("HHHH", 36, 120, 0, 0))
        self.process = subprocess.Popen(
            ["mind"],
            cwd=box.repo,
            env=box.environment | {"TERM": "xterm-256color"},
            stdin=screen,
            stdout=screen,
            stderr=screen,
            start_new_session=True,
        )
        os.close(screen)
        self._end = time.monotonic() + TIMEOUT
        self._drawn = bytearray()
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        self._reader.join()
        os.close(self._keyboard)

    @property
    def text(self) -> str:
        """All that it has ever drawn."""
        return _ESCAPES.sub("", bytes(self._drawn).decode(errors="replace"))

    @property
    def accepted(self) -> set[str]:
        """The ids whose acceptance it has confirmed."""
        return set(re.findall(r"Accepted (b\d+)", self.text))

    def wait_for(self, condition: Callable[[], object]) -> None:
        while not condition():
            assert self.process.poll() is None and time.monotonic() < self._end, self.text[-2000:]
            time.sleep(0.1)

    def press(self, keys: str) -> None:
        os.write(self._keyboard, keys.encode())

    def _read(self) -> None:
        with suppress(OSError):  # how Linux reports that the other side has gone
            while chunk := os.read(self._keyboard, 65536):
                self._drawn += chunk
