"""Sessions and their events. Every hook and import comes through here, so it is plain SQL."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from mind_tui.domain.work import Event, Role, StoredEvent
from mind_tui.store.database import Store

Position = tuple[float, int]
"""An event's place in its session: its time, then its number."""

_SELECT = (
    "SELECT e.id, e.session_id, e.project_id, e.episode_id, s.client, e.source, e.time, e.role, "
    "e.text, e.tool, e.command, e.exit_code, e.files, e.branch "
    "FROM events e CROSS JOIN sessions s ON s.id = e.session_id"
)
_SIGHTING = "SELECT id, time, turn, exit_code, tool, branch FROM events"
_ROLES = {role.value: role for role in Role}


class Session(NamedTuple):
    id: int
    client: str
    name: str
    project_id: int


class Sighting(NamedTuple):
    """Enough of a stored event to tell whether another is the same one."""

    number: int
    time: float
    turn: str | None
    exit_code: int | None
    tool: str | None
    branch: str | None


class Events:
    def __init__(self, store: Store) -> None:
        self._store = store

    def find(self, number: int) -> StoredEvent | None:
        return next(iter(self.where("e.id = ?", (number,))), None)

    def of_episode(self, episode: int) -> list[StoredEvent]:
        return self.where("e.episode_id = ? ORDER BY e.time, e.id", (episode,))

    def where(self, condition: str, params: Sequence[Any] = ()) -> list[StoredEvent]:
        """For other store modules: `e` is the event and `s` its session."""
        return [_event(row) for row in self._store.rows(f"{_SELECT} WHERE {condition}", params)]

    def prompts(self, session: int, limit: int) -> list[StoredEvent]:
        return self.where("e.session_id = ? AND e.role = 'human' LIMIT ?", (session, limit))

    def count(self) -> int:
        return int(self._store.value("SELECT count(*) FROM events"))

    def starting_at(self, session: int, start: Position, limit: int) -> list[StoredEvent]:
        # Two ranges of the index; a row-value comparison would scan all events of equal time.
        tied = self.where(
            "e.session_id = ? AND e.time = ? AND e.id >= ? ORDER BY e.id LIMIT ?",
            (session, *start, limit),
        )
        return tied + self.where(
            "e.session_id = ? AND e.time > ? ORDER BY e.time, e.id LIMIT ?",
            (session, start[0], limit - len(tied)),
        )

    def neighbours(self, event: StoredEvent) -> tuple[StoredEvent | None, StoredEvent | None]:
        """The messages before and after it in its session, passing over tool calls."""
        earlier, later = (
            self.where(
                f"e.session_id = ?1 AND e.time {sign}= ?2 AND (e.time, e.id) {sign} (?2, ?3) "
                f"AND e.role != 'tool' ORDER BY e.time {order}, e.id {order} LIMIT 1",
                (event.session_id, event.time, event.number),
            )
            for sign, order in (("<", "DESC"), (">", "ASC"))
        )
        return next(iter(earlier), None), next(iter(later), None)

    def has_gaps(self, session: int) -> bool:
        """Whether any of its events were pruned or forgotten."""
        sql = "SELECT 1 FROM event_tombstones WHERE session_id = ? LIMIT 1"
        return bool(self._store.rows(sql, (session,)))

    def holding(self, session: int, words: str) -> list[StoredEvent]:
        condition = "e.session_id = ? AND instr(ifnull(e.command, e.text), ?) ORDER BY e.time, e.id"
        return self.where(condition, (session, words))

    def bury(self, session: int, source: str) -> None:
        sql = "INSERT OR IGNORE INTO event_tombstones (session_id, source) VALUES (?, ?)"
        self._store.run(sql, (session, source))

    def buried_as(self, session: int, prefix: str) -> list[str]:
        sql = "SELECT source FROM event_tombstones WHERE session_id = ? AND source GLOB ? || '*'"
        return [source for (source,) in self._store.rows(sql, (session, prefix))]

    def commit_of(self, event: int) -> str | None:
        commit: str | None = self._store.value(
            "SELECT commit_hash FROM events WHERE id = ?", (event,)
        )
        return commit

    def add(self, session: int, project: int, source: str, event: Event) -> int:
        files = json.dumps(event.files, ensure_ascii=False) if event.files else None
        cursor = self._store.run(
            "INSERT INTO events (session_id, project_id, source, turn, time, role, tool, "
            "exit_code, commit_hash, branch, files, command, text) "
            "VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?)",
            (
                *(session, project, source, event.turn, event.time, event.role.value, event.tool),
                *(event.exit_code, event.commit, event.branch, files, event.command, event.text),
            ),
        )
        return cursor.lastrowid or 0

    def complete(self, number: int, exit_code: int, output: str) -> None:
        """Fill in a result that the first sighting lacked."""
        self._store.run("UPDATE events SET exit_code = ? WHERE id = ?", (exit_code, number))
        if output:
            self._store.run(
                "UPDATE events SET text = ? WHERE id = ? AND text = ''", (output, number)
            )

    def set_branch(self, number: int, branch: str) -> None:
        """Its episode follows at once. Nothing else in it changes, so it is not learned anew."""
        self._store.run("UPDATE events SET branch = ? WHERE id = ?", (branch, number))
        self._store.run(
            "UPDATE episodes SET branch = (SELECT e.branch FROM events e WHERE e.episode_id = "
            "episodes.id AND e.branch IS NOT NULL ORDER BY e.time DESC, e.id DESC LIMIT 1) "
            "WHERE id = (SELECT episode_id FROM events WHERE id = ?) AND branch IS NOT ?",
            (number, branch),
        )

    def redate(self, number: int, time: float) -> None:
        self._store.run("UPDATE events SET time = ? WHERE id = ?", (time, number))
        self._store.run("UPDATE evidence SET time = ? WHERE event_id = ?", (time, number))

    def rewrite(self, number: int, role: Role, tool: str | None, text: str) -> None:
        """Evidence follows its quote to its new place in the text."""
        self._store.run(
            "UPDATE events SET role = ?, tool = ?, text = ? WHERE id = ?",
            (role.value, tool, text, number),
        )
        self._store.run(
            "UPDATE evidence SET span_start = nullif(instr(?1, quote), 0) - 1, "
            "span_end = nullif(instr(?1, quote), 0) - 1 + length(quote) WHERE event_id = ?2",
            (text, number),
        )

    def candidates_left_groundless(self, number: int) -> list[int]:
        """Those that cite the event, and whose every quote is no longer in a person's words."""
        rows = self._store.rows(
            "SELECT DISTINCT i.id FROM evidence cited JOIN items i ON i.id = cited.item_id "
            "WHERE cited.event_id = ? AND i.status = 'candidate' AND NOT i.expired AND NOT EXISTS ("
            "  SELECT 1 FROM evidence v LEFT JOIN events e ON e.id = v.event_id"
            "  WHERE v.item_id = i.id AND v.supports AND NOT v.removed AND (v.source != 'human'"
            "    OR e.id IS NULL OR (e.role = 'human' AND instr(e.text, v.quote))))",
            (number,),
        )
        return [item for (item,) in rows]

    def sighting(self, session: int, source: str) -> Sighting | None:
        rows = self._store.rows(
            f"{_SIGHTING} WHERE session_id = ? AND source = ?",
            (session, source),
        )
        return Sighting(*rows[0]) if rows else None

    def is_buried(self, session: int, source: str) -> bool:
        sql = "SELECT 1 FROM event_tombstones WHERE session_id = ? AND source = ?"
        return bool(self._store.rows(sql, (session, source)))

    def namesakes(self, session: int, prefix: str) -> tuple[int, list[Sighting]]:
        """Of the sources `prefix-N`: the highest N ever used, and the latest that remain."""
        among = "WHERE session_id = ?1 AND source > ?2 || '-' AND source < ?2 || '.'"
        highest = self._store.value(
            "SELECT max(CAST(substr(source, length(?2) + 2) AS INTEGER)) FROM "
            f"(SELECT source FROM events {among} "
            f"UNION ALL SELECT source FROM event_tombstones {among})",
            (session, prefix),
        )
        rows = self._store.rows(
            f"{_SIGHTING} {among} ORDER BY +id DESC LIMIT 100",
            (session, prefix),
        )
        return highest or 0, [Sighting(*row) for row in rows]

    def is_followed(self, session: int, earlier: Sighting, by: float) -> bool:
        """Whether anything else happened in the session between a sighting and the time `by`."""
        return bool(
            self._store.rows(
                "SELECT 1 FROM events WHERE session_id = ?1 AND time BETWEEN ?2 AND ?4 "
                "AND (time, id) > (?2, ?3) LIMIT 1",
                (session, earlier.time, earlier.number, by),
            )
        )


class Sessions:
    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, session: int) -> Session:
        sql = "SELECT id, client, name, project_id FROM sessions WHERE id = ?"
        return Session(*self._store.rows(sql, (session,))[0])

    def names(self, sessions: Iterable[int]) -> dict[int, str]:
        sql = "SELECT id, name FROM sessions WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self._store.rows(sql, (json.dumps(list(sessions)),)))

    def find(self, client: str, name: str) -> Session | None:
        sql = "SELECT id, client, name, project_id FROM sessions WHERE client = ? AND name = ?"
        rows = self._store.rows(sql, (client, name))
        return Session(*rows[0]) if rows else None

    def of_turn(self, turn: str | None) -> Session | None:
        """The session that first held a prompt with this id."""
        sql = "SELECT session_id FROM events WHERE turn = ? AND role = 'human' ORDER BY id LIMIT 1"
        number = self._store.value(sql, (turn,))
        return self.get(number) if number else None

    def add(self, client: str, name: str, project: int) -> Session:
        sql = "INSERT INTO sessions (client, name, project_id) VALUES (?, ?, ?)"
        number = self._store.run(sql, (client, name, project)).lastrowid or 0
        return Session(number, client, name, project)

    def due_from(self, session: int) -> Position | None:
        sql = "SELECT due_time, due_event FROM sessions WHERE id = ? AND due_time IS NOT NULL"
        return next(iter(self._store.rows(sql, (session,))), None)

    def set_due(self, session: int, position: Position | None) -> None:
        sql = "UPDATE sessions SET due_time = ?, due_event = ? WHERE id = ?"
        self._store.run(sql, (*(position or (None, None)), session))

    def due(self, limit: int) -> list[int]:
        """Sessions whose episodes lag behind their events."""
        sql = "SELECT id FROM sessions WHERE due_time IS NOT NULL ORDER BY id LIMIT ?"
        return [number for (number,) in self._store.rows(sql, (limit,))]


def _event(row: Any) -> StoredEvent:
    number, session, project, episode, client, source, time, role, text, tool, command, code = row[
        :-2
    ]
    files = tuple(json.loads(row[-2])) if row[-2] else ()
    return StoredEvent(
        number,
        session,
        project,
        episode,
        client,
        source,
        time,
        _ROLES[role],
        text,
        tool,
        command,
        code,
        files,
        row[-1],
    )
