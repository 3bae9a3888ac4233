"""The command palette: every action of the screen, with its key, and any id."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from mind_tui.domain.ids import parse
from mind_tui.errors import NotFound
from mind_tui.screens.dialogs.prompts import Entry, Picker, matching
from mind_tui.screens.shell.keys import MOVING, Command, keys_of
from mind_tui.screens.shell.shell import Keyed
from mind_tui.screens.shell.text import KEY
from mind_tui.styles.themes import THEMES

COMMON_COMMANDS = [
    Command("health", "Health: clients, daemon, model and store"),
    *(Command(f"app.use_theme('{name}')", f"Theme: {name}") for name in THEMES),
]


def palette(screen: Keyed, commands: Sequence[Command], go_to: Callable[[str], object]) -> Picker:
    entries = [
        Entry(key.tooltip, partial(screen.perform, key.action), (shown[0], KEY))
        for key in screen.keys().values()
        if key not in MOVING
        and key.id != "palette"
        and (shown := keys_of(key, screen.shell.keymap))
    ] + [
        Entry(command.help, partial(screen.perform, command.action))
        for command in (*commands, *COMMON_COMMANDS)
    ]

    def find(query: str) -> list[Entry]:
        with suppress(NotFound):
            prefix, number = parse(query)
            return [Entry(f"Go to {prefix.of(number)}", partial(go_to, query))]
        return matching(entries, query)

    return Picker("Commands", find, "Type a command, or an id such as b12")
