"""Counts for the whole store, and for each project."""

from dataclasses import dataclass

from peewee import SQL, Select, fn

from mind_tui.domain.items import Kind, Status
from mind_tui.domain.work import Project
from mind_tui.store.database import Store
from mind_tui.store.models.fields import Table
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.journal import JournalRow
from mind_tui.store.models.work import EpisodeRow, EventRow, ProjectRow, SessionRow
from mind_tui.store.projects import Projects
from mind_tui.store.statements import Expr, param, prepared

_CANDIDATE = ItemRow.status == Status.CANDIDATE
_ACCEPTED = ItemRow.status == Status.ACCEPTED


@dataclass(frozen=True, slots=True)
class StoreTotals:
    projects: int
    sessions: int
    events: int
    episodes: int
    candidates: int
    """Beliefs and skills with no verdict yet: weak, snoozed and expired ones too."""
    beliefs: int
    """Accepted beliefs."""
    skills: int
    """Active skills."""


@dataclass(frozen=True, slots=True)
class ProjectTotals:
    project: Project
    episodes: int
    candidates: int
    beliefs: int
    last_active: float | None


def store_totals(store: Store) -> StoreTotals:
    counts = (
        _count(ProjectRow).where(ProjectRow.merged_into.is_null()).alias("projects"),
        _count(SessionRow).alias("sessions"),
        _count(EventRow).alias("events"),
        _count(EpisodeRow).alias("episodes"),
        _count(ItemRow).where(_CANDIDATE).alias("candidates"),
        _count(ItemRow).where(_ACCEPTED, ItemRow.kind != Kind.SKILL).alias("beliefs"),
        _count(ItemRow).where(_ACCEPTED, ItemRow.kind == Kind.SKILL).alias("skills"),
    )
    return store.build(StoreTotals, Select(columns=counts))[0]


def project_totals(store: Store) -> list[ProjectTotals]:
    return [
        ProjectTotals(project, **store.row(_of_project(), project=project.id)._asdict())
        for project in Projects(store).all()
    ]


def latest_entry(store: Store) -> int:
    """The journal's last number. It is here so that a hook need not import the journal."""
    return int(store.scalar(_latest_entry()) or 0)


@prepared
def _latest_entry() -> Expr:
    return JournalRow.select(fn.max(JournalRow.id))


def _count(model: type[Table]) -> Expr:
    return model.select(fn.count(SQL("*")))


@prepared
def _of_project() -> Expr:
    items = _count(ItemRow).where(ItemRow.project_id == param("project"))
    return EpisodeRow.select(
        fn.count(SQL("*")).alias("episodes"),
        items.where(_CANDIDATE).alias("candidates"),
        items.where(_ACCEPTED).alias("beliefs"),
        fn.max(EpisodeRow.ended_at).alias("last_active"),
    ).where(EpisodeRow.project_id == param("project"))
