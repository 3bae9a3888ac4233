"""Driving the console as a person would: keys in, the screen's text out."""

import asyncio
import threading
from contextlib import asynccontextmanager
from dataclasses import replace

from textual import events
from textual.binding import Binding
from textual.color import Color
from textual.renderables.background_screen import BackgroundScreen

from mind_tui.screens.app import Console
from mind_tui.screens.timing import ConsoleTiming
from mind_tui.screens.widgets.footer import KeyFooter
from mind_tui.screens.workers import THREAD_NAME, UPKEEP

BRISK = ConsoleTiming(poll=0.03, health=0.3, still=0, lull=0, idle=3600, patience=3600)
"""Timers fire many times in the shortest test. What a slow machine alone would bring on, a busy
store and the work done after a long pause, comes only in the tests that ask for it."""


class Driver:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app
        self.controller = pilot.app.controller

    @property
    def screen(self):
        return self.app.screen

    @property
    def segments(self):
        return [*self.app.console.render(BackgroundScreen(self.screen, Color(0, 0, 0, 0)))]

    @property
    def text(self):
        return "".join(segment.text for segment in self.segments).removesuffix("\n")

    @property
    def lines(self):
        return self.text.split("\n")

    @property
    def status(self):
        return self.controller.status.plain

    def send(self, *keys):
        """All at once, as when typed ahead."""
        for key in keys:
            character = key if len(key) == 1 else {"space": " "}.get(key)
            name = "comma" if key == "," else "space" if key == " " else _named(key)
            self.app.post_message(events.Key(name, character))

    async def press(self, *keys):
        self.send(*keys)
        await self.settle()

    async def type(self, words):
        await self.press(*words)

    async def click(self, words, times=1):
        y, line = next((y, line) for y, line in enumerate(self.lines) if words in line)
        await self.pilot.click(offset=(line.index(words), y), times=times)
        await self.settle()

    async def resize(self, width, height):
        await self.pilot.resize_terminal(width, height)
        await self.until(lambda: self.screen.size == (width, height))
        await self.settle()

    async def notice_other_writers(self):
        """Rather than wait for the timer's next look."""
        self.app.upkeep.poll()
        await self.settle()

    async def until(self, condition):
        """For what comes while a job is still running, or from a timer."""
        async with asyncio.timeout(120):
            while not condition():
                await self.pilot.pause(0.005)

    async def settle(self):
        """Wait for the keys, for the workers that they start, and for the frame that shows it."""
        while self._running:
            await self._next_frame()
            busy = [w for w in self.app.workers if w.group != UPKEEP and not w.is_finished]
            await asyncio.gather(*(worker.wait() for worker in busy), return_exceptions=True)
            if not (busy or any(each.is_outdated for each in self._footers)):
                await self._next_frame()
                return

    @property
    def _footers(self):
        return self.screen.query(KeyFooter) if self._running else ()

    @property
    def _running(self):
        return self.app.is_running and self.app.return_code is None

    async def _next_frame(self):
        drawn_on = None
        while self._running and drawn_on is not self.screen:
            await self.pilot.pause(0)
            screen, drawn = self.screen, asyncio.get_running_loop().create_future()
            screen.call_after_refresh(drawn.set_result, None)
            while self._running and self.screen is screen and not drawn.done():
                await asyncio.wait([drawn], timeout=0.02)
            drawn_on = screen


def _named(key):
    return next(iter(Binding.make_bindings([(key, "")]))).key


@asynccontextmanager
async def console(mind, size=(80, 24), timing=None, **options):
    """With its timers on. `timing` names what differs from `BRISK`."""
    app = Console(mind, timing=replace(BRISK, **timing or {}), **options)
    try:
        async with app.run_test(size=size) as pilot:
            driver = Driver(pilot)
            await driver.settle()
            yield driver
    finally:
        # A health check that outlived its test would look into the real home.
        for thread in threading.enumerate():
            if thread.name == THREAD_NAME:
                thread.join(60)
