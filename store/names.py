"""What beliefs name, and what their repositories last said of it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from enum import StrEnum
from typing import Any

from peewee import SQL

from mind_tui.domain.items import Item, Status
from mind_tui.domain.names import Lookup, Name, NameFinding, NameKind, NameMention, Presence
from mind_tui.store.database import Store
from mind_tui.store.models.items import EvidenceRow, ItemRow
from mind_tui.store.models.names import NameRow


class Alarm(StrEnum):
    NONE = ""
    RAISED = "raised"
    """Its leaving has been reported, which is done once."""
    DISMISSED = "dismissed"
    """It is back, but the person has already answered for the time that it left."""


@dataclass(frozen=True, slots=True)
class Watched:
    mention: NameMention
    finding: NameFinding | None = None
    stamp: str = ""
    head: str = ""
    alarm: Alarm = Alarm.NONE
    alarm_commit: str = ""


_FIELDS = (
    *(NameRow.item_id, NameRow.sort, NameRow.target, NameRow.needed, NameRow.sure),
    *(NameRow.presence, NameRow.files, NameRow.summary, NameRow.line, NameRow.commit_hash),
    *(NameRow.seen_at, NameRow.stamp, NameRow.head, NameRow.alarm, NameRow.alarm_commit),
)
_UNLOOKED = (None, 0, "", "", "", None)
_WATCHED = (
    ItemRow.status.in_([Status.CANDIDATE.value, Status.ACCEPTED.value])
    & ItemRow.project_id.is_null(False)
    & ~ItemRow.expired
)


class NameRows:
    def __init__(self, store: Store) -> None:
        self._store = store

    def of_item(self, item: int) -> list[Watched]:
        return self._where(NameRow.item_id == item).get(item, [])

    def of_project(self, project_id: int) -> dict[int, list[Watched]]:
        return self._where(_WATCHED & (ItemRow.project_id == project_id))

    def shown(self, item: Item) -> tuple[Lookup, ...]:
        """For its card, which may be drawn before an edit has been read."""
        watched = self.of_item(item.number) if item.status.is_live and item.project_id else []
        lookups = (Lookup(one.mention, one.finding) for one in watched if one.finding)
        kept = (
            one
            for one in lookups
            if one.is_worth_showing and one.mention.name.text.split()[-1] in item.text
        )
        return tuple(sorted(kept, key=lambda one: not one.has_left))

    def projects(self, *, due: bool) -> set[int]:
        """Those with names to watch or, if `due`, with names that await their first look."""
        query = _joined(ItemRow.project_id).where(_WATCHED).distinct()
        # A literal, or SQLite would not use the partial index.
        query = query.where(NameRow.stamp == SQL("''")) if due else query
        return {project for (project,) in self._store.fetch(query)}

    def replace(self, item: int, watched: Sequence[Watched]) -> None:
        NameRow.delete().where(NameRow.item_id == item).execute(self._store.db)
        if watched:
            rows = [_row(item, one) for one in watched]
            NameRow.insert_many(rows, fields=_FIELDS).execute(self._store.db)

    def objections(self, item: int, occasion: str) -> list[int]:
        """The standing evidence against the item from that occasion."""
        row = EvidenceRow
        ours = (row.item_id == item) & (row.occasion == occasion) & ~row.removed
        return [number for (number,) in self._store.fetch(row.select(row.id).where(ours))]

    def _where(self, condition: Any) -> dict[int, list[Watched]]:
        found: dict[int, list[Watched]] = defaultdict(list)
        query = _joined(*_FIELDS).where(condition).order_by(NameRow.id)
        for item, *row in self._store.fetch(query):
            found[item].append(_watched(row))
        return dict(found)


def _joined(*columns: Any) -> Any:
    return NameRow.select(*columns).join(ItemRow, on=NameRow.item_id == ItemRow.id)


def _row(item: int, one: Watched) -> tuple[Any, ...]:
    said = (one.mention.name.sort, one.mention.name.text, one.mention.needed, one.mention.sure)
    found = astuple(one.finding) if one.finding else _UNLOOKED
    return (item, *said, *found, one.stamp, one.head, one.alarm, one.alarm_commit)


def _watched(row: Sequence[Any]) -> Watched:
    sort, name, needed, sure, presence, *found, stamp, head, alarm, alarm_commit = row
    return Watched(
        NameMention(Name(NameKind(sort), name), bool(needed), bool(sure)),
        NameFinding(Presence(presence), *found) if presence else None,
        stamp,
        head,
        Alarm(alarm),
        alarm_commit,
    )
