"""The background job that looks up the names in beliefs, and marks those whose names have gone."""

import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from mind_tui.beliefs import rules
from mind_tui.beliefs.names.mentions import mentions
from mind_tui.beliefs.names.search import Earlier, NameSearch
from mind_tui.beliefs.names.tree import GitTree
from mind_tui.beliefs.writer import BeliefWriter, describe
from mind_tui.domain.items import MIND, Item, Kind, Source, left_the_code
from mind_tui.domain.names import Lookup, Name, NameFinding, NameKind, Presence
from mind_tui.domain.review import Testimony
from mind_tui.store.checks import CheckRows, CitedFiles
from mind_tui.store.database import Store
from mind_tui.store.evidence import EvidenceRows
from mind_tui.store.items import Items
from mind_tui.store.journal import Journal, JournalWriter
from mind_tui.store.learning import LearningProgress
from mind_tui.store.models.items import EvidenceRow, ItemRow
from mind_tui.store.models.meta import Cursor
from mind_tui.store.names import Alarm, NameRows, WatchedName

NAMES_AT_ONCE = 500
_ENTRIES_AT_ONCE = 200
_PUT_OFF = "-"
"""The stamp of a name that could not be looked up. The next sweep tries again."""


class Look(NamedTuple):
    finding: NameFinding
    stamp: str
    head: str


class NameWatch:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._rows, self._items = NameRows(store), Items(store)
        self._journal, self._progress = Journal(store), LearningProgress(store)
        self._alarms = Alarms(store)
        self._to_visit: set[int] = set()

    def reopen(self) -> None:
        """Have every project visited again. One whose tree is unchanged is not searched."""
        self._to_visit = self._rows.projects(due=False)

    def pending(self) -> int:
        unread = self._journal.latest() > self._progress.position(Cursor.NAMES)
        return unread + len(self._to_visit | self._rows.projects(due=True))

    def work(self, now: float | None = None) -> int:
        now = now or time.time()
        if read := self._read_changes(now):
            return read
        if not (waiting := self._to_visit | self._rows.projects(due=True)):
            return 0
        self._to_visit.discard(project_id := min(waiting))
        self._visit(project_id, now)
        return 1

    def _read_changes(self, now: float) -> int:
        start = self._progress.position(Cursor.NAMES)
        end = min(self._journal.latest(), start + _ENTRIES_AT_ONCE)
        if end <= start:
            return 0
        with self._store.writing():
            if self._progress.advance(Cursor.NAMES, start, end):
                for item in self._items.many(self._journal.items_changed(start, end)):
                    if item.status.is_live and item.kind is not Kind.SKILL:
                        self._read(item, now)
        return end - start

    def _read(self, item: Item, now: float) -> None:
        before = self._rows.of_item(item.number)
        known = {one.mention.name: one for one in before}
        said = mentions(item.text, is_rule=item.kind.is_personal) if item.project_id else []
        watched = [replace(known.get(one.name, WatchedName(one)), mention=one) for one in said]
        if watched != before:
            self._alarms.record(item, watched, now)

    def _visit(self, project_id: int, now: float) -> None:
        by_item = self._rows.of_project(project_id)
        looks = self._look(project_id, by_item, now)
        for number, watched in by_item.items():
            if all(one.stamp and one.mention.name not in looks for one in watched):
                continue
            with self._store.writing():  # and read again: the person may have acted meanwhile
                item = self._items.find(number)
                if item and item.status.is_live and item.project_id == project_id:
                    asked = {one.mention.name for one in watched}
                    rows = self._rows.of_item(number)
                    rows = [_after(r, looks) if r.mention.name in asked else r for r in rows]
                    self._alarms.record(item, rows, now)

    def _look(
        self, project_id: int, by_item: Mapping[int, Sequence[WatchedName]], now: float
    ) -> dict[Name, Look]:
        files = CitedFiles(self._store)
        tree = GitTree(files.root_of(project_id) or os.devnull)
        if tree.stamp is None:
            return {}
        rows = [one for watched in by_item.values() for one in watched]
        stamps = {one.mention.name: _stamp(tree, one.mention.name) for one in rows}
        due = sorted({one.mention.name for one in rows if one.stamp != stamps[one.mention.name]})
        if not (names := due[:NAMES_AT_ONCE]):
            return {}
        earlier = {one.mention.name: Earlier(one.finding, one.head) for one in rows if one.finding}
        whole_paths = {path for noted in files.of_items([*by_item]).values() for path in noted}
        found = NameSearch(tree, now, whole_paths).find(names, earlier)
        # Files that change under a search, as in a checkout, can hide a name from every pass.
        if GitTree(tree.root).stamp != tree.stamp:
            return {}
        if len(due) > len(names):
            self._to_visit.add(project_id)
        return {name: Look(found[name], stamps[name], tree.position) for name in names}


def _after(one: WatchedName, looks: Mapping[Name, Look]) -> WatchedName:
    if (look := looks.get(one.mention.name)) is None:
        return replace(one, stamp=one.stamp or _PUT_OFF)
    place, document = map(rules.storable, (look.finding.place, look.finding.document))
    finding = replace(look.finding, place=place, document=document)
    return replace(one, finding=finding, stamp=look.stamp, head=look.head)


def _stamp(tree: GitTree, name: Name) -> str:
    """The tree's own stamp leaves out what git ignores."""
    return f"{tree.stamp}{'+' * (name.sort is NameKind.PATH and tree.holds(name.text))}"


class Alarms:
    """What follows when a name leaves the code, and when it comes back."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._writer = BeliefWriter(store)

    def record(self, item: Item, watched: Sequence[WatchedName], now: float) -> None:
        """Inside a transaction: keep what is now known of the item's names, and act on it."""
        rows = NameRows(self._store)
        before = rows.of_item(item.number)
        # A check that the person wrote says better than a search whether the belief holds.
        checked = any(one.approved for one in CheckRows(self._store).of_items([item.number]))
        after = [_with_alarm(one, item, may_raise=not checked) for one in watched]
        if after != before:
            rows.replace(item.number, after)
        was, raised = _raised(before), _raised(after)
        if ended := [name for name in was if name not in raised]:
            standing = [name for name in raised if _quoted(name) in item.stale_reason]
            reason = f"back, or no longer needed: {', '.join(map(_quoted, ended))}"
            with self._writer.entry(MIND, "withdraw", reason, now) as entry:
                entry.summary = describe("withdraw the doubt about", item.id, item.text)
                for name in ended:
                    for number in EvidenceRows(self._store).standing_from(
                        item.number, _occasion(name)
                    ):
                        entry.delete(EvidenceRow, number)
                if item.is_outrun:
                    _mark(entry, item, standing)
        if new := {name: one for name, one in raised.items() if name not in was}:
            self._raise(self._writer.get(item.id), new, raised, now)

    def _raise(
        self, item: Item, new: dict[Name, WatchedName], raised: dict[Name, WatchedName], now: float
    ) -> None:
        said = {n: str(Lookup(one.mention, one.finding)) for n, one in new.items() if one.finding}
        with self._writer.entry(MIND, "mark stale", "; ".join(said.values()), now) as entry:
            entry.summary = describe("mark stale", item.id, item.text)
            for name, quote in said.items():
                against = Testimony(Source.PROGRAM, quote, supports=False, occasion=_occasion(name))
                self._writer.add_evidence(entry, item, against, MIND)
            _mark(entry, item, [n for n in raised if n in new or _quoted(n) in item.stale_reason])


def _with_alarm(one: WatchedName, item: Item, *, may_raise: bool) -> WatchedName:
    found, name = one.finding, one.mention.name
    if one.mention.needed and (found is None or found.presence is Presence.UNKNOWN):
        return one
    if found and Lookup(one.mention, found).has_left:
        # Checking out an old branch and returning is no second leaving.
        answered = one.alarm is Alarm.DISMISSED and one.alarm_commit == found.commit
        if answered or not (may_raise or one.alarm is Alarm.RAISED):
            return one
        return replace(one, alarm=Alarm.RAISED, alarm_commit=found.commit)
    if one.alarm is not Alarm.RAISED:
        return one
    waits = item.is_outrun and _quoted(name) in item.stale_reason
    return replace(one, alarm=Alarm.NONE if waits else Alarm.DISMISSED)


def _raised(watched: Sequence[WatchedName]) -> dict[Name, WatchedName]:
    return {one.mention.name: one for one in watched if one.alarm is Alarm.RAISED}


def _mark(entry: JournalWriter, item: Item, names: Sequence[Name]) -> None:
    entry.update(ItemRow, item.number, stale=left_the_code([name.text for name in names]))


def _quoted(name: Name) -> str:
    return f"`{name.text}`"


def _occasion(name: Name) -> str:
    return f"left {rules.fingerprint(_quoted(name))[:16]}"
