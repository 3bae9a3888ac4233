"""Commands that failed and, with no edit in between, worked in another form or after another."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from mind_tui.domain.pitfalls import Incident, IncidentKind
from mind_tui.learning.command_runs import (
    COSMETIC,
    CommandResult,
    StepRun,
    error_line,
    selectors,
)
from mind_tui.learning.pitfalls.incidents import (
    UNSURE,
    Disproof,
    Lesson,
    by_sessions,
    digest,
    is_advisable,
    is_repeatable,
    occurrence,
    quotable,
    sessions,
)
from mind_tui.shell.commands import Purpose
from mind_tui.shell.diagnostics import diagnostics
from mind_tui.shell.programs import task_of
from mind_tui.shell.runner_output import ran_no_tests

_SOON = 4
"""How many commands later the one that works may come."""
_FEW_LINES = 6
_PREPARES = (Purpose.INSTALL, Purpose.BUILD, Purpose.FORMAT, Purpose.OTHER)
_DID_NOTHING = re.compile(r"\bmatched no\b|\bno (?:\w+ ){1,2}(?:found|ran|to test)\b", re.I)
_PLACE = re.compile(r"^(?:E\s+|\[[\w:.-]+\] )?(?:\S+:\d+(?::\d+)?:?\s+)?(?:\w+ [^\s/]*+/\S*: )?")
_ABSOLUTE = re.compile(r"(?: (?:in|at|from))? ['\"]?/\S+")


def retries(runs: Sequence[StepRun]) -> Iterator[Incident | Disproof]:
    attempts = [_main(list(group)) for _, group in groupby(runs, lambda run: run.event.number)]
    for at, run in enumerate(attempts):
        if run.step.purpose is Purpose.EDIT or run.step.program == "git":
            continue
        if (error := _failure(run)) is None:
            if run.result is CommandResult.PASSED:
                yield Disproof(_premise(run), run.event, f"`{run.typed}` passed")
            continue
        incident = _corrected(run, error, attempts[at + 1 : at + 1 + _SOON])
        if incident and not diagnostics(run.event.text):  # a broken rule has a card of its own
            yield incident


def retry_lesson(incidents: Sequence[Incident]) -> Lesson | None:
    best = by_sessions(incidents, lambda incident: incident.detail)[0]
    sort, recurs = best[0].sort, sessions(best) >= 2
    tried, worked = _usual([s.tried for s in best]), _usual([s.worked for s in best])
    said = next((same[0].said for same in by_sessions(best, lambda incident: incident.said)), "")
    fails = f'fails with "{said}"' if said else "fails"
    if sort is IncidentKind.PREPARATION:
        text = f"When `{tried}` {fails}, run `{worked}` first."
    elif sort is IncidentKind.ADDITION:
        text = f"Run `{worked}`. Without `{best[0].detail}` it {fails}."
    else:
        text = f"Use `{worked}`, not `{tried}`. That {fails}."
    # Once is enough for the weak view where the set-up was at fault, as that does not go away.
    set_up = sort is IncidentKind.PREPARATION or re.match(r"[A-Z_]+=", best[0].detail)
    return Lesson(text, tuple(incidents), 1.0 if recurs else UNSURE) if recurs or set_up else None


def _main(runs: Sequence[StepRun]) -> StepRun:
    """The step of a line that its output is about."""
    return max(
        runs, key=lambda run: (run.result is CommandResult.MISSING, run.step.purpose.verifies)
    )


def _failure(run: StepRun) -> str | None:
    """What it said on failing, which may be nothing. None if it is not seen to have failed."""
    text = run.event.text
    span = run.span if run.result is CommandResult.MISSING else error_line(text)
    error = text[slice(*span)] if span else ""
    if run.result in (CommandResult.MISSING, CommandResult.FAILED):
        return error
    # With the exit code hidden, a command that complains and stops has not done its work.
    if run.result is CommandResult.UNKNOWN and text.count("\n") < _FEW_LINES:
        lines = (line for line in text.splitlines() if _DID_NOTHING.search(line))
        if complaint := error or next(lines, ""):
            return complaint
        if "FAIL" in text:
            return max(text.splitlines(), key=len)
    return None


def _corrected(failed: StepRun, error: str, later: Sequence[StepRun]) -> Incident | None:
    for at, run in enumerate(later):
        if run.edited != failed.edited:
            break
        if not _gets_further(run, error) or not (change := _change(failed, run, later[:at])):
            continue
        sort, about, detail = change
        worked = detail if sort is IncidentKind.PREPARATION else _shown(run)
        # A client that does as the output tells it has learned nothing, and may have been had.
        dictated = detail in failed.event.text
        if dictated or not (is_advisable(worked) and is_repeatable(_shown(failed))):
            return None
        return occurrence(
            sort,
            about,
            failed.event,
            _shown(failed),
            worked=worked,
            said=quotable(_ABSOLUTE.sub("", _PLACE.sub("", error))),
            detail=detail,
            premise="" if sort is IncidentKind.PREPARATION else _premise(failed),
        )
    return None


def _gets_further(run: StepRun, error: str) -> bool:
    if run.result is not CommandResult.UNKNOWN:
        return run.result is CommandResult.PASSED
    text = run.event.text
    return bool(error) and error not in text and _failure(run) is None and not ran_no_tests(text)


def _change(
    failed: StepRun, run: StepRun, between: Sequence[StepRun]
) -> tuple[IncidentKind, str, str] | None:
    """How the second run differs, if it does the same work: the sort, its subject, the remedy."""
    before, after = _options(failed), _options(run)
    added = " ".join(word for word in after if word not in before)
    dropped = " ".join(word for word in before if word not in after)
    same_work = _targets(failed) == _targets(run) and _narrowing(run) <= _narrowing(failed)
    head = f"{failed.folder} {failed.head}"
    if failed.step.key == run.step.key and same_work:
        if failed.folder and not run.folder:
            return None  # the shell may have been there already
        if (failed.head, failed.folder) != (run.head, run.folder):
            return IncidentKind.COMMAND, head, f"{run.folder} {run.head}".strip()
        if dropped:
            named = any(word.partition("=")[0] in failed.event.text for word in dropped.split())
            return (
                (IncidentKind.COMMAND, f"{head} {dropped}", f"{run.head} {added}…")
                if named
                else None
            )
        if added:
            return IncidentKind.ADDITION, f"{head} {added}", added
        steps = [one.typed for one in between if _prepares(one)]
        if run.result is CommandResult.PASSED and 0 < len(steps) <= 2:
            return IncidentKind.PREPARATION, f"{head} {' '.join(steps)}", " && ".join(steps)
    elif failed.step.key != run.step.key and _stands_in(run, failed, same_work):
        work = "" if failed.result is CommandResult.MISSING else " ".join(_targets(failed))
        return IncidentKind.COMMAND, f"{head} {work}", run.head
    return None


def _stands_in(run: StepRun, failed: StepRun, same_work: bool) -> bool:
    one, other = run.step, failed.step
    if other.core[1:] and one.core[1:] == other.core[1:] and one.purpose is other.purpose:
        return True  # `pnpm install` for `npm install`
    if failed.result is not CommandResult.MISSING:
        return same_work and bool(_targets(run)) and one.program == other.program
    if one.purpose is other.purpose is not Purpose.OTHER:
        return True
    tasks = task_of(one.core), task_of(other.core)
    return one.program == other.program and all(tasks) and tasks[1] in tasks[0]


def _narrowing(run: StepRun) -> set[str]:
    """`-o` picks tests for one program, and names the output file for many."""
    return set(selectors(run)) - {"-o"}


def _prepares(run: StepRun) -> bool:
    return run.result is CommandResult.PASSED and run.step.purpose in _PREPARES


def _words(run: StepRun) -> list[str]:
    """What follows the head, with `--flag value` as one word and no choice of single tests."""
    joined: list[str] = []
    for word in run.step.words[len(run.head.split()) :]:
        flag = joined[-1] if joined else ""
        takes_it = flag.startswith("-") and "=" not in flag and not COSMETIC.fullmatch(flag)
        if takes_it and not word.startswith("-") and (flag in selectors(run) or _is_value(word)):
            joined[-1] = f"{flag}={word}"
        else:
            joined.append(word)
    passing = (*selectors(run), "-timeout", "/dev/")
    return [word for word in joined if not (COSMETIC.fullmatch(word) or word.startswith(passing))]


def _is_value(word: str) -> bool:
    return "/" not in word and not word.startswith(".")


def _options(run: StepRun) -> list[str]:
    return [*run.settings, *(word for word in _words(run) if word.startswith("-"))]


def _targets(run: StepRun) -> list[str]:
    return [_plain(word) for word in _words(run) if not word.startswith("-")]


def _plain(path: str) -> str:
    return path.strip("./")


def _premise(run: StepRun) -> str:
    return digest("command", run.folder, run.head, *sorted(_options(run)), *_targets(run))


def _shown(run: StepRun) -> str:
    place = ("cd", run.folder, "&&") if run.folder else ()
    quoted = (f"'{word}'" if re.search(r"[\s|&;<>]", word) else word for word in _words(run))
    return " ".join((*place, *run.settings, run.head, *quoted))


def _usual(commands: Sequence[str]) -> str:
    """The command as most sessions ran it, with a gap for what differed each time."""

    def is_common(word: str) -> bool:
        return 2 * sum(_plain(word) in map(_plain, c.split()) for c in commands) > len(commands)

    typical = max(commands, key=lambda c: (sum(map(is_common, c.split())), -len(c)))
    kept = " ".join(word if is_common(word) else "…" for word in typical.split())
    return re.sub("…(?: …)+", "…", kept)
