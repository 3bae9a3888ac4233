"""Between keys: noticing other writers, checking health, and standing in for the daemon."""

import gc
import time
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from mind_tui.beliefs import expiry
from mind_tui.errors import MindError
from mind_tui.language.display import count
from mind_tui.screens.controller import Controller
from mind_tui.screens.text import MUTED, WARN, line
from mind_tui.screens.workers import UPKEEP
from mind_tui.skills import news

if TYPE_CHECKING:
    from mind_tui.admin.health import Glance

_COLLECT_SECONDS = 30
_PRELOADED = (
    *("screens.dialogs.help", "screens.dialogs.palette"),
    *("screens.beliefs.changes", "screens.beliefs.editing"),
    *("admin.undo", "recall.service"),
)


class ConsoleUpkeep:
    def __init__(self, controller: Controller, *, demo: bool) -> None:
        self._controller, self._demo = controller, demo
        self._looking = self._working = False
        self._worked_at: int | None = None
        self._collected_at: float | None = None

    def start(self) -> None:
        app, timing = self._controller.app, self._controller.timing
        if not gc.isenabled():  # held back for start-up by `run`
            self._collected_at = time.monotonic()
            # Start-up makes little garbage, and what it keeps need never be walked again.
            gc.freeze()
            gc.enable()
            # A full collection takes as long as a key may, so it is left to a pause in the keys.
            gc.set_threshold(2000, 10, 1000)
        app.set_interval(timing.poll, partial(self._controller.attempt, self.poll))
        app.set_timer(2 * timing.poll, self._preload)
        app.set_interval(timing.health, self._tidy_if_still)
        if not self._demo:
            app.set_timer(timing.poll, self.check_health)

    def poll(self) -> None:
        controller, store = self._controller, self._controller.mind.store
        tasks, screen = controller.tasks, controller.screen
        if not tasks.writes and expiry.is_due(store):
            tasks.write(partial(expiry.catch_up, store))
        if not tasks.writes and screen and (version := store.data_version()) != controller.version:
            controller.version = version
            screen.store_changed()
            screen.show_hints()
            if news.waiting(store):
                tasks.write(partial(news.take, store), " ".join)

    def check_health(self) -> None:
        def look() -> "Glance":
            from mind_tui.admin.health import glance

            try:
                return glance(self._controller.mind)
            finally:
                self._looking = False

        if not self._looking:
            self._looking = True
            self._controller.tasks.job(look, self._show_health, reloads=False, group=UPKEEP)

    def _preload(self) -> None:
        """Import now, unnoticed, what the first dialog would otherwise wait for."""
        for name in _PRELOADED:
            import_module(f"mind_tui.{name}")
        if self._collected_at is not None:
            gc.freeze()

    def _tidy_if_still(self) -> None:
        if (now := time.monotonic()) - self._controller.last_key < self._controller.timing.still:
            return
        if not self._demo:
            self.check_health()
        if self._collected_at is not None and now - self._collected_at > _COLLECT_SECONDS:
            self._collected_at = now
            gc.collect()

    def _show_health(self, glance: "Glance") -> None:
        controller = self._controller
        troubled = bool(glance.problems or glance.paused)
        brief = "live" if glance.connected else "no client"
        if troubled:
            brief = count(len(glance.problems), "problem") if glance.problems else "paused"
        lengths = (glance.line, brief, *["!"] * troubled)
        controller.health = [line(words, WARN if troubled else MUTED) for words in lengths]
        if controller.screen:
            controller.screen.show_header()
        due = glance.spooled or controller.version != self._worked_at
        if due and not glance.daemon.running and not self._working and self._is_idle():
            self._working = True
            controller.tasks.job(self._stand_in_for_daemon, reloads=False, group=UPKEEP)

    def _is_idle(self) -> bool:
        """Python runs one thread at a time, so background work waits for a pause in the keys."""
        controller = self._controller
        since_key = time.monotonic() - controller.last_key
        return not controller.tasks.closing and since_key > controller.timing.idle

    def _stand_in_for_daemon(self) -> None:
        """With no daemon, nobody else turns what hooks captured into cards."""
        from mind_tui.background import step
        from mind_tui.transfer.importing import lock

        controller = self._controller
        try:
            while self._is_idle() and not lock.is_running(controller.mind.home):
                version = controller.version
                if not step(controller.mind):
                    self._worked_at = version
                    break
        except Exception as error:  # nobody asked for this work, so it must not end their session
            self._worked_at = controller.version
            raise MindError(f"Background work failed: {error}. Try `mind consolidate`.") from error
        finally:
            self._working = False
