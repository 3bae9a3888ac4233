import pytest

from benchmarks import live_trial as simulation
from benchmarks.live_trial import RATES, USELESS, helped, helped_by_one_test, mends, simulate


@pytest.mark.parametrize("skill", USELESS)
@pytest.mark.parametrize(("rate", "checked"), [("50%", 1.0), ("rising", 0.6), ("10%", 0.2)])
def test_a_useless_skill_is_called_helpful_at_most_one_time_in_twenty(skill, rate, checked):
    assert helped(simulate(USELESS[skill], RATES[rate], checked, 20, trials=500)) <= 0.05


@pytest.mark.parametrize(
    ("skill", "rate", "checked", "unknown_is_good"),
    [("only runs the tests", "90%", 0.2, False), ("only talks", "30%", 1.0, True)],
)
def test_one_value_for_unknown_outcomes_would_be_fooled(skill, rate, checked, unknown_is_good):
    found = simulate(USELESS[skill], RATES[rate], checked, 20, trials=200)
    assert helped_by_one_test(found, unknown_is_good) > 0.5 > 0.05 > helped(found)


def test_a_skill_that_helps_much_is_mostly_found():
    assert helped(simulate(mends(0.3, 0.9), RATES["30%"], 1.0, 20, trials=300)) > 0.6


def test_the_same_sessions_go_through_the_hooks():
    assert simulation.through_hooks(mends(0.1, 1.0), RATES["10%"], 1.0, seed=0) == "helps"
