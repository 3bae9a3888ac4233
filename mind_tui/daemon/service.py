"""The daemon's requests, and its life from first listening to leaving."""

import contextlib
import json
import logging
import os
import threading
import time
from collections.abc import Callable
from dataclasses import asdict
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TypeVar

import mind_tui
from mind_tui.config import Config
from mind_tui.daemon import recall
from mind_tui.daemon.background import SpoolThread, UpkeepThread
from mind_tui.daemon.listener import Handler, Listener, Outdated, WireRequest
from mind_tui.daemon.model_process import ChildEmbedder, ModelProcess
from mind_tui.embedding.embedder import READY
from mind_tui.errors import MindError, StoreError
from mind_tui.hook.handler import STORE_TIMEOUT, HookCall, HookHandler
from mind_tui.mind import Mind
from mind_tui.store_worker import StoreWorker, fingerprint, settings
from mind_tui.wire import frames
from mind_tui.wire.client import SOCKET
from mind_tui.wire.control import DaemonStatus

QUERY_TIMEOUT = 0.15
"""Seconds that a hook waits for its prompt's vector before words alone answer."""
SEARCH_TIMEOUT = 10.0
TICK = 0.5

T = TypeVar("T")
log = logging.getLogger(__name__)


class StopReason(StrEnum):
    STOPPED = "asked to stop"
    IDLE = "idle"
    OUTDATED = "Mind was upgraded"
    ORPHANED = "its socket was removed"


class Daemon:
    def __init__(self, home: str, *, models: bool = True, stays: bool = False) -> None:
        self.home = home
        self._models = models
        self._stays = stays
        self._installation = fingerprint(mind_tui.__file__)
        self._started = self._last_use = time.monotonic()
        self._requests = 0
        self._config = Config(Path(home))
        self._ending: StopReason | None = None
        self._ended = threading.Event()
        self._model_process = ModelProcess(home)
        self._embedder = ChildEmbedder(self._model_process, QUERY_TIMEOUT)
        self._worker = UpkeepThread(home, self._model_process)
        self._spooler = SpoolThread(home, self._worker)
        # Hooks take turns, so two for one prompt cannot both send the same memory. A person's
        # search may take its time, and has a thread of its own.
        self._store_worker = StoreWorker(home, STORE_TIMEOUT)
        self._reading_store_worker = StoreWorker(home, SEARCH_TIMEOUT)

    def serve(self, *, load_model: bool) -> StopReason:
        self._follow_config()
        if load_model:
            with contextlib.suppress(MindError):  # a bad config is reported to whoever calls
                self._want_model(settings(self.home, b"MIND_SEMANTIC=on"))
        self._store_worker.submit(self._prepare).exception()
        handlers = {
            "hook": self._use(self._hook),
            "model": self._use(self._model),
            "recall": self._use(self._recall),
            "status": self._current(self._status),
            "stop": self._stop,
        }
        listener = Listener(os.path.join(self.home, SOCKET), handlers)
        self._spooler.start()
        self._worker.start()
        while not self._ended.wait(TICK):
            self._follow_config()
            self._look_for_an_end(listener)
        listener.close()
        self._spooler.stop(1.0)
        self._model_process.release()
        self._worker.stop(0.5)
        self._store_worker.close()
        self._reading_store_worker.close()
        assert self._ending is not None
        return self._ending

    def stop(self) -> None:
        self.end(StopReason.STOPPED)

    def end(self, why: StopReason) -> None:
        self._ending = self._ending or why
        self._ended.set()

    def _prepare(self, mind: Mind) -> None:
        """Pay for the imports now. Until the socket is there, hooks work by themselves."""
        _ = mind.capture, mind.beliefs
        mind.recall.context("warm up", None, keep=False)

    def _follow_config(self) -> None:
        """Background work changes model, or drops it, without waiting for a request."""
        before = self._config
        with contextlib.suppress(MindError):
            self._config = settings(self.home)
        if before.semantic and not self._config.semantic:
            self._model_process.release()
        elif self._model_process.wanted and self._config.model != before.model:
            self._model_process.want(self._config.model)

    def _look_for_an_end(self, listener: Listener) -> None:
        idle = time.monotonic() - self._last_use > 60 * self._config.idle_minutes
        if not listener.reachable():
            self.end(StopReason.ORPHANED)
        elif fingerprint(mind_tui.__file__) != self._installation:
            self.end(StopReason.OUTDATED)
        elif idle and not (self._stays or self._worker.working or self._model_process.loading):
            self.end(StopReason.IDLE)

    def _current(self, handler: Handler) -> Handler:
        def checked(request: WireRequest) -> list[bytes]:
            reinstalled = fingerprint(mind_tui.__file__) != self._installation
            if reinstalled or request.version != mind_tui.__version__:
                self.end(StopReason.OUTDATED)
                raise Outdated
            return handler(request)

        return checked

    def _use(self, handler: Handler) -> Handler:
        def counted(request: WireRequest) -> list[bytes]:
            self._requests += 1
            self._last_use = self._worker.last_request = time.monotonic()
            return handler(request)

        return self._current(counted)

    def _at_store_worker(self, config: Config, job: Callable[[Mind], T]) -> T:
        embedder = self._embedder if self._want_model(config) else None
        return self._store_worker.submit(job, embedder).result()

    def _want_model(self, config: Config, *, retry: bool = False) -> bool:
        if wanted := self._models and config.semantic:
            self._model_process.want(config.model, retry=retry)
        return wanted

    def _hook(self, request: WireRequest) -> list[bytes]:
        if request.abandoned():
            return []
        switches, payload, *words = request.arguments
        call = HookCall.of(payload, [frames.decode(word) for word in words])
        handler = HookHandler(settings(self.home, switches), call)
        try:
            if not handler.needs_store:
                return [handler.silence.encode()]
            reply = self._at_store_worker(
                handler.settings, lambda mind: "" if request.abandoned() else handler.answer(mind)
            )
        except StoreError as error:
            handler.failed(error)
            reply = handler.silence
        finally:
            self._spooler.wake()
        if handler.sent:
            request.if_undelivered = lambda: self._at_store_worker(
                handler.settings, handler.take_back
            )
        return [reply.encode()]

    def _recall(self, request: WireRequest) -> list[bytes]:
        embedder = ChildEmbedder(self._model_process, SEARCH_TIMEOUT)
        job = partial(recall.answer, question=request.arguments[0])
        return [self._reading_store_worker.submit(job, embedder).result()]

    def _model(self, request: WireRequest) -> list[bytes]:
        config = settings(self.home, b"MIND_SEMANTIC=on")
        wanted = self._want_model(config, retry=request.arguments == [b"retry"])
        state = self._model_process.state if wanted else "daemon started with models off"
        return [frames.encode(state), frames.encode(self._model_process.name)]

    def _status(self, _: WireRequest) -> list[bytes]:
        status = DaemonStatus(
            running=True,
            semantic=self._model_process.state == READY,
            pid=os.getpid(),
            version=mind_tui.__version__,
            model=self._model_process.name or None,
            model_state=self._model_process.state if self._models else "models are off",
            uptime=round(time.monotonic() - self._started, 1),
            requests=self._requests,
            working=self._worker.working,
            problem=self._spooler.problem or self._worker.problem,
        )
        return [json.dumps(asdict(status)).encode()]

    def _stop(self, _: WireRequest) -> list[bytes]:
        self.stop()
        return []
