"""What beliefs name, and what their repositories last said of it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from mind_tui.domain.items import Item
from mind_tui.domain.names import Lookup, Name, NameFinding, NameMention
from mind_tui.store import standing
from mind_tui.store.database import Store
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.names import NameRow
from mind_tui.store.statements import Expr, literal, param, prepared

_WATCHED = ItemRow.status.in_(standing.LIVE) & ItemRow.project_id.is_null(False) & ~ItemRow.expired


class Alarm(StrEnum):
    NONE = ""
    RAISED = "raised"
    """Its leaving has been reported, which is done once."""
    DISMISSED = "dismissed"
    """It is back, but the person has already answered for the time that it left."""


@dataclass(frozen=True, slots=True)
class WatchedName:
    mention: NameMention
    finding: NameFinding | None = None
    stamp: str = ""
    head: str = ""
    alarm: Alarm = Alarm.NONE
    alarm_commit: str = ""


class NameRows:
    def __init__(self, store: Store) -> None:
        self._store = store

    def of_item(self, item: int) -> list[WatchedName]:
        return [_watched(row) for row in self._store.rows(_of_item(), item=item)]

    def of_project(self, project_id: int) -> dict[int, list[WatchedName]]:
        query = NameRow.select().join(ItemRow).where(_WATCHED, ItemRow.project_id == project_id)
        found: dict[int, list[WatchedName]] = defaultdict(list)
        for row in self._store.rows(query.order_by(NameRow.id)):
            found[row.item_id].append(_watched(row))
        return dict(found)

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
        query = NameRow.select(ItemRow.project_id).join(ItemRow).where(_WATCHED).distinct()
        return set(self._store.scalars(query.where(NameRow.stamp == literal("")) if due else query))

    def replace(self, item: int, watched: Sequence[WatchedName]) -> None:
        self._store.execute(NameRow.delete().where(NameRow.item_id == item))
        for one in watched:
            self._store.add(
                NameRow,
                item_id=item,
                sort=one.mention.name.sort,
                target=one.mention.name.text,
                needed=one.mention.needed,
                sure=one.mention.sure,
                stamp=one.stamp,
                head=one.head,
                alarm=one.alarm,
                alarm_commit=one.alarm_commit,
                **(_finding_columns(one.finding) if one.finding else {}),
            )


@prepared
def _of_item() -> Expr:
    return NameRow.select().where(NameRow.item_id == param("item")).order_by(NameRow.id)


def _finding_columns(finding: NameFinding) -> dict[str, object]:
    return {
        "presence": finding.presence,
        "files": finding.files,
        "summary": finding.place,
        "line": finding.document,
        "commit_hash": finding.commit,
        "seen_at": finding.seen_at,
    }


def _watched(row: Any) -> WatchedName:
    finding = None
    if row.presence:
        finding = NameFinding(
            row.presence, row.files, row.summary, row.line, row.commit_hash, row.seen_at
        )
    mention = NameMention(Name(row.sort, row.target), row.needed, row.sure)
    return WatchedName(mention, finding, row.stamp, row.head, Alarm(row.alarm), row.alarm_commit)
