"""Every change as before and after, so that any of them can be reversed.

A row of any model with an integer `id` can be written through it:

    with Journal(store).entry(actor, "pin") as entry:
        entry.update(ItemRow, item.number, pinned=True)

A field that the model lacks is a `TypeError`. A change keeps columns as they are stored, not as
the model decodes them, so that it can be reversed by any later version.
"""

import json
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from peewee import SQL

from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import Actor, Status
from mind_tui.domain.review import JournalEntry
from mind_tui.errors import Changed, ConstraintViolated, NotFound, Refused
from mind_tui.redaction import redact
from mind_tui.store.database import Query, Store
from mind_tui.store.models import all_models
from mind_tui.store.models.fields import JsonListField, Table
from mind_tui.store.models.items import ItemRow, RevisionRow
from mind_tui.store.models.journal import ChangeRow, JournalRow
from mind_tui.store.statements import Expr, indexed_by, inserting, param, prepared
from mind_tui.store.totals import latest_entry

Columns = Mapping[str, Any]

UNDO = "undo"
REDO = "redo"
_REVISED = ("text", "body", "kind", "project_id", "paths")
"""The fields of an item whose change makes a new revision."""
_FORESEEN = 50
_MOST_TOUCHED = 500
_open_entries = threading.local()


@dataclass(frozen=True, slots=True)
class RowChange:
    model: type[Table]
    number: int
    item: int | None
    """The belief or skill that the row belongs to."""
    before: Columns | None
    """The columns that changed. None where there was no row."""
    after: Columns | None


class JournalWriter:
    """Writes rows on behalf of one entry. An entry that changes nothing is never stored."""

    def __init__(
        self, store: Store, actor: Actor, verb: str, summary: str, reason: str, now: float
    ) -> None:
        self._store = store
        self.actor, self.verb, self.summary, self.now = actor, verb, summary, now
        self.reason = redact(reason)
        self.changes: list[RowChange] = []
        self.number: int | None = None
        """Set once the entry is stored."""

    def insert(self, model: type[Table], /, **values: object) -> int:
        row = _encoded(model, values)
        number = self._store.insert(inserting(model, *row), **row)
        if model is ItemRow:
            # Other rows will point at an item, so undoing its creation retires it.
            self._add_revision(number)
            self._note(model, number, row, {"status": Status.RETIRED}, {"status": row["status"]})
        else:
            self._note(model, number, row, None, row)
        return number

    def update(self, model: type[Table], number: int, /, **values: object) -> None:
        wanted = _encoded(model, values)
        if (row := _read(self._store, model, number)) is None:
            raise NotFound(f"Row {number} of {model._meta.table_name} no longer exists.")
        after = {
            name: int(value) if isinstance(value, bool) else value
            for name, value in wanted.items()
            if row[name] != value
        }
        if not after:
            return
        written = dict(after)
        is_revised = model is ItemRow and any(name in after for name in _REVISED)
        if model is ItemRow:
            written["updated_at"] = self.now
        if is_revised:
            written["revision"] = row["revision"] + 1
        self._store.execute(_update(model, *written), row_id=number, **written)
        if is_revised:
            self._add_revision(number)
        self._note(model, number, {**row, **after}, {name: row[name] for name in after}, after)

    def delete(self, model: type[Table], number: int, /) -> None:
        if (row := _read(self._store, model, number)) is not None:
            self._store.execute(_delete(model), row_id=number)
            self._note(model, number, row, row, None)

    def _note(
        self,
        model: type[Table],
        number: int,
        row: Columns,
        before: Columns | None,
        after: Columns | None,
    ) -> None:
        item = number if model is ItemRow else row.get("item_id")
        self.changes.append(RowChange(model, number, item, before, after))

    def _add_revision(self, item: int) -> None:
        self._store.execute(
            _copy_to_revisions(), item=item, actor=str(self.actor), now=self.now, reason=self.reason
        )


class Journal:
    def __init__(self, store: Store) -> None:
        self._store = store

    @contextmanager
    def entry(
        self, actor: Actor, verb: str, summary: str = "", reason: str = "", now: float | None = None
    ) -> Iterator[JournalWriter]:
        """One transaction and one undo. Inside another entry, the changes become part of that."""
        stack = vars(_open_entries).setdefault(str(self._store.path), [])
        writer = JournalWriter(self._store, actor, verb, summary, reason, now or time.time())
        with self._store.writing():
            stack.append(writer)
            try:
                yield writer
            finally:
                stack.pop()
            if stack:
                stack[-1].changes.extend(writer.changes)
            elif writer.changes:
                self._save(writer)

    def undo(self, actor: Actor, number: int | None = None) -> JournalEntry:
        """Reverse an entry: by default the person's latest that still stands."""
        with self._store.writing():
            return self._reverse(self.get(number) if number else self._next_undo(), actor)

    def redo(self, actor: Actor) -> JournalEntry:
        """Reverse the latest undo, unless the person has done something else since."""
        # An undo and the redo that cancelled it count as nothing.
        cancelled = (JournalRow.verb == REDO) | ((JournalRow.verb == UNDO) & JournalRow.undone)
        with self._store.writing():
            latest = self._entries(_newest(1).where(JournalRow.by_person, ~cancelled))
            if not latest or latest[0].verb != UNDO:
                raise Refused("There is nothing to redo.")
            return self._reverse(latest[0], actor)

    def require_undoable(self) -> None:
        """Refuse as `undo` would, without writing. Of a large entry, only the end is looked at."""
        entry, items = self._next_undo(), dict[int, Columns]()
        for change in self._changes(entry, _FORESEEN):
            if change.model is ItemRow and change.before and change.after:
                row = items.get(change.number) or _read(self._store, ItemRow, change.number)
                if row is not None:
                    items[change.number] = {**row, **_as_before(entry, change, row)}

    def get(self, number: int) -> JournalEntry:
        if not (found := self._entries(_newest(1).where(JournalRow.id == number))):
            raise NotFound(f"The journal has no entry {Prefix.JOURNAL.of(number)}.")
        return found[0]

    def recent(self, limit: int = 20, *, by_person: bool = False) -> list[JournalEntry]:
        query = _newest(limit)
        return self._entries(query.where(JournalRow.by_person) if by_person else query)

    def of_item(self, item: int, limit: int = 200) -> list[JournalEntry]:
        return self._entries(_of_item(), item=item, limit=limit)

    def latest(self) -> int:
        return latest_entry(self._store)

    def items_changed(self, after: int, up_to: int) -> list[int]:
        return self._store.scalars(_items_changed(), after=after, up_to=up_to)

    def _next_undo(self) -> JournalEntry:
        stands = JournalRow.by_person & ~JournalRow.undone & (JournalRow.verb != UNDO)
        if not (found := self._entries(_newest(1).where(stands))):
            raise Refused("There is nothing to undo.")
        return found[0]

    def _changes(self, entry: JournalEntry, limit: int | None = None) -> list[RowChange]:
        """What reversing it must put back, the last first."""
        if entry.undone:
            raise Refused(f"{entry.id} ({entry.summary}) has already been undone.")
        query = ChangeRow.select().where(ChangeRow.entry_id == entry.number)
        rows = self._store.rows(query.order_by(ChangeRow.id.desc()).limit(limit))
        models = all_models()
        if not rows or any(row.table_name not in models for row in rows):
            raise Refused(f"{entry.id} ({entry.summary}) cannot be undone.")
        return [
            RowChange(
                models[row.table_name], row.row_id, row.item_id, _load(row.before), _load(row.after)
            )
            for row in rows
        ]

    def _reverse(self, entry: JournalEntry, actor: Actor) -> JournalEntry:
        verb = REDO if entry.verb == UNDO else UNDO
        writer = JournalWriter(self._store, actor, verb, entry.summary, "", time.time())
        for change in self._changes(entry):
            self._put_back(writer, entry, change)
        self._store.execute(JournalRow.update(undone=True).where(JournalRow.id == entry.number))
        return self.get(self._save(writer, reverses=entry.number))

    def _put_back(self, writer: JournalWriter, entry: JournalEntry, change: RowChange) -> None:
        row = _read(self._store, change.model, change.number)
        if change.before is None:
            writer.delete(change.model, change.number)
        elif change.after is None and row is None:
            try:
                writer.insert(change.model, **{**change.before, "id": change.number})
            except ConstraintViolated:
                raise Changed(
                    f"{entry.id} ({entry.summary}) cannot be undone: what it removed clashes "
                    "with a later change."
                ) from None
        elif change.after is not None and row is not None:
            writer.update(change.model, change.number, **_as_before(entry, change, row))

    def _save(self, writer: JournalWriter, reverses: int | None = None) -> int:
        writer.number = number = self._store.add(
            JournalRow,
            actor=str(writer.actor),
            time=writer.now,
            verb=writer.verb,
            summary=redact(writer.summary),
            reason=writer.reason,
            by_person=writer.actor.is_human,
            reverses=reverses,
        )
        for change in writer.changes:
            self._store.add(
                ChangeRow,
                entry_id=number,
                table_name=change.model._meta.table_name,
                row_id=change.number,
                item_id=change.item,
                before=_dump(change.before),
                after=_dump(change.after),
            )
        return number

    def _entries(self, query: Query, /, **params: int) -> list[JournalEntry]:
        return [
            JournalEntry(**row._asdict(), items=self._touched(row.number))
            for row in self._store.rows(query, **params)
        ]

    def _touched(self, entry: int) -> tuple[str, ...]:
        items = self._store.rows(_items_touched(), entry=entry)
        return tuple(dict.fromkeys(item.kind.prefix.of(item.id) for item in items))


def _as_before(entry: JournalEntry, change: RowChange, row: Columns) -> Columns:
    """The columns to put back. What has changed again since is left as it now is.

    The exception is an item's status and wording: reversing half of a verdict would leave a state
    that nobody decided on, so that is refused.
    """
    before, after = change.before or {}, change.after or {}
    moved = {name for name in after if row[name] not in (after[name], before[name])}
    if change.model is ItemRow and moved & {"status", *_REVISED}:
        raise Changed(
            f"{entry.id} ({entry.summary}) cannot be undone: the item has changed since. "
            "Undo the later change first; `mind journal` lists them."
        )
    return {name: value for name, value in before.items() if name not in moved}


def _encoded(model: type[Table], values: Columns) -> Columns:
    fields = model._meta.fields
    if unknown := values.keys() - fields.keys():
        raise TypeError(f"{model.__name__} has no field {min(unknown)!r}.")
    return {
        name: fields[name].db_value(value) if isinstance(fields[name], JsonListField) else value
        for name, value in values.items()
    }


def _read(store: Store, model: type[Table], number: int) -> Columns | None:
    row = store.row(_as_stored(model), row_id=number)
    return None if row is None else row._asdict()


def _dump(columns: Columns | None) -> str | None:
    return None if columns is None else json.dumps(columns, ensure_ascii=False)


def _load(text: str | None) -> Columns | None:
    return None if text is None else dict(json.loads(text))


def _newest(limit: int | SQL) -> Expr:
    row = JournalRow
    return (
        row.select(row.id.alias("number"), row.actor, row.time, row.verb, row.summary)
        .select_extend(row.reason, row.undone)
        .order_by(row.id.desc())
        .limit(limit)
    )


@prepared
def _as_stored(model: type[Table]) -> Expr:
    return model.select(SQL("*")).where(model._meta.primary_key == param("row_id"))


@prepared
def _update(model: type[Table], *names: str) -> Expr:
    query = model.update(**{name: param(name) for name in names})
    return query.where(model._meta.primary_key == param("row_id"))


@prepared
def _delete(model: type[Table]) -> Expr:
    return model.delete().where(model._meta.primary_key == param("row_id"))


@prepared
def _copy_to_revisions() -> Expr:
    copied = {
        RevisionRow.item_id: ItemRow.id,
        RevisionRow.number: ItemRow.revision,
        **{getattr(RevisionRow, name): getattr(ItemRow, name) for name in _REVISED},
        RevisionRow.actor: param("actor"),
        RevisionRow.time: param("now"),
        RevisionRow.reason: param("reason"),
    }
    item = ItemRow.select(*copied.values()).where(ItemRow.id == param("item"))
    return RevisionRow.insert_from(item, list(copied))


@prepared
def _of_item() -> Expr:
    touching = ChangeRow.select(ChangeRow.entry_id).where(ChangeRow.item_id == param("item"))
    return _newest(param("limit")).where(JournalRow.id.in_(touching))


@prepared
def _items_changed() -> Expr:
    row = ChangeRow
    return (
        row.select(row.item_id)
        .distinct()
        .from_(indexed_by(row, "journal_changes_entry"))
        .where(row.entry_id > param("after"), row.entry_id <= param("up_to"))
        .where(row.item_id.is_null(False))
    )


@prepared
def _items_touched() -> Expr:
    return (
        ChangeRow.select(ItemRow.id, ItemRow.kind)
        .join(ItemRow, on=ItemRow.id == ChangeRow.item_id)
        .where(ChangeRow.entry_id == param("entry"))
        .order_by(ChangeRow.id)
        .limit(_MOST_TOUCHED)
    )
