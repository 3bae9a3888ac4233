"""Switching capture and injection off and on again, in one project or everywhere."""

from collections.abc import Sequence
from pathlib import Path

from mind_tui import config
from mind_tui.mind import Mind
from mind_tui.operations.settings import change, project_key
from mind_tui.store.projects import Projects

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
        clear_here(mind, switch)
        if not (on and getattr(config.load(mind.home, {}), switch)):
            set_here(mind, switch, on)


def set_here(mind: Mind, switch: str, on: bool) -> None:
    """The id outlasts a move and a new remote; the other two keys are known without the store."""
    project = mind.own_project()
    for key in dict.fromkeys((project_key(mind.folder), project.root, project.uuid)):
        change(mind.home, switch, on, key)


def clear_here(mind: Mind, switch: str) -> None:
    """The project may have tables under several of its names, and any of them could win."""
    for key, table in config.load(mind.home, {}).projects.items():
        alone = config.Config(mind.home, projects={key: {switch: False}})
        if switch in table and not getattr(_applied(alone, mind), switch):
            change(mind.home, switch, None, key)


def paused_alone(mind: Mind) -> list[str]:
    """The names of the projects that have a pause of their own."""
    tables = config.Config(mind.home, projects=config.load(mind.home, {}).projects)
    applied = ((each.name, tables.for_project(each)) for each in Projects(mind.store).all())
    return [name for name, settings in applied if not (settings.capture and settings.inject)]


def in_force(mind: Mind) -> config.Config:
    return _applied(config.load(mind.home), mind)


def _applied(settings: config.Config, mind: Mind) -> config.Config:
    return settings.for_path(mind.folder).for_project(mind.project())
