"""Driving the console as a person would: keys in, the screen's text out."""

import asyncio
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key

from mind_tui.screens.app import Console


class Driver:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    @property
    def screen(self):
        return self.app.screen

    @property
    def lines(self):
        return [strip.text for strip in self.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def status(self):
        return self.app.status.plain

    async def press(self, *keys):
        """All at once, as when typed ahead, then wait for what they set off."""
        for key in keys:
            character = key if len(key) == 1 else {"space": " "}.get(key)
            event = events.Key(_character_to_key(key) if len(key) == 1 else key, character)
            event.set_sender(self.app)
            self.app.post_message(event)
        await self.settle()

    async def type(self, words):
        await self.press(*words)

    async def click(self, words, times=1):
        y, line = next((y, line) for y, line in enumerate(self.lines) if words in line)
        await self.pilot.click(offset=(line.index(words), y), times=times)
        await self.settle()

    async def notice_other_writers(self):
        self.app.poll()
        await self.settle()

    async def settle(self):
        for _ in range(2):
            if self.app.is_running and not self.app._exit:
                await self.pilot.pause(0)
                await self.app.settled()
                await self._next_frame()

    async def _next_frame(self):
        drawn_on = None
        while self.app.is_running and not self.app._exit and drawn_on is not self.screen:
            screen, drawn = self.screen, asyncio.Event()
            screen.call_after_refresh(drawn.set)
            while self.app.is_running and self.screen is screen and not drawn.is_set():
                await self.pilot.pause(0)
            drawn_on = screen


@asynccontextmanager
async def console(mind, size=(80, 24), **options):
    async with Console(mind, watchful=False, **options).run_test(size=size) as pilot:
        driver = Driver(pilot)
        await driver.settle()
        yield driver
