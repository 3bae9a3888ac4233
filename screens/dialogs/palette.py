"""Textual's command palette, offering every action of the screen, with its key, and any id."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.command import Command, CommandInput, CommandList, CommandPalette, Hit, Hits, Provider
from textual.containers import Horizontal
from textual.strip import Strip
from textual.widgets import LoadingIndicator

from mind_tui.domain.ids import parse
from mind_tui.errors import NotFound, Refused
from mind_tui.language.display import visible
from mind_tui.screens.controller import Controller
from mind_tui.screens.dialogs.base import DIALOG, Backdrop, HintLine, Window
from mind_tui.screens.dialogs.prompts import PICKING, SUBMIT
from mind_tui.screens.keys import MOVING, PaletteCommand
from mind_tui.screens.shortcuts import Shortcuts
from mind_tui.screens.text import KEY
from mind_tui.screens.widgets.search_list import (
    Find,
    PickerEntry,
    choose_only_on_double_click,
    matching,
    row_width,
    with_pointer,
)
from mind_tui.styles.themes import THEMES

_PROMPT = "Type a command, or an id such as b12"
COMMON_COMMANDS = [
    PaletteCommand("health", "Health: clients, daemon, model and store"),
    *(PaletteCommand(f"app.use_theme('{name}')", f"Theme: {name}") for name in THEMES),
]


def open_palette(
    controller: Controller,
    keys: Shortcuts,
    commands: Sequence[PaletteCommand],
    go_to: Callable[[str], object],
) -> None:
    entries = [
        PickerEntry(binding.tooltip, partial(keys.perform, binding.action), (keys.key_for(id), KEY))
        for id, binding in keys.bindings.items()
        if binding not in MOVING and id != "palette"
    ] + [
        PickerEntry(command.help, partial(keys.perform, command.action))
        for command in (*commands, *COMMON_COMMANDS)
    ]

    def find(query: str) -> list[PickerEntry]:
        with suppress(NotFound):
            prefix, number = parse(query)
            return [PickerEntry(f"Go to {prefix.of(number)}", partial(go_to, query))]
        return matching(entries, query)

    controller.open(Palette(controller, find))


class ScreenCommands(Provider):
    async def discover(self) -> Hits:
        async for hit in self.search(""):
            yield hit

    async def search(self, query: str) -> Hits:
        palette = self.app.screen
        assert isinstance(palette, Palette)
        width = row_width(self.app.size.width)
        for entry in palette.find(query):
            yield Hit(1, entry.row(width), partial(palette.controller.attempt, entry.then))


class PaletteInput(CommandInput):
    def replace(self, text: str, start: int, end: int) -> None:
        """Pasted text comes through here, and may hold escape sequences."""
        super().replace(visible(text), start, end)


class PaletteList(CommandList):
    def render_line(self, y: int) -> Strip:
        return with_pointer(self, y, super().render_line(y))

    def on_click(self, event: events.Click) -> None:
        choose_only_on_double_click(self, event)


class Palette(CommandPalette, inherit_bindings=False):
    """It has a dialog's look and keys. Textual's own `enter` would take the list as it stood
    before the last letters, and run the command after the keys that were typed ahead."""

    BINDINGS: ClassVar[list[BindingType]] = [*DIALOG, SUBMIT, *PICKING]

    def __init__(self, controller: Controller, find: Find) -> None:
        # With the classes that it would add later, each at the cost of a restyling.
        super().__init__([ScreenCommands], classes="-picker -ready")
        self.controller, self.find = controller, find
        self.keys = Shortcuts(self, controller)
        self._hints = HintLine(self.keys)
        self._field = PaletteInput(placeholder=_PROMPT, select_on_focus=False)
        self._field.cursor_blink = False
        self._list, self._backdrop = (
            PaletteList(classes="--visible"),
            Backdrop(controller.app.screen),
        )

    def compose(self) -> ComposeResult:
        """`CommandPalette` looks these widgets up. Its icon, an emoji, is left out."""
        self.show_hints()
        with Window("Commands"):
            with Horizontal(id="--input", classes="--list-visible"):
                yield self._field
            yield self._list
            yield LoadingIndicator()
            yield self._hints

    def render_line(self, y: int) -> Strip:
        return self._backdrop.line(y, self.app.size.width)

    def show_hints(self) -> None:
        self._hints.offer([("dialog.submit", "choose"), "dialog.down", ("dialog.close", "cancel")])

    def before_key(self) -> None:
        self._hints.refusing = False

    def warn(self, message: str) -> None:
        self._hints.warn(message)

    async def on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles = False
        await self._searched()  # so that the first frame is not drawn twice

    async def _searched(self) -> None:
        searches = (worker.wait() for worker in self.workers if worker.node is self)
        await asyncio.gather(*searches, return_exceptions=True)

    async def action_move(self, by: int) -> None:
        await self._searched()
        self._list.highlighted = (self._list.highlighted or 0) + by

    def require_submit(self) -> None:
        if not self.find(self._field.value.strip()):
            raise Refused("Nothing matches, so there is nothing to choose.")

    async def action_submit(self) -> None:
        await self._searched()
        if isinstance(chosen := self._list.highlighted_option, Command):
            self.action_close()
            chosen.hit.command()

    def action_close(self) -> None:
        if self.app.screen is self:
            self.app.pop_screen()
