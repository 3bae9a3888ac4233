"""Planning, running and resuming the trial of a skill."""

from collections.abc import Collection
from pathlib import Path

from mind_tui.domain.skills import Arm, SkillContent, Task
from mind_tui.skills.copies import place_skill, remove_skill
from mind_tui.skills.harness import Prepare


def skill_arms(content: SkillContent, names: Collection[str]) -> dict[Arm, Prepare]:
    """`names` are all that the skill has gone by: an old copy would spoil the control arm."""

    def without(copy: Path, task: Task) -> str:
        remove_skill(copy, names)
        return task.prompt

    def with_skill(copy: Path, task: Task) -> str:
        remove_skill(copy, names)
        place_skill(copy, content)
        return task.prompt

    return {Arm.WITHOUT: without, Arm.WITH: with_skill}
