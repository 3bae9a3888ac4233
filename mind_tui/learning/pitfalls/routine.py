"""The commands with which a project is tested, linted, formatted and built."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from mind_tui.clients import instruction_files
from mind_tui.domain.pitfalls import Incident, IncidentKind
from mind_tui.files.links import way_out
from mind_tui.learning.command_runs import COSMETIC, CommandResult, StepRun, selectors
from mind_tui.learning.pitfalls.incidents import (
    Disproof,
    Lesson,
    by_sessions,
    digest,
    is_repeatable,
    listed,
    occurrence,
    sessions,
)
from mind_tui.shell.commands import Purpose
from mind_tui.shell.programs import operands, task_of

ROUTINE = digest(IncidentKind.ROUTINE, "")
"""The subject of a project's one card."""
HABIT = 3
"""Sessions after which a second command for a job is worth naming."""

_JOBS = {
    Purpose.TEST: "run the tests",
    Purpose.LINT: "lint",
    Purpose.FORMAT: "format",
    Purpose.BUILD: "build",
}
_CHECKS = "run the checks"
_ORDER = (*_JOBS.values(), _CHECKS)
_EVERYTHING = frozenset({".", "./", "./...", "...", "test", "tests", "spec", "src", "check", "run"})
_LONGEST = 330
_RARE = 10
"""A command that ran in under a tenth as many sessions as the commonest is no routine."""
_FILES = (
    *("*.md", ".*rules", ".claude/CLAUDE.md", ".claude/rules/**/*.md", ".cursor/rules/**/*.mdc"),
    *(".github/*.md", ".github/instructions/*.md"),
)
_MOST_FILES, _MOST_BYTES = 40, 200_000


def routine_runs(runs: Sequence[StepRun]) -> Iterator[Incident | Disproof]:
    """The last word on each command that covered the whole project."""
    ended = (CommandResult.PASSED, CommandResult.MISSING)
    whole = (r for r in runs if r.result in ended and r.step.purpose in _JOBS and _is_whole(r))
    for premise, run in {digest("routine", r.folder, r.head): r for r in whole}.items():
        words = [word for word in run.step.text.split() if not COSMETIC.fullmatch(word)]
        command = " ".join((*(("cd", run.folder, "&&") if run.folder else ()), *words))
        if run.result is CommandResult.MISSING:
            yield Disproof(premise, run.event, f"`{command}` does not exist")
        else:
            yield occurrence(
                IncidentKind.ROUTINE, "", run.event, command, detail=_job(run), premise=premise
            )


def routine_lesson(incidents: Sequence[Incident], is_known: Callable[[str], bool]) -> Lesson | None:
    """Nothing if the commands are mostly known already."""
    commands = [
        _as_usual(group) for group in by_sessions(incidents, lambda incident: incident.premise)
    ]
    jobs: dict[tuple[str, str], list[list[Incident]]] = {}
    for group in commands:
        if _RARE * sessions(group) >= sessions(commands[0]):
            folder = group[0].tried.rpartition(" && ")[0]
            jobs.setdefault((folder, group[0].detail), []).append(group)
    news = [job for job, ways in jobs.items() if not any(is_known(w[0].tried) for w in ways)]
    if 2 * len(news) <= len(jobs):
        return None
    clauses: list[str] = []
    cited: list[Incident] = []
    for job in sorted(news, key=lambda job: (job[0], _ORDER.index(job[1]))):
        first, *others = jobs[job]
        # Tasks of one runner do different things; another program is only another way.
        runner = first[0].tried.split()[:-1]
        others = [way for way in others if runner and way[0].tried.split()[:-1] == runner]
        ways = [first, *[way for way in others if sessions(way) >= HABIT][:2]]
        clause = f"{job[1]} with {listed((way[0].tried for way in ways), 'or')}"
        if len("; ".join((*clauses, clause))) <= _LONGEST:
            clauses.append(clause)
            cited += [incident for way in ways for incident in way]
    return Lesson(f"Routine commands: {'; '.join(clauses)}.", tuple(cited)) if cited else None


def instructions_in(root: str) -> str:
    """What the project's instruction files say, with the files that they bring in."""
    top = Path(root)
    try:
        found = (path for pattern in _FILES for path in top.glob(pattern) if not way_out(path, top))
        texts = [_read(p) for p in found if instruction_files.is_instructions(p)][:_MOST_FILES]
        names = [name for text in texts for name in instruction_files.includes(text)]
        texts += [_read(top / name) for name in names[:_MOST_FILES] if not way_out(top / name, top)]
    except (OSError, RuntimeError, ValueError):
        return ""
    return "\n".join(texts)


def _read(path: Path) -> str:
    try:
        if not path.is_file():
            return ""
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return instruction_files.read(file.read(_MOST_BYTES)).markdown
    except OSError:
        return ""


def _as_usual(group: list[Incident]) -> list[Incident]:
    """With the commonest spelling first."""
    return [
        incident
        for same in by_sessions(group, lambda incident: incident.tried)
        for incident in same
    ]


def _job(run: StepRun) -> str:
    # `check` and `verify` name no one job: some test, some lint, most do both.
    general = re.search(r"[ /](?:checks?|verify|validate|ci)(?:\.\w+)?$", f" {run.step.key}")
    linter = run.step.program in ("ruff", "biome", "cargo")
    return _CHECKS if general and not linter else _JOBS[run.step.purpose]


def _is_whole(run: StepRun) -> bool:
    step = run.step
    named = {task_of(step.core), *step.key.split()}
    rest = {word.rstrip("/").removeprefix("./") for word in operands(step.core)} - named
    return (
        is_repeatable(run.typed)
        and not step.env
        and rest <= _EVERYTHING
        and not selectors(run)
        and not step.words[0].startswith(("/", "~"))
    )
