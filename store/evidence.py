"""Reading what stands for and against an item, and which items an occasion gave evidence for."""

from dataclasses import dataclass
from typing import Any

from peewee import Case, Expression, fn

from mind_tui.domain.items import Source
from mind_tui.domain.review import Evidence
from mind_tui.store.database import Store
from mind_tui.store.models.deliveries import DeliveryRow, RecipientRow
from mind_tui.store.models.items import EvidenceRow
from mind_tui.store.models.work import EventRow, SessionRow
from mind_tui.store.statements import Expr, literal, param, prepared

_STRENGTH = {source: rank for rank, source in enumerate(Source)}
_SESSION = "session "
"""How the occasion of evidence from a session starts. The session's id follows."""


@dataclass(frozen=True, slots=True)
class CitedEvent:
    """Where and when it took place."""

    session_id: int
    episode_id: int | None
    time: float


class EvidenceRows:
    def __init__(self, store: Store) -> None:
        self._store = store

    def of_item(self, item: int) -> list[Evidence]:
        """One piece for each occasion: the strongest first, then the newest."""
        found = map(_evidence, self._store.rows(_of_item(), item=item))
        return sorted(found, key=lambda piece: (_STRENGTH[piece.source], -piece.time))

    def find(self, number: int) -> Evidence | None:
        row = self._store.row(_standing_piece(), number=number)
        return _evidence(row) if row else None

    def all_of_item(self, item: int) -> list[Evidence]:
        """Repeats and removed pieces too."""
        return [_evidence(row) for row in self._store.rows(_all_of_item(), item=item)]

    def repeats(self, number: int) -> list[int]:
        """This row and the others from its occasion, which count as one with it."""
        [row] = self._store.select(EvidenceRow.select().where(EvidenceRow.id == number))
        return self._on_occasion(row.item_id, row.supports, row.source, row.occasion)

    def has(self, item: int, supports: bool, source: Source, occasion: str) -> bool:
        """Removed rows count: a link that the person took away is not made again."""
        return bool(self._on_occasion(item, supports, source, occasion))

    def is_first_since_sent(self, item: int, event: CitedEvent) -> bool:
        """Whether its session had the item by then, and has said nothing for it since it had."""
        found = self._store.scalar(_unanswered_delivery(), item=item, session=event.session_id)
        return found is not None and found < event.time

    def latest(self) -> int:
        return int(self._store.scalar(_latest()) or 0)

    def cited_event(self, event: int) -> CitedEvent | None:
        return next(iter(self._store.build(CitedEvent, _event(), event=event)), None)

    def standing_from(self, item: int, occasion: str) -> list[int]:
        """The item's evidence from that occasion, less what was removed."""
        row = EvidenceRow
        ours = (row.item_id == item) & (row.occasion == occasion) & ~row.removed
        return self._store.scalars(row.select(row.id).where(ours))

    def quotes_from(self, occasion: str, project_id: int | None) -> dict[str, int]:
        """Each quote that an occasion other than a session gave, such as a file, with its item."""
        row = EvidenceRow
        query = row.select(row.quote, row.item_id).where(
            row.occasion == occasion,
            _is_not_from_session(),
            fn.coalesce(row.project_id, 0) == (project_id or 0),
        )
        return {piece.quote: piece.item_id for piece in self._store.rows(query.order_by(row.id))}

    def occasion_of(self, item: int, prefix: str) -> str | None:
        """Of the item's occasions that start so, the first by name."""
        found: str | None = self._store.scalar(_occasion_of(), item=item, prefix=prefix)
        return found

    def items_with(self, prefix: str) -> list[int]:
        """The items with evidence from an occasion that starts so, and is not a session."""
        row = EvidenceRow
        starts_so = (row.occasion >= prefix) & (row.occasion < prefix + "~")
        query = row.select(row.item_id).distinct().where(starts_so, _is_not_from_session())
        return self._store.scalars(query)

    def _on_occasion(self, item: int, supports: bool, source: Source, occasion: str) -> list[int]:
        return self._store.scalars(_on_occasion(supports, source), item=item, occasion=occasion)


def _is_not_from_session() -> Expr:
    """Spelled as in the partial index of occasions."""
    return Expression(EvidenceRow.occasion, "NOT GLOB", literal(f"{_SESSION}*"))


def _pieces() -> Expr:
    row = EvidenceRow
    # The occasion still names the session when its event has been forgotten.
    number = fn.substr(row.occasion, len(_SESSION) + 1).cast("INTEGER")
    named = Case(None, [(~_is_not_from_session(), number)])
    return row.select(
        row,
        EventRow.episode_id,
        fn.coalesce(EventRow.project_id, row.project_id).alias("given_in"),
        fn.coalesce(EventRow.session_id, named).alias("session_id"),
    ).left_outer_join(EventRow)


@prepared
def _of_item() -> Expr:
    row = EvidenceRow.alias()
    newest = row.select(fn.max(row.id)).where(row.item_id == param("item"), ~row.removed)
    return _pieces().where(
        EvidenceRow.id.in_(newest.group_by(row.supports, row.source, row.occasion))
    )


@prepared
def _all_of_item() -> Expr:
    return _pieces().where(EvidenceRow.item_id == param("item"))


@prepared
def _standing_piece() -> Expr:
    return _pieces().where(EvidenceRow.id == param("number"), ~EvidenceRow.removed)


@prepared
def _on_occasion(supports: bool, source: Source) -> Expr:
    row = EvidenceRow
    same_side = (row.item_id == param("item")) & (row.supports == supports)
    return row.select(row.id).where(
        same_side, row.source == source, row.occasion == param("occasion")
    )


@prepared
def _unanswered_delivery() -> Expr:
    row, had, to = EvidenceRow, DeliveryRow, RecipientRow
    since = (
        row.select(row.id)
        .join(EventRow)
        .where(row.item_id == had.item_id, EventRow.session_id == SessionRow.id)
        .where(row.removed | (row.time > had.time))
    )
    return (
        had.select(had.time)
        .join(to)
        .join(SessionRow, on=(SessionRow.client == to.client) & (SessionRow.name == to.session))
        .where(had.item_id == param("item"), SessionRow.id == param("session"), ~fn.EXISTS(since))
    )


@prepared
def _latest() -> Expr:
    return EvidenceRow.select(fn.max(EvidenceRow.id))


@prepared
def _event() -> Expr:
    row = EventRow
    return row.select(row.session_id, row.episode_id, row.time).where(row.id == param("event"))


@prepared
def _occasion_of() -> Expr:
    row = EvidenceRow
    return row.select(fn.min(row.occasion)).where(
        row.item_id == param("item"), fn.instr(row.occasion, param("prefix")) == 1
    )


def _evidence(row: Any) -> Evidence:
    has_span = row.span_start is not None and row.span_end is not None
    return Evidence(
        number=row.id,
        item=row.item_id,
        source=row.source,
        supports=row.supports,
        quote=row.quote,
        actor=row.actor,
        time=row.time,
        revision=row.revision,
        event=row.event_id,
        episode=row.episode_id,
        project_id=row.given_in,
        check_run=row.check_run_id,
        session=row.session_id,
        span=(row.span_start, row.span_end) if has_span else None,
    )
