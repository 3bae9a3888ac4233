"""A filter as a query on items. The person's words are only ever parameters.

A query is compiled once for each shape of filter: its terms without their values.
"""

import re
import time
from collections.abc import Callable
from functools import reduce
from operator import add
from typing import Any

from peewee import JOIN, SQL, BaseQuery, NodeList, fn

from mind_tui.domain.filters import WORK_FIELDS, Field, Filter, Order, Term
from mind_tui.domain.items import Kind, Status, Tie
from mind_tui.store import standing
from mind_tui.store.database import Store
from mind_tui.store.models.items import EvidenceRow, ItemRow, LinkRow
from mind_tui.store.models.journal import ChangeRow, JournalRow
from mind_tui.store.models.subjects import FoldedTextRow, SubjectDueRow
from mind_tui.store.models.work import ProjectRow
from mind_tui.store.statements import Expr, among, param, prepared, unindexed

_NOW = param("now")
_REVIEW = Term(Field.IS, "review")
_LIVE = Term(Field.IS, "live")
_IN_WORK = Term(Field.SESSION, "")
"""In a shape, it stands for all the terms on dates, sessions and branches."""
_SCOPES = ("global", "project")


class FilteredItems:
    """The items that meet a filter: those of a project and global ones, or of `everywhere`."""

    def __init__(
        self, store: Store, terms: Filter, project_id: int | None, everywhere: bool = False
    ) -> None:
        self._store, self._everywhere = store, everywhere
        self._params: dict[str, Any] = {"now": time.time(), "project": project_id}
        shape = [term for term in terms if term.field not in WORK_FIELDS]
        for position, term in enumerate(shape):
            if not _is_keyword(term):
                self._bind(f"term{position}", term)
                shape[position] = Term(term.field, "", term.negated)
        if work := tuple(term for term in terms if term.field in WORK_FIELDS):
            from mind_tui.store.work_filter import WorkFilter

            self._params[f"term{len(shape)}"] = store.scalars(WorkFilter(store, work).cited_by())
            shape.append(_IN_WORK)
        self._shape = tuple(shape)

    def numbers(
        self, order: Order = Order.WORTH, offset: int = 0, limit: int | None = None
    ) -> list[int]:
        query = _ordered(self._shape, self._everywhere, order)
        most = -1 if limit is None else limit
        return self._store.scalars(query, offset=offset, limit=most, **self._params)

    def count(self) -> int:
        parts: list[int] = self._store.scalars(
            _counted(self._shape, self._everywhere), **self._params
        )
        return sum(parts)

    def _bind(self, name: str, term: Term) -> None:
        if term.field in (Field.OLDER, Field.NEWER):
            self._params[name] = self._params["now"] - float(term.value)
        elif term.field is Field.ID:
            self._params[name] = int(term.value[1:])
        elif term.field is Field.TEXT:
            from mind_tui.language.tokens import fold

            self._store.sql.define("fold", fold)
            self._params[name] = folded = fold(term.value)
            self._params[f"{name}_like"] = "%" + re.sub(r"[\\%_]", r"\\\g<0>", folded) + "%"
        else:
            self._params[name] = term.value


@prepared
def _ordered(shape: Filter, everywhere: bool, order: Order) -> BaseQuery:
    keys = (ItemRow.worth.desc(), ItemRow.id) if order is Order.WORTH else (ItemRow.id.desc(),)
    query: BaseQuery = (
        _selection(shape, everywhere, ItemRow.id, ItemRow.worth, by_worth=order is Order.WORTH)
        .order_by(*keys)
        .limit(param("limit"))
        .offset(param("offset"))
    )
    return query


@prepared
def _counted(shape: Filter, everywhere: bool) -> Expr:
    return _selection(shape, everywhere, fn.count(SQL("*")))


def _selection(shape: Filter, everywhere: bool, *columns: Expr, by_worth: bool = False) -> Expr:
    """A union of parts in which no item occurs twice."""
    one_row = any(term.field is Field.ID and not term.negated for term in shape)
    wanted = []
    for position, term in enumerate(shape):
        if term != _REVIEW:
            condition = _condition(term, f"term{position}", one_row)
            if term == _LIVE and not by_worth:
                # Most items are live, and fetching them through the index is slower than a scan.
                condition = unindexed(condition)
            wanted.append(~fn.coalesce(condition, False) if term.negated else condition)
    if not everywhere:
        # Or SQLite would gather a whole project by its index, and then sort it.
        project = unindexed(ItemRow.project_id)
        wanted.append((project == param("project")) | project.is_null())
    # The review queue is two sets. Asked for apart, each comes from an index, already in order.
    parts = (_undecided(), _doubted()) if _REVIEW in shape else (True,)
    return reduce(add, (ItemRow.select(*columns).where(part, *wanted) for part in parts))


def _is_keyword(term: Term) -> bool:
    """Whether its value chooses a condition, and is not compared with a column."""
    return (
        term.field is Field.HAS
        or (term.field is Field.IS and term.value in _STATES)
        or (term.field is Field.SCOPE and term.value in _SCOPES)
    )


def _condition(term: Term, name: str, one_row: bool) -> Expr:
    value = param(name)
    match term.field:
        case Field.IS:
            return _STATES[term.value]() if term.value else ItemRow.status == value
        case Field.HAS:
            return _HAS[term.value]()
        case Field.KIND:
            return ItemRow.kind == value
        case Field.BY:
            by_proposer = fn.instr(fn.lower(ItemRow.proposer), value) == 1
            return by_proposer | (fn.instr(ItemRow.channel, value) == 1)
        case Field.SCOPE if term.value:
            return ItemRow.project_id.is_null(term.value == "global")
        case Field.SCOPE:
            is_named = ProjectRow.name == NodeList((value, SQL("COLLATE NOCASE")))
            return ItemRow.project_id.in_(ProjectRow.select(ProjectRow.id).where(is_named))
        case Field.FROM:
            return (ItemRow.batch == value) | fn.instr(ItemRow.origin, value)
        case Field.OLDER:
            return standing.aged_from() < value
        case Field.NEWER:
            return standing.aged_from() > value
        case Field.ID:
            return ItemRow.id == value
        case Field.TEXT if one_row:
            return fn.instr(fn.fold(ItemRow.text), value)
        case Field.TEXT:
            return _contains(value, param(f"{name}_like"))
        case _:
            return among(ItemRow.id, value)


def _contains(words: SQL, pattern: SQL) -> Expr:
    """LIKE folds only ASCII. Other rows are compared in their stored fold, or a fresh one."""
    stored = FoldedTextRow.select(FoldedTextRow.item_id).where(fn.instr(FoldedTextRow.text, words))
    due = ItemRow.alias()
    is_not_ascii = fn.length(due.text) != fn.length(due.text.cast("BLOB"))
    fresh = (
        SubjectDueRow.select(due.id)
        .join(due, JOIN.CROSS)
        .where(due.id == SubjectDueRow.item_id, is_not_ascii, fn.instr(fn.fold(due.text), words))
    )
    is_like = NodeList((ItemRow.text, SQL("LIKE"), pattern, SQL("ESCAPE"), "\\"))
    return is_like | unindexed(ItemRow.id).in_(stored + fresh)


def _awake() -> Expr:
    return fn.coalesce(ItemRow.snoozed_until, 0) <= _NOW


def _waiting() -> Expr:
    return (ItemRow.status == Status.CANDIDATE) & ~ItemRow.expired & _awake()


def _undecided() -> Expr:
    return _waiting() & ~ItemRow.weak & (ItemRow.kind != Kind.SKILL)


def _doubted() -> Expr:
    """Accepted beliefs that are contested, stale, or the newer of two that conflict."""
    older = ItemRow.alias()
    in_conflict = (
        LinkRow.select(ItemRow.id)
        .join(ItemRow, JOIN.CROSS)
        .join(older, JOIN.CROSS)
        .where(ItemRow.id == fn.max(LinkRow.item_id, LinkRow.other_id))
        .where(older.id == fn.min(LinkRow.item_id, LinkRow.other_id))
        .where(standing.is_open_conflict(older), older.status == Status.ACCEPTED)
    )
    numbers = ItemRow.select(ItemRow.id)
    doubted = numbers.where(_contested()) + numbers.where(_stale()) + in_conflict
    is_accepted = unindexed(ItemRow.status) == Status.ACCEPTED
    return ItemRow.id.in_(doubted) & is_accepted & (ItemRow.kind != Kind.SKILL) & _awake()


# Rare states start from their own small index, not from a scan of every item.


def _contradicted() -> Expr:
    row, no = EvidenceRow, SQL("0")
    return ItemRow.id.in_(row.select(row.item_id).where(row.supports == no, row.removed == no))


def _contested() -> Expr:
    return _contradicted() & unindexed(standing.is_contested())


def _stale() -> Expr:
    stale = ItemRow.select(ItemRow.id).where(ItemRow.stale != "")
    return ItemRow.id.in_(stale) & unindexed(ItemRow.status).in_(standing.LIVE)


def _linked() -> Expr:
    link = LinkRow
    return ItemRow.id.in_(
        link.select(link.item_id).where(link.tie == Tie.CONFLICTS)
        | link.select(link.other_id).where(link.tie.in_((Tie.CONFLICTS, Tie.SUPERSEDES)))
    )


def _auto_accepted() -> Expr:
    accepted = (
        JournalRow.select(ChangeRow.item_id)
        .join(ChangeRow)
        .where(JournalRow.verb == "auto-accept", ~JournalRow.undone)
    )
    return (unindexed(ItemRow.status) == Status.ACCEPTED) & ItemRow.id.in_(accepted)


_STATES: dict[str, Callable[[], Expr]] = {
    "review": lambda: _undecided() | _doubted(),
    "candidate": lambda: _waiting() & ~ItemRow.weak,
    "weak": lambda: _waiting() & ItemRow.weak,
    "snoozed": lambda: (
        (ItemRow.snoozed_until > _NOW) & unindexed(ItemRow.status).in_(standing.LIVE)
    ),
    "expired": lambda: (ItemRow.status == Status.CANDIDATE) & ItemRow.expired,
    "ended": lambda: (ItemRow.ends_at <= _NOW) & ItemRow.status.in_(standing.LIVE),
    "contested": _contested,
    "disputed": lambda: _linked() & standing.is_disputed(),
    "stale": _stale,
    "pinned": lambda: ItemRow.pinned,
    "auto": _auto_accepted,
    "belief": lambda: ItemRow.kind != Kind.SKILL,
    "skill": lambda: ItemRow.kind == Kind.SKILL,
    "live": lambda: ItemRow.status.in_(standing.LIVE),
}
_HAS: dict[str, Callable[[], Expr]] = {
    "contradiction": _contradicted,
    "conflict": lambda: _linked() & standing.is_in_conflict(),
    "support": lambda: standing.supports() > 0,
    "proof": lambda: standing.proofs() > 0,
}
