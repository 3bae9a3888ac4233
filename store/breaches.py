"""Keeping what guards' conditions match in the sessions that had their beliefs."""

from collections.abc import Iterable

from peewee import JOIN, fn

from mind_tui.store.adherence import is_its_session
from mind_tui.store.database import Store
from mind_tui.store.models.deliveries import BreachRow, DeliveryRow, RecipientRow
from mind_tui.store.models.guards import GuardRow
from mind_tui.store.models.work import EventRow, SessionRow
from mind_tui.store.statements import Expr, among, param, prepared


class BreachRows:
    def __init__(self, store: Store) -> None:
        self._store = store

    def guard_after(self, number: int) -> int | None:
        guard: int | None = self._store.scalar(_guard_after(), number=number)
        return guard

    def guarded_in(self, session_id: int) -> list[int]:
        """The beliefs with a guard that this session has had."""
        return self._store.scalars(_guarded_in(), session=session_id)

    def add(self, guard: int, events: Iterable[int]) -> None:
        """Inside a transaction. What has been removed or forgotten meanwhile is passed over."""
        self._store.execute(_add(), guard=guard, events=list(events))

    def clear(self, guard: int, events: Iterable[int]) -> None:
        self._store.execute(_clear(), guard=guard, events=list(events))


@prepared
def _guard_after() -> Expr:
    return GuardRow.select(fn.min(GuardRow.id)).where(GuardRow.id > param("number"))


@prepared
def _guarded_in() -> Expr:
    had = DeliveryRow
    return (
        SessionRow.select(had.item_id)
        .join(RecipientRow, JOIN.CROSS)
        .join(had, JOIN.CROSS)
        .where(SessionRow.id == param("session"), is_its_session())
        .where(
            had.item_id.in_(GuardRow.select(GuardRow.item_id)), had.recipient_id == RecipientRow.id
        )
    )


@prepared
def _add() -> Expr:
    row = BreachRow
    new = (
        GuardRow.select(GuardRow.id, GuardRow.item_id, EventRow.id)
        .join(EventRow, JOIN.CROSS)
        .where(GuardRow.id == param("guard"), among(EventRow.id, param("events")))
    )
    return row.insert_from(new, [row.guard, row.item_id, row.event_id]).on_conflict_ignore()


@prepared
def _clear() -> Expr:
    row = BreachRow
    return row.delete().where(row.guard == param("guard"), among(row.event_id, param("events")))
