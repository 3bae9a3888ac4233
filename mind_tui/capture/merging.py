"""Making two projects one."""

from mind_tui.beliefs.service import Beliefs
from mind_tui.domain.items import Actor
from mind_tui.domain.work import Project
from mind_tui.store.database import Store
from mind_tui.store.project_changes import merging


def merge(store: Store, source: Project, target: Project, actor: Actor, reason: str = "") -> None:
    with merging(store, source, target, actor, reason) as moved:
        # Beliefs that were each right in their own project may now repeat or contradict each other.
        Beliefs(store).upkeep.reconcile(moved)
