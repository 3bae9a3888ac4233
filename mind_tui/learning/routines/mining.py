"""One pass of the miner over a project's latest work."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from mind_tui.config import Config
from mind_tui.domain.work import Episode, Outcome, Project, StoredEvent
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
from mind_tui.learning.trial_outcomes import is_correction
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
        self._note_corrections(project, {episode.session_id for episode in changed})
        ended_well = [episode for episode in changed if episode.outcome is not Outcome.FAILURE]
        pool = {episode.number: episode for episode in ended_well if episode.commands}
        fresh = {number for number in pool if self._read(pool[number], project.root).operations}
        if not fresh:
            return True
        others = set(self._rows.latest_work(project.id, _REMEMBERED)) - pool.keys()
        episodes = [*pool.values(), *Episodes(self._store).many(others)]
        episodes.sort(key=lambda episode: (episode.started_at, episode.number))
        read = [self._read(episode, project.root) for episode in episodes]
        read = [as_background(one.episode) if self._correction(one) else one for one in read]
        read = with_subcommands(read)
        routines = [
            routine
            for routine in find_routines(read)
            if any(each.episode.number in fresh for each in routine.everywhere)
        ]
        written = [(routine, describe(routine, read, self._store)) for routine in routines]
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

    def _note_corrections(self, project: Project, sessions: Collection[int]) -> None:
        """A skill may be mined from an episode before the person has answered it."""
        for skill in (mined.skill or 0 for mined in self._rows.with_candidates()):
            for episode in Episodes(self._store).many(self._rows.cited_episodes(skill)):
                if episode.session_id in sessions and (
                    answer := self._correction(self._read(episode, project.root))
                ):
                    with self._store.writing():
                        if LearningProgress(self._store).are_intact([answer]):
                            self._skills.dispute(skill, episode, answer)

    def _correction(self, each: Occurrence) -> StoredEvent | None:
        """Never cached: the answer comes after the episode, which does not change with it."""
        answer = Events(self._store).message_after(each.last) if each.last else None
        return answer if answer and is_correction(answer) else None

    def _occurrence(self, episode: Episode, root: str) -> Occurrence:
        if not does_particular_work(episode):
            return as_background(episode)
        return read_occurrence(episode, Events(self._store).of_episode(episode.number), root)
