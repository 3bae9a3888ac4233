"""Switching capture and injection off and on again, in one project or everywhere."""

from collections.abc import Sequence
from pathlib import Path

from mind_tui import config
from mind_tui.mind import Mind
from mind_tui.operations.settings import change, project_key

SWITCHES = ("capture", "inject")


def switch_everywhere(home: Path, switches: Sequence[str], on: bool) -> None:
    """A project that was paused by itself stays so; one that was resumed by itself does not."""
    for switch in switches:
        change(home, switch, None if on else False)
        for key, table in config.load(home, {}).projects.items():
            if table.get(switch) is True:
                change(home, switch, None, key)


def switch_here(mind: Mind, switches: Sequence[str], on: bool) -> None:
    for switch in switches:
        # The project may have tables under several of its names, and any of them could win.
        saved = config.load(mind.home, {})
        for key, table in saved.projects.items():
            alone = config.Config(mind.home, projects={key: {switch: False}})
            if switch in table and not getattr(_applied(alone, mind), switch):
                change(mind.home, switch, None, key)
        if not (on and getattr(saved, switch)):
            change(mind.home, switch, on, project_key(mind.folder))


def in_force(mind: Mind) -> config.Config:
    return _applied(config.load(mind.home), mind)


def _applied(settings: config.Config, mind: Mind) -> config.Config:
    return settings.for_path(mind.folder).for_project(mind.project())
