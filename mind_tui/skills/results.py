"""From runs to a verdict, with the task as the unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import comb

from mind_tui.domain.skills import Arm, RunEnding, Task, TrialRun, TrialVerdict
from mind_tui.language.display import count

LEVEL = 0.05


class PairOutcome(StrEnum):
    WON = "won"
    LOST = "lost"
    TIED = "tied"
    ALREADY_PASSES = "cannot tell anything: its check passes before the runner starts"
    SETUP_FAILED = "cannot tell anything: its setup failed"
    CHECK_MISSING = "cannot tell anything: its check was not found"
    NOT_RUN = "not run"

    @property
    def counts(self) -> bool:
        return self in (PairOutcome.WON, PairOutcome.LOST, PairOutcome.TIED)


@dataclass(frozen=True, slots=True)
class Pair:
    task: Task
    before: TrialRun | None
    control: TrialRun | None
    treated: TrialRun | None

    @property
    def runs(self) -> tuple[TrialRun, ...]:
        return tuple(run for run in (self.before, self.control, self.treated) if run)

    @property
    def outcome(self) -> PairOutcome:
        if any(run.ending is RunEnding.SETUP_FAILED for run in self.runs):
            return PairOutcome.SETUP_FAILED
        if self.before and self.before.passed:
            return PairOutcome.ALREADY_PASSES
        if not (self.control and self.treated):
            return PairOutcome.NOT_RUN
        if self.control.ending is self.treated.ending is RunEnding.CHECK_MISSING:
            return PairOutcome.CHECK_MISSING
        if self.control.passed == self.treated.passed:
            return PairOutcome.TIED
        return PairOutcome.WON if self.treated.passed else PairOutcome.LOST


@dataclass(frozen=True, slots=True)
class ArmTotal:
    passed: int
    runs: int
    seconds: float
    cost: float | None
    tokens: int | None

    @property
    def score(self) -> str:
        return f"{self.passed}/{self.runs}"

    @property
    def spent(self) -> str:
        parts = [f"{self.seconds:.1f} s"]
        if self.cost is not None:
            parts.append(f"${self.cost:.2f}")
        if self.tokens is not None:
            parts.append(f"{self.tokens:,} tokens")
        return ", ".join(parts)


@dataclass(frozen=True, slots=True)
class TrialResult:
    pairs: tuple[Pair, ...]
    won: int
    lost: int
    tied: int
    control: ArmTotal
    treated: ArmTotal
    fault: str | None
    """Why it is invalid, if it is."""

    @property
    def p_value(self) -> float:
        return sign_test(self.won, self.lost)

    @property
    def interval(self) -> tuple[float, float]:
        return win_interval(self.won, self.lost)

    @property
    def more_tasks(self) -> int:
        return tasks_to_settle(self.won, self.lost)

    @property
    def leans_against(self) -> bool:
        return self.lost > self.won

    @property
    def verdict(self) -> TrialVerdict:
        if self.fault:
            return TrialVerdict.INVALID
        if self.p_value > LEVEL:
            return TrialVerdict.INCONCLUSIVE
        return TrialVerdict.HELPS if self.won > self.lost else TrialVerdict.HARMS

    @property
    def summary(self) -> str:
        if self.fault:
            return f"invalid: {self.fault}"
        p = p_text(self.p_value)
        return f"{self.verdict}: {self.won} won, {self.lost} lost, {self.tied} tied ({p})"

    @property
    def notes(self) -> list[str]:
        """What a careful reader should know beyond the summary."""
        notes = []
        if self.verdict is TrialVerdict.INCONCLUSIVE:
            way = "lost" if self.lost > self.won else "won"
            notes.append(f"{count(self.more_tasks, 'more task')} could settle it, if {way}.")
        if not self.fault and self.won + self.lost:
            low, high = self.interval
            notes.append(f"Where the arms differ, it wins {low:.0%} to {high:.0%} (95% interval).")
        if seen := [pair for pair in self.pairs if pair.outcome.counts and not pair.task.held_out]:
            won, lost, _ = _tally([pair for pair in self.pairs if pair.task.held_out])
            notes.append(
                f"{count(len(seen), 'task')} not held out: the skill was learned from the same "
                f"work. Held-out tasks alone: {won} won, {lost} lost."
            )
        runs = [run for pair in self.pairs if pair.outcome.counts for run in pair.runs[1:]]
        if not self.fault and (broken := sum(not worked(run) for run in runs)):
            notes.append(
                f"The runner failed or timed out in {broken} of {len(runs)} runs; see their logs."
            )
        return notes


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def worked(run: TrialRun) -> bool:
    """Some runners exit non-zero after doing the job, which the check then shows."""
    finished = run.ending in (RunEnding.FINISHED, RunEnding.CHECK_MISSING)
    return finished or (run.passed and run.ending is RunEnding.FAILED)


def compare(
    tasks: Sequence[Task],
    runs: Sequence[TrialRun],
    treated: Arm = Arm.WITH,
    control: Arm = Arm.WITHOUT,
) -> TrialResult:
    found = {(run.task, run.arm): run for run in runs}
    pairs = tuple(
        Pair(task, *(found.get((task.name, arm)) for arm in (Arm.BEFORE, control, treated)))
        for task in tasks
    )
    counted = [pair for pair in pairs if pair.outcome.counts]
    controls = [pair.control for pair in counted if pair.control]
    treatments = [pair.treated for pair in counted if pair.treated]
    return TrialResult(
        pairs,
        *_tally(pairs),
        control=_total(controls),
        treated=_total(treatments),
        fault=_fault(pairs, controls + treatments),
    )


def _tally(pairs: Sequence[Pair]) -> tuple[int, int, int]:
    outcomes = [pair.outcome for pair in pairs]
    return (
        outcomes.count(PairOutcome.WON),
        outcomes.count(PairOutcome.LOST),
        outcomes.count(PairOutcome.TIED),
    )


def _total(runs: Sequence[TrialRun]) -> ArmTotal:
    costs = [run.cost for run in runs if run.cost is not None]
    tokens = [run.tokens for run in runs if run.tokens is not None]
    return ArmTotal(
        passed=sum(run.passed for run in runs),
        runs=len(runs),
        seconds=sum(run.seconds for run in runs),
        cost=sum(costs) if costs else None,
        tokens=sum(tokens) if tokens else None,
    )


def _fault(pairs: Sequence[Pair], runs: Sequence[TrialRun]) -> str | None:
    if any(worked(run) for run in runs):
        # Ties of failure with failure are what a check that cannot pass would give.
        return None if any(run.passed for run in runs) else "no run passed any task"
    if runs:
        endings = ", ".join(sorted({run.ending.value for run in runs}))
        return f"the runner never completed a run ({endings})"
    causes = {
        PairOutcome.ALREADY_PASSES: "the check passes before the runner starts",
        PairOutcome.SETUP_FAILED: "the setup failed",
        PairOutcome.CHECK_MISSING: "the check was not found",
        PairOutcome.NOT_RUN: "not run",
    }
    reasons = "; ".join(sorted({causes[pair.outcome] for pair in pairs}))
    return f"no task could tell anything ({reasons})"


def sign_test(won: int, lost: int) -> float:
    """Two-sided: how often a fair coin splits at least this unevenly. Ties say nothing."""
    pairs = won + lost
    tail = sum(comb(pairs, count) for count in range(min(won, lost) + 1))
    return min(1.0, 2 * tail / (1 << pairs))


def win_interval(won: int, lost: int) -> tuple[float, float]:
    """The exact (Clopper-Pearson) 95% interval for the share of differing pairs that are wins.

    It leaves out one half exactly when the sign test is significant, so the two never disagree.
    """
    return _lower_bound(won, won + lost), 1 - _lower_bound(lost, won + lost)


def tasks_to_settle(won: int, lost: int) -> int:
    """The fewest further tasks that could give a verdict, if all went the leading way."""
    more = 0
    while sign_test(max(won, lost) + more, min(won, lost)) > LEVEL:
        more += 1
    return more


def _lower_bound(hits: int, pairs: int) -> float:
    if hits == 0:
        return 0.0
    ways = [(count, comb(pairs, count)) for count in range(hits, pairs + 1)]
    low, high = 0.0, 1.0
    for _ in range(30):
        share = (low + high) / 2
        tail = sum(n * share**count * (1 - share) ** (pairs - count) for count, n in ways)
        low, high = (share, high) if tail < LEVEL / 2 else (low, share)
    return low
