"""Runs every task in every arm, each in a fresh copy, graded by the task's own check."""

import random
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from mind_tui.domain.skills import Arm, RunEnding, Task, TrialRun, TrialSpec
from mind_tui.errors import MindError
from mind_tui.redaction import redact
from mind_tui.shell import processes
from mind_tui.skills.project_copies import REPOSITORY_VARIABLES, Base, Copies
from mind_tui.skills.results import worked
from mind_tui.skills.runners import SETTINGS_VARIABLE, spending, write_provider_settings

MAX_WORKERS = 32
GIVE_UP_AFTER = 3
"""When the runner times out or is missing in every arm of this many tasks, the rest are spared."""

Prepare = Callable[[Path, Task], str]
"""Readies a copy for one arm, after the task's setup, and returns the prompt."""

_CANNOT_RUN = (126, 127)
_REAPER = (sys.executable, "-I", "-S", str(Path(__file__).with_name("reaper.py")))


@dataclass(frozen=True, slots=True)
class TrialProgress:
    run: TrialRun
    done: int
    total: int
    """Runs of the runner. It falls when a task turns out to be unable to tell anything."""


@dataclass(frozen=True, slots=True)
class HarnessResult:
    runs: tuple[TrialRun, ...]
    complete: bool


class _Cancelled(Exception):
    pass


def schedule(spec: TrialSpec, arms: Sequence[Arm]) -> list[tuple[Task, list[Arm]]]:
    """Tasks are shuffled, and so are the arms of each: a model's bad hour then hits both alike."""
    dice = random.Random(spec.seed)
    tasks = dice.sample(spec.tasks, len(spec.tasks))
    return [(task, dice.sample(arms, len(arms))) for task in tasks]


class Harness:
    def __init__(
        self,
        spec: TrialSpec,
        arms: Mapping[Arm, Prepare],
        cancelled: Callable[[], bool] = lambda: False,
        workers: int = 1,
    ) -> None:
        if not 1 <= workers <= MAX_WORKERS:
            raise MindError(f"The number of workers must be from 1 to {MAX_WORKERS}.")
        self._workers = workers
        self._spec = spec
        self._arms = arms
        self._variables: dict[str, str] = {}
        self._stop = threading.Event()
        self._asked_to_stop = cancelled

    def _cancelled(self) -> bool:
        return self._stop.is_set() or self._asked_to_stop()

    def run(
        self, report: Callable[[TrialProgress], None], earlier: Sequence[TrialRun] = ()
    ) -> HarnessResult:
        """Run what `earlier` lacks. `report` is called on this thread, once for each new run."""
        with (
            tempfile.TemporaryDirectory(
                prefix="mind-trial-", ignore_cleanup_errors=True
            ) as scratch,
            ThreadPoolExecutor(self._workers) as pool,
        ):
            if SETTINGS_VARIABLE in self._spec.runner:
                settings = Path(scratch, "provider.json")
                write_provider_settings(Path(self._spec.root), settings)
                self._variables[SETTINGS_VARIABLE] = str(settings)
            copies = Copies(Path(self._spec.root), Path(scratch))
            try:
                return self._drive(copies, pool, self._usable(earlier, copies), report)
            finally:
                self._stop.set()

    def _usable(
        self, earlier: Sequence[TrialRun], copies: Copies
    ) -> dict[tuple[str, Arm], TrialRun]:
        """Half a pair is void if the working tree has changed since: its twin would differ."""
        runs = {(run.task, run.arm): run for run in earlier}
        for task in self._spec.tasks:
            own = [run for run in earlier if run.task == task.name]
            if own and any((task.name, arm) not in runs for arm in self._arms):
                for run in own:
                    if run.base != copies.base(task.commit).fingerprint:
                        del runs[task.name, run.arm]
        return runs

    def _drive(
        self,
        copies: Copies,
        pool: ThreadPoolExecutor,
        runs: dict[tuple[str, Arm], TrialRun],
        report: Callable[[TrialProgress], None],
    ) -> HarnessResult:
        order = schedule(self._spec, list(self._arms))
        running: dict[Future[TrialRun], tuple[str, Arm]] = {}
        while (wanted := _runs_left(order, runs)) and not self._should_give_up(order, runs):
            for task, arm in wanted:
                ready = arm is Arm.BEFORE or (task.name, Arm.BEFORE) in runs
                free = len(running) < self._workers and not self._cancelled()
                if ready and free and (task.name, arm) not in running.values():
                    running[pool.submit(self._attempt, copies, task, arm)] = (task.name, arm)
            if not running:
                return HarnessResult(tuple(runs.values()), complete=False)
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                key = running.pop(future)
                if not isinstance(future.exception(), _Cancelled):
                    runs[key] = future.result()
                    done = sum(arm is not Arm.BEFORE for _, arm in runs)
                    left = sum(arm is not Arm.BEFORE for _, arm in _runs_left(order, runs))
                    report(TrialProgress(runs[key], done, done + left))
        return HarnessResult(tuple(runs.values()), complete=True)

    def _should_give_up(
        self, order: list[tuple[Task, list[Arm]]], runs: Mapping[tuple[str, Arm], TrialRun]
    ) -> bool:
        tried = [run for run in runs.values() if run.arm is not Arm.BEFORE]
        stuck = {
            (r.task, r.arm) for r in tried if r.ending in (RunEnding.TIMED_OUT, RunEnding.MISSING)
        }
        tasks = sum(all((task.name, arm) in stuck for arm in arms) for task, arms in order)
        return tasks >= GIVE_UP_AFTER and not any(map(worked, tried))

    def _attempt(self, copies: Copies, task: Task, arm: Arm) -> TrialRun:
        base = copies.base(task.commit)
        with copies.fresh(base) as copy:
            return self._grade(copy, base, task, arm)

    def _grade(self, copy: Path, base: Base, task: Task, arm: Arm) -> TrialRun:
        log: list[str] = []

        def ended(
            passed: bool, ending: RunEnding, work: processes.Finished | None = None
        ) -> TrialRun:
            cost, tokens = spending(work.output) if work else (None, None)
            text, seconds = redact("\n".join(log)), work.seconds if work else 0.0
            return TrialRun(
                task.name, arm, passed, ending, seconds, text, base.fingerprint, cost, tokens
            )

        if task.setup and not self._shell("setup", task.setup, copy, log).passed:
            return ended(False, RunEnding.SETUP_FAILED)
        try:
            prompt = self._arms[Arm.WITHOUT if arm is Arm.BEFORE else arm](copy, task)
        except OSError as error:
            log.append(f"The copy could not be readied: {error}")
            return ended(False, RunEnding.SETUP_FAILED)
        if arm is Arm.BEFORE:  # in a copy of its own, because a check may leave files behind
            return ended(self._shell("check", task.check, copy, log).passed, RunEnding.FINISHED)
        work = self._shell("runner", self._spec.runner, copy, log, prompt)
        if work.ending is processes.ProcessEnd.TIMED_OUT:
            return ended(False, RunEnding.TIMED_OUT, work)
        missing = work.exit_code in (None, *_CANNOT_RUN)
        ending = (
            RunEnding.FINISHED
            if work.passed
            else RunEnding.MISSING
            if missing
            else RunEnding.FAILED
        )
        check = self._shell("check", task.check, copy, log)
        if work.passed and check.exit_code in _CANNOT_RUN:
            ending = RunEnding.CHECK_MISSING
        return ended(check.passed, ending, work)

    def _shell(
        self, role: str, command: str, copy: Path, log: list[str], stdin: str = ""
    ) -> processes.Finished:
        unset = " ".join(name for name in REPOSITORY_VARIABLES if name != "PWD")
        finished = processes.run(
            (*_REAPER, f"unset {unset}; {command}"),
            cwd=copy,
            timeout=self._spec.timeout,
            stdin=stdin,
            env={
                "MIND_ACTOR": "trial",
                # An empty store, or the MCP server would hand the control arm the skill.
                "MIND_HOME": f"{copy}.mind",
                "MIND_CAPTURE": "off",
                "MIND_INJECT": "off",
                "MIND_DAEMON": "off",
                "MIND_SEMANTIC": "off",
                "PWD": str(copy),
                **self._variables,
            },
            cancelled=self._cancelled,
        )
        if finished.ending is processes.ProcessEnd.CANCELLED:
            raise _Cancelled
        end = finished.ending if finished.exit_code is None else f"exit {finished.exit_code}"
        log += filter(None, (f"{role}$ {command}", finished.output.rstrip()))
        log.append(f"({end} after {finished.seconds:.1f} s)")
        return finished


def _runs_left(
    order: list[tuple[Task, list[Arm]]], runs: Mapping[tuple[str, Arm], TrialRun]
) -> list[tuple[Task, Arm]]:
    wanted = []
    for task, arms in order:
        before = runs.get((task.name, Arm.BEFORE))
        if not (before and (before.passed or before.ending is RunEnding.SETUP_FAILED)):
            wanted += [(task, arm) for arm in (Arm.BEFORE, *arms) if (task.name, arm) not in runs]
    return wanted
