"""Recorded competitions, and the changes made to a society."""

import json
from typing import Any

from peewee import SQL, fn

from mind_tui.domain.society import Bid, Carry, Contest, Entrant, Round, TuningChange
from mind_tui.store.database import Store
from mind_tui.store.models.society import ContestRow, TuningRow
from mind_tui.store.statements import Expr, indexed_by, param, prepared, same

_MOST_IN_AN_EPISODE = 20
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
        self._store.execute(
            _replace(),
            id=contest.request,
            project_id=contest.project_id,
            time=contest.time,
            space=contest.space,
            room=contest.room,
            record=_dump((contest.klines, strengths, rounds, *rest)),
            session=session,
            carry=_dump(carry) if session else None,
        )

    def carry(self, session: str | None, project_id: int | None) -> Carry:
        stored = session and self._store.scalar(_carry(), session=session, project=project_id)
        return Carry(*json.loads(stored)) if stored else Carry({}, {})

    def get(self, request: int) -> Contest | None:
        return next(iter(self._read(ContestRow.select().where(ContestRow.id == request))), None)

    def latest(self) -> int:
        return int(self._store.scalar(ContestRow.select(fn.max(ContestRow.id))) or 0)

    def up_to(self, project_id: int | None, request: int | None, limit: int) -> list[Contest]:
        """The latest, the oldest of them first. No project means all of them."""
        query = _of_project_or_all(project_id).where(ContestRow.id <= (request or self.latest()))
        return self._read(query.order_by(ContestRow.id.desc()).limit(limit))[::-1]

    def after(self, project_id: int | None, request: int) -> Contest | None:
        later = _of_project_or_all(project_id).where(ContestRow.id > request)
        return next(iter(self._read(later.order_by(ContestRow.id).limit(1))), None)

    def count_after(self, project_id: int | None, request: int) -> int:
        later = _of_project_or_all(project_id).where(ContestRow.id > request)
        return int(self._store.scalar(later.select(fn.count(SQL("*")))))

    def of_project(
        self, project_id: int | None, limit: int, since: float = 0.0, until: float = float("inf")
    ) -> list[Contest]:
        """The latest of one project in a span of time, the oldest of them first."""
        row = ContestRow
        query = row.select().where(
            same(row.project_id, project_id), row.time > since, row.time <= until
        )
        return self._read(query.order_by(row.id.desc()).limit(limit))[::-1]

    def changes(self, project_id: int | None) -> list[TuningChange]:
        """Global changes, then the project's own, each in the order made."""
        return self._store.build(TuningChange, _tunings(), project=project_id)

    def change_rows(self, project_id: int | None) -> list[int]:
        own = same(TuningRow.project_id, project_id)
        return self._store.scalars(TuningRow.select(TuningRow.id).where(own))

    def during(self, project_id: int, session: str, start: float, end: float) -> list[Contest]:
        """Those of one session in a span of time, and those that named no session."""
        row = ContestRow
        query = row.select().where(
            row.project_id == project_id,
            row.time.between(start, end),
            fn.coalesce(row.session, session) == session,
        )
        return self._read(query.limit(_MOST_IN_AN_EPISODE))

    def projects_after(self, request: int) -> list[int | None]:
        row = ContestRow
        query = row.select(row.project_id).distinct().from_(indexed_by(row, None))
        return self._store.scalars(query.where(row.id > request))

    def _read(self, query: Expr) -> list[Contest]:
        return [_contest(row) for row in self._store.rows(query)]


def session_key(client: str, session: str) -> str:
    return f"{client} {session}"


def _of_project_or_all(project_id: int | None) -> Expr:
    query = ContestRow.select()
    return query if project_id is None else query.where(ContestRow.project_id == project_id)


@prepared
def _replace() -> Expr:
    return ContestRow.replace(**{name: param(name) for name in ContestRow._meta.fields})


@prepared
def _carry() -> Expr:
    row = ContestRow
    return (
        row.select(row.carry)
        .from_(indexed_by(row, "contests_by_session"))
        .where(row.session == param("session"), same(row.project_id, param("project")))
        .order_by(row.id.desc())
        .limit(1)
    )


@prepared
def _tunings() -> Expr:
    row = TuningRow
    return (
        row.select(row.setting, row.subject, row.value)
        .where(row.project_id.is_null() | (row.project_id == param("project")))
        .order_by(row.project_id, row.id)
    )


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


def _contest(row: Any) -> Contest:
    klines, strengths, rounds, overflow, episodes, bearing, leaders = json.loads(row.record)
    return Contest(
        request=row.id,
        project_id=row.project_id,
        time=row.time,
        space=row.space,
        room=row.room,
        klines=tuple(klines),
        strengths={agent: tenths / 10 for agent, tenths in strengths.items()},
        rounds=tuple(Round(free, winner, tuple(map(_bid, bids))) for free, winner, bids in rounds),
        overflow=tuple(overflow),
        episodes=tuple(Entrant(*episode) for episode in episodes),
        bearing=tuple(bearing),
        leaders=leaders,
    )


def _bid(packed: list[Any]) -> Bid:
    return Bid(packed[0], packed[1], *(tenths / 10 for tenths in packed[2:]))
