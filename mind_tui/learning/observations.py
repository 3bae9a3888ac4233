"""What an episode's commands show about a project: how it is verified, and what fixed a failure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mind_tui.language import commands
from mind_tui.language.commands import Purpose
from mind_tui.language.programs import operands, task_of
from mind_tui.learning.runs import Result, Run, error_line

MAX_COMMAND = 120

_DOES = {
    Purpose.TEST: "runs the tests",
    Purpose.BUILD: "builds the code",
    Purpose.LINT: "lints the code",
}
_EVERYTHING = frozenset({".", "./", "./...", "...", "test", "tests", "spec", "src", "check", "run"})
_SELECTS = re.compile(r"-(?:run|k|m|t|g|p|o|Dtest|-grep|-filter|-lf|-tests?|-package|-only)(?:=|$)")
_ONLY_COSMETIC = re.compile(
    r"-(?:[vqsx]+|-verbose|-quiet|-silent|-no-colou?r|-no-header|-nocapture|count=1|-tb=\w+|-)"
)
_SET_UP_FILE = re.compile(
    r"(?:\.(?:toml|ya?ml|ini|cfg|conf|mod|gradle)|\.config\.\w+|(?:Make|Docker|Just|Gem)file"
    r"|(?:^|/)(?:\.[\w.-]+|package\.json|tsconfig[\w.]*json|requirements[\w-]*\.txt|pom\.xml))$"
)
_PLACE = re.compile(r"^(?:E\s+|\[[\w:.-]+\] )?(?:\S+:\d+(?::\d+)?:?\s+)?")


@dataclass(frozen=True, slots=True)
class Observation:
    subject: str
    """The same for every sighting of one thing, however its card is later reworded."""
    text: str
    runs: tuple[Run, ...]
    routine: bool
    """Seen once, it is not worth a decision."""
    family: str = ""
    """Observations of one family answer the same question; the first is never routine."""


def ways_to_verify(runs: Sequence[Run]) -> list[Observation]:
    """The commands that tested, built or linted the whole project, and passed."""
    found: dict[str, Observation] = {}
    for run in runs:
        if run.result is not Result.PASSED or not run.step.purpose.verifies or not _is_whole(run):
            continue
        words = [word for word in run.step.text.split() if not _ONLY_COSMETIC.fullmatch(word)]
        where = f"in {run.folder}/" if run.folder else "of this project"
        # `check` and `verify` name no one job: some test, some lint, most do both.
        general = re.search(r"[ /](?:checks?|verify|validate|ci)(?:\.\w+)?$", f" {run.step.key}")
        linter = run.step.program in ("ruff", "biome", "cargo")
        does = "runs the checks" if general and not linter else _DOES[run.step.purpose]
        text = f"`{' '.join(words)}` {does} {where}."
        family = f"{run.step.purpose} {run.folder}:"
        subject = family + run.step.key
        found.setdefault(subject, Observation(subject, text, (run,), True, family))
    return list(found.values())


def fixes(runs: Sequence[Run]) -> list[Observation]:
    """Each failure that a later run of the same command no longer had, with what changed."""
    found: dict[str, Observation] = {}
    for failed, between, passed in _recoveries(runs):
        span = failed.span if failed.result is Result.MISSING else error_line(failed.event.text)
        error = _PLACE.sub("", failed.event.text[slice(*span)]) if span else ""
        error = re.sub(r"\s+", " ", error).replace('"', "'")
        error = error if len(error) <= 110 else error[:109] + "…"
        fails = f"`{failed.command}` fails" + (f' with "{error}"' if error else "")
        files = list(dict.fromkeys(passed.edited[len(failed.edited) :]))
        remedies = [run.command for run in between if _could_remedy(run)]
        if not files and not remedies and _differs_in_set_up(failed, passed):
            text, routine = f"{fails}; `{passed.command}` passes.", False
            change = passed.command
        elif not files and 0 < len(remedies) <= 2:
            change = " && ".join(remedies)
            text, routine = f"When {fails}, run `{change}` first.", False
        elif error and 0 < len(files) <= 3 and not _points_at(failed, files):
            change = ", ".join(files)
            text = f'When `{_head(failed)}` failed with "{error}", the fix was in {change}.'
            routine = not all(map(_SET_UP_FILE.search, files))
        else:
            continue
        subject = f"fix {passed.step.key} {re.sub(r'[0-9]+', '0', error)} {change}"
        found.setdefault(subject, Observation(subject, text, (passed, failed), routine))
    lessons = [fix for fix in found.values() if not fix.routine]
    return lessons[:3] or list(found.values())[:1]


def _recoveries(runs: Sequence[Run]) -> Iterator[tuple[Run, Sequence[Run], Run]]:
    failing: dict[tuple[str, ...], int] = {}
    for at, run in enumerate(runs):
        if run.step.purpose in (Purpose.EDIT, Purpose.VCS) or not _is_quotable(run):
            continue
        # With other operands it is other work: one test passing does not fix the suite.
        work = (run.folder, run.step.key, *operands(run.step.core), *_selectors(run))
        if run.result in (Result.FAILED, Result.MISSING):
            failing[work] = at
        elif run.result is Result.PASSED and (before := failing.pop(work, None)) is not None:
            yield runs[before], runs[before + 1 : at], run


def _points_at(failed: Run, files: Sequence[str]) -> bool:
    """Whether the output named the place itself, as compilers and linters do: no lesson there."""
    return any(not file or f"{file.rpartition('/')[2]}:" in failed.event.text for file in files)


def _head(run: Run) -> str:
    """The command without the arguments of this one run."""
    words, last = run.step.words, run.step.key.rpartition(" ")[2]
    ends = (at for at, word in enumerate(words, 1) if word.endswith(last))
    return " ".join(words[: next(ends, len(words))])


def _selectors(run: Run) -> list[str]:
    narrows = re.compile(
        r"--?(?:ignore|deselect|exclude|skip|no-verify|passWithNoTests|DskipTests)"
    )
    return [word for word in run.step.core if _SELECTS.match(word) or narrows.match(word)]


def _differs_in_set_up(failed: Run, passed: Run) -> bool:
    def set_up(run: Run) -> set[str]:
        words = (*run.step.env, *run.step.words)
        return {word for word in words if not _ONLY_COSMETIC.fullmatch(word)}

    return bool(set_up(passed) - set_up(failed))


def _could_remedy(run: Run) -> bool:
    return (
        run.result is Result.PASSED
        and run.step.purpose in (Purpose.INSTALL, Purpose.BUILD, Purpose.FORMAT, Purpose.OTHER)
        and _is_quotable(run)
        and not commands.is_destructive(run.step.text)
        and run.step.program not in ("curl", "wget", "sh", "bash", "eval")
    )


def _is_quotable(run: Run) -> bool:
    command = run.command
    scratch = re.search(r"[\n`]|/tmp/|/dev/stdin|\[redacted| -[ce] '", command)
    return len(command) <= MAX_COMMAND and not scratch


def _is_whole(run: Run) -> bool:
    step = run.step
    named = {task_of(step.core), *step.key.split()}
    rest = {word.rstrip("/").removeprefix("./") for word in operands(step.core)} - named
    return (
        _is_quotable(run)
        and not step.env
        and rest <= _EVERYTHING
        and not _selectors(run)
        and not step.words[0].startswith(("/", "~"))
    )
