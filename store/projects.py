"""Projects, and the aliases by which a folder finds its own."""

from dataclasses import dataclass
from enum import StrEnum
from uuid import uuid4

from mind_tui.domain.work import Project
from mind_tui.errors import NotFound
from mind_tui.store.database import Store

_PROJECT = "SELECT p.id, p.uuid, p.name, p.root FROM projects p"


class Known(StrEnum):
    REMOTE = "remote"
    CLONE = "clone"
    PATH = "path"


@dataclass(frozen=True, slots=True)
class Alias:
    project_id: int
    """The project that it was given to, which may since have been merged."""
    kind: Known
    value: str
    stamp: str | None = None
    remote: str | None = None


@dataclass(frozen=True, slots=True)
class Tally:
    project: Project
    episodes: int
    candidates: int
    beliefs: int
    last_active: float | None


class Projects:
    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, project_id: int) -> Project:
        """The project, or the one that it was merged into."""
        rows = self._store.rows(
            f"{_PROJECT} JOIN projects o ON p.id = coalesce(o.merged_into, o.id) WHERE o.id = ?",
            (project_id,),
        )
        if not rows:
            raise NotFound(f"There is no project {project_id}.")
        return Project(*rows[0])

    def all(self) -> list[Project]:
        rows = self._store.rows(f"{_PROJECT} WHERE merged_into IS NULL ORDER BY lower(name)")
        return [Project(*row) for row in rows]

    def holder_of(self, name: str) -> int | None:
        """The row that has this name or UUID, merged or not."""
        number: int | None = self._store.value(
            "SELECT id FROM projects WHERE name = ?1 OR uuid = ?1", (name,)
        )
        return number

    def tallies(self) -> list[Tally]:
        items = "SELECT count(*) FROM items WHERE project_id = ?1 AND status ="
        sql = (
            f"SELECT count(*), ({items} 'candidate'), ({items} 'accepted'), max(ended_at) "
            "FROM episodes WHERE project_id = ?1"
        )
        return [Tally(project, *self._store.rows(sql, (project.id,))[0]) for project in self.all()]

    def add(self, name: str, root: str) -> int:
        sql = "INSERT INTO projects (uuid, name, root) VALUES (?, ?, ?)"
        return self._store.run(sql, (str(uuid4()), name, root)).lastrowid or 0

    def set_root(self, project_id: int, root: str) -> None:
        self._store.run("UPDATE projects SET root = ? WHERE id = ?", (root, project_id))

    def alias(self, kind: Known, value: str | None) -> Alias | None:
        return next(iter(self._aliases("kind = ? AND value = ?", kind, value)), None)

    def aliases(self, project_id: int, kind: Known) -> list[Alias]:
        """Its own, and those of the projects merged with it."""
        family = "SELECT id FROM projects WHERE coalesce(merged_into, id) = ?"
        return self._aliases(
            f"kind = ? AND project_id IN ({family})", kind, self.get(project_id).id
        )

    def clones_made_at(self, made: str) -> list[Alias]:
        return self._aliases("kind = ? AND stamp LIKE ? || ':%'", Known.CLONE, made)

    def set_alias(self, alias: Alias) -> None:
        self._store.run(
            "INSERT OR REPLACE INTO project_aliases (project_id, kind, value, stamp, remote) "
            "VALUES (?, ?, ?, ?, ?)",
            (alias.project_id, alias.kind, alias.value, alias.stamp, alias.remote),
        )

    def drop_alias(self, kind: Known, value: str) -> None:
        self._store.run("DELETE FROM project_aliases WHERE kind = ? AND value = ?", (kind, value))

    def _aliases(self, where: str, *params: object) -> list[Alias]:
        sql = f"SELECT project_id, kind, value, stamp, remote FROM project_aliases WHERE {where}"
        return [Alias(row[0], Known(row[1]), *row[2:]) for row in self._store.rows(sql, params)]
