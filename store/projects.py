"""Projects, and the aliases by which a folder finds its own."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from uuid import uuid4

from peewee import fn

from mind_tui.domain.work import Project
from mind_tui.errors import NotFound
from mind_tui.store.database import Query, Store
from mind_tui.store.models.work import ProjectAliasRow, ProjectRow
from mind_tui.store.statements import Expr, param, prepared


class AliasKind(StrEnum):
    REMOTE = "remote"
    CLONE = "clone"
    PATH = "path"


@dataclass(frozen=True, slots=True)
class Alias:
    project_id: int
    """The project that it was given to, which may since have been merged."""
    kind: AliasKind
    value: str
    stamp: str | None = None
    remote: str | None = None


class Projects:
    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, project_id: int) -> Project:
        """The project, or the one that it was merged into."""
        if not (found := self._store.build(Project, _survivor(), project=project_id)):
            raise NotFound(f"There is no project {project_id}.")
        return found[0]

    def all(self) -> list[Project]:
        return self._store.build(Project, _unmerged())

    def holder_of(self, name: str) -> int | None:
        """The row that has this name or UUID, merged or not."""
        has_it = (ProjectRow.name == name) | (ProjectRow.uuid == name)
        number: int | None = self._store.scalar(ProjectRow.select(ProjectRow.id).where(has_it))
        return number

    def add(self, name: str, root: str) -> int:
        return self._store.add(ProjectRow, uuid=str(uuid4()), name=name, root=root)

    def set_root(self, project_id: int, root: str) -> None:
        self._store.execute(ProjectRow.update(root=root).where(ProjectRow.id == project_id))

    def alias(self, kind: AliasKind, value: str | None) -> Alias | None:
        return next(iter(self._aliases(_with_value(), kind=kind, value=value)), None)

    def aliases(self, project_id: int, kind: AliasKind) -> list[Alias]:
        """Its own, and those of the projects merged with it."""
        return self._aliases(_of_family(), kind=kind, project=self.get(project_id).id)

    def clones_made_at(self, made: str) -> list[Alias]:
        row = ProjectAliasRow
        is_made_then = row.stamp.ilike(f"{made}:%")
        return self._aliases(row.select().where(row.kind == AliasKind.CLONE, is_made_then))

    def set_alias(self, alias: Alias) -> None:
        self._store.execute(ProjectAliasRow.replace(**asdict(alias)))

    def drop_alias(self, kind: AliasKind, value: str) -> None:
        row = ProjectAliasRow
        self._store.execute(row.delete().where(row.kind == kind, row.value == value))

    def _aliases(self, query: Query, /, **params: object) -> list[Alias]:
        return [
            Alias(row.project_id, AliasKind(row.kind), row.value, row.stamp, row.remote)
            for row in self._store.rows(query, **params)
        ]


def _projects() -> Expr:
    return ProjectRow.select(ProjectRow.id, ProjectRow.uuid, ProjectRow.name, ProjectRow.root)


@prepared
def _survivor() -> Expr:
    row = ProjectRow
    survivor = row.select(fn.coalesce(row.merged_into, row.id)).where(row.id == param("project"))
    return _projects().where(row.id == survivor)


@prepared
def _unmerged() -> Expr:
    return _projects().where(ProjectRow.merged_into.is_null()).order_by(fn.lower(ProjectRow.name))


@prepared
def _with_value() -> Expr:
    row = ProjectAliasRow
    return row.select().where(row.kind == param("kind"), row.value == param("value"))


@prepared
def _of_family() -> Expr:
    row, survivor = ProjectAliasRow, fn.coalesce(ProjectRow.merged_into, ProjectRow.id)
    family = ProjectRow.select(ProjectRow.id).where(survivor == param("project"))
    return row.select().where(row.kind == param("kind"), row.project_id.in_(family))
