"""What `mind skill trial` and `mind pilot` share: options, progress, stopping and results."""

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mind_tui.cli.terminal import emit, note

if TYPE_CHECKING:
    from mind_tui.domain.skills import TrialRun
    from mind_tui.skills.harness import TrialProgress
    from mind_tui.skills.results import ArmTotal, TrialResult

RUNNER_HELP = "claude-code, codex, or a shell command that reads the prompt on stdin."
Workers = Annotated[int, typer.Option(min=1, max=32, help="How many runs at a time.")]
TimeLimit = Annotated[float, typer.Option(help="Seconds for each setup, runner and check.")]
Seed = Annotated[int | None, typer.Option(help="Fix the shuffled order.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Start without asking.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show what would run.")]


@contextmanager
def until_interrupted() -> Iterator[Callable[[], bool]]:
    """A signal asks the harness to stop, so that it can end its runs and remove its copies."""
    asked = threading.Event()
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    heeded = [number for number in numbers if signal.getsignal(number) is not signal.SIG_IGN]
    before = {number: signal.signal(number, lambda *_: asked.set()) for number in heeded}
    try:
        yield asked.is_set
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def announce(
    outline: Sequence[str], tasks: Sequence[str], cautions: Sequence[str], dry: bool, as_json: bool
) -> bool:
    """Say what will run. False if that is all that was asked."""
    for line in (*outline, *(f"  {task}" for task in tasks), *(f"! {c}" for c in cautions)):
        note(line)
    if dry and as_json:
        emit({"plan": outline, "tasks": tasks, "cautions": cautions})
    return not dry


def show_progress(progress: "TrialProgress") -> None:
    from mind_tui.domain.skills import Arm, RunEnding
    from mind_tui.skills.display import mark

    run, counter = progress.run, f"[{progress.done}/{progress.total}]"
    if run.ending is RunEnding.SETUP_FAILED:
        note(f"{counter} {run.task}: its setup failed")
    elif run.arm is not Arm.BEFORE:
        note(f"{counter} {run.task}, {run.arm}: {mark(run)} ({run.seconds:.1f} s)")
    elif run.passed:
        note(f"{counter} {run.task}: skipped, its check passes already")


def result_json(result: "TrialResult") -> dict[str, Any]:
    return {
        "verdict": result.verdict,
        "summary": result.summary,
        "won": result.won,
        "lost": result.lost,
        "tied": result.tied,
        "p_value": result.p_value,
        "interval": [round(bound, 4) for bound in result.interval],
        "more_tasks": result.more_tasks,
        "without": _total_json(result.control),
        "with": _total_json(result.treated),
        "tasks": [
            {
                "name": pair.task.name,
                "outcome": pair.outcome,
                "held_out": pair.task.held_out,
                "without": pair.control and run_json(pair.control),
                "with": pair.treated and run_json(pair.treated),
            }
            for pair in result.pairs
        ],
        "notes": result.notes,
    }


def run_json(run: "TrialRun") -> dict[str, Any]:
    return {
        "passed": run.passed,
        "ending": run.ending,
        "seconds": round(run.seconds, 3),
        "cost": run.cost,
        "tokens": run.tokens,
    }


def _total_json(total: "ArmTotal") -> dict[str, Any]:
    return {
        "passed": total.passed,
        "runs": total.runs,
        "seconds": round(total.seconds, 3),
        "cost": total.cost,
        "tokens": total.tokens,
    }
