"""Open a store and wire the parts together.

Each part is imported when first used: a hook without the daemon has time for only the one it needs.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from mind_tui import config as configuration
from mind_tui import home as homes
from mind_tui.errors import MindError
from mind_tui.store.database import Store

if TYPE_CHECKING:
    from mind_tui.beliefs.adherence import AdherenceCounts
    from mind_tui.beliefs.checks import Checks
    from mind_tui.beliefs.guards.service import Guards
    from mind_tui.beliefs.service import Beliefs
    from mind_tui.capture.recorder import Recorder
    from mind_tui.domain.context import Context, Hit
    from mind_tui.domain.meaning import Embedder
    from mind_tui.domain.work import Project
    from mind_tui.learning.learner import Learner
    from mind_tui.recall.service import Recall
    from mind_tui.reflection.brains import Brains
    from mind_tui.skills.library import Skills


class Mind:
    """An open memory. `open`, `close`, `search` and `context` are offered; the rest is internal."""

    def __init__(
        self,
        store: Store,
        config: configuration.Config,
        embedder: "Embedder | None" = None,
        folder: str | Path | None = None,
    ) -> None:
        self.store = store
        self.config = config
        self.home = config.home
        self.embedder = embedder
        self._folder = folder

    @classmethod
    def open(
        cls,
        home: str | Path | None = None,
        *,
        project: str | Path | None = None,
        semantic: bool = False,
        embedder: "Embedder | None" = None,
        busy_timeout: float = 30.0,
        environ: Mapping[str, str] | None = None,
    ) -> Self:
        """Open the store in `home` (default: `MIND_HOME`), creating it if there is none.

        `project` is a folder, by default the working directory at each call. `semantic=True`
        waits for the embedding model, unless models are switched off; otherwise words alone search.
        """
        from mind_tui.beliefs import expiry
        from mind_tui.capture.spool import Spool

        config = configuration.load(
            os.path.abspath(os.path.expanduser(home)) if home else homes.folder(), environ
        )
        if semantic and embedder is None and config.semantic:
            from mind_tui.embedding.embedder import load_embedder

            embedder = load_embedder(config.model, wait=True)
        mind = cls(Store(config.home, busy_timeout), config, embedder, project)
        mind.catch_up()
        with suppress(MindError, OSError):  # what hooks left behind can wait for the next reader
            Spool(config.home).drain(mind.store, config)
        with suppress(MindError):  # a store that cannot be written still withholds what has ended
            expiry.catch_up(mind.store)
        return mind

    def catch_up(self) -> str | None:
        """Undo what earlier rules let in: secrets, and approvals that today's gate refuses.

        Not for hooks. Returns why redacting failed.
        """
        from mind_tui.store.erasure_state import ErasureState
        from mind_tui.store.models.meta import MetaKey

        with suppress(MindError, OSError):
            if self.store.meta(MetaKey.APPROVALS_IN_DOUBT):
                self.skills.review_approvals()
        try:
            if (state := ErasureState(self.store)).needs_redaction or state.has_residue:
                from mind_tui.scrubbing.redacting import catch_up

                catch_up(self.store, self.config)
        except (MindError, OSError) as error:
            return f"Secrets may remain in what is stored, until a later use: {error}"
        return None

    def news(self) -> list[str]:
        """What that changed, and which trials have finished. It is told once."""
        from mind_tui.scrubbing.notices import take
        from mind_tui.skills import news

        return take(self.store) + news.take(self.store)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def search(self, query: str, limit: int = 10) -> "list[Hit]":
        """The best matches in this project and global scope, whatever their standing."""
        return self.recall.search(query, self.project(), limit)

    def context(self, action: str, budget: int | None = None) -> "Context":
        """What an agent should know before `action`, within `budget` bytes."""
        return self.context_at(self.folder, action, budget)

    def context_at(
        self,
        folder: str,
        action: str,
        budget: int | None,
        client: str = "cli",
        session: str | None = None,
        environment: Mapping[str, str] = os.environ,
    ) -> "Context":
        from mind_tui.capture.pauses import settings_at
        from mind_tui.capture.projects import resolve
        from mind_tui.clients.preloading import ClientEnvironment

        here = settings_at(self.store, self.config.on_request(), folder)
        project = resolve(self.store, folder, create=False)
        budget = here.budget if budget is None else budget
        return self.recall.context(
            action,
            project,
            budget,
            client,
            session,
            private=not here.capture,
            environment=ClientEnvironment(environment, folder),
        )

    def settings(self) -> configuration.Config:
        """As they apply in the folder."""
        from mind_tui.capture.pauses import settings_at

        return settings_at(self.store, self.config, self.folder)

    @property
    def folder(self) -> str:
        return os.path.abspath(os.path.expanduser(self._folder or os.getcwd()))

    @property
    def top(self) -> str:
        """The top of the folder's project, whether or not Mind has seen it."""
        from mind_tui.capture.projects import top_of

        return top_of(self.store, self.folder)

    def project(self) -> "Project | None":
        """The project of the folder, derived afresh. None if Mind has never seen it."""
        from mind_tui.capture.projects import resolve

        return resolve(self.store, self.folder, create=False)

    def own_project(self) -> "Project":
        """The project of the folder, recorded now if it is new."""
        from mind_tui.capture.projects import resolve

        project = resolve(self.store, self.folder)
        assert project is not None
        return project

    @cached_property
    def beliefs(self) -> "Beliefs":
        from mind_tui.beliefs.service import Beliefs

        return Beliefs(self.store)

    @cached_property
    def adherence(self) -> "AdherenceCounts":
        from mind_tui.beliefs.adherence import AdherenceCounts

        return AdherenceCounts(self.store)

    @cached_property
    def checks(self) -> "Checks":
        from mind_tui.beliefs.checks import Checks

        return Checks(self.store, self.config)

    @cached_property
    def guards(self) -> "Guards":
        from mind_tui.beliefs.guards.service import Guards

        return Guards(self.store)

    @cached_property
    def skills(self) -> "Skills":
        from mind_tui.skills.library import Skills

        return Skills(self.store, self.config)

    @cached_property
    def capture(self) -> "Recorder":
        from mind_tui.capture.recorder import Recorder

        return Recorder(self.store, self.config)

    @cached_property
    def recall(self) -> "Recall":
        from mind_tui.recall.service import Recall

        return Recall(self.store, self.config, self.embedder)

    @cached_property
    def learner(self) -> "Learner":
        from mind_tui.learning.learner import Learner

        return Learner(self.store, self.config, self.embedder)

    @cached_property
    def reflection(self) -> "Brains":
        from mind_tui.reflection.brains import Brains

        return Brains(self.store, self.config)
