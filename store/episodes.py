"""Episodes: one row a task, rewritten as the task goes on."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from mind_tui.domain.work import Basis, CommandRun, Episode, Outcome, StoredEvent
from mind_tui.store.database import Store
from mind_tui.store.events import Position

_SELECT = (
    "SELECT p.id, p.session_id, p.project_id, s.client, p.started_at, p.ended_at, p.goal, "
    "p.report, p.commands, p.files, p.outcome, p.basis, p.proof, p.commit_hash, p.closed, "
    "p.branch, p.change FROM episodes p CROSS JOIN sessions s ON s.id = p.session_id"
)
_COUNTER = "episode_change"


class Episodes:
    def __init__(self, store: Store) -> None:
        self._store = store

    def find(self, number: int) -> Episode | None:
        return next(iter(self.where("p.id = ?", (number,))), None)

    def many(self, numbers: Iterable[int]) -> list[Episode]:
        if not (wanted := list(numbers)):
            return []
        among = "p.id IN (SELECT value FROM json_each(?)) ORDER BY p.id"
        return self.where(among, (json.dumps(wanted),))

    def branches(self, numbers: Iterable[int]) -> dict[int, str | None]:
        sql = "SELECT id, branch FROM episodes WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self._store.rows(sql, (json.dumps(list(numbers)),)))

    def first_event(self, number: int) -> int | None:
        sql = "SELECT first_event FROM episodes WHERE id = ?"
        event: int | None = self._store.value(sql, (number,))
        return event

    def index_again(self, number: int) -> None:
        self._store.run("UPDATE episodes SET goal = goal WHERE id = ?", (number,))

    def of_session(self, session: int) -> list[Episode]:
        return self.where("p.session_id = ? ORDER BY p.started_at, p.first_event", (session,))

    def recent(self, project_id: int, limit: int) -> list[Episode]:
        return self.where("p.project_id = ? ORDER BY p.ended_at DESC LIMIT ?", (project_id, limit))

    def changed(self, after: int, limit: int) -> list[tuple[int, Episode]]:
        """Episodes written since the change numbered `after`, each with its own change number."""
        sql = f"{_SELECT} WHERE p.change > ? ORDER BY p.change LIMIT ?"
        return [(row[-1], _episode(row)) for row in self._store.rows(sql, (after, limit))]

    def where(self, condition: str, params: Sequence[Any] = ()) -> list[Episode]:
        """For other store modules: `p` is the episode and `s` its session."""
        return [_episode(row) for row in self._store.rows(f"{_SELECT} WHERE {condition}", params)]

    def page(self, project_id: int | None, offset: int, limit: int) -> list[Episode]:
        """Newest first, in one project or in all."""
        order = "ORDER BY ended_at DESC, id DESC"
        chosen = f"SELECT id FROM episodes {_scope(project_id)} {order} LIMIT ? OFFSET ?"
        return self.where(
            f"p.id IN ({chosen}) ORDER BY p.ended_at DESC, p.id DESC", (limit, offset)
        )

    def count(self, project_id: int | None = None) -> int:
        return int(self._store.value(f"SELECT count(*) FROM episodes {_scope(project_id)}"))

    def start_before(self, session: int, position: Position) -> Position | None:
        """Where the episode that holds this position begins."""
        rows = self._store.rows(
            "SELECT started_at, first_event FROM episodes "
            "WHERE session_id = ? AND (started_at, first_event) <= (?, ?) "
            "ORDER BY started_at DESC, first_event DESC LIMIT 1",
            (session, *position),
        )
        return next(iter(rows), None)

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
        }
        names, marks = ", ".join(values), ", ".join("?" * len(values))
        if number is None:
            number = self._store.run(
                f"INSERT INTO episodes ({names}, change, session_id, merged_from) "
                f"SELECT {marks}, ?, session_id, merged_from FROM events WHERE id = ?",
                (*values.values(), self._next_change(), task[0].number),
            ).lastrowid
        else:
            self._store.run(
                f"UPDATE episodes SET ({names}, change) = ({marks}, ?) WHERE id = ?",
                (*values.values(), self._next_change(), number),
            )
        self._store.run(
            "UPDATE events SET episode_id = ? WHERE id IN (SELECT value FROM json_each(?))",
            (number, json.dumps([event.number for event in task if event.episode_id != number])),
        )
        for other in absorbed:
            self._store.run("DELETE FROM episodes WHERE id = ?", (other,))

    def close_all(self, session: int) -> None:
        still_open = "SELECT id FROM episodes WHERE session_id = ? AND NOT closed"
        for (number,) in self._store.rows(still_open, (session,)):
            sql = "UPDATE episodes SET closed = 1, change = ? WHERE id = ?"
            self._store.run(sql, (self._next_change(), number))

    def _begun_in(self, task: Sequence[StoredEvent]) -> list[int]:
        members = {event.number for event in task}
        # An episode whose first event was pruned or forgotten goes to the first task that asks.
        sql = "SELECT (SELECT id FROM events WHERE id = first_event) FROM episodes WHERE id = ?"
        return [
            number
            for number in dict.fromkeys(event.episode_id for event in task)
            if number
            for (first,) in self._store.rows(sql, (number,))
            if first is None or first in members
        ]

    def _next_change(self) -> int:
        # Kept apart from the rows, so that it does not fall when the latest are pruned.
        highest = self._store.value("SELECT max(change) FROM episodes") or 0
        change = max(highest, int(self._store.meta(_COUNTER) or 0)) + 1
        self._store.set_meta(_COUNTER, str(change))
        return change


def _scope(project_id: int | None) -> str:
    return "" if project_id is None else f"WHERE project_id = {project_id:d}"


def _episode(row: Any) -> Episode:
    return Episode(
        number=row[0],
        session_id=row[1],
        project_id=row[2],
        client=row[3],
        started_at=row[4],
        ended_at=row[5],
        goal=row[6],
        report=row[7],
        commands=tuple(CommandRun(*run) for run in json.loads(row[8])),
        files=tuple(json.loads(row[9])),
        outcome=Outcome(row[10]),
        basis=Basis(row[11]),
        proof=row[12],
        commit=row[13],
        closed=bool(row[14]),
        branch=row[15],
    )
