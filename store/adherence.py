"""Reading which sessions had a rule, and its lapses in them.

A lapse is no row of its own. It is worked out on reading, from evidence and incidents, so that an
undo, a merge or `mind unlink` cannot leave a count wrong.
"""

from peewee import JOIN, SQL, Value, fn

from mind_tui.domain.adherence import Lapse, LapseKind, RuleDelivery
from mind_tui.domain.items import Source
from mind_tui.store.database import Store
from mind_tui.store.incidents import PITFALL
from mind_tui.store.models.deliveries import DeliveryRow, RecipientRow
from mind_tui.store.models.items import EvidenceRow, ItemRow, LearnedCardRow
from mind_tui.store.models.learning import IncidentRow
from mind_tui.store.models.work import EventRow, ProjectRow, SessionRow
from mind_tui.store.statements import Expr, literal, param, prepared, same


class AdherenceRows:
    def __init__(self, store: Store) -> None:
        self._store = store

    def deliveries(self, item: int) -> list[RuleDelivery]:
        """The oldest first."""
        return list(map(RuleDelivery._make, self._store.rows(_deliveries(), item=item)))

    def lapses(self, item: int) -> list[Lapse]:
        """The oldest first."""
        return [_lapse(row) for row in self._store.rows(_lapses(of_item=True), item=item)]

    def is_pitfall(self, item: int) -> bool:
        return bool(self._store.scalar(_pitfall(), item=item))


def _lapse(row: Expr) -> Lapse:
    return Lapse._make(row)._replace(kind=LapseKind(row.kind))


def _is_its_session() -> Expr:
    return (SessionRow.client == RecipientRow.client) & (SessionRow.name == RecipientRow.session)


def _project() -> Expr:
    """A session keeps the id of a project that has been merged into another."""
    return fn.coalesce(ProjectRow.merged_into, ProjectRow.id)


@prepared
def _deliveries() -> Expr:
    row, to = DeliveryRow, RecipientRow
    return (
        row.select(to.client, to.session, row.time, row.loaded, SessionRow.id, _project())
        .join(to)
        .left_outer_join(SessionRow, on=_is_its_session())
        .left_outer_join(ProjectRow)
        .where(row.item_id == param("item"))
        .order_by(row.time)
    )


@prepared
def _pitfall() -> Expr:
    card = LearnedCardRow
    return card.select(card.id).where(card.item_id == param("item"), card.family == PITFALL)


def _after_delivery(events: Expr, item: Expr, kind: LapseKind, quote: Expr) -> Expr:
    """Of a query that has joined events, those whose session had the item by then."""
    to, had = RecipientRow, DeliveryRow
    return (
        events.select(item.alias("item"), Value(kind).alias("kind"), to.client, to.session)
        .select_extend(EventRow.time.alias("time"), EventRow.id, quote)
        .join(SessionRow, JOIN.CROSS)
        .join(to, JOIN.CROSS)
        .join(had, JOIN.CROSS)
        .where(SessionRow.id == EventRow.session_id, _is_its_session())
        .where(had.item_id == item, had.recipient_id == to.id, had.time < EventRow.time)
    )


@prepared
def _lapses(*, of_item: bool) -> Expr:
    piece, card, incident = EvidenceRow, LearnedCardRow, IncidentRow
    said = (
        piece.select()
        .join(EventRow, JOIN.CROSS)
        .join(ItemRow, JOIN.CROSS)
        .where(EventRow.id == piece.event_id, ItemRow.id == piece.item_id)
        .where(piece.supports, ~piece.removed, piece.source == Source.HUMAN)
        # Some transcripts have no times, so the words that taught it are also known by their task.
        .where(ItemRow.episode_id.is_null() | ~same(ItemRow.episode_id, EventRow.episode_id))
    )
    tripped = (
        card.select()
        .join(incident, JOIN.CROSS)
        .join(EventRow, JOIN.CROSS)
        .where(card.family == literal(PITFALL), card.family != literal(""))
        .where(incident.subject == card.subject, EventRow.id == incident.event_id)
    )
    sources = [
        (_after_delivery(said, piece.item_id, LapseKind.REPEATED, piece.quote), piece.item_id),
        (_after_delivery(tripped, card.item_id, LapseKind.RECURRED, incident.target), card.item_id),
    ]
    first, *others = (
        query.where(item == param("item")) if of_item else query for query, item in sources
    )
    return sum(others, first).order_by(SQL("time"))
