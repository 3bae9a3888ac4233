"""What the learner has read, and the indexes that keep its cost independent of the store's size."""

import json
from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from mind_tui.domain.work import StoredEvent
from mind_tui.store.database import Store
from mind_tui.store.events import Events
from mind_tui.store.models.items import ItemRow, LearnedCardRow

READ_UP_TO = "coalesce((SELECT position FROM learning_cursors WHERE name = 'episodes'), 0)"
"""SQL: episodes whose `change` is no higher have been read for claims."""

_AMONG = "IN (SELECT value FROM json_each(?))"
_BACKLOG_COUNTED = 10_000
_RECENT_REQUESTS = 200
_RECENT_EVENTS = 60


class Cursor(StrEnum):
    EPISODES = "episodes"
    PHRASES = "phrases"
    JOURNAL = "journal"
    REMARKS = "remarks"
    CHANGED = "remarks changed"
    GROUPED = "remarks grouped"
    """The value of `CHANGED` when habits were last looked for."""
    NAMES = "names"
    """The journal entry up to which beliefs have been read for what they name."""
    SWEEP = "sweep"
    """The time of the latest sweep for stale beliefs."""

    @property
    def table(self) -> str:
        return "learning_cursors" if self is Cursor.EPISODES else "index_learning_cursors"


class Progress:
    def __init__(self, store: Store) -> None:
        self._store = store

    def position(self, cursor: Cursor) -> int:
        sql = f"SELECT position FROM {cursor.table} WHERE name = ?"
        return int(self._store.value(sql, (cursor.value,)) or 0)

    def advance(self, cursor: Cursor, old: int, new: int) -> bool:
        """Inside a transaction. False if another process has moved it: the work is then theirs."""
        if self.position(cursor) != old:
            return False
        self._store.run(
            f"INSERT INTO {cursor.table} (name, position) VALUES (?, ?) "
            "ON CONFLICT (name) DO UPDATE SET position = excluded.position",
            (cursor.value, new),
        )
        return True

    def unread_episodes(self) -> int:
        sql = f"SELECT count(*) FROM (SELECT 1 FROM episodes WHERE change > {READ_UP_TO} LIMIT ?)"
        return int(self._store.value(sql, (_BACKLOG_COUNTED,)))

    def read_among(self, events: Sequence[int]) -> set[int]:
        sql = f"SELECT id FROM learned_messages WHERE id {_AMONG}"
        return {number for (number,) in self._store.rows(sql, (json.dumps(events),))}

    def mark_read(self, event: int, *, awaits_extractor: bool) -> None:
        self._store.run(
            "INSERT OR REPLACE INTO learned_messages SELECT id, ? FROM events WHERE id = ?",
            (awaits_extractor, event),
        )

    def are_intact(self, events: Sequence[StoredEvent]) -> bool:
        """Whether the events still have the words, episode and project that they were read with."""
        rows = self._store.rows(
            f"SELECT id, project_id, episode_id, text FROM events WHERE id {_AMONG}",
            (json.dumps([event.number for event in events]),),
        )
        return set(rows) == {(e.number, e.project_id, e.episode_id, e.text) for e in events}

    def problems(self) -> dict[str, str]:
        sql = "SELECT substr(key, 18), value FROM meta WHERE key GLOB 'learning.problem.*'"
        return {part: problem for part, problem in self._store.rows(sql) if problem}

    def set_problem(self, part: str, problem: str) -> None:
        if self.problems().get(part, "") != problem:
            self._store.set_meta(f"learning.problem.{part}", problem)


class Phrases:
    def __init__(self, store: Store) -> None:
        self._store = store

    def prompts_after(self, event: int, limit: int) -> tuple[list[StoredEvent], int]:
        """The person's next prompts, and the event up to which there are no others."""
        latest = int(self._store.value("SELECT max(id) FROM events") or 0)
        prompts = Events(self._store).where(
            "e.id > ? AND e.id <= ? AND e.role = 'human' ORDER BY e.id LIMIT ?",
            (event, latest, limit),
        )
        return prompts, prompts[-1].number if len(prompts) == limit else max(latest, event)

    def add(self, sightings: Iterable[tuple[int, int]], enough: int) -> None:
        """Note (fingerprint, session) pairs, unless that many sessions already have it."""
        self._store.run_many(
            "INSERT OR IGNORE INTO index_phrases SELECT ?1, ?2 "
            "WHERE (SELECT count(*) FROM index_phrases WHERE fingerprint = ?1) < ?3",
            [(*sighting, enough) for sighting in sightings],
        )

    def sessions(self, fingerprints: Sequence[int]) -> dict[int, int]:
        sql = (
            f"SELECT fingerprint, count(*) FROM index_phrases WHERE fingerprint {_AMONG} GROUP BY 1"
        )
        return dict(self._store.rows(sql, (json.dumps(fingerprints),)))


class SentLine(NamedTuple):
    line: str
    in_session: bool
    withdrawn: bool
    """Its belief has since been replaced or retired."""


def lines_sent(store: Store, project_id: int, session_id: int) -> list[SentLine]:
    """What Mind told this session, and what it has lately told any session of the project."""
    rows = store.rows(
        """WITH asked (id, here) AS (
               SELECT r.id, 1 FROM sessions s CROSS JOIN requests r
               ON r.client = s.client AND r.session = s.name WHERE s.id = ?2
               UNION ALL
               SELECT * FROM (SELECT id, 0 FROM requests WHERE project_id = ?1
                              ORDER BY id DESC LIMIT ?3))
           SELECT d.line, max(here), d.memory GLOB 'b*' AND NOT EXISTS (
               SELECT 1 FROM items WHERE id = substr(d.memory, 2) AND status = 'accepted')
           FROM asked CROSS JOIN request_decisions d ON d.request_id = asked.id AND d.fate = 'sent'
           GROUP BY d.line""",
        (project_id, session_id, _RECENT_REQUESTS),
    )
    return [SentLine(line, bool(here), bool(withdrawn)) for line, here, withdrawn in rows]


def said_before(store: Store, event: StoredEvent) -> list[str]:
    """What the client and its tools had lately written in the session when this event came."""
    rows = store.rows(
        "SELECT text FROM (SELECT role, text FROM events WHERE session_id = ? AND time <= ? "
        "AND id != ? ORDER BY time DESC LIMIT ?) WHERE role != 'human'",
        (event.session_id, event.time, event.number, _RECENT_EVENTS),
    )
    return [text for (text,) in rows]


class Cards:
    """The cards that the learner raised."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, item: int, now: float, subject: str = "", family: str = "") -> None:
        self._store.run(
            "INSERT INTO learned_cards (item_id, raised_at, subject, family) VALUES (?, ?, ?, ?)",
            (item, now, subject, family),
        )

    def about(self, subject: str, project_id: int) -> list[int]:
        rows = self._store.rows(
            "SELECT i.id FROM learned_cards c CROSS JOIN items i ON i.id = c.item_id "
            "WHERE c.subject = ? AND c.subject != '' AND i.project_id = ?",
            (subject, project_id),
        )
        return [number for (number,) in rows]

    def set_family(self, item: int, family: str) -> None:
        row = LearnedCardRow
        row.update(family=family).where(row.item_id == item).execute(self._store.db)

    def waiting(self, family: str) -> list[int]:
        """The cards of a family that have no verdict."""
        row = LearnedCardRow
        query = row.select(row.item_id).join(ItemRow, on=ItemRow.id == row.item_id)
        ours = (row.family == family) & (row.family != "") & (ItemRow.status == "candidate")
        return [number for (number,) in self._store.fetch(query.where(ours))]

    def weak_observations(self, project_id: int) -> int:
        sql = (
            "SELECT count(*) FROM items WHERE project_id = ? AND status = 'candidate' "
            "AND kind = 'observation' AND weak AND NOT expired AND proposer = 'mind'"
        )
        return int(self._store.value(sql, (project_id,)))

    def quoting(self, project_id: int, quote: str) -> list[int]:
        """Waiting cards of the project that rest on these very words and on nothing else."""
        rows = self._store.rows(
            """SELECT i.id FROM items i WHERE i.project_id = ?1 AND i.status = 'candidate'
               AND NOT i.expired AND i.revision = 1
               AND EXISTS (SELECT 1 FROM learned_cards WHERE item_id = i.id)
               AND (SELECT min(quote = ?2) FROM evidence WHERE item_id = i.id)""",
            (project_id, quote),
        )
        return [number for (number,) in rows]


class Mentions:
    """Which beliefs speak of which commands, and what results they already have."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def replace(self, item: int, keys: Collection[str]) -> None:
        self._store.run("DELETE FROM index_mentions WHERE item_id = ?", (item,))
        self._store.run_many("INSERT INTO index_mentions VALUES (?, ?)", [(k, item) for k in keys])

    def items(self, keys: Collection[str], project_id: int) -> list[int]:
        rows = self._store.rows(
            "SELECT DISTINCT i.id FROM index_mentions m CROSS JOIN items i ON i.id = m.item_id "
            f"WHERE m.key {_AMONG} AND (i.project_id = ? OR i.project_id IS NULL)",
            (json.dumps(list(keys)), project_id),
        )
        return [number for (number,) in rows]

    def last_proven(self, item: int) -> float:
        sql = (
            "SELECT max(time) FROM evidence WHERE item_id = ? AND supports = 1 AND removed = 0 "
            "AND source IN ('check', 'program')"
        )
        return float(self._store.value(sql, (item,)) or 0)

    def objections(self, item: int, run: StoredEvent) -> list[int]:
        """The evidence against the item that Mind drew from earlier in this event's session."""
        rows = self._store.rows(
            "SELECT n.id FROM evidence n CROSS JOIN events e ON e.id = n.event_id "
            "WHERE n.item_id = ? AND n.supports = 0 AND n.removed = 0 AND n.actor = 'mind' "
            "AND e.session_id = ? AND (e.time, e.id) < (?, ?)",
            (item, run.session_id, run.time, run.number),
        )
        return [number for (number,) in rows]


class Judged:
    """Which wordings still await the models' comparison with their neighbours."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def enlist(self, item: int, revision: int) -> None:
        self._store.run(
            "INSERT INTO index_judged VALUES (?, ?, 0) ON CONFLICT (item_id) DO UPDATE "
            "SET revision = excluded.revision, judged = 0 WHERE revision != excluded.revision",
            (item, revision),
        )

    def drop(self, item: int) -> None:
        self._store.run("DELETE FROM index_judged WHERE item_id = ? AND NOT judged", (item,))

    def waiting(self, limit: int) -> list[int]:
        sql = "SELECT item_id FROM index_judged WHERE NOT judged ORDER BY item_id LIMIT ?"
        return [number for (number,) in self._store.rows(sql, (limit,))]

    def finish(self, wordings: Iterable[tuple[int, int]]) -> None:
        sql = "UPDATE index_judged SET judged = 1 WHERE item_id = ? AND revision = ?"
        self._store.run_many(sql, wordings)
