"""Renaming and merging projects, through the journal."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from peewee import fn

from mind_tui.domain.items import Actor
from mind_tui.domain.work import Project
from mind_tui.errors import DuplicateRow
from mind_tui.store.database import Store
from mind_tui.store.journal import Journal
from mind_tui.store.models import all_models
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.work import EpisodeRow, EventRow, ProjectAliasRow, ProjectRow, SessionRow

# A trigger moves the first two. The others keep the old id, which leads to the merged project.
_NOT_MOVED_HERE = (EventRow, EpisodeRow, SessionRow, ProjectRow, ProjectAliasRow)


def rename(store: Store, project: Project, name: str, actor: Actor) -> None:
    with Journal(store).entry(actor, "rename", f"Renamed {project.name} to {name}") as entry:
        # A project that was merged into this one may still hold the name.
        holds_it = (ProjectRow.name == name) & (ProjectRow.merged_into == project.id)
        for holder in store.select(ProjectRow.select().where(holds_it)):
            entry.update(ProjectRow, holder.id, name=f"{name}-{holder.uuid[:8]}")
        entry.update(ProjectRow, project.id, name=name)


@contextmanager
def merging(
    store: Store, source: Project, target: Project, actor: Actor, reason: str = ""
) -> Iterator[list[int]]:
    """Yields the items that moved. What the caller changes then is undone with the merge."""
    summary = f"Merged project {source.name} into {target.name}"
    with Journal(store).entry(actor, "merge", summary, reason) as entry:
        items = store.scalars(ItemRow.select(ItemRow.id).where(ItemRow.project_id == source.id))
        in_family = fn.coalesce(ProjectRow.merged_into, ProjectRow.id) == source.id
        for number in store.scalars(ProjectRow.select(ProjectRow.id).where(in_family)):
            entry.update(ProjectRow, number, merged_into=target.id)
        for model in all_models().values():
            if model in _NOT_MOVED_HERE:
                continue
            for field in model._meta.model_refs.get(ProjectRow, ()):
                owned = model.select(model._meta.primary_key).where(field == source.id)
                for number in store.scalars(owned):
                    # The target may have its own, such as a setting of that name, and keeps it.
                    with suppress(DuplicateRow):
                        entry.update(model, number, **{field.name: target.id})
        yield items
