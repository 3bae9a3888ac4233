"""Guards and their firings."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from peewee import JOIN, fn

from mind_tui.domain.guards import Firing, Guard, GuardCondition, GuardKind, GuardState
from mind_tui.domain.items import Status
from mind_tui.home import guard_mark
from mind_tui.store.database import Query, Store
from mind_tui.store.models.guards import FiringRow, GuardRow
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.requests import RequestRow
from mind_tui.store.signing import Signer
from mind_tui.store.statements import Expr, among, param, prepared

if TYPE_CHECKING:
    from mind_tui.store.journal import JournalWriter

_KEY_NAME = "guards"


class GuardRows:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._mark = guard_mark(store.path.parent)

    def find(self, number: int) -> Guard | None:
        return next(iter(self._read(_select().where(GuardRow.id == number))), None)

    def of_items(self, items: Sequence[int]) -> list[Guard]:
        return self._read(_of_items(), items=list(items))

    def all(self) -> list[Guard]:
        return self._read(_select())

    def in_scope(self, project_id: int | None) -> list[Guard]:
        return self._read(_select().where(_holds_in(project_id)))

    def has_any(self, kind: GuardKind) -> bool:
        return bool(self._store.scalar(_first_of(kind)))

    def armed(
        self, kind: GuardKind, project_id: int | None, matches: Callable[[str], bool] = bool
    ) -> list[Guard]:
        """Those whose pattern `matches`. Only they are read whole, since a hook is waiting."""
        rows = self._store.rows(_patterns(kind), project=project_id)
        numbers = [number for number, pattern in rows if matches(pattern)]
        found = self._read(_numbered(), numbers=numbers) if numbers else []
        return [guard for guard in found if guard.state is GuardState.ARMED]

    def arm(
        self, writer: "JournalWriter", item: int, condition: GuardCondition, always: bool
    ) -> int:
        """A condition that the belief already has keeps its row, and so its firings."""
        Path(self._mark).touch(mode=0o600)
        approval = Signer(self._store, _KEY_NAME).sign(_signed(item, condition, always))
        for guard in self.of_items([item]):
            if guard.condition == condition:
                writer.update(GuardRow, guard.number, always=always, approval=approval)
                return guard.number
        return writer.insert(
            GuardRow, item_id=item, **asdict(condition), always=always, approval=approval
        )

    def disarm(self, writer: "JournalWriter", item: int) -> None:
        for guard in self.of_items([item]):
            writer.update(GuardRow, guard.number, approval="")

    def remove(self, writer: "JournalWriter", guard: Guard) -> None:
        writer.delete(GuardRow, guard.number)

    def _read(self, query: Query, /, **params: object) -> list[Guard]:
        signer = Signer(self._store, _KEY_NAME)
        return [self._guard(row, signer) for row in self._store.rows(query, **params)]

    def _guard(self, row: Any, signer: Signer) -> Guard:
        condition = GuardCondition(row.kind, row.pattern)
        signed = signer.has_signed(_signed(row.item_id, condition, row.always), row.approval)
        state = GuardState.ARMED if signed and os.path.exists(self._mark) else GuardState.DISARMED
        if row.status is not Status.ACCEPTED:
            state = GuardState.ENDED
        return Guard(row.id, row.item_id, condition, row.always, state, row.firings)


class Firings:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, firing: Firing) -> None:
        values = asdict(firing)
        self._store.add(FiringRow, item_id=values.pop("item"), **values)

    def in_session(self, client: str, session: str) -> list[Firing]:
        return self._store.build(Firing, _in_session(), client=client, session=session)

    def drop(self, request: int) -> None:
        """With their trace."""
        self._store.execute(FiringRow.delete().where(FiringRow.request == request))
        self._store.execute(RequestRow.delete().where(RequestRow.id == request))


def _signed(item: int, condition: GuardCondition, always: bool) -> list[object]:
    return [item, condition.kind, condition.pattern, always]


def _select() -> Expr:
    firings = FiringRow.select(fn.count(FiringRow.id)).where(
        FiringRow.item_id == GuardRow.item_id, FiringRow.guard == GuardRow.id
    )
    query = GuardRow.select(GuardRow, ItemRow.status, firings.alias("firings"))
    return query.join(ItemRow).order_by(GuardRow.id)


def _holds_in(project: object) -> Expr:
    return ItemRow.project_id.is_null() | (ItemRow.project_id == project)


@prepared
def _of_items() -> Expr:
    return _select().where(among(GuardRow.item_id, param("items")))


@prepared
def _numbered() -> Expr:
    return _select().where(among(GuardRow.id, param("numbers")))


@prepared
def _first_of(kind: GuardKind) -> Expr:
    return GuardRow.select(GuardRow.id).where(GuardRow.kind == kind).limit(1)


@prepared
def _patterns(kind: GuardKind) -> Expr:
    # The cross join makes SQLite start from the guards, which are far fewer than the items.
    return (
        GuardRow.select(GuardRow.id, GuardRow.pattern)
        .join(ItemRow, JOIN.CROSS)
        .where(ItemRow.id == GuardRow.item_id, GuardRow.kind == kind, _holds_in(param("project")))
    )


@prepared
def _in_session() -> Expr:
    row = FiringRow
    return (
        row.select(row.guard, row.item_id.alias("item"), row.kind, row.client, row.session)
        .select_extend(row.turn, row.time, row.request)
        .where(row.client == param("client"), row.session == param("session"))
        .order_by(row.id)
    )
