"""The deletions behind `forget`. None of them is journalled: there is no way back."""

import json
import time
from collections.abc import Callable, Collection

from mind_tui.domain.work import TO_DO
from mind_tui.store.database import Store
from mind_tui.store.traces import ERASED

_IN = "IN (SELECT value FROM json_each(?1))"
_VOICING = (
    "SELECT DISTINCT v.episode_id FROM evidence n JOIN events v ON v.id = n.event_id "
    f"WHERE n.item_id {_IN} AND n.supports AND n.source IN ('human', 'self-report')"
)
_PATIENCE = 10.0


def voiced_in(store: Store, items: Collection[int]) -> list[str]:
    """The words in which people and clients put these items. A program's output is not theirs."""
    rows = store.rows(
        f"SELECT DISTINCT quote FROM evidence WHERE item_id {_IN} AND supports "
        "AND source IN ('human', 'self-report')",
        (json.dumps([*items]),),
    )
    return [quote for (quote,) in rows]


def voiced_during(store: Store, items: Collection[int]) -> list[int]:
    return [episode for (episode,) in store.rows(_VOICING, (json.dumps([*items]),))]


def replies_to(store: Store, items: Collection[int]) -> list[str]:
    """What clients said in the episodes in which these items were voiced."""
    rows = store.rows(
        f"SELECT text FROM events WHERE (role = 'agent' OR tool = '{TO_DO}') "
        f"AND episode_id IN ({_VOICING})",
        (json.dumps([*items]),),
    )
    return [text for (text,) in rows]


def items_holding(store: Store, holds: Callable[[str], bool]) -> list[int]:
    return [number for number, text in store.run("SELECT id, text FROM items") if holds(text)]


def erase_items(store: Store, items: Collection[int]) -> None:
    numbers = (json.dumps([*items]),)
    ours = (
        f"item_id {_IN} OR (table_name = 'links' "
        f"AND json_extract(coalesce(after, before), '$.other_id') {_IN})"
    )
    entries = store.rows(f"SELECT DISTINCT entry_id FROM journal_changes WHERE {ours}", numbers)
    store.run(f"DELETE FROM journal_changes WHERE {ours}", numbers)
    # An entry with nothing left to reverse must not stand in the way of earlier undos.
    store.run_many(
        "UPDATE journal SET summary = verb || ' (forgotten)', reason = '', by_person = by_person "
        "AND EXISTS (SELECT 1 FROM journal_changes WHERE entry_id = ?1) WHERE id = ?1",
        entries,
    )
    store.run(f"DELETE FROM items WHERE id {_IN}", numbers)


def erase_episode(store: Store, episode: int) -> None:
    """Its events leave tombstones, and evidence that quoted them keeps only its weight."""
    store.run(
        "UPDATE evidence SET quote = '[forgotten]' "
        "WHERE event_id IN (SELECT id FROM events WHERE episode_id = ?)",
        (episode,),
    )
    store.run("DELETE FROM events WHERE episode_id = ?", (episode,))
    store.run("DELETE FROM episodes WHERE id = ?", (episode,))


def erase_within(store: Store, episode: int, rewrite: Callable[[str], str]) -> None:
    store.define("rewritten", rewrite)
    with store.writing():
        store.run(
            "UPDATE events SET text = rewritten(text) WHERE episode_id = ? "
            "AND (role != 'tool' OR tool = ?)",
            (episode, TO_DO),
        )
        store.run(
            "UPDATE episodes SET goal = rewritten(goal), report = rewritten(report) WHERE id = ?",
            (episode,),
        )


def erase_actions(store: Store, holds: Callable[[str], bool]) -> None:
    """A long action is kept as its start and its end, and only the start can be recognised."""
    marks = store.rows("SELECT id, action FROM unhelpful")
    store.run_many("DELETE FROM unhelpful WHERE id = ?", [(n,) for n, said in marks if holds(said)])
    cut = store.rows("SELECT id, action FROM requests WHERE instr(action, ' … ')")
    store.run_many(
        "UPDATE requests SET action = ? WHERE id = ?",
        [(ERASED, number) for number, said in cut if holds(said)],
    )


def erase_symbols(store: Store, words: Collection[str]) -> None:
    """A learned K-line is named after a word of the work that formed it."""
    listed = (json.dumps([*words]),)
    ours = f"learned AND (symbol {_IN} OR lookup {_IN})"
    store.run(
        f"DELETE FROM contests WHERE EXISTS (SELECT 1 FROM klines WHERE {ours} "
        "AND instr(contests.record, symbol))",
        listed,
    )
    store.run(f"DELETE FROM klines WHERE {ours}", listed)


def record(store: Store, actor: str, short_id: str, now: float) -> None:
    store.run(
        "INSERT INTO journal (actor, time, verb, summary, by_person) VALUES (?, ?, 'forget', ?, 0)",
        (actor, now, f"forget {short_id}"),
    )


def shred(store: Store) -> bool:
    """Rewrite the file and empty the log. False if a reader still holds old pages in the log."""
    store.run("VACUUM")
    deadline = time.monotonic() + _PATIENCE
    while store.rows("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
