"""Keys. Config remaps each by its id; help, footer, palette and docs are all made from these."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from textual.binding import Binding
from textual.keys import Keys, key_to_character

_MODIFIERS = {"ctrl", "alt", "shift", "super", "meta"}
_SHORT = {"esc": "escape", "pgup": "pageup", "pgdn": "pagedown", "return": "enter"}
_NAMES = {"escape": "esc", "pageup": "pgup", "pagedown": "pgdn", "space": "space"}


def key(id: str, keys: str, action: str, label: str, help: str) -> Binding:
    """`label` is for the footer, while a screen offers the key; `help` is for help and palette.

    It has priority, so that it wins over the focused widget's own binding of that key.
    """
    return Binding(keys, action, label, show=False, priority=True, tooltip=help, id=id)


@dataclass(frozen=True, slots=True)
class PaletteCommand:
    """An action that is too rare for a key, and so only in the palette."""

    action: str
    help: str


def keys_of(binding: Binding, keymap: Mapping[str, str]) -> list[str]:
    """The keys that now trigger a binding, as a person would write them."""
    names = [name.strip() for name in keymap.get(binding.id or "", binding.key).split(",")]
    return [_NAMES.get(name) or _printable(name) for name in names]


def _printable(name: str) -> str:
    character = key_to_character(name)
    return character if character and character.isprintable() else name


def spelled(names: str) -> str | None:
    """A person's list of keys as Textual names them, or None if one of them is no key."""
    keys = []
    for name in map(str.strip, names.split(",")):
        *modifiers, base = [name] if len(name) == 1 else name.lower().split("+")
        base = _SHORT.get(base, base)
        known = base and (
            base in {key.value for key in Keys} or key_to_character(base) or base == "+"
        )
        if not known or not set(modifiers) <= _MODIFIERS:
            return None
        keys.append("+".join([*modifiers, base]))
    return ",".join(keys)


@cache
def bindings_of(screen: type) -> dict[str, Binding]:
    """By id, the class's own first. Declaring a key again replaces the inherited one."""
    found: dict[str, Binding] = {}
    for owner in screen.__mro__:
        taken = {binding.key for binding in found.values()}
        for binding in vars(owner).get("BINDINGS", ()):
            if isinstance(binding, Binding) and binding.id and binding.key not in taken:
                found.setdefault(binding.id, binding)
    return found


EVERYWHERE = [
    key("screen.review", "1", "go('review')", "Review", "Go to Review"),
    key("screen.why", "2", "go('why')", "Why", "Go to Why"),
    key("screen.skills", "3", "go('skills')", "Skills", "Go to Skills"),
    key("screen.memory", "4", "go('memory')", "Memory", "Go to Memory"),
    key("screen.society", "5", "go('society')", "Society", "Go to Society"),
    key("help", "?,f1", "help", "help", "Show the keys"),
    key("palette", ":,ctrl+p", "palette", "commands", "Find any command, or go to an id"),
    key("filter", "/", "filter", "filter", "Filter the list"),
    key("project", "p", "project", "project", "Switch, rename or merge projects"),
    key("undo", "u", "undo", "undo", "Undo your latest action"),
    key("redo", "U", "redo", "redo", "Redo what you undid"),
    key("copy", "y", "copy", "copy id", "Copy the id"),
    key("back", "escape", "back", "back", "Back one level: pane, marks, filter, screen"),
    key("quit", "q,ctrl+c", "leave", "quit", "Quit"),
]

MOVING = [
    key("down", "j,down", "move(1)", "down", "Down"),
    key("up", "k,up", "move(-1)", "up", "Up"),
    key("first", "g,home", "edge(-1)", "first", "To the top"),
    key("last", "G,end", "edge(1)", "last", "To the bottom"),
    key("page_down", "pagedown", "page(1)", "page down", "Down a page"),
    key("page_up", "pageup", "page(-1)", "page up", "Up a page"),
]

PANES = [
    key("detail_down", "J", "scroll_detail(1)", "scroll", "Scroll the detail down"),
    key("detail_up", "K", "scroll_detail(-1)", "scroll", "Scroll the detail up"),
    key("next_pane", "tab", "pane(1)", "pane", "Next pane"),
    key("previous_pane", "shift+tab", "pane(-1)", "pane", "Previous pane"),
    key("open", "enter", "enter", "open", "Open what is under the cursor"),
    key("enlarge", "+", "enlarge", "enlarge", "Enlarge the pane, or restore it"),
    key("next", "],right", "step(1)", "view", "Next view, request or round"),
    key("previous", "[,left", "step(-1)", "view", "Previous view, request or round"),
]

MARKING = [
    key("mark", "space", "mark", "mark", "Mark or unmark this row"),
    key("mark_range", "v", "mark_range", "range", "Mark from the last mark to here"),
    key("mark_all", "*", "mark_all", "all", "Mark all matches"),
]
