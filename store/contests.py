"""Recorded competitions and the changes made to a society. Plain SQL: a hook comes this way."""

import json
from typing import Any

from mind_tui.domain.society import Bid, Carry, Contest, Entrant, Round, TuningChange
from mind_tui.store.database import Store

_COLUMNS = "id, project_id, time, space, room, record"
_dump = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Contests:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, contest: Contest, session: str | None, carry: Carry) -> None:
        # Tenths are what is shown, and whole numbers are several times quicker to write.
        rounds = [
            (free, winner, [_packed(bid) for bid in bids]) for free, winner, bids in contest.rounds
        ]
        strengths = {agent: round(10 * value) for agent, value in contest.strengths.items()}
        rest = (contest.overflow, contest.episodes, contest.bearing, contest.leaders)
        record = _dump((contest.klines, strengths, rounds, *rest))
        self._store.run(
            f"INSERT OR REPLACE INTO contests ({_COLUMNS}, session, carry) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (*contest[:5], record, session, _dump(carry) if session else None),
        )

    def carry(self, session: str | None, project_id: int | None) -> Carry:
        stored = session and self._store.value(
            "SELECT carry FROM contests INDEXED BY contests_by_session "
            "WHERE session = ? AND project_id IS ? ORDER BY id DESC LIMIT 1",
            (session, project_id),
        )
        return Carry(*json.loads(stored)) if stored else Carry({}, {})

    def get(self, request: int) -> Contest | None:
        return next(iter(self._where("id = ?", (request,))), None)

    def latest(self) -> int:
        return int(self._store.value("SELECT max(id) FROM contests") or 0)

    def up_to(self, project_id: int | None, request: int | None, limit: int) -> list[Contest]:
        """The latest, the oldest of them first. No project means all of them."""
        scope, params = _scope(project_id)
        clause = f"{scope} AND id <= ? ORDER BY id DESC LIMIT ?"
        return self._where(clause, (*params, request or self.latest(), limit))[::-1]

    def after(self, project_id: int | None, request: int) -> Contest | None:
        scope, params = _scope(project_id)
        found = self._where(f"{scope} AND id > ? ORDER BY id LIMIT 1", (*params, request))
        return next(iter(found), None)

    def count_after(self, project_id: int | None, request: int) -> int:
        scope, params = _scope(project_id)
        sql = f"SELECT count(*) FROM contests WHERE {scope} AND id > ?"
        return int(self._store.value(sql, (*params, request)))

    def of_project(
        self, project_id: int | None, limit: int, since: float = 0.0, until: float = float("inf")
    ) -> list[Contest]:
        """The latest of one project in a span of time, the oldest of them first."""
        clause = "project_id IS ? AND time > ? AND time <= ? ORDER BY id DESC LIMIT ?"
        return self._where(clause, (project_id, since, until, limit))[::-1]

    def changes(self, project_id: int | None) -> list[TuningChange]:
        """Global changes, then the project's own, each in the order made."""
        rows = self._store.rows(
            "SELECT setting, subject, value FROM tunings WHERE project_id IS NULL "
            "OR project_id = ? ORDER BY project_id, id",
            (project_id,),
        )
        return [TuningChange(*row) for row in rows]

    def change_rows(self, project_id: int | None) -> list[int]:
        rows = self._store.rows("SELECT id FROM tunings WHERE project_id IS ?", (project_id,))
        return [row for (row,) in rows]

    def during(self, project_id: int, session: str, start: float, end: float) -> list[Contest]:
        """Those of one session in a span of time, and those that named no session."""
        clause = "project_id = ? AND time BETWEEN ? AND ? AND coalesce(session, ?4) = ?4 LIMIT 20"
        return self._where(clause, (project_id, start, end, session))

    def projects_after(self, request: int) -> list[int | None]:
        sql = "SELECT DISTINCT project_id FROM contests NOT INDEXED WHERE id > ?"
        return [project for (project,) in self._store.rows(sql, (request,))]

    def _where(self, clause: str, params: tuple[Any, ...]) -> list[Contest]:
        rows = self._store.rows(f"SELECT {_COLUMNS} FROM contests WHERE {clause}", params)
        return [_contest(*row) for row in rows]


def session_key(client: str, session: str) -> str:
    return f"{client} {session}"


def _scope(project_id: int | None) -> tuple[str, tuple[int, ...]]:
    return ("1", ()) if project_id is None else ("project_id = ?", (project_id,))


def _packed(bid: Bid) -> tuple[str | int, ...]:
    agency, item, base, wait, urgency, sway = bid
    if wait or urgency or sway:
        return (
            agency,
            item,
            round(10 * base),
            round(10 * wait),
            round(10 * urgency),
            round(10 * sway),
        )
    return agency, item, round(10 * base)


def _contest(
    request: int, project_id: int | None, time: float, space: int, room: str, record: str
) -> Contest:
    klines, strengths, rounds, overflow, episodes, bearing, leaders = json.loads(record)
    return Contest(
        request,
        project_id,
        time,
        space,
        room,
        tuple(klines),
        {agent: tenths / 10 for agent, tenths in strengths.items()},
        tuple(Round(free, winner, tuple(map(_bid, bids))) for free, winner, bids in rounds),
        tuple(overflow),
        tuple(Entrant(*episode) for episode in episodes),
        tuple(bearing),
        leaders,
    )


def _bid(packed: list[Any]) -> Bid:
    return Bid(packed[0], packed[1], *(tenths / 10 for tenths in packed[2:]))
