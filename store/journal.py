"""Every change as before and after, so that any of them can be reversed.

The journal knows tables only by name: any row with an integer `id` can be written through it.
"""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import Actor, JournalEntry, Kind
from mind_tui.errors import Changed, ConstraintViolated, NotFound, Refused
from mind_tui.redaction import redact
from mind_tui.store.database import Store
from mind_tui.store.models.journal import ChangeRow, JournalRow

Row = dict[str, Any]

UNDO = "undo"
REDO = "redo"
_UNDOABLE = JournalRow.by_person & ~JournalRow.undone & (JournalRow.verb != UNDO)
_OUTSTANDING = (
    JournalRow.by_person
    & (JournalRow.verb != REDO)
    & ~((JournalRow.verb == UNDO) & JournalRow.undone)
)
"""The person's actions, less each undo and the redo that cancelled it."""
_REVISED = ("text", "body", "kind", "project_id", "paths")
_FORESEEN = 50
_open_entries = threading.local()


class Writer:
    """Writes rows on behalf of one entry. An entry that changes nothing is never stored."""

    def __init__(
        self, store: Store, actor: Actor, verb: str, summary: str, reason: str, now: float
    ) -> None:
        self._store = store
        self.actor, self.verb, self.summary, self.now = actor, verb, summary, now
        self.reason = redact(reason)
        self.changes: list[tuple[str, int, int | None, Row | None, Row | None]] = []
        self.number: int | None = None
        """Set once the entry is stored."""

    def insert(self, table: str, /, **values: Any) -> int:
        names, marks = ", ".join(map(_quoted, values)), ", ".join("?" * len(values))
        sql = f"INSERT INTO {_quoted(table)} ({names}) VALUES ({marks})"
        number = self._store.run(sql, list(values.values())).lastrowid or 0
        if table == "items":
            # Other rows will point at an item, so undoing its creation retires it.
            self._snapshot(number)
            self._note(table, number, values, {"status": "retired"}, {"status": values["status"]})
        else:
            self._note(table, number, values, None, values)
        return number

    def update(self, table: str, number: int, /, **values: Any) -> None:
        row = self.read(table, number)
        if row is None:
            raise NotFound(f"Row {number} of {table} no longer exists.")
        after = {name: value for name, value in values.items() if row[name] != value}
        if not after:
            return
        written = dict(after)
        if table == "items":
            written["updated_at"] = self.now
            if any(name in after for name in _REVISED):
                written["revision"] = row["revision"] + 1
        columns = ", ".join(f"{_quoted(name)} = ?" for name in written)
        sql = f"UPDATE {_quoted(table)} SET {columns} WHERE id = ?"
        self._store.run(sql, [*written.values(), number])
        if table == "items" and "revision" in written:
            self._snapshot(number)
        self._note(table, number, {**row, **after}, {name: row[name] for name in after}, after)

    def delete(self, table: str, number: int, /) -> None:
        if (row := self.read(table, number)) is not None:
            self._store.run(f"DELETE FROM {_quoted(table)} WHERE id = ?", (number,))
            self._note(table, number, row, row, None)

    def read(self, table: str, number: int) -> Row | None:
        return _read(self._store, table, number)

    def _note(
        self, table: str, number: int, row: Row, before: Row | None, after: Row | None
    ) -> None:
        item = number if table == "items" else row.get("item_id")
        self.changes.append((table, number, item, before, after))

    def _snapshot(self, item: int) -> None:
        columns = ", ".join(_REVISED)
        self._store.run(
            f"INSERT INTO revisions (item_id, number, {columns}, actor, time, reason) "
            f"SELECT id, revision, {columns}, ?, ?, ? FROM items WHERE id = ?",
            (str(self.actor), self.now, self.reason, item),
        )


class Journal:
    def __init__(self, store: Store) -> None:
        self._store = store

    @contextmanager
    def entry(
        self, actor: Actor, verb: str, summary: str = "", reason: str = "", now: float | None = None
    ) -> Iterator[Writer]:
        """One transaction and one undo. Inside another entry, the changes become part of that."""
        stack = vars(_open_entries).setdefault(str(self._store.path), [])
        writer = Writer(self._store, actor, verb, summary, reason, now or time.time())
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
        with self._store.writing():
            latest = self._entries(_OUTSTANDING, 1)
            if not latest or latest[0].verb != UNDO:
                raise Refused("There is nothing to redo.")
            return self._reverse(latest[0], actor)

    def require_undoable(self) -> None:
        """Refuse as `undo` would, without writing. Of a large entry, only the end is looked at."""
        entry, rows = self._next_undo(), dict[int, Row]()
        for table, number, before, after in self._changes(entry, _FORESEEN):
            if table == "items" and before is not None and after is not None:
                row = rows.get(number) or _read(self._store, table, number)
                if row is not None:
                    rows[number] = row | _as_before(entry, table, row, before, after)

    def get(self, number: int) -> JournalEntry:
        if not (found := self._entries(JournalRow.id == number, 1)):
            raise NotFound(f"The journal has no entry {Prefix.JOURNAL.of(number)}.")
        return found[0]

    def recent(self, limit: int = 20, *, by_person: bool = False) -> list[JournalEntry]:
        return self._entries(JournalRow.by_person if by_person else JournalRow.id > 0, limit)

    def of_item(self, item: int, limit: int = 200) -> list[JournalEntry]:
        touching = ChangeRow.select(ChangeRow.entry_id).where(ChangeRow.item_id == item)
        return self._entries(JournalRow.id.in_(touching), limit)

    def latest(self) -> int:
        return int(self._store.value("SELECT max(id) FROM journal") or 0)

    def items_changed(self, after: int, up_to: int) -> list[int]:
        rows = self._store.rows(
            "SELECT DISTINCT item_id FROM journal_changes INDEXED BY journal_changes_entry "
            "WHERE entry_id > ? AND entry_id <= ? AND item_id IS NOT NULL",
            (after, up_to),
        )
        return [item for (item,) in rows]

    def _next_undo(self) -> JournalEntry:
        if not (found := self._entries(_UNDOABLE, 1)):
            raise Refused("There is nothing to undo.")
        return found[0]

    def _changes(
        self, entry: JournalEntry, limit: int | None = None
    ) -> list[tuple[str, int, Row | None, Row | None]]:
        """What reversing it must put back, the last first."""
        if entry.undone:
            raise Refused(f"{entry.id} ({entry.summary}) has already been undone.")
        changes = self._store.fetch(
            ChangeRow.select(
                ChangeRow.table_name, ChangeRow.row_id, ChangeRow.before, ChangeRow.after
            )
            .where(ChangeRow.entry_id == entry.number)
            .order_by(ChangeRow.id.desc())
            .limit(limit)
        )
        if not changes:
            raise Refused(f"{entry.id} ({entry.summary}) cannot be undone.")
        return [(table, row, _load(before), _load(after)) for table, row, before, after in changes]

    def _reverse(self, entry: JournalEntry, actor: Actor) -> JournalEntry:
        verb = REDO if entry.verb == UNDO else UNDO
        writer = Writer(self._store, actor, verb, entry.summary, "", time.time())
        for change in self._changes(entry):
            _restore(writer, entry, *change)
        self._store.run("UPDATE journal SET undone = 1 WHERE id = ?", (entry.number,))
        return self.get(self._save(writer, reverses=entry.number))

    def _save(self, writer: Writer, reverses: int | None = None) -> int:
        actor = writer.actor
        said = (writer.verb, redact(writer.summary), writer.reason)
        writer.number = number = (
            self._store.run(
                "INSERT INTO journal (actor, time, verb, summary, reason, by_person, reverses) "
                "VALUES (?, ?, ?, ?, ?, ?, ?)",
                (str(actor), writer.now, *said, actor.is_human, reverses),
            ).lastrowid
            or 0
        )
        self._store.run_many(
            "INSERT INTO journal_changes (entry_id, table_name, row_id, item_id, before, after) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            [
                (number, table, row, item, _dump(before), _dump(after))
                for table, row, item, before, after in writer.changes
            ],
        )
        return number

    def _entries(self, condition: Any, limit: int) -> list[JournalEntry]:
        """Newest first."""
        row = JournalRow
        query = row.select(
            row.id, row.actor, row.time, row.verb, row.summary, row.reason, row.undone
        )
        found = self._store.fetch(query.where(condition).order_by(row.id.desc()).limit(limit))
        return [
            JournalEntry(number, actor, time, verb, summary, reason, undone, self._touched(number))
            for number, actor, time, verb, summary, reason, undone in found
        ]

    def _touched(self, entry: int) -> tuple[str, ...]:
        rows = self._store.rows(
            "SELECT i.id, i.kind FROM journal_changes c JOIN items i ON i.id = c.item_id "
            "WHERE c.entry_id = ? ORDER BY c.id LIMIT 500",
            (entry,),
        )
        ids = [(Prefix.SKILL if kind == Kind.SKILL else Prefix.BELIEF).of(n) for n, kind in rows]
        return tuple(dict.fromkeys(ids))


def _restore(
    writer: Writer,
    entry: JournalEntry,
    table: str,
    number: int,
    before: Row | None,
    after: Row | None,
) -> None:
    """Put one row back."""
    row = writer.read(table, number)
    if before is None:
        writer.delete(table, number)
    elif after is None:
        if row is None:
            try:
                writer.insert(table, **{**before, "id": number})
            except ConstraintViolated:
                raise Changed(
                    f"{entry.id} ({entry.summary}) cannot be undone: what it removed clashes "
                    "with a later change."
                ) from None
    elif row is not None:
        writer.update(table, number, **_as_before(entry, table, row, before, after))


def _as_before(entry: JournalEntry, table: str, row: Row, before: Row, after: Row) -> Row:
    """The columns to put back. What has changed again since is left as it now is.

    The exception is an item's status and wording: reversing half of a verdict would leave a state
    that nobody decided on, so that is refused.
    """
    moved = {name for name in after if row[name] not in (after[name], before[name])}
    if table == "items" and moved & {"status", *_REVISED}:
        raise Changed(
            f"{entry.id} ({entry.summary}) cannot be undone: the item has changed since. "
            "Undo the later change first; `mind journal` lists them."
        )
    return {name: value for name, value in before.items() if name not in moved}


def _read(store: Store, table: str, number: int) -> Row | None:
    cursor = store.run(f"SELECT * FROM {_quoted(table)} WHERE id = ?", (number,))
    rows = cursor.fetchall()
    names = [column[0] for column in cursor.description]
    return dict(zip(names, rows[0], strict=True)) if rows else None


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _dump(row: Row | None) -> str | None:
    return None if row is None else json.dumps(row, ensure_ascii=False)


def _load(text: str | None) -> Row | None:
    return None if text is None else dict(json.loads(text))
