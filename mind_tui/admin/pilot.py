"""The pilot: does memory itself help? Each task runs with Mind, without it, and with a file."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mind_tui.beliefs.authority import require_person
from mind_tui.domain.context import Context, Decision, Fate
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import Actor
from mind_tui.domain.skills import Arm, Task, TrialRun, TrialSpec
from mind_tui.domain.work import Project
from mind_tui.files.links import require_inside, way_out
from mind_tui.files.text import read_text
from mind_tui.language.display import count
from mind_tui.mind import Mind
from mind_tui.skills.harness import Harness, Prepare, TrialProgress
from mind_tui.skills.project_copies import place_skill, remove_skill
from mind_tui.skills.results import TrialResult, compare

ARMS = {Arm.WITH: "Mind", Arm.WITHOUT: "no memory", Arm.FILE: "curated file"}
INSTRUCTION_FILES = ("CLAUDE.md", "AGENTS.md")
MAX_INSTRUCTIONS = 1_000_000


@dataclass(frozen=True, slots=True)
class Omission:
    """A memory that stayed out of a task's context."""

    task: str
    request: str | None
    id: str
    reason: str
    over_budget: bool
    needed: bool
    """The task names it as holding its specification."""


@dataclass(frozen=True, slots=True)
class Pilot:
    against_nothing: TrialResult
    against_file: TrialResult
    runs: tuple[TrialRun, ...]
    complete: bool
    omissions: tuple[Omission, ...]
    context_bytes: dict[str, int]
    file_bytes: int

    @property
    def failures(self) -> list[TrialRun]:
        return [run for run in self.runs if run.arm is not Arm.BEFORE and not run.passed]

    @property
    def limits(self) -> list[str]:
        """What this study cannot prove."""
        counted = self.against_nothing.control
        lines = [
            f"It is {count(counted.runs, 'task')}, each run once, by one runner, in one project. "
            "It says nothing of other tasks, models or projects.",
            "The tasks were chosen because they need memory, so it cannot say how often memory "
            "matters in ordinary work, nor whether it harms other tasks.",
            "An inconclusive comparison does not show that two arms are equal.",
            "Context is put before the prompt once. Capture, hooks and review are not tested.",
        ]
        if counted.passed:
            lines.append(
                f"{count(counted.passed, 'task')} passed with no memory: the specification may be "
                "in the repository, or easy to guess."
            )
        return lines


def read_instructions(path: Path) -> str:
    require_inside(path, given=True)
    return read_text(path, MAX_INSTRUCTIONS)


def run_pilot(
    mind: Mind,
    project: Project,
    spec: TrialSpec,
    instructions: str,
    actor: Actor,
    *,
    hidden: Sequence[Path] = (),
    budget: int | None = None,
    workers: int = 1,
    report: Callable[[TrialProgress], None] = lambda progress: None,
    cancelled: Callable[[], bool] = lambda: False,
) -> Pilot:
    """`hidden` are the pilot's own files: if they lie in the project, no arm may see them."""
    require_person(actor, "run a pilot")
    contexts = {task.name: mind.recall.context(task.prompt, project, budget) for task in spec.tasks}
    arms = _arms(mind, project, contexts, instructions, hidden)
    outcome = Harness(spec, arms, cancelled, workers).run(report)
    return Pilot(
        against_nothing=compare(spec.tasks, outcome.runs),
        against_file=compare(spec.tasks, outcome.runs, control=Arm.FILE),
        runs=outcome.runs,
        complete=outcome.complete,
        omissions=tuple(o for task in spec.tasks for o in _omissions(task, contexts[task.name])),
        context_bytes={name: len(context.text.encode()) for name, context in contexts.items()},
        file_bytes=len(instructions.encode()),
    )


def _arms(
    mind: Mind,
    project: Project,
    contexts: dict[str, Context],
    instructions: str,
    hidden: Sequence[Path],
) -> dict[Arm, Prepare]:
    root = Path(project.root).resolve()
    inside = [p.resolve().relative_to(root) for p in hidden if p.resolve().is_relative_to(root)]
    # The store is out of a run's reach, so a skill that context offers goes along as a folder.
    skills = {
        name: [
            mind.skills.active(sent.id, project)
            for sent in context.trace.decisions
            if sent.included and sent.id.startswith(Prefix.SKILL)
        ]
        for name, context in contexts.items()
    }

    def without(copy: Path, task: Task) -> str:
        for path in inside:
            (copy / path).unlink(missing_ok=True)
        remove_skill(copy, {skill.name for skill in skills[task.name]})
        return task.prompt

    def with_mind(copy: Path, task: Task) -> str:
        without(copy, task)
        for skill in skills[task.name]:
            place_skill(copy, skill)
        return f"{contexts[task.name].text}\n\n{task.prompt}".lstrip()

    def with_file(copy: Path, task: Task) -> str:
        without(copy, task)
        paths = [copy / name for name in INSTRUCTION_FILES]
        held = [path for path in paths if os.path.isfile(path) and not way_out(path, copy)]
        before = [path.read_bytes() + b"\n" if path in held else b"" for path in paths]
        for path, own in zip(paths, before, strict=True):
            path.unlink(missing_ok=True)  # it may be a link, to the other or out of the copy
            path.write_bytes(own + instructions.encode())
        return task.prompt

    return {Arm.WITH: with_mind, Arm.WITHOUT: without, Arm.FILE: with_file}


def _omissions(task: Task, context: Context) -> list[Omission]:
    decisions = {decision.id: decision for decision in context.trace.decisions}
    needs = [need.strip().lower() for need in task.needs]
    for need in needs:
        decisions.setdefault(need, Decision(need, Fate.IRRELEVANT, "Recall did not find it."))
    return [
        Omission(task.name, context.request, id, d.reason, d.fate is Fate.NO_ROOM, id in needs)
        for id, d in decisions.items()
        if not d.included and (d.fate is Fate.NO_ROOM or id in needs)
    ]
