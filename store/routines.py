"""The routines that have been mined, and the episodes to mine."""

from collections.abc import Collection
from dataclasses import dataclass

from peewee import ColumnBase, fn

from mind_tui.domain.items import Status
from mind_tui.domain.work import Outcome
from mind_tui.store.database import Store
from mind_tui.store.models.items import EvidenceRow, ItemRow
from mind_tui.store.models.learning import ExtractedMessageRow
from mind_tui.store.models.skills import ProcedureRow, TrialRow
from mind_tui.store.models.work import EpisodeRow, EventRow


@dataclass(frozen=True, slots=True)
class MinedRoutine:
    number: int
    skill: int | None
    """None if it was forgotten, or never became one."""
    project_id: int
    steps: tuple[str, ...]
    """A hash of each step that tells it from other work."""
    sessions: int
    """From how many Mind last wrote it. 0 if an earlier release did."""
    extracted: int
    """How many the extractor knew of when it last read it."""


class RoutineRows:
    def __init__(self, store: Store) -> None:
        self._store = store

    def of_project(self, project_id: int) -> list[MinedRoutine]:
        return self._where(ProcedureRow.project_id == project_id)

    def with_candidates(self) -> list[MinedRoutine]:
        """Those whose skill has no verdict, in any project."""
        its_own = (ItemRow.id == ProcedureRow.item_id) & (
            ItemRow.project_id == ProcedureRow.project_id
        )
        waiting = ItemRow.select(ItemRow.id).where(its_own, ItemRow.status == Status.CANDIDATE)
        return self._where(fn.EXISTS(waiting))

    def add(self, skill: int | None, project_id: int, steps: Collection[str], seen: int) -> None:
        self._store.add(
            ProcedureRow, item_id=skill, project_id=project_id, steps=sorted(steps), sessions=seen
        )

    def note_written(self, number: int, steps: Collection[str], sessions: int) -> None:
        update = ProcedureRow.update(steps=sorted(steps), sessions=sessions)
        self._store.execute(update.where(ProcedureRow.id == number))

    def note_extracted(self, number: int, sessions: int) -> None:
        update = ProcedureRow.update(extracted=sessions)
        self._store.execute(update.where(ProcedureRow.id == number))

    def was_tried(self, skill: int) -> bool:
        """Whether any trial of it has begun, of either kind."""
        return self._store.exists(TrialRow.select(TrialRow.id).where(TrialRow.item_id == skill))

    def latest_work(self, project_id: int, limit: int) -> list[int]:
        """The episodes that ran commands, are over, and did not end in failure."""
        row = EpisodeRow
        query = row.select(row.id).where(row.project_id == project_id, row.closed)
        query = query.where(row.commands != "[]", row.outcome != Outcome.FAILURE)
        return self._store.scalars(query.order_by(row.ended_at.desc()).limit(limit))

    def cited_episodes(self, skill: int, *, extracted: bool = False) -> list[int]:
        """Where its evidence is, oldest first; if `extracted`, only those whose words were sent."""
        query = (
            EventRow.select(EventRow.episode_id)
            .join(EvidenceRow, on=EvidenceRow.event_id == EventRow.id)
            .where(EvidenceRow.item_id == skill, EvidenceRow.supports, ~EvidenceRow.removed)
            .where(EventRow.episode_id.is_null(False))
        )
        if extracted:
            message = EventRow.alias()
            was_sent = message.id.in_(ExtractedMessageRow.select(ExtractedMessageRow.id))
            sent = message.select(message.id).where(message.episode_id == EventRow.episode_id)
            query = query.where(fn.EXISTS(sent.where(was_sent)))
        return list(dict.fromkeys(self._store.scalars(query.order_by(EventRow.time))))

    def _where(self, condition: ColumnBase) -> list[MinedRoutine]:
        query = ProcedureRow.select().where(condition).order_by(ProcedureRow.id)
        return [
            MinedRoutine(
                row.id, row.item_id, row.project_id, row.steps, row.sessions, row.extracted
            )
            for row in self._store.rows(query)
        ]
