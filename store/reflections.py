"""Reflections, and the records of verdicts and outcomes that the B-brain watches."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from peewee import SQL, Value, fn

from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import HUMAN, MIND, Kind, Status
from mind_tui.domain.reflections import Answer, Finding, Reflection, SelfReport
from mind_tui.domain.society import TuningChange
from mind_tui.domain.work import Basis, Outcome
from mind_tui.store import standing
from mind_tui.store.database import Store
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.reflections import LessonRow, ReflectionRow
from mind_tui.store.models.work import EpisodeRow, SessionRow
from mind_tui.store.statements import Expr, among, param, prepared, same

_RECENT = 200


@dataclass(frozen=True, slots=True)
class UnlearnedEpisode:
    """An episode that has not been learned from."""

    episode: int
    client: str
    session: str


class Reflections:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, project_id: int | None, finding: Finding, now: float) -> None:
        columns = _columns(finding, now)
        self._store.add(ReflectionRow, project_id=project_id, answer=Answer.OPEN, **columns)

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
        rows = self._store.rows(_claims(), project=project_id)
        return [SelfReport(row.memory, row.client, bool(row.failed)) for row in reversed(rows)]

    def waiting(self, project_id: int | None, now: float) -> dict[str, float]:
        """When each candidate belief in the main review view was raised."""
        rows = self._store.rows(_waiting(), project=project_id, now=now)
        return {Prefix.BELIEF.of(row.id): row.raised_at for row in rows}

    def lessons(self, limit: int) -> list[UnlearnedEpisode]:
        return self._store.build(UnlearnedEpisode, _lessons(), limit=limit)

    def count_lessons(self) -> int:
        return int(self._store.scalar(_count_lessons()))

    def mark_learned(self, episodes: Sequence[int]) -> None:
        self._store.execute(
            LessonRow.update(due=False).where(among(LessonRow.episode_id, episodes))
        )

    def _update(self, number: int, **columns: object) -> None:
        self._store.execute(ReflectionRow.update(**columns).where(ReflectionRow.id == number))

    def _where(self, condition: Expr) -> list[Reflection]:
        query = ReflectionRow.select().where(condition).order_by(ReflectionRow.id.desc())
        return [_reflection(row) for row in self._store.select(query.limit(_RECENT))]


@prepared
def _claims() -> Expr:
    recent = (
        EpisodeRow.select(EpisodeRow.id)
        .where(EpisodeRow.project_id == param("project"))
        .order_by(EpisodeRow.ended_at.desc())
        .limit(_RECENT)
    )
    contradicted = EpisodeRow.basis == Basis.CONTRADICTED
    reports = (
        EpisodeRow.select(
            Value(Prefix.EPISODE).concat(EpisodeRow.id).alias("memory"),
            SessionRow.client,
            contradicted.alias("failed"),
            EpisodeRow.ended_at.alias("time"),
        )
        .join(SessionRow)
        .where(EpisodeRow.id.in_(recent), EpisodeRow.closed)
        .where((EpisodeRow.outcome == Outcome.SUCCESS) | contradicted)
    )
    beliefs = ItemRow.select(
        Value(Prefix.BELIEF).concat(ItemRow.id),
        ItemRow.proposer,
        ItemRow.status == Status.REJECTED,
        ItemRow.updated_at,
    ).where(
        same(ItemRow.project_id, param("project")),
        ItemRow.status.in_((Status.ACCEPTED, Status.REJECTED)),
        ItemRow.kind.in_((Kind.HYPOTHESIS, Kind.OBSERVATION)),
        ItemRow.proposer.not_in((HUMAN.name, MIND.name)),
    )
    return (reports + beliefs).order_by(SQL("time").desc(), SQL("memory")).limit(_RECENT)


@prepared
def _waiting() -> Expr:
    return ItemRow.select(ItemRow.id, standing.raised_at().alias("raised_at")).where(
        same(ItemRow.project_id, param("project")),
        (ItemRow.status == Status.CANDIDATE) & (ItemRow.kind != Kind.SKILL),
        ~ItemRow.weak & ~ItemRow.expired,
        fn.coalesce(ItemRow.snoozed_until, 0) < param("now"),
    )


@prepared
def _lessons() -> Expr:
    return (
        LessonRow.select(EpisodeRow.id.alias("episode"))
        .select_extend(SessionRow.client, SessionRow.name.alias("session"))
        .join(EpisodeRow)
        .join(SessionRow)
        .where(LessonRow.due)
        .order_by(LessonRow.episode_id)
        .limit(param("limit"))
    )


@prepared
def _count_lessons() -> Expr:
    return LessonRow.select(fn.count(SQL("*"))).where(LessonRow.due)


def _columns(finding: Finding, now: float) -> dict[str, object]:
    return {
        "concern": finding.concern,
        "subject": finding.subject,
        "text": finding.text,
        "cites": " ".join(finding.cites),
        "proposal": finding.proposal and json.dumps(finding.proposal),
        "raised_at": now,
    }


def _reflection(row: ReflectionRow) -> Reflection:
    proposal = TuningChange(*json.loads(row.proposal)) if row.proposal else None
    return Reflection(
        number=row.id,
        project_id=row.project_id,
        finding=Finding(row.concern, row.subject, row.text, tuple(row.cites.split()), proposal),
        raised_at=row.raised_at,
        answer=row.answer,
        answered_at=row.answered_at,
        passed_at=row.passed_at,
        replaced=row.replaced,
    )
