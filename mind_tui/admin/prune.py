"""Dropping old events to keep the store small."""

import re
import time
from dataclasses import dataclass
from typing import NamedTuple

from mind_tui.background import finish
from mind_tui.beliefs.authority import require_person
from mind_tui.domain.durations import DAY
from mind_tui.domain.items import Actor
from mind_tui.domain.work import Project
from mind_tui.errors import MindError
from mind_tui.mind import Mind
from mind_tui.store import maintenance
from mind_tui.store.pruning import Pruning

_DAYS = {"d": 1, "w": 7, "y": 365}


@dataclass(frozen=True, slots=True)
class PrunePlan:
    before: float
    project_id: int | None
    events: int
    cited: int
    """Old enough, but kept."""


class Pruned(NamedTuple):
    events: int
    episodes: int
    bytes_freed: int


def plan(
    mind: Mind, age: str, project: Project | None = None, now: float | None = None
) -> PrunePlan:
    before = (time.time() if now is None else now) - _seconds(age)
    project_id = project.id if project else None
    finish(mind)  # an event that has not been learned from may be evidence yet
    old = Pruning(mind.store, before, project_id).survey()
    return PrunePlan(before, project_id, old.uncited, old.cited)


def carry_out(mind: Mind, plan: PrunePlan, actor: Actor) -> Pruned:
    require_person(actor, "prune events")
    pruning = Pruning(mind.store, plan.before, plan.project_id)
    size = maintenance.size(mind.store)
    dropped = pruning.drop()
    finish(mind)  # takes them out of the indexes
    # Compacting needs room for a copy and a quiet store. Without it the pages are only reused.
    maintenance.compact(mind.store)
    return Pruned(dropped.events, dropped.episodes, max(0, size - maintenance.size(mind.store)))


def _seconds(age: str) -> int:
    given = re.fullmatch(
        r"([0-9]{1,6}) ?(d(?:ays?)?|w(?:eeks?)?|y(?:ears?)?)?", age.strip().lower()
    )
    if given is None:
        raise MindError(f"{age[:40]!r} is not an age. Give days, weeks or years: 90d, 12w, 1y.")
    return int(given[1]) * _DAYS[(given[2] or "d")[0]] * DAY
