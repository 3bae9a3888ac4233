"""What fills the main view, what waits for room in it, and what the person has turned down."""

from enum import StrEnum
from typing import Any, NamedTuple

from peewee import fn

from mind_tui.domain.items import Status
from mind_tui.store.database import Store
from mind_tui.store.models.items import EvidenceRow, ItemRow, LearnedCardRow

_CANDIDATE = ItemRow.status == Status.CANDIDATE.value
_IN_VIEW = _CANDIDATE & ~ItemRow.weak & ~ItemRow.expired


class Place(StrEnum):
    AS_RAISED = ""
    HELD = "held"
    UNJUDGED = "unjudged"


class Decided(NamedTuple):
    text: str
    kind: str
    proposer: str
    worded_by: str
    channel: str
    supports: int


class Inbox:
    def __init__(self, store: Store) -> None:
        self._store = store

    def shown(self, project_id: int) -> list[int]:
        """The learner's cards in the project's main view."""
        return self._numbers(self._learned().where(_IN_VIEW & (ItemRow.project_id == project_id)))

    def placed(self, place: Place, project_id: int | None, limit: int) -> list[int]:
        """Candidates, the best first. Without a project: of any."""
        row = LearnedCardRow
        query = self._learned().where((row.place == place.value) & (row.place != "") & _CANDIDATE)
        if project_id is not None:
            query = query.where((ItemRow.project_id == project_id) & ~ItemRow.expired)
        return self._numbers(query.order_by(ItemRow.worth.desc(), ItemRow.id).limit(limit))

    def place(self, item: int, place: Place) -> None:
        row = LearnedCardRow
        row.update(place=place.value).where(row.item_id == item).execute(self._store.db)

    def first(self, limit: int) -> list[int]:
        """The top of the main view of all projects."""
        query = ItemRow.select(ItemRow.id).where(_IN_VIEW).order_by(ItemRow.worth.desc())
        return self._numbers(query.limit(limit))

    def decided(self, status: Status, limit: int) -> list[Decided]:
        """The newest cards that were raised by anything but the person's own hand."""
        row, piece = ItemRow, EvidenceRow
        supports = piece.select(fn.count(piece.id)).where(
            (piece.item_id == row.id) & piece.supports
        )
        query = row.select(row.text, row.kind, row.proposer, row.worded_by, row.channel, supports)
        raised = (row.status == status.value) & row.channel.not_in(("cli", "console"))
        newest = query.where(raised).order_by(row.id.desc()).limit(limit)
        return [Decided(*found) for found in self._store.fetch(newest)]

    def _learned(self) -> Any:
        row = LearnedCardRow
        return ItemRow.select(ItemRow.id).join(row, on=row.item_id == ItemRow.id)

    def _numbers(self, query: Any) -> list[int]:
        return [number for (number,) in self._store.fetch(query)]
