"""The deletions behind `forget` and redaction. None is journalled: there is no way back."""

import sqlite3
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from functools import partial

from peewee import Value, chunked, fn

from mind_tui.domain.work import TO_DO, Role
from mind_tui.errors import StoreError
from mind_tui.language.erasure import MARK
from mind_tui.store import prose
from mind_tui.store.database import Store
from mind_tui.store.models.feedback import MuteRow, UnhelpfulRow
from mind_tui.store.models.items import EvidenceRow, ItemRow, LearnedCardRow, LinkRow
from mind_tui.store.models.journal import ChangeRow, JournalRow
from mind_tui.store.models.requests import DecisionRow, RequestRow
from mind_tui.store.models.society import ContestRow, KLineRow
from mind_tui.store.models.work import EpisodeRow, EventRow
from mind_tui.store.prose import Row
from mind_tui.store.traces import ERASED

Step = Callable[[], object]
_AT_ONCE = 200


def erase_items(store: Store, items: Collection[int], *, may_return: bool = False) -> None:
    """A learned card's subject is buried with it, unless other work `may_return` to that."""
    if not (numbers := [*items]):
        return
    other = fn.json_extract(fn.coalesce(ChangeRow.after, ChangeRow.before), "$.other_id")
    is_link = ChangeRow.table_name == prose.table_of(LinkRow)
    ours = ChangeRow.item_id.in_(numbers) | (is_link & other.in_(numbers))
    entries = store.fetch(ChangeRow.select(ChangeRow.entry_id).where(ours).distinct())
    ChangeRow.delete().where(ours).execute(store.db)
    # An entry with nothing left to reverse must not stand in the way of earlier undos.
    reversible = fn.EXISTS(ChangeRow.select().where(ChangeRow.entry_id == JournalRow.id))
    JournalRow.update(
        summary=JournalRow.verb.concat(" (forgotten)"),
        reason="",
        by_person=JournalRow.by_person & reversible,
    ).where(JournalRow.id.in_([entry for (entry,) in entries])).execute(store.db)
    if may_return:
        LearnedCardRow.delete().where(LearnedCardRow.item_id.in_(numbers)).execute(store.db)
    ItemRow.delete().where(ItemRow.id.in_(numbers)).execute(store.db)


def erase_quotes(store: Store, events: Collection[int]) -> Iterator[Step]:
    """Evidence that quoted these events keeps only its weight, and so does the journal's copy."""

    def edit(row: Row, _: int | None) -> prose.Values:
        is_ours = row.is_of(EvidenceRow) and row.values.get("event_id") in events
        return {"quote": MARK} if is_ours else {}

    for row in prose.rows(store, EvidenceRow, ChangeRow) if events else ():
        if prose.changes(row, edit):
            yield partial(prose.apply, store, row, edit)


def erase_work(store: Store, events: Collection[int], episodes: Collection[int]) -> None:
    """Events leave tombstones. A mute moves to what remains of its episode."""
    kept = EventRow.alias()
    heir = kept.select(fn.min(kept.id)).where(
        (kept.episode_id == EventRow.episode_id) & kept.id.not_in([*events])
    )
    muted = EventRow.id.in_([*events]) & EventRow.id.in_(MuteRow.select(MuteRow.event))
    for number, successor in store.fetch(EventRow.select(EventRow.id, heir).where(muted)):
        if successor and not store.fetch(MuteRow.select().where(MuteRow.event == successor)):
            MuteRow.update(event=successor).where(MuteRow.event == number).execute(store.db)
    EventRow.delete().where(EventRow.id.in_([*events])).execute(store.db)
    EpisodeRow.delete().where(EpisodeRow.id.in_([*episodes])).execute(store.db)


def erase_within(store: Store, episode: int, rewrite: Callable[[str], str]) -> None:
    """From what the person and the client said in it."""
    spoken = (EventRow.role != Role.TOOL) | (EventRow.tool == TO_DO)
    store.define("rewritten", rewrite)
    with store.writing():
        EventRow.update(text=fn.rewritten(EventRow.text)).where(
            spoken & (EventRow.episode_id == episode)
        ).execute(store.db)
        EpisodeRow.update(
            goal=fn.rewritten(EpisodeRow.goal), report=fn.rewritten(EpisodeRow.report)
        ).where(EpisodeRow.id == episode).execute(store.db)


def erase_actions(store: Store, requests: Collection[int]) -> Iterator[Step]:
    for some in chunked(requests, _AT_ONCE):
        erased = RequestRow.update(action=ERASED).where(RequestRow.id.in_(some))
        yield partial(erased.execute, store.db)
        yield partial(UnhelpfulRow.delete().where(UnhelpfulRow.request.in_(some)).execute, store.db)
    yield from erase_matched_words(store, requests)


def erase_matched_words(store: Store, requests: Collection[int]) -> Iterator[Step]:
    """A score names the words of the action that earned it."""

    def unnamed(part: str) -> str:
        return "wording" if part.startswith("wording (") else part

    def edit(row: Row, _: int | None) -> prose.Values:
        is_ours = row.values["request_id"] in requests
        return {"parts": prose.within_json(row.values["parts"], unnamed)} if is_ours else {}

    for row in prose.rows(store, DecisionRow) if requests else ():
        if prose.changes(row, edit):
            yield partial(prose.apply, store, row, edit)


def erase_lines(store: Store, memories: Collection[str], remark: str) -> Iterator[Step]:
    """Traces hold excerpts, which no search for the whole would find. What was sent stays known."""
    row = DecisionRow
    line = Value("[").concat(row.memory).concat(f" {remark}]")
    reason = fn.iif(row.fate == "irrelevant", "It did not bear on the action.", row.reason)
    for named in chunked(memories, 10_000):
        found = store.fetch(row.select(row.id).where(row.memory.in_(named) & (row.line != line)))
        for some in chunked((number for (number,) in found), _AT_ONCE):
            update = row.update(line=line, parts="[]", reason=reason).where(row.id.in_(some))
            yield partial(update.execute, store.db)


def erase_symbols(
    store: Store, is_suspect: Callable[[str, int], bool], episodes: Collection[int]
) -> Iterator[Step]:
    """A learned K-line is named after the work that formed it. It stays if other work fits it."""
    line, other = KLineRow, EpisodeRow
    told = fn.lower(other.goal.concat(other.commands).concat(other.files))
    for number, symbol, project in store.fetch(
        line.select(line.id, line.symbol, line.project_id).where(line.learned)
    ):
        others = (other.project_id == project) & other.id.not_in([*episodes])
        holding = other.select(other.id).where(others & fn.instr(told, fn.lower(symbol)))
        if is_suspect(symbol, project) and not store.fetch(holding.limit(1)):
            woken = (ContestRow.project_id == project) & fn.instr(ContestRow.record, symbol[:20])
            yield partial(ContestRow.delete().where(woken).execute, store.db)
            yield partial(line.delete().where(line.id == number).execute, store.db)


def record(store: Store, actor: str, short_id: str, now: float) -> None:
    JournalRow.insert(
        actor=actor, time=now, verb="forget", summary=f"forget {short_id}", by_person=False
    ).execute(store.db)


def shred(store: Store, patience: float = 10.0) -> str | None:
    """Rewrite the file and empty its log. Returns what hindered it, if anything.

    `secure_delete` is not enough: a page that SQLite has rearranged keeps old cells in its middle.
    """
    in_use = "another process is reading the store"
    if not _empty_log(store, patience):
        return in_use
    try:
        store.run("VACUUM")
    except StoreError as error:
        return f"the store could not be rewritten ({str(error).rstrip('.')})"
    return None if _empty_log(store, patience) else in_use


def _empty_log(store: Store, patience: float) -> bool:
    """In short tries, because writers queue behind a checkpoint that waits for a reader."""
    deadline = time.monotonic() + patience
    with closing(sqlite3.connect(store.path, timeout=0.05)) as db:
        db.execute("PRAGMA wal_checkpoint(PASSIVE)")
        while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.2)
    return True
