"""Whether a command has passed since a session's last edit."""

import os
import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto

from mind_tui.beliefs.guards.matching import edited_by, matches_command, parts, within
from mind_tui.domain.work import ASIDES, REQUEST, Role, StoredEvent
from mind_tui.language import globs
from mind_tui.repository import locate
from mind_tui.shell.commands import Purpose, Step, results, steps
from mind_tui.shell.runner_output import ran_no_tests, shows_outcome

_TROUBLE = re.compile(r"(?<!\b0 )(?<!\bno )\b(?:errors?|fail\w*|panic|fatal)\b", re.IGNORECASE)
_FINDING = re.compile(r"\.[a-z]{1,5}:\d+:|\b[1-9]\d{0,5} (?:issues?|problems?)\b")
_MANY_TASKS = ("make", "gmake", "just", "task", "gradle", "gradlew", "mvn", "mvnw", "rake")
"""These take their options and tasks in any order: `make -j4 lint test`."""


class _Result(Enum):
    PASSED = auto()
    FAILED = auto()
    HIDDEN = auto()


_LACKS = {
    None: "has not run since the last edit",
    _Result.FAILED: "failed when it last ran",
    _Result.HIDDEN: "ran, but not so that its exit code showed",
}


def starts_turn(event: StoredEvent) -> bool:
    return event.tool == REQUEST or (event.role is Role.HUMAN and event.tool not in ASIDES)


def required(pattern: str) -> list[list[Step]]:
    """One of each group must have passed: `a || b && c` is a or b, and c."""
    groups: list[list[Step]] = [[]]
    for step in steps(parts(pattern)[0]):
        groups[-1] += [step] * (step.purpose is not Purpose.SHELL)
        if step.then != "||":
            groups.append([])
    return [group for group in groups if group]


def unverified(
    pattern: str, events: Sequence[StoredEvent], paths: Sequence[str], root: str
) -> str | None:
    """What is lacking, if anything: "`make test` has not run since the last edit".

    `events` are a session's, oldest first. With `paths`, only edits there count; nor do those
    to the pattern's exceptions, as in `make test !*.md`.
    """
    paths = (*paths, *(f"!{excepted}" for excepted in parts(pattern)[1:]))
    runs: list[tuple[Step, _Result]] = []
    for event in reversed(events):
        ran, edited = _since_edit(event, paths, root)
        runs += ran
        if edited:
            for group in required(pattern):
                ran_it = (
                    (wanted, run)
                    for step, run in runs
                    for wanted in group
                    if _is_run_of(step, wanted)
                )
                wanted, last = next(ran_it, (group[0], None))
                if last is not _Result.PASSED:
                    return f"`{' '.join(wanted.words)}` {_LACKS[last]}"
            break
    return None


def _since_edit(
    event: StoredEvent, paths: Sequence[str], root: str
) -> tuple[list[tuple[Step, _Result]], bool]:
    """The event's steps after its last edit, the latest first, and whether it made one."""
    inside = list(filter(None, (_in_repository(root, path) for path in _edits(event))))
    edited = bool(inside) and (not paths or globs.covers(paths, inside))
    runs: list[tuple[Step, _Result]] = []
    for step, run in reversed(list(_runs(event))):
        if edited and step.changes_code:
            break
        if not _is_another_repository(root, step.folder):
            runs.append((step, run))
    return runs, edited


def _in_repository(root: str, path: str) -> str | None:
    """From the top of the project, or of another of its worktrees."""
    if (inside := within(root, path)) or not os.path.isabs(path):
        return inside
    there = locate(os.path.dirname(path))
    is_worktree = there.common_dir and there.common_dir == locate(root).common_dir
    return within(there.root, path) if is_worktree else None


def _is_another_repository(root: str, folder: str) -> bool:
    if not folder.startswith(("/", "~", "../")) or within(root, f"{folder}/file"):
        return False
    there, here = locate(os.path.join(root, os.path.expanduser(folder))), locate(root)
    is_clone = there.remote is not None and there.remote == here.remote
    return there.common_dir not in (None, here.common_dir) and not is_clone


def _edits(event: StoredEvent) -> list[str]:
    """A log of a command's output is no edit, and nor is tidying up."""
    found = steps(event.command or "")
    logs = any(step.purpose.verifies for step in found)
    writes = any(step.changes_code and not (logs and step.program == "tee") for step in found)
    return edited_by(event.command, event.files) if writes else list(event.files)


def _runs(event: StoredEvent) -> Iterator[tuple[Step, _Result]]:
    found = results(event.command or "", event.exit_code, event.text)
    for (step, passed), (following, _) in zip(found, [*found[1:], *found[-1:]], strict=True):
        if passed is None and step.then == ";":
            passed = _echoed_pass(following, event.text)
        if passed is not None:
            yield step, _Result.PASSED if passed else _Result.FAILED
        elif not (step.purpose is Purpose.TEST and ran_no_tests(event.text)):
            yield step, _by_output(step, event)


def _echoed_pass(echo: Step, output: str) -> bool | None:
    """What `echo "exit=$?"` printed of the step before it."""
    before, code, after = " ".join(echo.words[1:]).partition("$?")
    if echo.program != "echo" or not code:
        return None
    lines = (line for line in output.splitlines() if line.startswith(before))
    codes = [line.removeprefix(before).removesuffix(after) for line in lines]
    return next((code == "0" for code in reversed(codes) if code.isdigit()), None)


def _by_output(step: Step, event: StoredEvent) -> _Result:
    """The exit code does not tell. If the client reported none, the doubt is Mind's own."""
    passed, is_test = shows_outcome(event.text), step.purpose is Purpose.TEST
    if is_test and passed is not None:
        return _Result.PASSED if passed else _Result.FAILED
    if event.exit_code or event.text.startswith("Command running in background"):
        return _Result.HIDDEN
    # Tests say that they passed. A linter or a compiler need only have no complaint.
    silence_will_do = not is_test or (event.exit_code is None and bool(event.text))
    complains = passed is False or _TROUBLE.search(event.text) or _FINDING.search(event.text)
    return _Result.PASSED if passed or (silence_will_do and not complains) else _Result.HIDDEN


def _is_run_of(step: Step, wanted: Step) -> bool:
    """`npm run test` is `npm test`, and `pytest` is `uv run pytest`; `pytest --help` is not."""
    if step.purpose is Purpose.LOOK and wanted.purpose is not Purpose.LOOK:
        return False
    if step.program == wanted.program in _MANY_TASKS and {*wanted.core[1:]} <= {*step.core[1:]}:
        return True
    return matches_command(" ".join(_plain(wanted)), " ".join(_plain(step)))


def _plain(step: Step) -> Sequence[str]:
    words = step.core
    return (words[0], *words[2:]) if words[1:2] == ("run",) and words[2:] else words
