"""Each key is finished before the next begins, so typing ahead does what typing slowly does."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Protocol, cast

from textual import events
from textual.widget import Widget

from mind_tui.screens.controller import Controller
from mind_tui.screens.shortcuts import Shortcuts

_LOOK_SECONDS = 0.02


class KeyReceiver(Protocol):
    """Any screen or dialog."""

    keys: Shortcuts

    def before_key(self) -> None: ...
    def show_hints(self) -> None: ...


class TypeAhead:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._awaited: set[asyncio.Future[None]] = set()
        self._typed_into: Widget | None = None

    async def handle(
        self, event: events.Key, forward: Callable[[events.Key], Awaitable[None]]
    ) -> None:
        """`forward` gives the focused widget a key that nothing binds."""
        self._controller.last_key = time.monotonic()
        await self._catch_up()
        screen = self._controller.app.screen
        receiver = cast(KeyReceiver, screen)
        bound = screen.active_bindings.get(event.key)
        bound = bound if bound and bound.enabled else None
        if bound and bound.node is screen:
            await self._deliver_typing()
            receiver.before_key()
            await receiver.keys.run(bound.binding.action)
        else:
            receiver.before_key()
            self._typed_into = screen.focused or screen
            if bound:  # a field's own key: forwarded, it would act only after those typed ahead
                await screen.app.run_action(bound.binding.action, bound.node)
            else:
                await forward(event)
            await _drain(self._typed_into)
        if screen.is_current:
            receiver.show_hints()

    async def _catch_up(self) -> None:
        """Wait for the screens that earlier keys opened, and for what they wrote."""
        controller = self._controller
        await self._wait_for_mounting()
        if fresh := controller.tasks.writes - self._awaited:
            self._awaited = set(controller.tasks.writes)
            await asyncio.wait(fresh, timeout=controller.timing.patience)
            await self._wait_for_mounting()  # saving may lead on to another dialog

    async def _wait_for_mounting(self) -> None:
        controller = self._controller
        while controller.mounting:
            await controller.mounting.pop(0)
            await _drain(controller.app.screen)

    async def _deliver_typing(self) -> None:
        """A field's messages bubble to its screen, which must have them before it acts."""
        field, self._typed_into = self._typed_into, None
        for node in field.ancestors_with_self if field else ():
            if isinstance(node, Widget):
                await _drain(node)


async def _drain(widget: Widget) -> None:
    """Wait until it has handled the messages that it now has, or is gone."""
    handled = asyncio.get_running_loop().create_future()
    if widget.call_later(handled.set_result, None):
        while widget.is_running and not handled.done():
            await asyncio.wait([handled], timeout=_LOOK_SECONDS)
