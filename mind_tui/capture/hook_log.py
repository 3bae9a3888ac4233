"""What hooks leave for the doctor and the console: when each client last called, and what failed.

These are plain files, since the store may be the very thing that failed.
"""

import contextlib
import fcntl
import json
import os
import time
from dataclasses import dataclass
from pathlib import Path

from mind_tui.domain.durations import DAY
from mind_tui.errors import MindError
from mind_tui.home import make_private

LARGEST = 64 * 1024
RECENT = DAY


@dataclass(frozen=True, slots=True)
class HookFailure:
    time: float
    client: str
    kind: str
    """call, daemon, store, deadline or crash."""
    message: str


class HookLog:
    """Writing never raises: a hook has nowhere left to report to."""

    def __init__(self, home: str | os.PathLike[str]) -> None:
        self.home = os.fspath(home)
        self.folder = os.path.join(self.home, "logs")
        self.path = os.path.join(self.folder, "hooks.log")

    def failed(self, client: str, kind: str, cause: BaseException | str) -> None:
        from mind_tui.redaction import redact

        line = [round(time.time(), 3), redact(client)[:40], kind, redact(_describe(cause))[:400]]
        with contextlib.suppress(OSError):
            with open(self.open("hooks.log", os.O_APPEND), "w", encoding="utf-8") as log:
                log.write(json.dumps(line) + "\n")
            if os.stat(self.path).st_size > LARGEST:
                os.replace(self.path, f"{self.path}.1")

    def failures(self, now: float) -> list[HookFailure]:
        """Those of the last day, oldest first."""
        found = []
        for path in (f"{self.path}.1", self.path):
            with contextlib.suppress(OSError), open(path, "rb") as log:
                for line in log:
                    with contextlib.suppress(ValueError, TypeError):
                        failure = HookFailure(*json.loads(line))
                        if abs(now - failure.time) < RECENT:
                            found.append(failure)
        return found

    def clear(self) -> None:
        for path in (f"{self.path}.1", self.path, *map(str, Path(self.folder).glob("*.unread"))):
            with contextlib.suppress(FileNotFoundError):
                os.unlink(path)

    def seen(self, client: str, now: float) -> None:
        with contextlib.suppress(OSError):
            descriptor = self.open(f"{client}.seen")
            try:
                os.utime(descriptor, (now, now))
            finally:
                os.close(descriptor)

    def last_seen(self, client: str) -> float | None:
        try:
            return os.stat(os.path.join(self.folder, f"{client}.seen")).st_mtime
        except OSError:
            return None

    def told_today(self, now: float) -> bool:
        # Either way round, or a clock that was once set far ahead would silence it for good.
        last = self.last_seen("notice")
        return last is not None and abs(now - last) < DAY

    def claim_notice(self, now: float) -> bool:
        """True for one caller a day, however many sessions start at once."""
        try:
            with open(self.open("notice.lock"), "wb") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if self.told_today(now):
                    return False
                self.seen("notice", now)
                return self.told_today(now)
        except OSError:
            return False

    def open(self, name: str, flags: int = 0) -> int:
        path = os.path.join(self.folder, name)
        if not os.path.isdir(self.folder):
            for folder in (self.home, self.folder):
                make_private(folder)
        return os.open(path, os.O_WRONLY | os.O_CREAT | flags, 0o600)


def _describe(cause: BaseException | str) -> str:
    if isinstance(cause, str | MindError | OSError):
        return str(cause)
    # A bug's own message can quote the payload, so only its place is kept.
    where, trace = "", cause.__traceback__
    while trace is not None:
        where = f" in {os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}"
        trace = trace.tb_next
    return f"{type(cause).__name__}{where}"
