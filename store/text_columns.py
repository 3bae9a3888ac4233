"""Which columns hold people's words, and rewriting them in whichever table they are."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from peewee import ColumnBase
from peewee import Table as PlainTable

from mind_tui.errors import ConstraintViolated
from mind_tui.store.database import Store
from mind_tui.store.models.fields import Table
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.journal import ChangeRow
from mind_tui.store.models.work import EpisodeRow, EventRow
from mind_tui.store.schema import durable_tables

COLUMNS = frozenset(
    (
        *("text", "quote", "command", "goal", "report", "reason", "summary", "action", "line"),
        *("output", "log", "stale", "target", "pattern", "task", "opening", "branch", "symbol"),
        *("lookup", "origin", "batch"),
    )
)
"""A column with one of these names holds prose. Statuses, ids and hashes are never rewritten."""
JSON_COLUMNS = frozenset(("body", "commands", "spec", "files", "paths", "parts", "record"))
NAMES = frozenset(
    (
        *("sessions.client", "sessions.name", "events.source", "events.turn", "turn_owners.turn"),
        *("event_tombstones.source", "headless_runs.client", "headless_runs.session"),
        *("enrolments.client", "enrolments.session"),
        *("requests.client", "requests.session", "recipients.client", "recipients.session"),
        *("guard_firings.client", "guard_firings.session", "guard_firings.turn"),
    )
)
"""What a client called a session or an event. Things are found by these."""
KEYS = frozenset(
    (
        *("projects.name", "projects.root", "project_aliases.value", "project_aliases.remote"),
        *("checks.folder", "evidence.occasion", "contests.session", "events.tool", "meta.value"),
    )
)
"""Folders, remotes and the like. Two that differ must still differ once they are redacted."""

_CHANGED_ROWS = ("before", "after")
_BATCH = 500

Rewrite = Callable[[str], str]
Values = Mapping[str, Any]


class TextRow(NamedTuple):
    table: str
    values: Values
    """For a row that the journal remembers, only the columns that it kept."""

    def is_of(self, *models: type[Table]) -> bool:
        return any(self.table == table_of(model) for model in models)

    @property
    def number(self) -> int:
        return int(self.values["rowid"])

    @property
    def item(self) -> int | None:
        """The belief or skill that it belongs to."""
        item: int | None = self.values.get("id" if self.is_item else "item_id")
        return item

    @property
    def episode(self) -> int | None:
        """The episode that it is, or is an event of."""
        if self.is_of(EpisodeRow):
            return self.number
        return self.values["episode_id"] if self.is_of(EventRow) else None

    @property
    def is_item(self) -> bool:
        return self.is_of(ItemRow)

    @property
    def event(self) -> int | None:
        """The event that it cites."""
        cited = (one.values.get("event_id") for one in (self, *self.remembered().values()))
        return next(filter(None, cited), None)

    def remembered(self) -> "dict[str, TextRow]":
        """For a change in the journal: the row before it, and after."""
        kept = (side for side in _CHANGED_ROWS if self.is_of(ChangeRow) and self.values[side])
        return {
            side: TextRow(self.values["table_name"], json.loads(self.values[side])) for side in kept
        }


Edit = Callable[[TextRow, int | None], Values]
"""From a row and its item, the new values of some of its columns."""


def table_of(model: type[Table]) -> str:
    return str(model._meta.table_name)


def holds_words(table: str, column: str) -> bool:
    by_name = column in COLUMNS or column in JSON_COLUMNS or column in _CHANGED_ROWS
    return by_name or f"{table}.{column}" in NAMES | KEYS


def rewritten(row: TextRow, prose: Rewrite, name: Rewrite = str, key: Rewrite = str) -> Values:
    new = {}
    for column, value in row.values.items():
        if not (value and isinstance(value, str)):
            continue
        if column in JSON_COLUMNS:
            new[column] = within_json(value, prose)
        elif column in COLUMNS:
            new[column] = prose(value)
        elif (whole := f"{row.table}.{column}") in NAMES or whole in KEYS:
            new[column] = (name if whole in NAMES else key)(value)
    return new


def within_json(text: str, rewrite: Rewrite) -> str:
    """Its strings are rewritten one by one, so that it stays JSON if it was."""
    try:
        old = json.loads(text)
    except ValueError:
        return rewrite(text)
    new = _within(old, rewrite)
    return text if new == old else json.dumps(new, ensure_ascii=False)


def changes(row: TextRow, edit: Edit) -> Values:
    """The journal's copy of a row is edited like the row, so that an undo still finds its way."""
    new = dict(edit(row, row.item))
    for side, kept in row.remembered().items():
        if (edited := {**kept.values, **edit(kept, row.item)}) != kept.values:
            new[side] = json.dumps(edited, ensure_ascii=False)
    return {column: value for column, value in new.items() if value != row.values[column]}


def strings(row: TextRow) -> list[str]:
    """All of its prose."""
    found: list[str] = []

    def note(text: str) -> str:
        found.append(text)
        return text

    for one in (row, *row.remembered().values()):
        rewritten(one, note)
    return found


def rows(store: Store, *models: type[Table]) -> Iterator[TextRow]:
    """Every row that can hold words, or those of some tables. No transaction stays open."""
    for name, columns in durable_tables(store.db).items():
        is_wanted = not models or name in map(table_of, models)
        if is_wanted and any(holds_words(name, column) for column in columns):
            table, last = PlainTable(name), -1
            query = table.select(*_of(table, ["rowid", *columns]))
            query = query.order_by(table.c.rowid).limit(_BATCH)
            while batch := store.rows(query.where(table.c.rowid > last)):
                yield from (TextRow(name, one._asdict()) for one in batch)
                last = batch[-1].rowid


def apply(store: Store, row: TextRow, edit: Edit) -> bool:
    """Inside a transaction: edit the row as it now is. Returns whether that changed it."""
    table = PlainTable(row.table)
    is_it = table.c.rowid == row.number
    for found in store.rows(table.select(*_of(table, row.values)).where(is_it)):
        now = TextRow(row.table, found._asdict())
        if new := changes(now, edit):
            # The triggers that queue a row for the index watch its text, but not its files.
            written = {**{c: v for c, v in now.values.items() if c in COLUMNS}, **new}
            update = table.update({getattr(table.c, c): v for c, v in written.items()})
            with suppress(ConstraintViolated):  # a name that a hook has meanwhile stored anew
                return bool(store.execute(update.where(is_it)))
    return False


def _of(table: PlainTable, columns: Sequence[str] | Values) -> list[ColumnBase]:
    """Named, because SQLite would call `rowid` by the name of the primary key."""
    return [getattr(table.c, column).alias(column) for column in columns]


def _within(value: Any, rewrite: Rewrite) -> Any:
    if isinstance(value, dict):
        return {k: v if k == "base64" else _within(v, rewrite) for k, v in value.items()}
    if isinstance(value, list):
        return [_within(inner, rewrite) for inner in value]
    return rewrite(value) if isinstance(value, str) else value
