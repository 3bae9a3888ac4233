"""Finds where a client broke a guarded rule all the same: before the guard, or on a retry."""

from mind_tui.domain.guards import GuardState
from mind_tui.store.adherence import AdherenceRows
from mind_tui.store.breaches import BreachRows
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from mind_tui.store.guards import GuardRows
from mind_tui.store.items import Items
from mind_tui.store.learning import LearningProgress
from mind_tui.store.models.meta import Cursor

_EPISODES_AT_ONCE = 20


class BreachFinder:
    """A new guard is tried on the past once. After that, each episode is read as it changes."""

    def __init__(self, store: Store) -> None:
        self._store, self._rows, self._guards = store, BreachRows(store), GuardRows(store)
        self._progress = LearningProgress(store)

    def pending(self) -> bool:
        tried = self._progress.position(Cursor.GUARDS)
        unread = tried and Episodes(self._store).latest_change() > self._progress.position(
            Cursor.BREACHES
        )
        return bool(unread or self._rows.guard_after(tried))

    def work(self) -> None:
        tried = self._progress.position(Cursor.GUARDS)
        if number := self._rows.guard_after(tried):
            self._try_on_the_past(tried, number)
        elif tried:
            self._read_episodes()

    def _try_on_the_past(self, tried: int, number: int) -> None:
        from mind_tui.beliefs.guards.replay import Replayer  # Review's first frame waits for this

        change, events = Episodes(self._store).latest_change(), []
        guard = self._guards.find(number)
        item = guard and Items(self._store).find(guard.item)
        if guard and item and (deliveries := AdherenceRows(self._store).deliveries(item.number)):
            sessions = {each.session_id for each in deliveries}
            replay = Replayer(self._store, item).replay([guard.condition], deliveries[0].time)
            events = [each.event for each in replay.breaches if each.session_id in sessions]
        with self._store.writing():
            if self._progress.advance(Cursor.GUARDS, tried, number):
                self._rows.add(number, events)
                if not tried:  # no other guard has need of the episodes before
                    self._progress.advance(Cursor.BREACHES, 0, change)

    def _read_episodes(self) -> None:
        from mind_tui.beliefs.guards.replay import Replayer

        start = self._progress.position(Cursor.BREACHES)
        changed = Episodes(self._store).changed(start, _EPISODES_AT_ONCE)
        found = []
        for _, episode in changed:
            items = {
                i.number: i
                for i in Items(self._store).many(self._rows.guarded_in(episode.session_id))
            }
            events = Events(self._store).of_episode(episode.number) if items else []
            for guard in self._guards.of_items(list(items)) if events else ():
                if guard.state is not GuardState.ENDED:
                    matched = Replayer(self._store, items[guard.item]).in_task(
                        guard.condition, events
                    )
                    found.append((guard.number, [event.number for event in events], matched))
        with self._store.writing():
            if changed and self._progress.advance(Cursor.BREACHES, start, changed[-1].change):
                for number, read, matched in found:
                    self._rows.clear(number, read)  # what looked like a finish may have gone on
                    self._rows.add(number, matched)
