"""Renaming and merging projects, through the journal."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mind_tui.domain.items import Actor
from mind_tui.domain.work import Project
from mind_tui.errors import DuplicateRow
from mind_tui.store.database import Store
from mind_tui.store.journal import Journal
from mind_tui.store.references import references_to

# A trigger moves the first two. The others keep the old id, which leads to the merged project.
_NOT_MOVED_HERE = ("events", "episodes", "sessions", "projects", "project_aliases")


def rename(store: Store, project: Project, name: str, actor: Actor) -> None:
    with Journal(store).entry(actor, "rename", f"Renamed {project.name} to {name}") as entry:
        # A project that was merged into this one may still hold the name.
        holder = "SELECT id, uuid FROM projects WHERE name = ? AND merged_into = ?"
        for number, uuid in store.rows(holder, (name, project.id)):
            entry.update("projects", number, name=f"{name}-{uuid[:8]}")
        entry.update("projects", project.id, name=name)


@contextmanager
def merging(
    store: Store, source: Project, target: Project, actor: Actor, reason: str = ""
) -> Iterator[list[int]]:
    """Yields the items that moved. What the caller changes then is undone with the merge."""
    summary = f"Merged project {source.name} into {target.name}"
    with Journal(store).entry(actor, "merge", summary, reason) as entry:
        items = store.rows("SELECT id FROM items WHERE project_id = ?", (source.id,))
        family = "SELECT id FROM projects WHERE coalesce(merged_into, id) = ?"
        for (number,) in store.rows(family, (source.id,)):
            entry.update("projects", number, merged_into=target.id)
        for table, column, _ in references_to(store, "projects"):
            if table in _NOT_MOVED_HERE:
                continue
            owned = f'SELECT id FROM "{table}" WHERE "{column}" = ?'
            for (number,) in store.rows(owned, (source.id,)):
                # The target may have its own, such as a setting of the same name, and keeps it.
                with suppress(DuplicateRow):
                    entry.update(table, number, **{column: target.id})
        yield [number for (number,) in items]
