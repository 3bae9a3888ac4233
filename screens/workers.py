"""Work off the drawing thread, one task at a time and in the order given."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")


class Lane:
    """A daemon thread, unlike a pool's, so that a slow read never delays leaving."""

    def __init__(self, name: str, finish: Callable[[], object]) -> None:
        self._tasks: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._finish = finish
        self._thread = Thread(target=self._serve, name=name, daemon=True)
        self._thread.start()

    def submit(self, work: Callable[[], T]) -> "asyncio.Future[T]":
        """Cancelling the result drops the work if it has not begun."""
        future: Future[T] = Future()
        self._tasks.put((work, future))
        return asyncio.wrap_future(future)

    def close(self, wait: float = 0) -> None:
        self._tasks.put(None)
        self._thread.join(wait)

    def _serve(self) -> None:
        while task := self._tasks.get():
            work, future = task
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except Exception as error:
                    future.set_exception(error)
        self._finish()
