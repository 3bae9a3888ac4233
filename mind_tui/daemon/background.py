"""What the daemon does between requests: moving events into the store, and background work."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from pathlib import Path

from mind_tui.background import step
from mind_tui.capture.hook_log import HookLog
from mind_tui.capture.spool import Spool
from mind_tui.daemon.model_process import ChildEmbedder, ModelProcess
from mind_tui.errors import MindError, StoreBusy
from mind_tui.mind import Mind
from mind_tui.store.write_lock import WriteThrottle
from mind_tui.store_worker import ReopeningMind
from mind_tui.transfer.importing import lock

POLL = 1.0
"""Seconds between looks for what other processes have written."""
ROUNDS = 300.0
"""Seconds between looks for work that the passing of time alone makes due."""
LONGEST_REST = 60.0
QUIET = 0.3
"""Background work waits for a pause this long between requests..."""
LONGEST_YIELD = 5.0
"""...but for no longer than this, so that a stream of requests cannot starve it."""
MODEL_TIMEOUT = 15.0

log = logging.getLogger(__name__)


class BackgroundThread(ABC):
    """A thread that works when woken, and rests for longer after each failure in a row."""

    def __init__(self, home: str, busy_timeout: float) -> None:
        self.home = home
        self.minds = ReopeningMind(home, busy_timeout)
        self.problem: str | None = None
        self.stopping = threading.Event()
        self._woken = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self, timeout: float) -> None:
        self.stopping.set()
        self.wake()
        self._thread.join(timeout)

    @abstractmethod
    def attend(self) -> None:
        """Do whatever is due."""

    def _run(self) -> None:
        rest = POLL
        while not self.stopping.is_set():
            self._woken.clear()
            try:
                self.attend()
                self.problem, rest = None, POLL
            except StoreBusy:
                self.stopping.wait(0.1)
                continue
            except Exception as error:
                self._note(error)
                rest = min(2 * rest, LONGEST_REST)
            self._woken.wait(rest)
        self.minds.close()

    def _note(self, error: Exception) -> None:
        known = isinstance(error, MindError | OSError)
        problem = str(error) if known else f"Background work failed with {type(error).__name__}."
        if problem != self.problem:
            log.error("%s", problem, exc_info=not known)
        self.problem = problem
        self.minds.close()


class UpkeepThread(BackgroundThread):
    def __init__(self, home: str, model_process: ModelProcess) -> None:
        super().__init__(home, busy_timeout=2.0)
        self.working = False
        self.last_request = 0.0
        self._model_process = model_process
        self._embedder = ChildEmbedder(model_process, timeout=300.0)
        self._settled: object = None
        self._next_rounds = 0.0

    def attend(self) -> None:
        model_process = self._model_process
        if problem := self._mind().catch_up():
            raise MindError(problem)
        # The model judges better, and is usually seconds away.
        if model_process.loading and time.monotonic() - model_process.started < MODEL_TIMEOUT:
            return
        state = self._state()
        if state == self._settled and time.monotonic() < self._next_rounds:
            return
        self.working = True
        try:
            throttle = WriteThrottle()
            while self._give_way():
                if lock.is_running(Path(self.home)):
                    return
                if not step(self._mind()):
                    break
                throttle.pause_if_due()
        finally:
            self.working = False
        # The state from before the work: a write that raced the last step is then looked at too.
        self._settled, self._next_rounds = state, time.monotonic() + ROUNDS

    def _mind(self) -> Mind:
        return self.minds.get(self._embedder if self._model_process.wanted else None)

    def _state(self) -> object:
        mind = self._mind()
        return mind, mind.store.data_version(), self._model_process.state

    def _give_way(self) -> bool:
        latest = time.monotonic() + LONGEST_YIELD
        while (now := time.monotonic()) < min(self.last_request + QUIET, latest):
            if self.stopping.wait(self.last_request + QUIET - now):
                break
        return not self.stopping.is_set()


class SpoolThread(BackgroundThread):
    """Apart from the worker, so that an event shows at once even during a long job."""

    def __init__(self, home: str, worker: UpkeepThread) -> None:
        super().__init__(home, busy_timeout=0.5)
        self._spool = Spool(home)
        self._worker = worker

    def attend(self) -> None:
        if not self._spool.pending():
            return
        try:
            mind = self.minds.get()
            self._spool.drain(mind.store, mind.config)
        except MindError as error:
            if not isinstance(error, StoreBusy) and str(error) != self.problem:
                HookLog(self.home).failed("daemon", "store", error)
            raise
        self._worker.wake()
