"""Reflections, and the records of verdicts and outcomes that the B-brain watches."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from peewee import SQL, Value, fn

from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.items import Kind, Source, Status
from mind_tui.domain.reflections import Answer, Finding, NextStep, Reflection, SelfReport
from mind_tui.domain.society import TuningChange
from mind_tui.domain.work import Basis, Outcome
from mind_tui.store import standing
from mind_tui.store.database import Store
from mind_tui.store.models.items import EvidenceRow, ItemRow, RevisionRow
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

    def update_text(self, number: int, finding: Finding) -> None:
        self._update(number, text=finding.text, cites=" ".join(finding.cites))

    def set_answer(self, number: int, answer: Answer, at: float | None) -> None:
        """Not journalled: it only writes down what the journalled step has made true."""
        self._update(number, answer=answer, answered_at=at)

    def delete(self, number: int) -> None:
        self._store.execute(ReflectionRow.delete().where(ReflectionRow.id == number))

    def mark_passed(self, number: int, now: float) -> None:
        self._update(number, passed_at=now)

    def get(self, number: int) -> Reflection | None:
        return next(iter(self._where(ReflectionRow.id == number)), None)

    def recent(self, project_id: int | None, *, everywhere: bool = False) -> list[Reflection]:
        """The newest first."""
        return self._where(True if everywhere else ReflectionRow.project_id == project_id)

    def about_memories(self) -> list[Reflection]:
        """All that are about a belief or an episode, however old, the oldest first."""
        return list(map(_reflection, self._store.rows(_about_memories())))

    def unanswered(self) -> list[Reflection]:
        """Those that propose something and still hold, of every project, the oldest first."""
        return list(map(_reflection, self._store.rows(_unanswered())))

    def claims(self, project_id: int | None) -> list[SelfReport]:
        """The successes that clients lately reported, the oldest first."""
        rows = self._store.rows(_claims(), project=project_id)
        return [SelfReport(row.memory, row.client, bool(row.failed)) for row in reversed(rows)]

    def waiting(self, project_id: int | None, now: float) -> dict[str, float]:
        """When each card was raised that waits in the inbox, and has been said again since."""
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
        query = _select().where(condition).order_by(ReflectionRow.id.desc())
        return list(map(_reflection, self._store.rows(query.limit(_RECENT))))


def _select() -> Expr:
    row = ReflectionRow
    is_meant = (RevisionRow.number == row.revision) | (
        row.step.is_null() & (RevisionRow.time <= row.raised_at)
    )
    wording = RevisionRow.select(RevisionRow.text).where(
        RevisionRow.item_id == row.item_id, is_meant
    )
    then = wording.order_by(RevisionRow.number.desc()).limit(1)
    query = row.select(row, fn.coalesce(then, ItemRow.text, EpisodeRow.goal, "").alias("words"))
    return query.left_outer_join(ItemRow).switch(row).left_outer_join(EpisodeRow).order_by(row.id)


@prepared
def _about_memories() -> Expr:
    row = ReflectionRow
    return _select().where(row.item_id.is_null(False) | row.episode_id.is_null(False))


@prepared
def _unanswered() -> Expr:
    row = ReflectionRow
    proposes = row.proposal.is_null(False) | row.step.is_null(False)
    return _select().where(row.answer == Answer.OPEN, row.passed_at.is_null(), proposes)


@prepared
def _claims() -> Expr:
    recent = (
        EpisodeRow.select(EpisodeRow.id)
        .where(EpisodeRow.project_id == param("project"))
        .order_by(EpisodeRow.ended_at.desc())
        .limit(_RECENT)
    )
    contradicted = EpisodeRow.basis == Basis.CONTRADICTED
    return (
        EpisodeRow.select(
            Value(Prefix.EPISODE).concat(EpisodeRow.id).alias("memory"),
            SessionRow.client,
            contradicted.alias("failed"),
        )
        .join(SessionRow)
        .where(EpisodeRow.id.in_(recent), EpisodeRow.closed)
        .where((EpisodeRow.outcome == Outcome.SUCCESS) | contradicted)
        .order_by(EpisodeRow.ended_at.desc(), EpisodeRow.id)
    )


@prepared
def _waiting() -> Expr:
    piece = EvidenceRow
    said_again = piece.select(piece.id).where(
        (piece.item_id == ItemRow.id) & piece.supports & ~piece.removed,
        (piece.source == Source.HUMAN) & (piece.time > standing.raised_at()),
    )
    return ItemRow.select(ItemRow.id, standing.raised_at().alias("raised_at")).where(
        same(ItemRow.project_id, param("project")),
        (ItemRow.status == Status.CANDIDATE) & (ItemRow.kind != Kind.SKILL),
        ~ItemRow.weak & ~ItemRow.expired,
        fn.coalesce(ItemRow.snoozed_until, 0) < param("now"),
        fn.EXISTS(said_again),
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
    prefix, number = parse(finding.about) if finding.about else (None, None)
    step = finding.step
    return {
        "concern": finding.concern,
        "subject": finding.subject,
        "text": finding.text,
        "cites": " ".join(finding.cites),
        "proposal": finding.proposal and json.dumps(finding.proposal),
        "raised_at": now,
        "item_id": number if prefix is Prefix.BELIEF else None,
        "episode_id": number if prefix is Prefix.EPISODE else None,
        "step": step and step.kind,
        "revision": step.revision if step else 0,
        "line": step.detail if step else "",
    }


def _reflection(row: Any) -> Reflection:
    proposal = TuningChange(*json.loads(row.proposal)) if row.proposal else None
    step = NextStep(row.step, row.revision, row.line) if row.step else None
    memory = row.item_id or row.episode_id
    about = (Prefix.BELIEF if row.item_id else Prefix.EPISODE).of(memory) if memory else ""
    cites = tuple(row.cites.split())
    return Reflection(
        number=row.id,
        project_id=row.project_id,
        finding=Finding(row.concern, row.subject, row.text, cites, proposal, step, about),
        raised_at=row.raised_at,
        answer=row.answer,
        answered_at=row.answered_at,
        passed_at=row.passed_at,
        replaced=row.replaced,
        words=row.words,
    )
