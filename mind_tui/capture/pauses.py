"""Whether work may be recorded, settled before anything about its project is written."""

from mind_tui.capture.projects import foresee
from mind_tui.config import Config
from mind_tui.domain.work import Event, Project
from mind_tui.store.database import Store
from mind_tui.store.projects import AliasKind, Projects

_Where = tuple[str, str | None]


def settings_at(store: Store, config: Config, folder: str, remote: str | None = None) -> Config:
    """The settings in a folder, whether or not Mind knows its project."""
    if not config.projects:
        return config
    return config.for_path(folder, foresee(store, folder, remote), remote)


def settings_throughout(store: Store, config: Config, project: Project) -> Config:
    """For work that may have been done in any of a project's folders: a pause on one holds."""
    settings = config.for_project(project)
    for alias in Projects(store).aliases(project.id, AliasKind.PATH) if config.projects else ():
        settings = settings.beside(config.for_path(alias.value, project))
    return settings


class Pauses:
    """Remembers its answers, so it lives for one file or one batch of events."""

    def __init__(
        self,
        store: Store,
        config: Config,
        forced: Project | None = None,
        presumed: tuple[str, ...] = (),
    ) -> None:
        """`presumed` are the folders that count for a session which names none."""
        self._store, self._config = store, config
        self._forced = config.for_project(forced).paused_by("capture") if forced else None
        self._presumed = presumed
        self._began: dict[tuple[str, str], _Where] = {}
        self._found: dict[_Where, str | None] = {}

    def holding(self, event: Event) -> str | None:
        """What pauses the event's folder, or the one in which its session began."""
        session = event.client, event.session
        if event.cwd:
            here = event.cwd, event.remote
            places = [here, self._began.setdefault(session, here)]
        elif session in self._began:
            places = [self._began[session]]
        else:
            places = [(folder, None) for folder in self._presumed]
        return self._forced or next(filter(None, map(self._at, places)), None)

    def _at(self, where: _Where) -> str | None:
        if where not in self._found:
            self._found[where] = settings_at(self._store, self._config, *where).paused_by("capture")
        return self._found[where]
