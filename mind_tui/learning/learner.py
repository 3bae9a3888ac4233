"""Episodes to candidates and evidence, one bounded step at a time.

A step reads and computes without the write lock, then stores what it found and moves its cursor in
one transaction. A process that finds the cursor already moved drops its copy of the work.
"""

import time
from collections.abc import Callable
from functools import cached_property

from mind_tui.beliefs.freshness import note_files
from mind_tui.beliefs.priority import reorder
from mind_tui.config import Config
from mind_tui.domain.items import Kind, Status
from mind_tui.domain.meaning import Embedder
from mind_tui.embedding.embedder import READY
from mind_tui.learning.command_evidence import CommandEvidence
from mind_tui.learning.command_runs import runs_of
from mind_tui.learning.comparisons import Comparisons, ModelsUnavailable
from mind_tui.learning.extractor.calls import BackgroundExtractor
from mind_tui.learning.habits.background import Habits
from mind_tui.learning.inbox_limit import InboxLimit
from mind_tui.learning.messages import Messages
from mind_tui.learning.pitfalls.background import Pitfalls
from mind_tui.learning.procedures import Procedures
from mind_tui.learning.promotions import offer_promotions
from mind_tui.learning.revalidation import Revalidation
from mind_tui.learning.trial_outcomes import TrialOutcomes
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from mind_tui.store.items import Items
from mind_tui.store.journal import Journal
from mind_tui.store.learning import ComparisonQueue, LearningProgress
from mind_tui.store.models.meta import Cursor
from mind_tui.store.projects import Projects

_EPISODES_AT_ONCE = 40
_ENTRIES_AT_ONCE = 200
_RETRY_SECONDS = 1_800
_MODELS = "models"


class Learner:
    def __init__(self, store: Store, config: Config, embedder: Embedder | None = None) -> None:
        self._store, self._config, self._embedder = store, config, embedder
        self._progress = LearningProgress(store)
        self._judged = ComparisonQueue(store)
        self._journal = Journal(store)
        self._messages = Messages(store)
        self._habits = Habits(store, config, embedder)
        self._inbox_limit = InboxLimit(store)
        self._results = CommandEvidence(store)
        self._pitfalls = Pitfalls(store)
        self._procedures = Procedures(store, config)
        self._trial_outcomes = TrialOutcomes(store)
        self._extractor = BackgroundExtractor(store, config)
        self._resting_until: dict[str, float] = {}
        self.upkeep = Revalidation(store, config)

    def pending(self) -> int:
        """Roughly how much waits. Zero exactly when `work` has nothing to do."""
        return (
            self._progress.unread_episodes()
            + (self._journal.latest() > self._progress.position(Cursor.JOURNAL))
            + self._inbox_limit.has_unjudged()
            + self._habits.pending()
            + self._extractor.is_due()
            + self._pitfalls.pending()
            + self._procedures.pending()
            + self._trial_outcomes.pending(time.time())
        )

    def work(self, now: float | None = None) -> int:
        """Take one step, and return how much it covered: 0 when there was nothing to do."""
        now = now or time.time()
        # Results are weighed against an index of beliefs, so that comes first.
        return (
            self._follow_journal(now)
            or self._trial_outcomes.work(now)
            or self._read_episodes(now)
            or (self._inbox_limit.has_unjudged() and self._inbox_limit.judge_old_cards(now))
            or self._pitfalls.work(now)
            or self._habits.work(now)
            or self._extractor.work(now)
            or self._procedures.work()
        )

    def pending_comparisons(self) -> int:
        """Cards come first, and then one start of the cross-encoder serves them all."""
        return int(self._models_are_due() and not self.pending())

    def compare(self, now: float | None = None) -> int:
        """Have the models compare some new wordings. It can take a minute."""
        return self._attempt(_MODELS, self._comparisons.work, now or time.time())

    def problems(self) -> list[str]:
        """Why an optional pass last failed. Its work stays in line."""
        models = self._config.semantic and self._progress.problems().get(_MODELS)
        return self._extractor.problems() + ([models] if models else [])

    def _follow_journal(self, now: float) -> int:
        start = self._progress.position(Cursor.JOURNAL)
        end = min(self._journal.latest(), start + _ENTRIES_AT_ONCE)
        if end <= start:
            return 0
        items = Items(self._store)
        with self._store.writing():
            if self._progress.advance(Cursor.JOURNAL, start, end):
                changed = items.many(self._journal.items_changed(start, end))
                reorder(self._store, [item.number for item in changed])
                for item in changed:
                    self._results.index(item)
                    if item.status.is_live and item.kind is not Kind.SKILL:
                        self._judged.enlist(item.number, item.revision)
                    else:
                        self._judged.drop(item.number)
                    if item.status is Status.ACCEPTED:
                        note_files(self._store, item, vouched=False)
                self._pitfalls.follow(changed, now)
                offer_promotions(self._store, changed, now)
                for project_id in {item.project_id for item in changed if item.project_id}:
                    self._inbox_limit.balance(project_id, now)
        return end - start

    def _read_episodes(self, now: float) -> int:
        start = self._progress.position(Cursor.EPISODES)
        changed = Episodes(self._store).changed(start, _EPISODES_AT_ONCE)
        if not changed:
            return 0
        if not self._messages.count_phrases():
            return 1
        found = []
        for episode in sorted((each.episode for each in changed), key=lambda one: one.started_at):
            project = Projects(self._store).get(episode.project_id)
            events = Events(self._store).of_episode(episode.number)
            heard = self._messages.read(episode, events)
            found.append((events, heard, runs_of(events, project.root)))
        with self._store.writing():
            # What was forgotten, pruned or regrouped in the meantime must not be cited.
            intact = self._progress.are_intact([e for events, _, _ in found for e in events])
            if intact and self._progress.advance(Cursor.EPISODES, start, changed[-1].change):
                for _, heard, runs in found:
                    for message in heard:
                        self._messages.raise_cards(message, now)
                        wanted = self._extractor.wants(message.event)
                        self._progress.mark_read(message.event.number, awaits_extractor=wanted)
                    self._results.weigh(runs)
        return len(changed)

    def _attempt(self, part: str, step: Callable[[float], int], now: float) -> int:
        problem, done = "", 1
        try:
            done = step(now) or 1
        except ModelsUnavailable as error:
            problem = str(error)
            self._resting_until[part] = time.monotonic() + _RETRY_SECONDS
        self._progress.set_problem(part, problem)
        return done

    def _is_rested(self, part: str) -> bool:
        return time.monotonic() >= self._resting_until.get(part, 0)

    def _models_are_due(self) -> bool:
        if self._embedder is None or not (self._is_rested(_MODELS) and self._judged.waiting(1)):
            return False
        return self._embedder.state == READY

    @cached_property
    def _comparisons(self) -> Comparisons:
        assert self._embedder is not None
        return Comparisons(self._store, self._config, self._embedder)
