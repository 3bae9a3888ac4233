"""Deleting old events that nothing cites. A trigger leaves each one's tombstone."""

from dataclasses import dataclass
from functools import reduce
from operator import or_

from peewee import SQL, ColumnBase, Table, fn

from mind_tui.store.database import Store
from mind_tui.store.models.feedback import UnhelpfulRow
from mind_tui.store.models.work import EpisodeRow, EventRow
from mind_tui.store.schema import references_to
from mind_tui.store.statements import among, same
from mind_tui.store.text_columns import table_of
from mind_tui.store.write_lock import WriteThrottle

_BATCH = 500


@dataclass(frozen=True, slots=True)
class OldEvents:
    uncited: int
    cited: int


@dataclass(frozen=True, slots=True)
class Dropped:
    events: int
    episodes: int


class Pruning:
    """Of what happened before a time, in one project or in all."""

    def __init__(self, store: Store, before: float, project_id: int | None) -> None:
        self._store, self._before, self._project_id = store, before, project_id
        # An episode goes whole or not at all, since half of one would be judged differently.
        ended = EpisodeRow.select(SQL("1")).where(
            EpisodeRow.id == EventRow.episode_id, EpisodeRow.ended_at < before
        )
        self._is_old = self._in_bounds(EventRow) & fn.EXISTS(ended)
        proof = EpisodeRow.select(EpisodeRow.proof).where(EpisodeRow.id == EventRow.episode_id)
        in_cited_episode = self._cites(EpisodeRow, EventRow.episode_id, besides=EventRow)
        proves_it = in_cited_episode & same(EventRow.id, proof)
        self._is_cited = self._cites(EventRow, EventRow.id) | proves_it

    def survey(self) -> OldEvents:
        counts = fn.count(SQL("*")).alias("events"), fn.total(self._is_cited).alias("cited")
        old = self._store.row(EventRow.select(*counts).where(self._is_old))
        return OldEvents(uncited=old.events - int(old.cited), cited=int(old.cited))

    def drop(self) -> Dropped:
        """Short transactions let hooks in between."""
        store, throttle = self._store, WriteThrottle()
        uncited = EventRow.select(EventRow.id, EventRow.episode_id).where(
            self._is_old, ~self._is_cited
        )
        emptied = EpisodeRow.delete().where(~self._cites(EpisodeRow, EpisodeRow.id))
        events = episodes = after = 0
        while True:
            throttle.pause_if_due()
            with store.writing():
                batch = uncited.where(EventRow.id > after).order_by(EventRow.id).limit(_BATCH)
                if not (rows := store.rows(batch)):
                    taken_back = ~UnhelpfulRow.stands & self._in_bounds(UnhelpfulRow)
                    store.execute(UnhelpfulRow.delete().where(taken_back))
                    return Dropped(events, episodes)
                numbers, owners = [row.id for row in rows], {row.episode_id for row in rows}
                events += store.execute(EventRow.delete().where(among(EventRow.id, numbers)))
                episodes += store.execute(emptied.where(among(EpisodeRow.id, owners)))
            after = numbers[-1]

    def _in_bounds(self, row: type[EventRow | UnhelpfulRow]) -> ColumnBase:
        is_old = row.time < self._before
        return is_old if self._project_id is None else is_old & (row.project_id == self._project_id)

    def _cites(
        self,
        target: type[EventRow | EpisodeRow],
        number: ColumnBase,
        besides: type[EventRow] | None = None,
    ) -> ColumnBase:
        """Whether a row that would outlive it refers to the target's row of this number."""
        tests = []
        for reference in references_to(self._store, table_of(target)):
            if not reference.cascades and not (besides and reference.table == table_of(besides)):
                table = Table(reference.table, alias="citing")
                citing = table.select(SQL("1")).where(getattr(table.c, reference.column) == number)
                tests.append(fn.EXISTS(citing))
        return reduce(or_, tests)
