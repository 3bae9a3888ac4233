import pytest

from mind_tui.domain.skills import Arm, RunEnding, Task, TrialRun, TrialVerdict
from mind_tui.skills.results import (
    LEVEL,
    PairOutcome,
    compare,
    sign_test,
    tasks_to_settle,
    win_interval,
)


def result(pattern, ending=RunEnding.FINISHED, held_out=True):
    """One letter a task: won, lost, tied on a pass, failed twice, or passing from the start."""
    tasks = [Task(str(n), "do it", "true", held_out=held_out) for n in range(len(pattern))]
    runs = []
    for task, letter in zip(tasks, pattern, strict=True):
        runs.append(TrialRun(task.name, Arm.BEFORE, letter == "p", RunEnding.FINISHED, 0, "", ""))
        if letter != "p":
            runs.append(TrialRun(task.name, Arm.WITH, letter in "wt", ending, 2, "", "", cost=0.25))
            runs.append(TrialRun(task.name, Arm.WITHOUT, letter in "lt", ending, 3, "", ""))
    return compare(tasks, runs)


@pytest.mark.parametrize(
    ("won", "lost", "p"),
    [(0, 0, 1), (2, 0, 0.5), (5, 0, 1 / 16), (6, 0, 1 / 32), (1, 8, 20 / 512), (3, 3, 1)],
)
def test_p_values_are_exact_and_two_sided(won, lost, p):
    assert sign_test(won, lost) == p


def test_the_interval_matches_its_closed_form():
    assert win_interval(6, 0) == pytest.approx((0.025 ** (1 / 6), 1))
    assert win_interval(0, 0) == (0, 1)


def test_the_interval_never_disagrees_with_the_test():
    for won in range(15):
        for lost in range(15):
            low, high = win_interval(won, lost)
            assert (low > 0.5 or high < 0.5) == (sign_test(won, lost) <= LEVEL)


def test_the_largest_trial_does_not_overflow():
    low, high = win_interval(250, 250)
    assert 0.45 < low < 0.5 < high < 0.55
    assert tasks_to_settle(250, 250) == 47


@pytest.mark.parametrize(
    ("pattern", "verdict"),
    [
        ("wwwwww", "helps"),
        ("wwwwwwtttttt", "helps"),
        ("wwwww", "inconclusive"),
        ("wwwwwwl", "inconclusive"),
        ("wwwwwp", "inconclusive"),
        ("tttttt", "inconclusive"),
        ("llllll", "harms"),
        ("ffffft", "inconclusive"),
        ("ffffff", "invalid"),
        ("fp", "invalid"),
        ("pp", "invalid"),
    ],
)
def test_six_wins_and_no_losses_is_the_smallest_helps(pattern, verdict):
    assert result(pattern).verdict == verdict


def test_two_of_two_against_none_says_how_many_more_tasks_could_settle_it():
    two = result("ww")
    assert two.verdict is TrialVerdict.INCONCLUSIVE
    assert (two.treated.score, two.control.score) == ("2/2", "0/2")
    assert "4 more tasks could settle it, if won." in two.notes


def test_a_task_that_already_passes_is_not_a_tie():
    mixed = result("wp")
    assert (mixed.won, mixed.tied, mixed.control.runs) == (1, 0, 1)
    assert mixed.pairs[1].outcome is PairOutcome.ALREADY_PASSES


@pytest.mark.parametrize("ending", [RunEnding.MISSING, RunEnding.TIMED_OUT, RunEnding.FAILED])
def test_a_runner_that_never_completes_is_invalid_not_no_effect(ending):
    broken = result("ffffff", ending)
    assert broken.verdict is TrialVerdict.INVALID
    assert ending.value in broken.summary


def test_cost_is_totalled_only_where_known():
    totals = result("wwl")
    assert (totals.treated.spent, totals.control.spent) == ("6.0 s, $0.75", "9.0 s")


def test_tasks_that_are_not_held_out_are_set_apart():
    assert "Held-out tasks alone: 0 won, 0 lost." in result("w", held_out=False).notes[-1]
