"""From a screen's bindings to the methods that they run.

A key runs `action_NAME` on the screen, or else on the first of its collaborators that has it. An
action that can refuse has a `require_NAME` too, which raises the reason and changes nothing. That
runs before the action, and the footer offers no key that it refuses.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from inspect import isawaitable
from typing import TypeAlias

from textual import actions
from textual.binding import Binding
from textual.screen import Screen

from mind_tui.errors import MindError
from mind_tui.screens.controller import Controller
from mind_tui.screens.keys import bindings_of, keys_of

Hint: TypeAlias = str | tuple[str, str]
"""A binding's id, alone or with a label in place of its own."""
Hints: TypeAlias = Sequence[Hint]


class Shortcuts:
    def __init__(self, screen: Screen[None], controller: Controller) -> None:
        self._screen, self._controller = screen, controller
        self._collaborators: list[object] = []
        self.bindings = bindings_of(type(screen))
        self.checks_requirements = True
        """False while keys are text."""

    def delegate_to(self, *collaborators: object) -> None:
        """They come before any that were named earlier."""
        self._collaborators[:0] = collaborators

    def key_for(self, id: str) -> str:
        """The key to name in a message, as the person has mapped it."""
        return keys_of(self.bindings[id], self._controller.keymap)[0]

    def require(self, action: str) -> None:
        _, name, arguments = actions.parse(action)
        if self.checks_requirements and (requirement := self._method(f"require_{name}")):
            requirement(*arguments)

    def offered(self, hints: Iterable[Hint]) -> Iterator[Binding]:
        """Those that would work now, as the footer shows them."""
        for hint in hints:
            id, label = (hint, self.bindings[hint].description) if isinstance(hint, str) else hint
            binding = self.bindings[id]
            try:
                self.require(binding.action)
            except MindError:
                continue
            yield replace(binding, description=label, key_display=self.key_for(id), show=True)

    async def run(self, action: str) -> None:
        namespace, name, arguments = actions.parse(action)
        try:
            self.require(action)
            if namespace:
                await self._screen.run_action(action)
            elif (method := self._method(f"action_{name}")) and isawaitable(
                unfinished := method(*arguments)
            ):
                await unfinished
        except MindError as error:
            self._controller.refuse(error)

    def perform(self, action: str) -> None:
        """For a click or a palette's command: run it before the next key."""
        self._controller.app.call_next(self.run, action)

    def _method(self, name: str) -> Callable[..., object] | None:
        owners = (self._screen, *self._collaborators)
        return next(filter(None, (getattr(owner, name, None) for owner in owners)), None)
