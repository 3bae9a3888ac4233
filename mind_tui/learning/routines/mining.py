"""One pass of the miner over a project's latest work."""

from collections.abc import Sequence
from functools import lru_cache

from mind_tui.config import Config
from mind_tui.domain.work import Episode, Outcome, Project
from mind_tui.learning.routines.candidates import MinedSkills
from mind_tui.learning.routines.grouping import find_routines
from mind_tui.learning.routines.occurrences import (
    Occurrence,
    as_background,
    does_particular_work,
    read_occurrence,
    with_subcommands,
)
from mind_tui.learning.routines.skill_text import describe
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from mind_tui.store.learning import LearningProgress
from mind_tui.store.routines import RoutineRows

_REMEMBERED = 500
"""How many of a project's latest episodes with commands a new one is compared with."""


class RoutineMiner:
    def __init__(self, store: Store, config: Config) -> None:
        self._store, self._rows = store, RoutineRows(store)
        self._skills = MinedSkills(store, config)
        self._read = lru_cache(maxsize=4 * _REMEMBERED)(self._occurrence)

    def mine(self, project: Project, changed: Sequence[Episode]) -> bool:
        """False if what it read has changed meanwhile, so that it must be done again."""
        ended_well = [episode for episode in changed if episode.outcome is not Outcome.FAILURE]
        pool = {episode.number: episode for episode in ended_well if episode.commands}
        fresh = {number for number in pool if self._read(pool[number], project.root).operations}
        if not fresh:
            return True
        others = set(self._rows.latest_work(project.id, _REMEMBERED)) - pool.keys()
        episodes = [*pool.values(), *Episodes(self._store).many(others)]
        episodes.sort(key=lambda episode: (episode.started_at, episode.number))
        read = with_subcommands([self._read(episode, project.root) for episode in episodes])
        routines = [
            routine
            for routine in find_routines(read)
            if any(each.episode.number in fresh for each in routine.everywhere)
        ]
        written = [(routine, describe(routine, self._store)) for routine in routines]
        cited = [each for routine in routines for each in routine.everywhere]
        with self._store.writing():
            # What was forgotten, pruned or regrouped in the meantime must not be quoted.
            if not LearningProgress(self._store).are_intact([e for o in cited for e in o.events]):
                self._read.cache_clear()
                return False
            for routine, content in written:
                mined = self._skills.record_of(routine, self._rows.of_project(project.id))
                if mined:
                    self._skills.follow(mined, routine, content, fresh)
                elif content:
                    self._skills.propose(routine, content, project.id)
        return True

    def _occurrence(self, episode: Episode, root: str) -> Occurrence:
        if not does_particular_work(episode):
            return as_background(episode)
        return read_occurrence(episode, Events(self._store).of_episode(episode.number), root)
