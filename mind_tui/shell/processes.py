"""Run a command with a time limit and bounded output, and leave nothing of it running."""

import contextlib
import os
import selectors
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

OUTPUT_LIMIT = 16_384
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 0.5

# Kills the command's process group when its own standard input closes, which also happens when
# Mind is killed outright and has no chance to clean up.
_WATCHDOG = 'read -r _; kill -s KILL -- "-$1"'


class ProcessEnd(StrEnum):
    EXITED = "exited"
    TIMED_OUT = "timed out"
    CANCELLED = "cancelled"
    NOT_STARTED = "could not start"


@dataclass(frozen=True, slots=True)
class Finished:
    ending: ProcessEnd
    exit_code: int | None
    """None unless it exited by itself."""
    output: str
    """The start and the end of what it wrote, or why it could not start. Not yet redacted."""
    seconds: float

    @property
    def passed(self) -> bool:
        return self.exit_code == 0


class _Excerpt:
    """The first and last bytes of a stream of any length."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._kept = bytearray()
        self._dropped = 0

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        excess = len(self._kept) - self._limit
        if excess > 0:
            del self._kept[self._limit // 2 : self._limit // 2 + excess]
            self._dropped += excess

    def text(self) -> str:
        kept = bytes(self._kept)
        if self._dropped:
            # Whole lines only: half of a secret would escape redaction.
            head, tail = kept[: self._limit // 2], kept[self._limit // 2 :]
            gap = f"\n[about {self._dropped} bytes left out]\n".encode()
            kept = head.rpartition(b"\n")[0] + gap + tail.partition(b"\n")[2]
        return kept.decode(errors="replace")


def run(
    command: str | Sequence[str],
    *,
    cwd: Path | str,
    timeout: float,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
    output_limit: int = OUTPUT_LIMIT,
    keep_stderr: bool = True,
    keep_nul: bool = False,
    cancelled: Callable[[], bool] = lambda: False,
) -> Finished:
    """Run a shell line, or a program with its arguments. `env` is added to Mind's own.

    However it ends, every process left in its process group is killed.
    """
    started = time.monotonic()
    excerpt = _Excerpt(output_limit)
    with tempfile.TemporaryFile() as given:
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        try:
            process = subprocess.Popen(
                command,
                shell=isinstance(command, str),
                cwd=cwd,
                env={**os.environ, **(env or {})},
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if keep_stderr else subprocess.DEVNULL,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            return Finished(ProcessEnd.NOT_STARTED, None, str(error), 0.0)
    with process, _watchdog(process.pid):
        try:
            ending = _follow(process, excerpt, started + timeout, cancelled)
        finally:
            _stop(process)
    exit_code = process.returncode if ending is ProcessEnd.EXITED else None
    output = excerpt.text() if keep_nul else excerpt.text().replace("\0", "")
    return Finished(ending, exit_code, output, time.monotonic() - started)


def _watchdog(group: int) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG, "mind-watchdog", str(group)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _follow(
    process: "subprocess.Popen[bytes]",
    excerpt: _Excerpt,
    deadline: float,
    cancelled: Callable[[], bool],
) -> ProcessEnd:
    assert process.stdout is not None
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        while True:
            exited = process.poll() is not None
            if exited:
                # A child left in the background would hold the pipe open, or fill it for ever.
                _signal(process, signal.SIGKILL)
            elif cancelled():
                return ProcessEnd.CANCELLED
            if time.monotonic() >= deadline:
                return ProcessEnd.EXITED if exited else ProcessEnd.TIMED_OUT
            if not selector.get_map():
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
                    return ProcessEnd.EXITED
            elif selector.select(0 if exited else _POLL_SECONDS):
                chunk = os.read(process.stdout.fileno(), 65_536)
                excerpt.add(chunk)
                if not chunk:
                    selector.unregister(process.stdout)
            elif exited:
                return ProcessEnd.EXITED


def _stop(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is None:
        _signal(process, signal.SIGTERM)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)
    _signal(process, signal.SIGKILL)


def _signal(process: "subprocess.Popen[bytes]", number: signal.Signals) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)
