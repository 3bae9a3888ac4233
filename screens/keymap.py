"""Every binding of the console, and the check of a person's `[keys]` against them."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache

from mind_tui.screens.dialogs.editor import Editor
from mind_tui.screens.dialogs.episode import EpisodeDialog
from mind_tui.screens.dialogs.projects import ProjectSwitcher
from mind_tui.screens.dialogs.reader import Reader
from mind_tui.screens.keys import bindings_of, keys_of, spelled
from mind_tui.screens.registry import SCREENS, screen_class
from mind_tui.screens.why.day import DayDialog


def classes_with_keys() -> list[type]:
    return [
        *(screen_class(name) for name in SCREENS),
        Editor,
        ProjectSwitcher,
        Reader,
        EpisodeDialog,
        DayDialog,
    ]


@cache
def _ids() -> list[str]:
    groups = [bindings_of(owner) for owner in classes_with_keys()]
    return sorted({id for group in groups for id in group})


def mistake(id: str, names: str) -> str | None:
    if id not in (ids := _ids()):
        guess = "".join(f"; did you mean {each}?" for each in get_close_matches(id, ids, 1))
        return f"keys.{id} is not a binding{guess or '.'}"
    if spelled(names) is None:
        return f"keys.{id}: {names!r} is not a key. Write it like x, ctrl+x or f2."
    return None


def checked(wanted: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """The remappings that can be used, and a sentence for each that cannot."""
    keymap: dict[str, str] = {}
    problems: list[str] = []
    for id, names in wanted.items():
        if problem := mistake(id, names):
            problems.append(problem)
        elif keys := spelled(names):
            keymap[id] = keys
    while clash := _clash(keymap):
        id, other, key = clash
        problems.append(f"keys.{id}: {key} is taken by {other}. Remap that too.")
        del keymap[id]
    return keymap, problems


def _clash(keymap: Mapping[str, str]) -> tuple[str, str, str] | None:
    for owner in classes_with_keys():
        used = {id: keys_of(binding, keymap) for id, binding in bindings_of(owner).items()}
        for id in keymap:
            for other, keys in used.items():
                if other != id and (shared := set(keys) & set(used.get(id, ()))):
                    return id, other, min(shared)
    return None
