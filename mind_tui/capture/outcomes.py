"""How a task ended, and how that is known. A program's result outranks the client's word."""

from collections.abc import Sequence
from dataclasses import dataclass

from mind_tui.capture.reports import claimed_outcome, claims_tests_pass
from mind_tui.domain.work import Basis, Outcome, Role, StoredEvent
from mind_tui.language.commands import Purpose, Step, main_step, steps, trusted_exit_code

_OPENING = 300
_COULD_NOT_START = (126, 127)
_INTERRUPTED = (130, 143)
_PREPARATION = (Purpose.SHELL, Purpose.EDIT, Purpose.VCS, Purpose.INSTALL)
_PACKAGE_RUNNERS = ("npm", "pnpm", "yarn", "bun")


@dataclass(frozen=True, slots=True)
class Finding:
    outcome: Outcome
    basis: Basis
    proof: int | None
    report: str


@dataclass(frozen=True, slots=True)
class _Run:
    event: int
    line: str
    step: Step
    exit_code: int


def judge(events: Sequence[StoredEvent]) -> Finding:
    report = _report(events)
    # Deep in an answer to a question, "was created" is about the code, not about work done.
    answered_only = not any(event.files or event.command for event in events)
    opening_only = answered_only and not claims_tests_pass(report)
    claim = claimed_outcome(report[:_OPENING] if opening_only else report)
    failure, success = _evidence(events)
    if failure:
        basis = Basis.CONTRADICTED if claim is Outcome.SUCCESS else Basis.OBSERVED
        return Finding(Outcome.FAILURE, basis, failure.event, report)
    if success and claim is not Outcome.FAILURE:
        # A clean lint says nothing about the tests.
        beside_the_point = success.step.purpose in (Purpose.BUILD, Purpose.LINT)
        if not (beside_the_point and claims_tests_pass(report)):
            return Finding(Outcome.SUCCESS, Basis.OBSERVED, success.event, report)
    basis = Basis.NONE if claim is Outcome.UNKNOWN else Basis.SELF_REPORTED
    return Finding(claim, basis, None, report)


def _report(events: Sequence[StoredEvent]) -> str:
    """The last claim made since the work stopped, else the last words."""
    last_words = ""
    for event in reversed(events):
        if event.role is Role.AGENT:
            if claimed_outcome(event.text) is not Outcome.UNKNOWN:
                return event.text
            last_words = last_words or event.text
        elif event.files or (last_words and event.command):
            break
    return last_words


def _evidence(events: Sequence[StoredEvent]) -> tuple[_Run | None, _Run | None]:
    """Since the last edit: the latest failure that still stands, and the most telling pass."""
    failures: list[_Run] = []
    success: _Run | None = None
    failed_before: set[str] = set()
    for event in events:
        run = _run(event)
        if _changes_code(event):
            failures, success = [], None
        if run is None:
            continue
        if run.exit_code:
            failures = [other for other in failures if other.step.core != run.step.core] + [run]
            failed_before.add(run.step.key)
            continue
        failures = [failure for failure in failures if not _makes_good(run, failure)]
        repaired = run.step.purpose is Purpose.OTHER and run.step.key in failed_before
        if run.step.purpose is Purpose.TEST or repaired:
            success = run
        elif run.step.purpose.verifies:
            success = success or run
    return failures[-1] if failures else None, success


def _changes_code(event: StoredEvent) -> bool:
    if event.files:
        return True
    step = main_step(event.command) if event.command else None
    if step is None or step.purpose is not Purpose.EDIT or event.exit_code:
        return False
    # Tidying up with `rm` or `mkdir` neither repairs a failure nor spoils a pass.
    return step.program not in ("rm", "rmdir", "mkdir", "touch", "chmod")


def _run(event: StoredEvent) -> _Run | None:
    if not event.command or event.exit_code is None or event.exit_code in _INTERRUPTED:
        return None
    step, code = main_step(event.command), trusted_exit_code(event.command, event.exit_code)
    if step is None or code is None or step.purpose is Purpose.LOOK:
        return None
    return _Run(event.number, event.command, step, code)


def _makes_good(passed: _Run, failed: _Run) -> bool:
    """Whether a later pass answers a failure. A narrower run of the same tests does not."""
    before = failed.step
    if failed.exit_code in _COULD_NOT_START or before.purpose in _PREPARATION:
        return passed.step.purpose is before.purpose or passed.step.purpose.verifies
    return any(
        _task(step) == _task(before) and (_targets(step) <= _targets(before) or _is_whole(step))
        for step in steps(passed.line)
    )


def _task(step: Step) -> str:
    return step.key.partition(" ")[2] if step.program in _PACKAGE_RUNNERS else step.key


def _targets(step: Step) -> set[str]:
    named = {word for word in step.core[1:] if not word.startswith("-") and not word.isdigit()}
    return named - {"run", *step.key.split()} if step.purpose is Purpose.TEST else set()


def _is_whole(step: Step) -> bool:
    return _targets(step) <= {".", "./...", "tests", "tests/", "test", "test/"}
