"""Reflections, and the records of verdicts and outcomes that the B-brain watches."""

import json
from collections.abc import Sequence
from typing import Any

from mind_tui.domain.ids import Prefix
from mind_tui.domain.reflections import Answer, Concern, Finding, Reflection, SelfReport
from mind_tui.domain.society import TuningChange
from mind_tui.store.database import Store
from mind_tui.store.models.reflections import ReflectionRow
from mind_tui.store.standing import RAISED_AT

_RECENT = 200


class Reflections:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, project_id: int | None, finding: Finding, now: float) -> None:
        columns = _columns(finding, now)
        ReflectionRow.insert(project_id=project_id, answer=Answer.OPEN, **columns).execute(
            self._store.db
        )

    def reopen(self, number: int, finding: Finding, now: float) -> None:
        self._update(number, passed_at=None, **_columns(finding, now))

    def mark_passed(self, number: int, now: float) -> None:
        self._update(number, passed_at=now)

    def get(self, number: int) -> Reflection | None:
        return next(iter(self._where(ReflectionRow.id == number)), None)

    def recent(self, project_id: int | None, *, everywhere: bool = False) -> list[Reflection]:
        """The newest first."""
        return self._where(True if everywhere else ReflectionRow.project_id == project_id)

    def claims(self, project_id: int | None) -> list[SelfReport]:
        """What clients lately said on their own word, the oldest first."""
        rows = self._store.rows(
            """
            SELECT ?3 || e.id, s.client, e.basis = 'contradicted', e.ended_at
            FROM (SELECT * FROM episodes WHERE project_id = ?1 ORDER BY ended_at DESC LIMIT ?2) e
            JOIN sessions s ON s.id = e.session_id
            WHERE e.closed AND (e.outcome = 'success' OR e.basis = 'contradicted')
            UNION ALL
            SELECT ?4 || id, proposer, status = 'rejected', updated_at FROM items
            WHERE project_id IS ?1 AND status IN ('accepted', 'rejected')
              AND kind IN ('hypothesis', 'observation') AND proposer NOT IN ('human', 'mind')
            ORDER BY 4 DESC, 1 LIMIT ?2
            """,
            (project_id, _RECENT, Prefix.EPISODE, Prefix.BELIEF),
        )
        return [SelfReport(id, client, bool(failed)) for id, client, failed, _ in reversed(rows)]

    def waiting(self, project_id: int | None, now: float) -> dict[str, float]:
        """When each candidate belief in the main review view was raised."""
        rows = self._store.rows(
            f"SELECT id, {RAISED_AT} FROM items i WHERE project_id IS ? AND status = 'candidate' "
            "AND kind != 'skill' AND NOT weak AND NOT expired AND coalesce(snoozed_until, 0) < ?",
            (project_id, now),
        )
        return {Prefix.BELIEF.of(number): since for number, since in rows}

    def lessons(self, limit: int) -> list[tuple[int, str, str]]:
        """Episodes not yet learned from, each with its client and session."""
        return self._store.rows(
            "SELECT e.id, s.client, s.name FROM index_lessons l "
            "JOIN episodes e ON e.id = l.episode_id JOIN sessions s ON s.id = e.session_id "
            "WHERE l.due ORDER BY l.episode_id LIMIT ?",
            (limit,),
        )

    def count_lessons(self) -> int:
        return int(self._store.value("SELECT count(*) FROM index_lessons WHERE due"))

    def mark_learned(self, episodes: Sequence[int]) -> None:
        sql = "UPDATE index_lessons SET due = 0 WHERE episode_id = ?"
        self._store.run_many(sql, [(episode,) for episode in episodes])

    def _update(self, number: int, **columns: Any) -> None:
        ReflectionRow.update(**columns).where(ReflectionRow.id == number).execute(self._store.db)

    def _where(self, condition: Any) -> list[Reflection]:
        query = ReflectionRow.select().where(condition).order_by(ReflectionRow.id.desc())
        return [_reflection(row) for row in query.limit(_RECENT).execute(self._store.db)]


def _columns(finding: Finding, now: float) -> dict[str, Any]:
    return {
        "concern": finding.concern,
        "subject": finding.subject,
        "text": finding.text,
        "cites": " ".join(finding.cites),
        "proposal": finding.proposal and json.dumps(finding.proposal),
        "raised_at": now,
    }


def _reflection(row: Any) -> Reflection:
    proposal = TuningChange(*json.loads(row.proposal)) if row.proposal else None
    finding = Finding(
        Concern(row.concern), row.subject, row.text, tuple(row.cites.split()), proposal
    )
    return Reflection(
        row.id,
        row.project_id,
        finding,
        row.raised_at,
        Answer(row.answer),
        row.answered_at,
        row.passed_at,
        row.replaced,
    )
