"""The commands with which a project is tested, linted, formatted and built."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from mind_tui.clients import instruction_files
from mind_tui.domain.slips import Slip, Sort
from mind_tui.language.commands import Purpose
from mind_tui.language.programs import operands, task_of
from mind_tui.learning.pitfalls.sightings import (
    Disproof,
    Lesson,
    by_sessions,
    digest,
    is_repeatable,
    listed,
    sessions,
    sighting,
)
from mind_tui.learning.runs import COSMETIC, Result, Run, selectors
from mind_tui.links import way_out

ROUTINE = digest(Sort.ROUTINE, "")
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


def routine_runs(runs: Sequence[Run]) -> Iterator[Slip | Disproof]:
    """The last word on each command that covered the whole project."""
    ended = (Result.PASSED, Result.MISSING)
    whole = (r for r in runs if r.result in ended and r.step.purpose in _JOBS and _is_whole(r))
    for premise, run in {digest("routine", r.folder, r.head): r for r in whole}.items():
        words = [word for word in run.step.text.split() if not COSMETIC.fullmatch(word)]
        command = " ".join((*(("cd", run.folder, "&&") if run.folder else ()), *words))
        if run.result is Result.MISSING:
            yield Disproof(premise, run.event, f"`{command}` does not exist")
        else:
            yield sighting(Sort.ROUTINE, "", run.event, command, detail=_job(run), premise=premise)


def routine_lesson(slips: Sequence[Slip], is_known: Callable[[str], bool]) -> Lesson | None:
    """Nothing if the commands are mostly known already."""
    commands = [_as_usual(group) for group in by_sessions(slips, lambda slip: slip.premise)]
    jobs: dict[tuple[str, str], list[list[Slip]]] = {}
    for group in commands:
        if _RARE * sessions(group) >= sessions(commands[0]):
            folder = group[0].tried.rpartition(" && ")[0]
            jobs.setdefault((folder, group[0].detail), []).append(group)
    news = [job for job, ways in jobs.items() if not any(is_known(w[0].tried) for w in ways)]
    if 2 * len(news) <= len(jobs):
        return None
    clauses: list[str] = []
    cited: list[Slip] = []
    for job in sorted(news, key=lambda job: (job[0], _ORDER.index(job[1]))):
        first, *others = jobs[job]
        # Tasks of one runner do different things; another program is only another way.
        runner = first[0].tried.split()[:-1]
        others = [way for way in others if runner and way[0].tried.split()[:-1] == runner]
        ways = [first, *[way for way in others if sessions(way) >= HABIT][:2]]
        clause = f"{job[1]} with {listed((way[0].tried for way in ways), 'or')}"
        if len("; ".join((*clauses, clause))) <= _LONGEST:
            clauses.append(clause)
            cited += [slip for way in ways for slip in way]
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


def _as_usual(group: list[Slip]) -> list[Slip]:
    """With the commonest spelling first."""
    return [slip for same in by_sessions(group, lambda slip: slip.tried) for slip in same]


def _job(run: Run) -> str:
    # `check` and `verify` name no one job: some test, some lint, most do both.
    general = re.search(r"[ /](?:checks?|verify|validate|ci)(?:\.\w+)?$", f" {run.step.key}")
    linter = run.step.program in ("ruff", "biome", "cargo")
    return _CHECKS if general and not linter else _JOBS[run.step.purpose]


def _is_whole(run: Run) -> bool:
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
