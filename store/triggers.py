"""The index of triggers, which every tool call consults."""

import json
from collections.abc import Collection, Sequence

from peewee import SQL, BaseQuery, fn

from mind_tui.domain.triggers import ItemTrigger, Trigger, TriggerKind
from mind_tui.store.database import Store
from mind_tui.store.models.triggers import TriggerDueRow, TriggerRow
from mind_tui.store.statements import among, param, prepared


class TriggerIndex:
    def __init__(self, store: Store) -> None:
        self._store = store

    def under(self, keywords: Collection[str], project_id: int | None) -> list[ItemTrigger]:
        """Those in scope that are filed under any of these words."""
        rows = self._store.rows(_under(), keywords=list(keywords), scope=project_id or 0)
        return [ItemTrigger(r.memory, r.revision, r.scope, r.weight, _read(r.spec)) for r in rows]

    def is_empty(self, project_id: int | None) -> bool:
        """Nothing waits for a tool call there, and nothing is left to be read."""
        return not self._store.scalar(_any(), scope=project_id or 0)

    def backlog(self) -> int:
        return int(self._store.scalar(_backlog()))

    def count(self, keyword: str) -> int:
        return int(self._store.scalar(_count(), keyword=keyword))

    def add(self, keyword: str, filed: ItemTrigger) -> None:
        self._store.add(
            TriggerRow,
            keyword=keyword,
            scope=filed.scope,
            item_id=int(filed.memory[1:]),
            memory=filed.memory,
            revision=filed.revision,
            weight=filed.weight,
            spec=json.dumps(filed.trigger, ensure_ascii=False),
        )

    def due(self, limit: int) -> list[int]:
        """Those with paths first, since they are sure to have a trigger; then the newest."""
        from mind_tui.store.models.items import ItemRow  # only a hook that finds work needs it

        due = TriggerDueRow
        query = due.select(due.item_id).left_outer_join(ItemRow, on=ItemRow.id == due.item_id)
        order = ItemRow.paths == "[]", due.item_id.desc()
        return self._store.scalars(query.order_by(*order).limit(limit))

    def settle(self, items: Sequence[int]) -> None:
        self._store.execute(TriggerDueRow.delete().where(among(TriggerDueRow.item_id, items)))

    def start_over(self) -> None:
        from mind_tui.store.models.items import ItemRow

        self._store.execute(TriggerRow.delete())
        every = TriggerDueRow.insert_from(ItemRow.select(ItemRow.id), [TriggerDueRow.item_id])
        self._store.execute(every.on_conflict_ignore())


def _read(spec: str) -> Trigger:
    kind, paths, *rest = json.loads(spec)
    return Trigger(TriggerKind(kind), tuple(paths), *rest)


@prepared
def _under() -> BaseQuery:
    row = TriggerRow
    return row.select(row.memory, row.revision, row.scope, row.weight, row.spec).where(
        among(row.keyword, param("keywords")), row.scope.in_((0, param("scope")))
    )


@prepared
def _any() -> BaseQuery:
    filed = TriggerRow.select(SQL("1")).where(TriggerRow.scope.in_((0, param("scope"))))
    return (filed + TriggerDueRow.select(SQL("1"))).limit(1)


@prepared
def _backlog() -> BaseQuery:
    return TriggerDueRow.select(fn.count(SQL("*")))


@prepared
def _count() -> BaseQuery:
    """Past a few dozen, one word is as bad as another."""
    some = TriggerRow.select(SQL("1")).where(TriggerRow.keyword == param("keyword")).limit(50)
    return some.select_from(fn.count(SQL("*")))
