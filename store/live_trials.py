"""Trials on real sessions: which of them run, the sessions in each, and their outcomes."""

from collections.abc import Sequence
from dataclasses import asdict, astuple
from typing import TYPE_CHECKING, Any

from peewee import SQL, fn

from mind_tui.domain.items import Item, Status
from mind_tui.domain.live_trials import MEASURE, Design, Enrolment, LiveTrial, SessionOutcome
from mind_tui.domain.skills import Arm
from mind_tui.domain.work import StoredEvent
from mind_tui.store import standing
from mind_tui.store.database import Query, Store
from mind_tui.store.events import Events
from mind_tui.store.models.items import ItemRow, RevisionRow
from mind_tui.store.models.live_trials import EnrolmentRow, LiveTrialRow
from mind_tui.store.models.skills import TrialRow
from mind_tui.store.models.work import EventRow, SessionRow
from mind_tui.store.signing import Signer
from mind_tui.store.statements import Expr, among, param, prepared

if TYPE_CHECKING:
    from mind_tui.store.journal import JournalWriter

_KEY_NAME = "live trials"


class LiveTrialRows:
    def __init__(self, store: Store) -> None:
        self._store = store

    def find(self, number: int) -> LiveTrial | None:
        return next(iter(self._read(_by_id(), id=number)), None)

    def of_skill(self, skill: int) -> list[LiveTrial]:
        """Oldest first."""
        return self._read(_of_skill(), skill=skill)

    def running(self) -> list[LiveTrial]:
        return [trial for trial in self._read(_approved()) if trial.is_running]

    def triggers_in(self, project_id: int | None) -> list[tuple[LiveTrial, str]]:
        """Those that run there, each with its skill's trigger. None runs outside a project."""
        found = self._read(_approved_in(), project=project_id) if project_id else []
        running = (trial for trial in found if trial.is_running)
        return [(trial, self._store.scalar(_trigger(), skill=trial.skill)) for trial in running]

    def begin(
        self,
        writer: "JournalWriter",
        skill: Item,
        content_hash: str,
        design: Design,
        on_tools: bool,
    ) -> None:
        """Only the approval is journaled, so an undo stops the trial and leaves its record."""
        number = self._store.add(
            TrialRow,
            item_id=skill.number,
            revision=skill.revision,
            content_hash=content_hash,
            spec="{}",
            started_at=writer.now,
        )
        row = LiveTrialRow
        own = {"id": number, "item_id": skill.number, "approval": "", "on_tools": on_tools}
        self._store.add(row, **own, **asdict(design))
        approval = Signer(self._store, _KEY_NAME).sign(_signed(number, content_hash, design))
        writer.update(row, number, approval=approval)

    def stop(self, writer: "JournalWriter", skills: Sequence[int]) -> None:
        for row in self._store.rows(_approved_of(), skills=skills):
            writer.update(LiveTrialRow, row.id, approval="")

    def enrol(
        self, trial: int, client: str, session: str, arm: Arm, ticket: str, now: float
    ) -> Enrolment:
        row = {"client": client, "session": session, "time": now, "arm": arm, "ticket": ticket}
        number = self._store.add(EnrolmentRow, trial_id=trial, **row)
        return Enrolment(number, trial, client, session, now, arm, ticket, None)

    def withdraw(self, enrolment: int) -> None:
        self._store.execute(EnrolmentRow.delete().where(EnrolmentRow.id == enrolment))

    def end_session(self, client: str, session: str) -> None:
        self._store.execute(_end_session(), client=client, session=session)

    def due(self, quiet_since: float) -> list[Enrolment]:
        """Those not yet judged whose session has ended, or has been silent since then."""
        return [_enrolment(row) for row in self._store.rows(_due(), since=quiet_since)]

    def events_after(self, enrolment: Enrolment) -> list[StoredEvent]:
        named = (SessionRow.client == enrolment.client) & (SessionRow.name == enrolment.session)
        session = SessionRow.select(SessionRow.id).where(named)
        return Events(self._store).where(
            EventRow.session_id == self._store.scalar(session), EventRow.time > enrolment.time
        )

    def judge(self, enrolment: int, outcome: SessionOutcome) -> None:
        """The first judgement stands."""
        row = EnrolmentRow
        update = row.update(**asdict(outcome)).where(row.id == enrolment, row.programs.is_null())
        self._store.execute(update)

    def _read(self, query: Query, /, **params: object) -> list[LiveTrial]:
        signer, found = Signer(self._store, _KEY_NAME), []
        for row in self._store.rows(query, **params):
            design = Design(row.sessions, row.alpha, row.measure)
            is_approved = signer.has_signed(_signed(row.id, row.content_hash, design), row.approval)
            enrolments = self._store.rows(_enrolments(), trial=row.id)
            found.append(
                LiveTrial(
                    number=row.id,
                    skill=row.item_id,
                    revision=row.revision,
                    content_hash=row.content_hash,
                    design=design,
                    enrolments=tuple(map(_enrolment, enrolments)),
                    started_at=row.started_at,
                    finished_at=row.finished_at,
                    is_running=is_approved and bool(row.can_run),
                )
            )
        return found


def _signed(number: int, content_hash: str, design: Design) -> list[object]:
    return [number, content_hash, *astuple(design)]


def _enrolment(row: Any) -> Enrolment:
    judged = row.programs, row.any_failed, row.corrected, row.work, row.proof, row.correction
    outcome = SessionOutcome(*judged) if row.programs else None
    return Enrolment(
        row.id, row.trial_id, row.client, row.session, row.time, row.arm, row.ticket, outcome
    )


def _trials() -> Expr:
    """An undo can bring back any approval, so all else that a trial needs is asked on reading."""
    row, later = LiveTrialRow, LiveTrialRow.alias()
    tried = RevisionRow.select(RevisionRow.body).where(
        RevisionRow.item_id == row.item_id, RevisionRow.number == TrialRow.revision
    )
    successor = later.select(SQL("1")).where(later.item_id == row.item_id, later.id > row.id)
    can_run = (
        TrialRow.finished_at.is_null()
        & (row.measure == MEASURE)
        & (ItemRow.status == Status.CANDIDATE)
        & (ItemRow.body == tried)
        & ~fn.EXISTS(successor)
    )
    return (
        row.select(row, TrialRow.revision, TrialRow.content_hash, TrialRow.started_at)
        .select_extend(TrialRow.finished_at, can_run.alias("can_run"))
        .join_from(row, TrialRow, on=TrialRow.id == row.id)
        .join_from(row, ItemRow)
        .order_by(row.id)
    )


@prepared
def _by_id() -> Expr:
    return _trials().where(LiveTrialRow.id == param("id"))


@prepared
def _of_skill() -> Expr:
    return _trials().where(LiveTrialRow.item_id == param("skill"))


def _unfinished() -> Expr:
    return _trials().where(LiveTrialRow.approval != "", TrialRow.finished_at.is_null())


@prepared
def _approved() -> Expr:
    return _unfinished()


@prepared
def _approved_in() -> Expr:
    return _unfinished().where(standing.holds_in(param("project")))


@prepared
def _approved_of() -> Expr:
    return _unfinished().where(among(LiveTrialRow.item_id, param("skills")))


@prepared
def _trigger() -> Expr:
    trigger = fn.json_extract(ItemRow.body, "$.trigger")
    return ItemRow.select(trigger).where(ItemRow.id == param("skill"))


@prepared
def _enrolments() -> Expr:
    row = EnrolmentRow
    return row.select().where(row.trial_id == param("trial")).order_by(row.id)


@prepared
def _end_session() -> Expr:
    row = EnrolmentRow
    is_it = (row.client == param("client")) & (row.session == param("session"))
    return row.update(ended=True).where(is_it)


@prepared
def _due() -> Expr:
    row = EnrolmentRow
    lately = (
        EventRow.select(SQL("1"))
        .join(SessionRow)
        .where(SessionRow.client == row.client, SessionRow.name == row.session)
        .where(EventRow.time > param("since"))
    )
    is_quiet = (row.time <= param("since")) & ~fn.EXISTS(lately)
    return row.select().where(row.programs.is_null(), row.ended | is_quiet).order_by(row.id)
