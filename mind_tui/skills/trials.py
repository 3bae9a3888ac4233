"""Planning, running and resuming the trial of a skill."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from mind_tui.beliefs.authority import require_person
from mind_tui.beliefs.service import Beliefs
from mind_tui.config import Config
from mind_tui.domain.items import Actor, Item
from mind_tui.domain.skills import Arm, SkillContent, Task, Trial, TrialSpec
from mind_tui.domain.work import Project
from mind_tui.errors import MindError, Refused
from mind_tui.skills import plan as plans
from mind_tui.skills.content import content_hash, from_body
from mind_tui.skills.drafting import draft_tasks, relative_to
from mind_tui.skills.evidence import add_result
from mind_tui.skills.folder import copies_under
from mind_tui.skills.gate import result_of
from mind_tui.skills.harness import Harness, Prepare, TrialProgress
from mind_tui.skills.project_copies import place_skill, remove_skill
from mind_tui.skills.risks import risks
from mind_tui.skills.runners import PRESETS, without_own_copies
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.projects import Projects
from mind_tui.store.skills import SkillRows, TrialRows

DRAFTED_TASKS = 12
_EPISODES_SEARCHED = 2000


@dataclass(frozen=True, slots=True)
class TrialPlan:
    item: Item
    spec: TrialSpec
    resumes: Trial | None
    cautions: tuple[str, ...]

    @property
    def outline(self) -> list[str]:
        done = sum(run.arm is not Arm.BEFORE for run in self.resumes.runs) if self.resumes else 0
        return plans.outline(self.spec, 2, done)


class Trials:
    def __init__(self, store: Store, config: Config, settle: Callable[[], object]) -> None:
        self._store, self._config, self._settle = store, config, settle
        self._beliefs = Beliefs(store)
        self._rows, self._skills = TrialRows(store), SkillRows(store)

    def project_for(self, item: Item, here: Project | None) -> Project:
        """Where it is tried: its own project, in the working tree at hand if that fits."""
        if here and item.project_id in (None, here.id):
            return here
        if item.project_id is None:
            raise Refused(f"{item.id} is global. Choose the project to try it in.")
        return Projects(self._store).get(item.project_id)

    def draft(self, item: Item, project: Project, limit: int = DRAFTED_TASKS) -> list[Task]:
        episodes = Episodes(self._store).recent(project.id, _EPISODES_SEARCHED)
        sources = set(self._skills.sources(item.number))
        tasks = draft_tasks(from_body(item.body), episodes, sources, project.root, limit)
        if not tasks:
            raise Refused(
                f"No recorded episode of {project.name} has a command that went from failing to "
                "passing. Write a tasks file: [[task]] tables with a name, a prompt and a check."
            )
        return tasks

    def plan(
        self,
        item: Item,
        project: Project,
        tasks: Sequence[Task],
        runner: str,
        *,
        timeout: float = plans.DEFAULT_TIMEOUT,
        seed: int | None = None,
        restart: bool = False,
    ) -> TrialPlan:
        """The same tasks and runner as a trial that was stopped go on where that left off."""
        marked = self._mark_seen(item, project, tasks)
        spec = plans.make_spec(Path(project.root), marked, runner, timeout, seed)
        spec = replace(spec, runner=without_own_copies(spec.runner, self._own_copies(item)))
        stopped = None if restart else self.unfinished(item)
        if stopped and seed is None:
            spec = replace(spec, seed=stopped.spec.seed)
        same = stopped and plans.redacted(spec) == stopped.spec
        return TrialPlan(item, spec, stopped if same else None, self._cautions(item, spec))

    def resumption(self, item: Item) -> TrialPlan:
        if not (stopped := self.unfinished(item)):
            raise Refused(f"{item.id} has no unfinished trial of what it now says.")
        if plans.lacks_a_secret(stopped.spec):
            raise Refused(
                f"A secret in {stopped.id}'s tasks or runner was not stored. "
                "Give the same tasks and runner again, and it will resume."
            )
        plans.make_spec(Path(stopped.spec.root), stopped.spec.tasks, stopped.spec.runner, 1)
        return TrialPlan(item, stopped.spec, stopped, self._cautions(item, stopped.spec))

    def unfinished(self, item: Item) -> Trial | None:
        digest = content_hash(from_body(item.body))
        own = [t for t in self._rows.of_skill(item.number) if t.content_hash == digest]
        return own[-1] if own and own[-1].finished_at is None else None

    def run(
        self,
        plan: TrialPlan,
        actor: Actor,
        *,
        workers: int = 1,
        report: Callable[[TrialProgress], None] = lambda progress: None,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> Trial:
        """Each run is stored as it ends. A trial that was cancelled has no `finished_at`."""
        require_person(actor, "run a trial")
        lock = FileLock(self._config.home / f"trial-{plan.item.id}.lock", timeout=0)
        try:
            with lock:
                return self._run(plan, workers, report, cancelled)
        except Timeout:
            raise Refused(f"A trial of {plan.item.id} is already running.") from None

    def _run(
        self,
        plan: TrialPlan,
        workers: int,
        report: Callable[[TrialProgress], None],
        cancelled: Callable[[], bool],
    ) -> Trial:
        item, content = plan.item, from_body(plan.item.body)
        harness = Harness(plan.spec, skill_arms(content, self._names(item)), cancelled, workers)
        if plan.resumes:
            number = plan.resumes.number
        else:
            stored = plans.redacted(plan.spec)
            number = self._rows.begin(item, content_hash(content), stored, time.time())

        def keep(progress: TrialProgress) -> None:
            self._rows.add_run(number, progress.run)
            report(progress)

        if harness.run(keep, self._trial(number).runs).complete:
            with self._store.writing():
                self._rows.finish(number, time.time())
                trial = self._trial(number)
                add_result(self._beliefs, item, trial.id, result_of(trial))
            self._settle()
        return self._trial(number)

    def _trial(self, number: int) -> Trial:
        if trial := self._rows.find(number):
            return trial
        raise MindError("The skill was forgotten during its trial.")

    def _names(self, item: Item) -> set[str]:
        return {from_body(revision.body).name for revision in self._beliefs.revisions(item.id)}

    def _own_copies(self, item: Item) -> list[Path]:
        """Copies under the home folder, which a client would read in both arms."""
        return copies_under(Path.home(), self._names(item))

    def _mark_seen(self, item: Item, project: Project, tasks: Sequence[Task]) -> list[Task]:
        """Known by its episode or its prompt, so deleting the mark from a file hides nothing."""
        episodes = Episodes(self._store).many(self._skills.sources(item.number))
        seen = {episode.id for episode in episodes}
        seen |= {_normalised(relative_to(project.root, episode.goal)) for episode in episodes}
        return [
            replace(task, held_out=False)
            if seen & {task.episode, _normalised(task.prompt)}
            else task
            for task in tasks
        ]

    def _cautions(self, item: Item, spec: TrialSpec) -> tuple[str, ...]:
        content = from_body(item.body)
        found = [f"In the skill, {risk}" for risk in risks(content)[:5]]
        found += plans.cautions(spec, content.steps)
        if not spec.runner.startswith(tuple(PRESETS.values())):
            found += [
                f"{folder} holds this skill too: a client that reads it there has it in both arms."
                for folder in self._own_copies(item)
            ]
        return tuple(found)


def _normalised(prompt: str) -> str:
    return " ".join(prompt.casefold().split()).rstrip(".")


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
