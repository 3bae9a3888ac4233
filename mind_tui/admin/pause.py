"""Switching capture and injection off and on again: in a project, below a folder, or everywhere."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mind_tui import config
from mind_tui.admin.settings import change, project_key
from mind_tui.capture.pauses import settings_at
from mind_tui.capture.projects import set_apart
from mind_tui.config import PAUSABLE, Config
from mind_tui.config_tables import Coverage, describe_key, folder_of, is_folder, is_uuid
from mind_tui.domain.work import Project
from mind_tui.mind import Mind
from mind_tui.repository import locate, superproject
from mind_tui.store.projects import Projects


def switch_everywhere(home: Path, switches: Sequence[str], on: bool) -> None:
    """A project that was paused by itself stays so; one that was resumed by itself does not."""
    for switch in switches:
        change(home, switch, None if on else False)
        saved = config.load(home, {})
        if not (on and _keys(saved, switch, False)):  # they may be exceptions to a folder's pause
            for key in _keys(saved, switch, True):
                change(home, switch, None, key)


def switch_here(mind: Mind, switches: Sequence[str], on: bool) -> None:
    """A pause also ends the exceptions below it. Below a pause, resuming makes an exception."""
    for switch in switches:
        clear_here(mind, switch)
        saved = config.load(mind.home, {})
        if not on:
            resumed = _keys(saved, switch, True)
            for folder, project in _below(mind, saved, mind.folder):
                for key in Coverage(resumed, folder, project).own:
                    change(mind.home, switch, None, key)
        if not (on and getattr(settings_at(mind.store, saved, mind.folder), switch)):
            set_here(mind, switch, on)


def set_here(mind: Mind, switch: str, on: bool) -> None:
    """The id outlasts a move and a new remote; the other two keys are known without the store."""
    project, place = _own(mind), locate(mind.folder)
    is_exception = on and mind.project() != project
    # A plain folder may only hold projects, and does not become one by being paused.
    if is_exception or (place.common_dir and not superproject(place)):
        project = set_apart(mind.store, mind.folder)
    known_as = (project.root, project.uuid) if project else ()
    for key in dict.fromkeys((project_key(mind.folder), *known_as)):
        change(mind.home, switch, on, key)


def clear_here(mind: Mind, switch: str) -> None:
    """The project may have tables under several of its names, and any of them could win."""
    tables = config.load(mind.home, {}).projects
    for key in Coverage(tables, mind.folder, _own(mind)).own:
        if switch in tables[key]:
            change(mind.home, switch, None, key)


def paused_alone(mind: Mind, below: str = "/") -> list[str]:
    """The projects and folders there that have a pause of their own."""
    saved = config.load(mind.home, {})
    left = {key for switch in PAUSABLE for key in _keys(saved, switch, False)}
    names = []
    for folder, project in _below(mind, saved, below):
        if own := Coverage(left, folder, project).own:
            names.append(project.name if project else folder)
            left -= own
    return names


def still_around(mind: Mind) -> list[str]:
    """The pauses that reach beyond this project, and would hold here but for its own tables."""
    saved = config.load(mind.home, {})
    own = Coverage(saved.projects, mind.folder, _own(mind)).own
    others = replace(saved, projects={k: v for k, v in saved.projects.items() if k not in own})
    return [*dict.fromkeys(standing(settings_at(mind.store, others, mind.folder)).values())]


def places(saved: Config, switch: str, on: bool) -> list[str]:
    """Where tables set a switch so, told without the store. A project's several keys count once."""
    keys = _keys(saved, switch, on)
    folders = [key for key in keys if is_folder(key)]
    same = {key for folder in folders for key in Coverage(keys, folder_of(folder)).own}
    named = [key for key in keys if key in folders or not (key in same or is_uuid(key))]
    return [*map(describe_key, named)] or keys


def standing(settings: Config) -> dict[str, str]:
    """For each switch that is off, what turned it off."""
    causes = {switch: settings.paused_by(switch) for switch in PAUSABLE}
    return {switch: describe_key(cause) for switch, cause in causes.items() if cause}


def in_force(mind: Mind) -> Config:
    return settings_at(mind.store, config.load(mind.home), mind.folder)


def _own(mind: Mind) -> Project | None:
    """Not a project around the folder, whose pause must outlast a `resume` in here."""
    project = mind.project()
    return project if project and project.root == locate(mind.folder).root else None


def _keys(saved: Config, switch: str, on: bool) -> list[str]:
    return [key for key, table in saved.projects.items() if table.get(switch) is on]


def _below(mind: Mind, saved: Config, folder: str) -> list[tuple[str, Project | None]]:
    """The known projects there, and then the folders that have a table."""
    known: list[tuple[str, Project | None]] = [(p.root, p) for p in Projects(mind.store).all()]
    known += [(folder_of(key), None) for key in saved.projects if is_folder(key)]
    top = {locate(folder).root: {"capture": False}}
    return [each for each in known if Coverage(top, *each).deciding(top)]
