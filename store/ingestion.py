"""What runs for every recorded event: is it new, storing it, and rewriting its episode.

This is plain SQL. A hook with no daemon is a new process that runs each statement once, and Peewee
takes about 0.4 ms to build a query that SQLite answers in 0.01 ms. Built with Peewee, these added
2% to the instructions of a hook that only records.
"""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from mind_tui.domain.work import Episode, Event, StoredEvent
from mind_tui.store.database import Store

_KNOWN = "SELECT id, time, turn, exit_code, tool, branch FROM events"
_REPEATS = "WHERE session_id = :session AND source > :prefix || '-' AND source < :prefix || '.'"
_MOST_REPEATS = 100
_COUNTER = "episode_change"


class Position(NamedTuple):
    """An event's place in its session."""

    time: float
    event: int


class KnownEvent(NamedTuple):
    """Enough of a stored event to tell whether another is the same one."""

    number: int
    time: float
    turn: str | None
    exit_code: int | None
    tool: str | None
    branch: str | None


class Repeats(NamedTuple):
    """The events of a session whose sources are `prefix-1`, `prefix-2` and so on."""

    highest: int
    """The highest number ever used, deleted events included."""
    latest: list[KnownEvent]
    """Newest first."""


class EventIngestion:
    def __init__(self, store: Store) -> None:
        self._sql = store.sql

    def add(self, session: int, project: int, source: str, event: Event) -> int:
        files = json.dumps(event.files, ensure_ascii=False) if event.files else None
        cursor = self._sql.run(
            "INSERT INTO events (session_id, project_id, source, turn, time, role, tool, "
            "exit_code, commit_hash, branch, files, command, text) "
            "VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?)",
            (
                *(session, project, source, event.turn, event.time, event.role.value, event.tool),
                *(event.exit_code, event.commit, event.branch, files, event.command, event.text),
            ),
        )
        return cursor.lastrowid or 0

    def known(self, session: int, source: str) -> KnownEvent | None:
        rows = self._sql.rows(f"{_KNOWN} WHERE session_id = ? AND source = ?", (session, source))
        return next(map(_known, rows), None)

    def has_tombstone(self, session: int, source: str) -> bool:
        """Whether the event was pruned or forgotten, and so must not come back."""
        sql = "SELECT 1 FROM event_tombstones WHERE session_id = ? AND source = ?"
        return bool(self._sql.value(sql, (session, source)))

    def repeats(self, session: int, prefix: str) -> Repeats:
        params = {"session": session, "prefix": prefix}
        highest = self._sql.value(
            "SELECT max(CAST(substr(source, length(:prefix) + 2) AS INTEGER)) FROM "
            f"(SELECT source FROM events {_REPEATS} "
            f"UNION ALL SELECT source FROM event_tombstones {_REPEATS})",
            params,
        )
        latest = f"{_KNOWN} {_REPEATS} ORDER BY +id DESC LIMIT {_MOST_REPEATS}"
        return Repeats(highest or 0, [_known(row) for row in self._sql.rows(latest, params)])

    def is_followed(self, session: int, earlier: KnownEvent, by: float) -> bool:
        """Whether anything else happened in the session between an event and the time `by`."""
        return bool(
            self._sql.value(
                "SELECT 1 FROM events WHERE session_id = ?1 AND time BETWEEN ?2 AND ?4 "
                "AND (time, id) > (?2, ?3) LIMIT 1",
                (session, earlier.time, earlier.number, by),
            )
        )


class EpisodeIngestion:
    """A session is due from the earliest event that its episodes do not yet reflect."""

    def __init__(self, store: Store) -> None:
        self._store, self._sql = store, store.sql

    def due_from(self, session: int) -> Position | None:
        sql = "SELECT due_time, due_event FROM sessions WHERE id = ? AND due_time IS NOT NULL"
        rows = self._sql.rows(sql, (session,))
        return next((Position(row.due_time, row.due_event) for row in rows), None)

    def set_due(self, session: int, position: Position | None) -> None:
        sql = "UPDATE sessions SET due_time = ?, due_event = ? WHERE id = ?"
        self._sql.run(sql, (*(position or (None, None)), session))

    def start_before(self, session: int, position: Position) -> Position | None:
        """Where the episode that holds this position begins."""
        rows = self._sql.rows(
            "SELECT started_at, first_event FROM episodes "
            "WHERE session_id = ? AND (started_at, first_event) <= (?, ?) "
            "ORDER BY started_at DESC, first_event DESC LIMIT 1",
            (session, position.time, position.event),
        )
        return next((Position(row.started_at, row.first_event) for row in rows), None)

    def commit_of(self, event: int) -> str | None:
        sql = "SELECT commit_hash FROM events WHERE id = ?"
        commit: str | None = self._sql.value(sql, (event,))
        return commit

    def save(self, episode: Episode, task: Sequence[StoredEvent]) -> None:
        """Write a task's episode. It keeps the id of the first that began among these events."""
        begun = self._begun_in(task)
        number, absorbed = next(iter(begun), None), begun[1:]
        commands = [(run.event, run.command, run.exit_code) for run in episode.commands]
        values = {
            "project_id": episode.project_id,
            "first_event": task[0].number,
            "started_at": episode.started_at,
            "ended_at": episode.ended_at,
            "goal": episode.goal,
            "report": episode.report,
            "commands": json.dumps(commands, ensure_ascii=False),
            "files": json.dumps(episode.files, ensure_ascii=False),
            "outcome": episode.outcome.value,
            "basis": episode.basis.value,
            "proof": episode.proof,
            "commit_hash": episode.commit,
            "closed": episode.closed,
            "branch": episode.branch,
            "change": self._next_change(),
        }
        names, marks = ", ".join(values), ", ".join("?" * len(values))
        if number is None:
            number = self._sql.run(
                f"INSERT INTO episodes ({names}, session_id, merged_from) "
                f"SELECT {marks}, session_id, merged_from FROM events WHERE id = ?",
                (*values.values(), task[0].number),
            ).lastrowid
        else:
            sql = f"UPDATE episodes SET ({names}) = ({marks}) WHERE id = ?"
            self._sql.run(sql, (*values.values(), number))
        self._sql.run(
            "UPDATE events SET episode_id = ? WHERE id IN (SELECT value FROM json_each(?))",
            (number, json.dumps([event.number for event in task if event.episode_id != number])),
        )
        for other in absorbed:
            self._sql.run("DELETE FROM episodes WHERE id = ?", (other,))

    def close_all(self, session: int) -> None:
        still_open = "SELECT id FROM episodes WHERE session_id = ? AND NOT closed"
        for row in self._sql.rows(still_open, (session,)):
            sql = "UPDATE episodes SET closed = 1, change = ? WHERE id = ?"
            self._sql.run(sql, (self._next_change(), row.id))

    def _begun_in(self, task: Sequence[StoredEvent]) -> list[int]:
        members = {event.number for event in task}
        # An episode whose first event was pruned or forgotten goes to the first task that asks.
        sql = (
            "SELECT (SELECT id FROM events WHERE id = first_event) AS first "
            "FROM episodes WHERE id = ?"
        )
        return [
            number
            for number in dict.fromkeys(event.episode_id for event in task)
            if number
            for row in self._sql.rows(sql, (number,))
            if row.first is None or row.first in members
        ]

    def _next_change(self) -> int:
        # Kept apart from the rows, so that it does not fall when the latest are pruned.
        highest = self._sql.value("SELECT max(change) FROM episodes") or 0
        change = max(highest, int(self._store.meta(_COUNTER) or 0)) + 1
        self._store.set_meta(_COUNTER, str(change))
        return change


def _known(row: Any) -> KnownEvent:
    return KnownEvent(
        number=row.id,
        time=row.time,
        turn=row.turn,
        exit_code=row.exit_code,
        tool=row.tool,
        branch=row.branch,
    )
