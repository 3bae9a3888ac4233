"""Events on their way into the store.

A hook writes its redacted event here first, so a lock, a damaged store or a kill loses nothing.
Whoever next has the store open moves it in.
"""

import contextlib
import fcntl
import json
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

from mind_tui.config import Config
from mind_tui.domain.work import Event, Launch, Role
from mind_tui.errors import MindError, StoreError
from mind_tui.home import make_private

if TYPE_CHECKING:  # spooling must work, and quickly, when the store does not
    from mind_tui.capture.recorder import Recorder
    from mind_tui.store.database import Store

CAPACITY = 20_000
BATCH = 50
ABANDONED = 3600
"""Seconds after which a half-written entry has no writer any more."""


@dataclass(frozen=True, slots=True)
class SpoolEntry:
    client: str
    session: str
    event: Event | None
    """Already cleaned: this is written as it is."""
    closes: bool = False
    ends: bool = False
    """Not only the turn is over, but the session."""


class Spool:
    def __init__(self, home: str | os.PathLike[str]) -> None:
        self.home = os.fspath(home)
        self.folder = os.path.join(self.home, "spool")

    def add(self, entry: SpoolEntry) -> None:
        for folder in (self.home, self.folder):
            make_private(folder)
        if len(os.listdir(self.folder)) >= CAPACITY:
            raise MindError(f"The spool is at its limit of {CAPACITY} events, so one was dropped.")
        event = entry.event and {f.name: getattr(entry.event, f.name) for f in fields(Event)}
        text = json.dumps([entry.client, entry.session, event, entry.closes, *[True] * entry.ends])
        path = os.path.join(self.folder, f"{time.time_ns():020}-{os.urandom(4).hex()}")
        try:
            with open(f"{path}.part", "x", opener=lambda p, f: os.open(p, f, 0o600)) as file:
                file.write(text)
        except OSError:
            with contextlib.suppress(OSError):
                os.unlink(f"{path}.part")
            raise
        os.rename(f"{path}.part", f"{path}.json")

    def pending(self, before: float | None = None) -> int:
        names = self._names(".json")
        return len(names) if before is None else sum(n < f"{before * 1e9:020.0f}" for n in names)

    def drain(self, store: "Store", config: Config, timeout: float = 2.0) -> int:
        """Move everything into the store, oldest first. What a StoreError interrupts stays here."""
        moved = 0
        # Asked again after letting go, for an entry whose writer found the turn taken.
        while self._names(".json"):
            with self._turn(timeout) as mine:
                if not mine:
                    break
                from mind_tui.capture.recorder import Recorder

                # The switches that count are those of the hook which spooled the event.
                recorder = Recorder(store, config.on_request())
                names = self._names(".json")
                for start in range(0, len(names), BATCH):
                    moved += self._move(names[start : start + BATCH], recorder)
                self.discard_unfinished(ABANDONED)
        return moved

    def _move(self, names: list[str], recorder: "Recorder") -> int:
        paths = [os.path.join(self.folder, name) for name in names]
        try:
            moved = _record(filter(None, map(_read, paths)), recorder)
        except (StoreError, OSError):
            raise
        except Exception as error:
            if len(names) > 1:
                return sum(self._move([name], recorder) for name in names)
            os.unlink(paths[0])  # or it would block every later event, for good
            cause = type(error).__name__
            raise MindError(f"An event could not be stored ({cause}) and was dropped.") from error
        for path in paths:
            os.unlink(path)
        return moved

    def discard_unfinished(self, age: float = 5.0) -> None:
        """What a hook was killed while writing. By default, all but what may be under way."""
        for name in self._names(".part"):
            with contextlib.suppress(OSError):
                if abs(time.time() - os.stat(path := f"{self.folder}/{name}").st_mtime) > age:
                    os.unlink(path)

    def _names(self, suffix: str) -> list[str]:
        try:
            return sorted(name for name in os.listdir(self.folder) if name.endswith(suffix))
        except OSError:
            return []

    @contextlib.contextmanager
    def _turn(self, timeout: float) -> Iterator[bool]:
        """One drainer at a time, so that events keep their order."""
        descriptor = os.open(self.folder, os.O_RDONLY)
        deadline = time.monotonic() + timeout
        try:
            while not (mine := _try_lock(descriptor)) and time.monotonic() < deadline:
                time.sleep(0.005)
            yield mine and os.access(self.folder, os.W_OK)
        finally:
            os.close(descriptor)


def _record(entries: Iterable[SpoolEntry], recorder: "Recorder") -> int:
    events: list[Event] = []
    moved = 0
    for entry in entries:
        events += [entry.event] if entry.event else []
        if entry.closes:
            moved += recorder.record(events)
            recorder.close_session(entry.client, entry.session, ended=entry.ends)
            events = []
    return moved + recorder.record(events)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _read(path: str) -> SpoolEntry | None:
    """None for an entry that a power cut left empty or torn, which must not block the rest."""
    try:
        with open(path, "rb") as file:
            client, session, event, closes, *ends = json.load(file)
        if event is not None:
            launch = Launch(event.get("launch", Launch.TERMINAL))
            typed = {"role": Role(event["role"]), "files": tuple(event["files"]), "launch": launch}
            event = Event(**event | typed)
        return SpoolEntry(client, session, event, closes, any(ends))
    except (ValueError, TypeError, KeyError, AttributeError):
        return None
