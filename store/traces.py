"""What each request for context sent, what it left out, and why."""

import json
from collections.abc import Sequence
from typing import Any

from mind_tui.domain.context import Decision, Delivery, Fate, Part, Request, Trace
from mind_tui.store.database import Store

MOST_REQUESTS = 5000
_EXPIRED_AT_ONCE = 20
"""Each new trace clears a few old ones, so no request pays for a long absence."""

ERASED = "(erased with a forgotten memory)"
"""Stands in for an action that held a forgotten memory's words."""

_NEVER = 1 << 62
_REQUEST = (
    "r.id, r.time, r.project_id, r.client, r.session, r.action, r.budget, r.used, r.sent, "
    "r.overflow, r.mode"
)
_SENT = "request_decisions d JOIN requests r ON r.id = d.request_id WHERE d.fate = 'sent'"


class Traces:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, trace: Trace, opening: str, closing: str, turn: int | None) -> int:
        head = trace.request
        number = self._store.run(
            "INSERT INTO requests (time, project_id, client, session, action, budget, used, sent, "
            "overflow, mode, opening, closing, turn) VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?)",
            (
                *(head.time, head.project_id, head.client, head.session, head.action),
                *(head.budget, head.used, head.sent, head.overflow, head.mode),
                *(opening, closing, turn),
            ),
        ).lastrowid
        assert number is not None
        self._store.run_many(
            "INSERT INTO request_decisions (request_id, memory, fate, reason, line, size, "
            "revision, parts, others) VALUES (?,?,?,?,?,?,?,?,?)",
            [
                (number, d.id, d.fate, d.reason, d.line, d.size, d.revision, _packed(d), others)
                for d, others in _grouped(trace.decisions)
            ],
        )
        return number

    def expire(self, before: float, limit: int = _EXPIRED_AT_ONCE) -> int:
        return self._store.run(
            "DELETE FROM requests WHERE id IN (SELECT id FROM requests WHERE time < ? UNION ALL "
            "SELECT id FROM requests WHERE id <= (SELECT max(id) FROM requests) - ? LIMIT ?)",
            (before, MOST_REQUESTS, limit),
        ).rowcount

    def has_expired(self, before: float) -> bool:
        return bool(self._store.value("SELECT 1 FROM requests WHERE time < ? LIMIT 1", (before,)))

    def get(self, number: int) -> Trace | None:
        sql = f"SELECT {_REQUEST}, r.opening, r.closing FROM requests r WHERE r.id = ?"
        if not (heads := self._store.rows(sql, (number,))):
            return None
        *head, opening, closing = heads[0]
        decisions: list[Decision] = []
        for memory, fate, reason, line, size, revision, parts, others in self._store.rows(
            "SELECT memory, fate, reason, line, size, revision, parts, others "
            "FROM request_decisions WHERE request_id = ? ORDER BY id",
            (number,),
        ):
            shares = tuple(Part(name, points) for name, points in json.loads(parts))
            decisions.append(Decision(memory, Fate(fate), reason, line, size, revision, shares))
            decisions += [Decision(other, Fate(fate), reason) for other in others.split()]
        body = "".join(f"{decision.line}\n" for decision in decisions if decision.included)
        return Trace(Request(*head), f"{opening}{body}{closing}" if body else "", tuple(decisions))

    def recent(
        self,
        project_id: int | None,
        limit: int,
        before: int | None = None,
        *,
        offset: int = 0,
        words: Sequence[str] = (),
    ) -> list[Request]:
        """The newest first. Without a project, every project's."""
        where, params = _chosen(project_id, words)
        rows = self._store.rows(
            f"SELECT {_REQUEST} FROM requests r WHERE {where} AND r.id < ? "
            "ORDER BY r.id DESC LIMIT ? OFFSET ?",
            (*params, before or _NEVER, limit, offset),
        )
        return [Request(*row) for row in rows]

    def between(self, project_id: int | None, since: float, until: float) -> list[Request]:
        """In the order in which they were made."""
        where, params = _chosen(project_id, ())
        rows = self._store.rows(
            f"SELECT {_REQUEST} FROM requests r WHERE {where} AND r.time >= ? AND r.time < ? "
            "ORDER BY r.time, r.id",
            (*params, since, until),
        )
        return [Request(*row) for row in rows]

    def next_sending(
        self, project_id: int | None, words: Sequence[str], start: int, later: bool
    ) -> int | None:
        """The nearest request on one side of `start` that sent anything."""
        where, params = _chosen(project_id, words)
        side = "> ? ORDER BY r.id" if later else "< ? ORDER BY r.id DESC"
        sql = f"SELECT r.id FROM requests r WHERE {where} AND r.sent AND r.id {side} LIMIT 1"
        number: int | None = self._store.value(sql, (*params, start))
        return number

    def count(self, project_id: int | None, words: Sequence[str] = (), after: int = 0) -> int:
        where, params = _chosen(project_id, words)
        sql = f"SELECT count(*) FROM requests r WHERE {where} AND r.id > ?"
        return int(self._store.value(sql, (*params, after)))

    def latest(self, project_id: int | None) -> int | None:
        """Of exactly this project, where None is a folder that Mind does not know."""
        sql = "SELECT max(id) FROM requests WHERE project_id IS ?"
        number: int | None = self._store.value(sql, (project_id,))
        return number

    def deliveries(self, memory: str, limit: int = 500) -> list[Delivery]:
        """Each time that a memory was sent, the latest first."""
        return self._sent("d.memory = ? ORDER BY d.request_id DESC LIMIT ?", (memory, limit))

    def sent_in_session(self, client: str, session: str) -> list[Delivery]:
        """Everything that a session was ever sent, in order, compacted or not."""
        return self._sent("r.client = ? AND r.session = ? ORDER BY d.id", (client, session))

    def held(
        self, client: str, session: str, before: int | None = None
    ) -> dict[str, tuple[int, str]]:
        """What a session still has: each memory's latest request, and the line that it got."""
        rows = self._store.rows(
            "SELECT d.memory, r.id, d.line FROM requests r CROSS JOIN request_decisions d "
            "ON d.request_id = r.id AND d.fate = 'sent' "
            "WHERE r.client = ? AND r.session = ? AND r.held = 1 AND r.id < ? ORDER BY r.id",
            (client, session, before or _NEVER),
        )
        return {memory: (request, line) for memory, request, line in rows}

    def release(self, client: str, session: str) -> None:
        self._store.run(
            "UPDATE requests SET held = 0 WHERE client = ? AND session = ? AND held = 1",
            (client, session),
        )

    def session_state(self, client: str, session: str) -> tuple[float, bool]:
        """When the session was last compacted, roughly, and whether it was told of overflow."""
        [(compacted, told)] = self._store.rows(
            "SELECT max(time * (held = 0)), max(overflow) FROM requests "
            "WHERE client = ? AND session = ?",
            (client, session),
        )
        return compacted or 0.0, bool(told)

    def turn(self, project_id: int | None, before: int | None = None) -> int:
        """The standing rule after which the next turn starts."""
        return int(
            self._store.value(
                "SELECT turn FROM (SELECT turn FROM requests WHERE project_id IS ? AND id < ? "
                "ORDER BY id DESC LIMIT 100) WHERE turn IS NOT NULL LIMIT 1",
                (project_id, before or _NEVER),
            )
            or 0
        )

    def _sent(self, condition: str, params: Sequence[Any]) -> list[Delivery]:
        sql = f"SELECT d.memory, d.revision, {_REQUEST} FROM {_SENT} AND {condition}"
        rows = self._store.rows(sql, params)
        return [Delivery(memory, revision, Request(*head)) for memory, revision, *head in rows]


def _chosen(project_id: int | None, words: Sequence[str]) -> tuple[str, list[object]]:
    """A word picks requests by their client, session or action, or by an id that they sent."""
    holds = (
        "(instr(lower(r.client || ' ' || ifnull(r.session, '') || ' ' || r.action), lower(?)) "
        "OR r.id IN (SELECT request_id FROM request_decisions "
        "WHERE fate = 'sent' AND memory = lower(?)))"
    )
    scope = "? IS NULL" if project_id is None else "r.project_id = ?"
    twice = [word for word in words for _ in range(2)]
    return " AND ".join([scope, *[holds] * len(words)]), [project_id, *twice]


def _packed(decision: Decision) -> str:
    return json.dumps([(part.name, round(part.points, 2)) for part in decision.parts])


def _grouped(decisions: Sequence[Decision]) -> list[tuple[Decision, str]]:
    """Runs of bare decisions with one reason share a row, which keeps a trace small."""
    groups: list[tuple[Decision, list[str]]] = []
    for decision in decisions:
        if groups and not decision.line and groups[-1][0].reason == decision.reason:
            groups[-1][1].append(decision.id)
        else:
            groups.append((decision, []))
    return [(first, " ".join(others)) for first, others in groups]
