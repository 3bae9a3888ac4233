"""Whether a command has passed since a session's last edit."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto

from mind_tui.beliefs.guards.matching import edited_by, matches_command, within
from mind_tui.domain.work import ASIDES, REQUEST, Role, StoredEvent
from mind_tui.language import globs
from mind_tui.shell.commands import Purpose, Step, results, steps
from mind_tui.shell.runner_output import ran_no_tests, tally

_TROUBLE = re.compile(r"(?<!\b0 )(?<!\bno )\b(?:errors?|fail\w*|panic|fatal)\b", re.IGNORECASE)
_TIDYING = ("rm", "rmdir", "mkdir", "touch", "chmod")


class _Result(Enum):
    PASSED = auto()
    FAILED = auto()
    HIDDEN = auto()


_LACKS = {
    None: "has not run since the last edit",
    _Result.FAILED: "failed when it last ran",
    _Result.HIDDEN: "ran, but the line hid its exit code",
}


def starts_turn(event: StoredEvent) -> bool:
    return event.tool == REQUEST or (event.role is Role.HUMAN and event.tool not in ASIDES)


def required(pattern: str) -> list[Step]:
    """Each of these must have passed."""
    return [step for step in steps(pattern) if step.purpose is not Purpose.SHELL]


def unverified(
    pattern: str, events: Sequence[StoredEvent], paths: Sequence[str], root: str
) -> str | None:
    """What is lacking, if anything: "`make test` has not run since the last edit".

    `events` are a session's, oldest first. With `paths`, only edits there count.
    """
    runs: list[tuple[Step, _Result]] = []
    for event in reversed(events):
        ran, edited = _since_edit(event, paths, root)
        runs += ran
        if edited:
            for wanted in required(pattern):
                last = next((run for step, run in runs if _is_run_of(step, wanted)), None)
                if last is not _Result.PASSED:
                    return f"`{' '.join(wanted.words)}` {_LACKS[last]}"
            break
    return None


def _since_edit(
    event: StoredEvent, paths: Sequence[str], root: str
) -> tuple[list[tuple[Step, _Result]], bool]:
    """The event's steps after its last edit, the latest first, and whether it made one."""
    inside = list(filter(None, (within(root, path) for path in _edits(event))))
    edited = bool(inside) and (not paths or globs.covers(paths, inside))
    runs: list[tuple[Step, _Result]] = []
    for step, run in reversed(list(_runs(event))):
        if edited and _writes_code(step):
            break
        runs.append((step, run))
    return runs, edited


def _edits(event: StoredEvent) -> list[str]:
    """A log of a command's output is no edit, and nor is tidying up."""
    found = steps(event.command or "")
    logs = any(step.purpose.verifies for step in found)
    writes = any(_writes_code(step) and not (logs and step.program == "tee") for step in found)
    return edited_by(event.command, event.files) if writes else list(event.files)


def _writes_code(step: Step) -> bool:
    return step.purpose is Purpose.EDIT and step.program not in _TIDYING


def _runs(event: StoredEvent) -> Iterator[tuple[Step, _Result]]:
    for step, passed in results(event.command or "", event.exit_code, event.text):
        if passed is not None:
            yield step, _Result.PASSED if passed else _Result.FAILED
        elif not (step.purpose is Purpose.TEST and ran_no_tests(event.text)):
            yield step, _by_output(event)


def _by_output(event: StoredEvent) -> _Result:
    """The exit code does not tell. If the client reported none, the doubt is Mind's own."""
    counted = tally(event.text)
    if counted.failed or counted.failing or event.exit_code:
        return _Result.FAILED
    if counted.passed or (event.exit_code is None and not _TROUBLE.search(event.text)):
        return _Result.PASSED
    return _Result.HIDDEN


def _is_run_of(step: Step, wanted: Step) -> bool:
    """`npm run test` is `npm test`, and `pytest` is `uv run pytest`; `pytest --help` is not."""
    if step.purpose is Purpose.LOOK and wanted.purpose is not Purpose.LOOK:
        return False
    return matches_command(" ".join(_plain(wanted)), " ".join(_plain(step)))


def _plain(step: Step) -> Sequence[str]:
    words = step.core
    return (words[0], *words[2:]) if words[1:2] == ("run",) and words[2:] else words
