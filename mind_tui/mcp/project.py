"""Which project a client means, when it may have started Mind's server anywhere."""

from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import NamedTuple

from mind_tui.capture.excerpts import identifier
from mind_tui.capture.folders import can_be_project
from mind_tui.capture.pauses import settings_at, settings_throughout
from mind_tui.capture.projects import resolve
from mind_tui.config import Config
from mind_tui.store.database import Store
from mind_tui.store.projects import Projects
from mind_tui.store.sessions import Sessions


@dataclass(frozen=True, slots=True)
class FolderHints:
    started_in: str | None
    """The server's folder, if that can be a project's."""
    open_folders: tuple[str, ...] = ()
    """Those that the client says it works in."""
    is_certain: bool = False
    """The person named `started_in`, or it is a repository."""


class CallerProject(NamedTuple):
    folder: str | None
    """None: the project is not known."""
    settings: Config
    is_one_of_several: bool = False


def locate_project(
    store: Store, config: Config, hints: FolderHints, client: str, session: str | None
) -> CallerProject:
    start, named = hints.started_in, [*filter(can_be_project, hints.open_folders)]
    if start and (hints.is_certain or any(Path(start).is_relative_to(each) for each in named)):
        named.insert(0, start)
    recorded = Sessions(store).find(client, identifier(session)) if session else None
    own = Projects(store).get(recorded.project_id) if recorded else None
    if not named:
        if own and not (start and resolve(store, start, create=False)):
            return CallerProject(own.root, settings_throughout(store, config, own))
        if start is None:
            return CallerProject(None, _anywhere(config))
        named = [start]
    projects = {folder: resolve(store, folder, create=False) for folder in named}
    sessions = [
        folder for folder, found in projects.items() if own and found and found.id == own.id
    ]
    folder = start if start in named else next(iter(sessions), named[0])
    settings = (settings_at(store, config, each) for each in (folder, *named))
    is_guess = len(projects) > 1 and folder != start and not sessions
    return CallerProject(folder, reduce(Config.beside, settings), is_guess)


def _anywhere(config: Config) -> Config:
    """An unknown project may be any of the paused ones."""
    is_held = any(table.get("inject") is False for table in config.projects.values())
    may_send = config.environment.get("inject", config.inject and not is_held)
    return replace(config, capture=False, inject=may_send)
