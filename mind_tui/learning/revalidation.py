"""The background job that runs checks, marks stale beliefs and expires old candidates."""

import time
from collections.abc import Callable

from mind_tui.beliefs.checks import Checks
from mind_tui.beliefs.cited_files import digest
from mind_tui.beliefs.freshness import PASSING_DAYS, changed_file, last_known_true
from mind_tui.beliefs.names.watch import NameWatch
from mind_tui.beliefs.service import Beliefs
from mind_tui.config import Config
from mind_tui.domain.durations import DAY
from mind_tui.domain.items import Status
from mind_tui.language.kinds import is_passing
from mind_tui.store.checks import CheckRows, CitedFiles
from mind_tui.store.database import Store
from mind_tui.store.items import Items
from mind_tui.store.learning import LearningProgress
from mind_tui.store.models.meta import Cursor
from mind_tui.store.projects import Projects
from mind_tui.store.review_queue import ReviewQueue

_SWEEP_SECONDS = 600
_CHANGED = " has changed"


class Revalidation:
    def __init__(self, store: Store, config: Config) -> None:
        self._store, self._config = store, config
        self._progress = LearningProgress(store)
        self._beliefs = Beliefs(store).upkeep
        self.names = NameWatch(store)

    def pending(self, now: float | None = None) -> int:
        # A clock that jumped back must not put the next sweep off.
        since = abs((now or time.time()) - self._progress.position(Cursor.SWEEP))
        return int(since >= _SWEEP_SECONDS)

    def work(self, now: float | None = None, cancelled: Callable[[], bool] | None = None) -> int:
        """Run the checks that are due, then look for what has gone stale or should expire."""
        now = now or time.time()
        with self._store.writing():
            self._progress.advance(Cursor.SWEEP, self._progress.position(Cursor.SWEEP), int(now))
        self.names.reopen()
        done = Checks(self._store, self._config).run_due(now, cancelled or (lambda: False))
        return done + self._watch_files(now) + self._watch_ages(now)

    def _watch_files(self, now: float) -> int:
        files = CitedFiles(self._store)
        noted = files.of_items(files.items())
        checked = {check.item for check in CheckRows(self._store).live() if check.approved}
        done = 0
        for item in Items(self._store).many(sorted(set(noted) - checked)):
            root = files.root_of(item.project_id)
            if item.status is not Status.ACCEPTED or not root or not digest(root, ".", ""):
                continue
            changed = changed_file(item, noted[item.number], root)
            was_changed = item.stale_reason.removesuffix(_CHANGED)
            if changed and not item.stale_reason:
                self._beliefs.mark_stale(item.id, changed + _CHANGED, now=now)
            elif (
                not changed and was_changed in noted[item.number] and digest(root, was_changed, "")
            ):
                self._beliefs.refresh(item.id, now=now)  # the file is back as it was
            else:
                continue
            done += 1
        return done

    def _watch_ages(self, now: float) -> int:
        queue, done = ReviewQueue(self._store), 0
        for project in (None, *Projects(self._store).all()):
            config, scope = self._config.for_project(project), project.id if project else None
            for item in queue.weak_and_quiet(scope, now - config.weak_expiry_days * DAY):
                self._beliefs.expire(item.id, now=now)
                done += 1
            soonest = min(config.stale_after_days, PASSING_DAYS)
            for item in queue.facts_unconfirmed(scope, now - soonest * DAY):
                is_open_ended = item.ends_at is None and is_passing(item.text)
                limit = soonest if is_open_ended else config.stale_after_days
                days = int((now - last_known_true(item)) // DAY)
                # Accepting an old fact gives it a while; a passing state is no truer for that.
                is_quiet = (item.revalidated_at or item.updated_at) < now - soonest * DAY
                if days >= limit and (is_open_ended or is_quiet):
                    reason = f"nothing has confirmed it for {days} days"
                    self._beliefs.mark_stale(item.id, reason, now=now)
                    done += 1
        return done
