"""A person's changes to a society. Each is bounded and journalled, so that undo reverses it."""

import math

from mind_tui.beliefs.authority import require_person
from mind_tui.config import Config
from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.items import Actor, Kind
from mind_tui.domain.society import TuningChange
from mind_tui.domain.work import Project
from mind_tui.errors import NotFound, Refused
from mind_tui.society import tuning as tunings
from mind_tui.society.conditions import suggestion
from mind_tui.society.definition import SKILL_AGENT, Society
from mind_tui.society.loading import LoadedSociety, SocietyCache
from mind_tui.society.tuning import Tuning
from mind_tui.store.contests import Contests
from mind_tui.store.database import Store
from mind_tui.store.items import Items
from mind_tui.store.journal import Journal
from mind_tui.store.models.society import TuningRow


class Steering:
    """Without a project, a change is global."""

    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._societies = SocietyCache(config.home)

    def society(self, project: Project | None) -> LoadedSociety:
        return self.society_at(project.root if project else None)

    def society_at(self, root: str | None) -> LoadedSociety:
        return self._societies.load(root)

    def tuning(self, project_id: int | None) -> Tuning:
        return tunings.in_force(Contests(self._store).changes(project_id))

    def written_strength(self, project: Project | None, agent: str) -> float:
        society = self.society(project).society
        name = agent if agent in society.agents else self._skill_agent(society, project, agent)
        return society.character.strengths.get(name, society.agents[name].strength)

    def set_strength(
        self, project: Project | None, agent: str, strength: float, actor: Actor
    ) -> str:
        written, most = self.written_strength(project, agent), tunings.LARGEST_ADJUSTMENT
        least = max(0.0, written - most)
        if not (math.isfinite(strength) and least <= strength <= written + most):
            raise Refused(
                f"The strength of {agent} can be set from {least:g} to {written + most:g}. "
                "For more, edit society.yaml."
            )
        change = TuningChange(tunings.STRENGTH, agent, round(strength - written, 2))
        return self._by_hand(project, change, actor, f"Set the strength of {agent} to {strength:g}")

    def set_room(self, project: Project | None, room: str | None, actor: Actor) -> str:
        """None goes back to inferring it."""
        rooms = tuple(self.society(project).society.rooms)
        if room is not None and room not in rooms:
            raise NotFound(f"There is no room {room[:40]!r}.{suggestion(room, rooms)}")
        return self._by_hand(project, TuningChange(tunings.ROOM, room or "", 1), actor)

    def set_cap(self, project: Project | None, percent: int, actor: Actor) -> str:
        if not tunings.SMALLEST_SHARE * 100 <= percent <= 100:
            raise Refused(f"The cap on episodes is from {tunings.SMALLEST_SHARE:.0%} to 100%.")
        return self._by_hand(project, TuningChange(tunings.EPISODE_SHARE, "", percent / 100), actor)

    def reset(self, project: Project | None, actor: Actor) -> str:
        require_person(actor, "change the society")
        summary = f"Reset the society of {project.name}" if project else "Reset the global society"
        with Journal(self._store).entry(actor, "tune", summary) as entry:
            for row in Contests(self._store).change_rows(project.id if project else None):
                entry.delete(TuningRow, row)
            if not entry.changes:
                raise Refused("Nothing has been changed there, so there is nothing to reset.")
        return summary

    def change(
        self, project_id: int | None, change: TuningChange, actor: Actor, summary: str
    ) -> None:
        with Journal(self._store).entry(actor, "tune", summary) as entry:
            entry.insert(TuningRow, project_id=project_id, **change._asdict())

    def _by_hand(
        self, project: Project | None, change: TuningChange, actor: Actor, summary: str = ""
    ) -> str:
        require_person(actor, "change the society")
        described = tunings.describe(change)
        summary = summary or described[0].upper() + described[1:]
        summary += f" in {project.name}" if project else " everywhere"
        self.change(project.id if project else None, change, actor, summary)
        return summary

    def _skill_agent(self, society: Society, project: Project | None, agent: str) -> str:
        if agent.startswith(Prefix.SKILL) and agent[1:].isdigit():
            skill = Items(self._store).find(parse(agent)[1])
            here = (None, project.id if project else None)
            if (
                skill
                and skill.kind is Kind.SKILL
                and skill.id == agent
                and skill.project_id in here
            ):
                return SKILL_AGENT
        raise NotFound(
            f"There is no agent {agent[:40]!r}.{suggestion(agent, tuple(society.agents))}"
        )
