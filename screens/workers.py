"""Work on the store, off the drawing thread, as Textual workers.

Each is an async worker that awaits a thread. Textual's thread workers share one pool, in which
writes could overtake each other, and which a slow query would keep from closing.
"""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from threading import Lock, Thread
from typing import Protocol, TypeVar

from textual.app import App
from textual.worker import Worker

from mind_tui.errors import MindError
from mind_tui.screens.text import TextPart
from mind_tui.screens.timing import ConsoleTiming
from mind_tui.store.database import Store

T = TypeVar("T")

Done = Callable[[T], TextPart | None]
"""Given the result, on the drawing thread. What it returns goes to the status line."""
Failed = Callable[[MindError], object]

_LAST_WRITES_SECONDS = 30
THREAD_NAME = "mind-task"
UPKEEP = "upkeep"
"""The group of the work that nobody asked for."""


class Reporter(Protocol):
    def say(self, message: TextPart) -> None: ...
    def say_waiting(self) -> None: ...
    def refuse(self, error: MindError) -> None: ...
    def attempt(self, action: Callable[[], object]) -> None: ...
    def reload(self) -> None: ...
    def show_hints(self) -> None: ...


class StoreTasks:
    def __init__(
        self, app: App[None], store: Store, reporter: Reporter, timing: ConsoleTiming
    ) -> None:
        self._app, self._store, self._reporter, self._timing = app, store, reporter, timing
        self._writer = ThreadPoolExecutor(1, "mind-write")
        self._reading = Lock()
        self.writes: set[asyncio.Future[None]] = set()
        """One for each write that the screen does not show yet."""
        self.closing = False
        """Long jobs look at this, and stop."""

    def write(
        self, work: Callable[[], T], done: Done[T] | None = None, failed: Failed | None = None
    ) -> None:
        """Queue a change. Changes are stored in order, and the screen reloads after each."""
        loop = asyncio.get_running_loop()
        stored, shown = self._writer.submit(work), loop.create_future()
        self.writes.add(shown)
        notice = loop.call_later(self._timing.patience, self._reporter.say_waiting)

        async def result() -> T:
            try:
                # Leaving cancels every worker, but a verdict given just before must be stored.
                return await asyncio.shield(asyncio.wrap_future(stored))
            finally:
                notice.cancel()
                self.writes.remove(shown)
                shown.set_result(None)  # its waiter runs once the screen has reloaded

        self._start("write", result, done, failed, reloads=True)

    def job(
        self,
        work: Callable[[], T],
        done: Done[T] | None = None,
        failed: Failed | None = None,
        *,
        reloads: bool = True,
        group: str = "job",
    ) -> None:
        """As `write`, for long work, which holds up nothing."""
        self._start(group, partial(self._in_thread, work), done, failed, reloads=reloads)

    def read(self, tag: str, work: Callable[[], T], done: Done[T], *, lazily: bool = False) -> None:
        """A slow query. They run one at a time, and of those with one tag only the latest counts.

        Asked `lazily`, it waits for a pause in the keys.
        """

        def unless_replaced() -> T:
            with self._reading:
                if worker.is_cancelled:
                    raise MindError("A later query has replaced this one.")
                return work()

        async def result() -> T:
            await asyncio.sleep(self._timing.lull if lazily else 0)
            return await self._in_thread(unless_replaced)

        worker = self._start(f"read {tag}", result, done, None, reloads=False, exclusive=True)

    def close(self) -> None:
        self.closing = True
        wait([self._writer.submit(self._store.db.close)], _LAST_WRITES_SECONDS)
        self._writer.shutdown(wait=False, cancel_futures=True)

    def _start(
        self,
        group: str,
        result: Callable[[], Awaitable[T]],
        done: Done[T] | None,
        failed: Failed | None,
        *,
        reloads: bool,
        exclusive: bool = False,
    ) -> Worker[None]:
        reporter = self._reporter

        def report(value: T) -> None:
            if done and (message := done(value)) is not None:
                reporter.say(message)

        async def work() -> None:
            await asyncio.sleep(0)  # a task may start at once, and its caller must finish first
            sequel: Callable[[], object]
            try:
                sequel = partial(report, await result())
            except MindError as error:
                sequel = partial(failed or reporter.refuse, error)
            if self._app.is_running and self._app.screen_stack:
                if reloads:
                    reporter.attempt(reporter.reload)
                reporter.attempt(sequel)
                reporter.show_hints()

        return self._app.run_worker(work, group=group, exclusive=exclusive)

    async def _in_thread(self, work: Callable[[], T]) -> T:
        """A daemon thread, so that leaving never waits for it."""
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()

        def run() -> None:
            try:
                try:
                    value = work()
                finally:
                    self._store.db.close()
            except Exception as error:
                future.set_exception(error)
            else:
                future.set_result(value)

        Thread(target=run, name=THREAD_NAME, daemon=True).start()
        return await asyncio.wrap_future(future)
