"""The command palette: every action of the screen, with its key, and any id."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from mind_tui.domain.ids import parse
from mind_tui.errors import NotFound
from mind_tui.screens.controller import Keyed
from mind_tui.screens.dialogs.prompts import Picker, PickerEntry, matching
from mind_tui.screens.keys import MOVING, PaletteCommand, keys_of
from mind_tui.screens.text import KEY
from mind_tui.styles.themes import THEMES

COMMON_COMMANDS = [
    PaletteCommand("health", "Health: clients, daemon, model and store"),
    *(PaletteCommand(f"app.use_theme('{name}')", f"Theme: {name}") for name in THEMES),
]


def palette(
    screen: Keyed, commands: Sequence[PaletteCommand], go_to: Callable[[str], object]
) -> Picker:
    entries = [
        PickerEntry(key.tooltip, partial(screen.perform, key.action), (shown[0], KEY))
        for key in screen.keys().values()
        if key not in MOVING
        and key.id != "palette"
        and (shown := keys_of(key, screen.shell.keymap))
    ] + [
        PickerEntry(command.help, partial(screen.perform, command.action))
        for command in (*commands, *COMMON_COMMANDS)
    ]

    def find(query: str) -> list[PickerEntry]:
        with suppress(NotFound):
            prefix, number = parse(query)
            return [PickerEntry(f"Go to {prefix.of(number)}", partial(go_to, query))]
        return matching(entries, query)

    return Picker("Commands", find, "Type a command, or an id such as b12")
