"""What each request for context sent, what it left out, and why."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from peewee import BaseQuery, ModelSelect, Select, fn

from mind_tui.domain.context import (
    UNPROMPTED,
    Decision,
    Delivery,
    Fate,
    Part,
    Request,
    Trace,
)
from mind_tui.domain.ids import Prefix
from mind_tui.store.database import Query, Store
from mind_tui.store.deliveries import note_deliveries
from mind_tui.store.held_lines import NEVER, in_session
from mind_tui.store.models.requests import DecisionRow, RequestRow
from mind_tui.store.statements import among, inserting, param, prepared, same

MOST_REQUESTS = 5000
_EXPIRED_AT_ONCE = 20
"""Each new trace clears a few old ones, so no request pays for a long absence."""

ERASED = "(erased with a forgotten memory)"
"""Stands in for an action that held a forgotten memory's words."""

_TURNS_SEARCHED = 100
_HEAD = (
    *(RequestRow.time, RequestRow.project_id, RequestRow.client, RequestRow.session),
    *(RequestRow.action, RequestRow.budget, RequestRow.used, RequestRow.sent),
    *(RequestRow.overflow, RequestRow.mode),
)
"""With the id, the columns of a `Request`."""


class RequestHistory(NamedTuple):
    """What the requests of one session show."""

    compacted_at: float
    """Roughly. 0 if it never was."""
    told_of_overflow: bool


class Traces:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, trace: Trace, opening: str, closing: str, turn: int | None) -> int:
        head = {field.name: getattr(trace.request, field.name) for field in _HEAD}
        number = self._store.add(RequestRow, **head, opening=opening, closing=closing, turn=turn)
        if rows := _decision_rows(number, trace.decisions):
            self._store.execute_many(inserting(DecisionRow, *rows[0]), rows)
        note_deliveries(self._store, trace)
        return number

    def expire(self, before: float, limit: int = _EXPIRED_AT_ONCE) -> int:
        return self._store.execute(_expire(), before=before, kept=MOST_REQUESTS, limit=limit)

    def has_expired(self, before: float) -> bool:
        return bool(self._store.scalar(_any_before(), before=before))

    def get(self, number: int) -> Trace | None:
        if (head := self._store.row(_by_id(), id=number)) is None:
            return None
        decisions: list[Decision] = []
        for row in self._store.rows(_decisions(), id=number):
            decisions.append(_decision(row))
            decisions += [Decision(other, row.fate, row.reason) for other in row.others.split()]
        body = "".join(f"{decision.line}\n" for decision in decisions if decision.included)
        text = f"{head.opening}{body}{head.closing}" if body else ""
        return Trace(_request(head), text, tuple(decisions))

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
        query = _chosen(project_id, words).where(RequestRow.id < (before or NEVER))
        return self._requests(query.order_by(RequestRow.id.desc()).offset(offset).limit(limit))

    def between(self, project_id: int | None, since: float, until: float) -> list[Request]:
        """In the order in which they were made."""
        query = _chosen(project_id).where(RequestRow.time >= since, RequestRow.time < until)
        return self._requests(query.order_by(RequestRow.time, RequestRow.id))

    def next_sending(
        self, project_id: int | None, words: Sequence[str], start: int, later: bool
    ) -> int | None:
        """The nearest request on one side of `start` that sent anything."""
        row = RequestRow
        side, order = (row.id > start, row.id.asc()) if later else (row.id < start, row.id.desc())
        query = _chosen(project_id, words).select(row.id).where(row.sent, side)
        number: int | None = self._store.scalar(query.order_by(order).limit(1))
        return number

    def count(self, project_id: int | None, words: Sequence[str] = (), after: int = 0) -> int:
        query = _chosen(project_id, words).select(RequestRow.id)
        return self._store.count(query.where(RequestRow.id > after))

    def latest(self, project_id: int | None) -> int | None:
        """Of exactly this project, where None is a folder that Mind does not know."""
        query = RequestRow.select(fn.max(RequestRow.id)).where(RequestRow.project_id == project_id)
        number: int | None = self._store.scalar(query)
        return number

    def deliveries(self, memory: str, limit: int = 500) -> list[Delivery]:
        """Each time that a memory was sent, the latest first."""
        return self._deliveries(_of_memory(), memory=memory, limit=limit)

    def episodes_sent(self, times: int) -> list[str]:
        """The ids of those that were sent at least so often."""
        return self._store.scalars(_episodes_sent(), times=times)

    def sent_in_session(self, client: str, session: str) -> list[Delivery]:
        """Everything that a session was ever sent, in order, compacted or not."""
        return self._deliveries(_of_session(), client=client, session=session)

    def sent_by(self, requests: Sequence[int]) -> dict[int, list[Decision]]:
        """What each of these requests sent, without the reasons."""
        row, sent = DecisionRow, defaultdict(list)
        query = row.select(row.request_id, row.memory, row.line).order_by(row.id)
        chosen = query.where(among(row.request_id, requests), row.fate == Fate.SENT)
        for each in self._store.rows(chosen):
            sent[each.request_id].append(Decision(each.memory, Fate.SENT, "", each.line))
        return sent

    def release(self, client: str, session: str) -> None:
        self._store.execute(_release(), client=client, session=session)

    def history(self, client: str, session: str) -> RequestHistory:
        row = self._store.row(_history(), client=client, session=session)
        return RequestHistory(row.compacted_at or 0.0, told_of_overflow=bool(row.overflow))

    def turn(self, project_id: int | None, before: int | None = None) -> int:
        """The standing rule after which the next turn starts."""
        return int(self._store.scalar(_turn(), project=project_id, before=before or NEVER) or 0)

    def _requests(self, query: Query) -> list[Request]:
        return [_request(row) for row in self._store.rows(query)]

    def _deliveries(self, query: Query, /, **params: object) -> list[Delivery]:
        rows = self._store.rows(query, **params)
        return [Delivery(row.memory, row.revision, _request(row)) for row in rows]


def _request(row: Any) -> Request:
    return Request(
        number=row.id,
        time=row.time,
        project_id=row.project_id,
        client=row.client,
        session=row.session,
        action=row.action,
        budget=row.budget,
        used=row.used,
        sent=row.sent,
        overflow=row.overflow,
        mode=row.mode,
    )


def _decision(row: Any) -> Decision:
    return Decision(
        id=row.memory,
        fate=row.fate,
        reason=row.reason,
        line=row.line,
        size=row.size,
        revision=row.revision,
        parts=tuple(Part(name, points) for name, points in json.loads(row.parts)),
    )


def _decision_rows(request: int, decisions: Sequence[Decision]) -> list[dict[str, object]]:
    """Runs of bare decisions with one reason share a row, which keeps a trace small."""
    groups: list[tuple[Decision, list[str]]] = []
    for decision in decisions:
        if groups and not decision.line and groups[-1][0].reason == decision.reason:
            groups[-1][1].append(decision.id)
        else:
            groups.append((decision, []))
    return [
        {
            "request_id": request,
            "memory": first.id,
            "fate": first.fate,
            "reason": first.reason,
            "line": first.line,
            "size": first.size,
            "revision": first.revision,
            "parts": json.dumps([(part.name, round(part.points, 2)) for part in first.parts]),
            "others": " ".join(others),
        }
        for first, others in groups
    ]


def _chosen(project_id: int | None, words: Sequence[str] = ()) -> "ModelSelect[RequestRow]":
    """A word picks requests by their client, session or action, or by an id that they sent."""
    row = RequestRow
    query = row.select(row.id, *_HEAD)
    if project_id is not None:
        query = query.where(row.project_id == project_id)
    for word in map(fn.lower, words):
        text = row.client.concat(" ").concat(fn.ifnull(row.session, "")).concat(" ")
        sending = DecisionRow.select(DecisionRow.request_id).where(
            DecisionRow.fate == Fate.SENT, DecisionRow.memory == word
        )
        query = query.where(fn.instr(fn.lower(text.concat(row.action)), word) | row.id.in_(sending))
    return query


@prepared
def _expire() -> BaseQuery:
    row = RequestRow
    old = row.select(row.id).where(row.time < param("before"))
    surplus = row.select(row.id).where(row.id <= row.select(fn.max(row.id) - param("kept")))
    return row.delete().where(row.id.in_(old.union_all(surplus).limit(param("limit"))))


@prepared
def _any_before() -> BaseQuery:
    return RequestRow.select(RequestRow.id).where(RequestRow.time < param("before")).limit(1)


@prepared
def _by_id() -> BaseQuery:
    return RequestRow.select().where(RequestRow.id == param("id"))


@prepared
def _decisions() -> BaseQuery:
    row = DecisionRow
    return row.select().where(row.request_id == param("id")).order_by(row.id)


def _select_sent() -> "ModelSelect[DecisionRow]":
    query = DecisionRow.select(DecisionRow.memory, DecisionRow.revision, RequestRow.id, *_HEAD)
    return query.join(RequestRow).where(DecisionRow.fate == Fate.SENT)


@prepared
def _of_memory() -> BaseQuery:
    query = _select_sent().where(DecisionRow.memory == param("memory"))
    return query.order_by(DecisionRow.request_id.desc()).limit(param("limit"))


@prepared
def _episodes_sent() -> BaseQuery:
    row = DecisionRow
    sent = row.select(row.memory).where(
        row.fate == Fate.SENT, fn.glob(f"{Prefix.EPISODE}*", row.memory)
    )
    return sent.group_by(row.memory).having(fn.count(row.id) >= param("times"))


@prepared
def _of_session() -> BaseQuery:
    return _select_sent().where(in_session()).order_by(DecisionRow.id)


@prepared
def _release() -> BaseQuery:
    return RequestRow.update(held=False).where(in_session(), RequestRow.held == 1)


@prepared
def _history() -> BaseQuery:
    row = RequestRow
    compacted_at = fn.max(row.time * (row.held == 0)).alias("compacted_at")
    return row.select(compacted_at, fn.max(row.overflow).alias("overflow")).where(in_session())


@prepared
def _turn() -> BaseQuery:
    row = RequestRow
    latest = (
        row.select(row.turn)
        .where(same(row.project_id, param("project")), row.id < param("before"))
        .where(row.mode.not_in(UNPROMPTED))
        .order_by(row.id.desc())
        .limit(_TURNS_SEARCHED)
    )
    return Select([latest], [latest.c.turn]).where(latest.c.turn.is_null(False)).limit(1)
