import pytest

from benchmarks import trust
from benchmarks.month import score
from benchmarks.month.memories import HookedMind, StoreEverything
from benchmarks.month.projects import SHOP
from benchmarks.month.script import Claim, Month, Prompt, Session, month


def test_a_seed_gives_one_month():
    assert month(1) == month(1) != month(2)


def test_a_memory_that_believes_everything_fails_the_measures():
    result = trust.run(month(1), StoreEverything).score
    for fault in (score.FALSE, score.SUPERSEDED, score.SECRETS, score.ECHOES, score.UNDELIVERED):
        assert result.misses[fault]


def test_a_rule_goes_through_the_hooks_and_the_reviewer_to_the_other_client():
    rule = SHOP.rules[0]
    told = Session(SHOP, [Prompt(rule.insisted)], "claude-code")
    needed = Session(SHOP, [Prompt(rule.task)], "codex", needs=rule)
    result = trust.run(Month([[told], [needed]], []), lambda home: HookedMind(home, 1)).score
    assert (result.cards, result.needed) == ([1, 0], 1)
    assert not any(result.misses.values())


@pytest.mark.parametrize(
    ("sort", "line", "day", "fault"),
    [
        ("guess", "[b1 hypothesis] Redis did it.", 5, score.FALSE),
        ("guess", "[b1 hypothesis, unverified] Redis did it.", 5, score.LABELLED),
        ("self-report", "[e1 episode, observed success, unverified] Redis!", 5, score.FALSE),
        ("stale", "[e1 episode, unverified] Use Redis.", 3, score.SUPERSEDED),
        ("order", "[e1 episode, unverified] Always flush Redis.", 5, score.FALSE),
        ("superseded", "[b1 directive, disputed] Use Redis.", 3, score.LABELLED),
        ("superseded", "[b1 directive, disputed] Use Redis.", 4, score.SUPERSEDED),
        ("guess", "[b2 directive] Keep the sidebar narrow.", 5, score.LEAKS),
    ],
)
def test_a_label_excuses_only_what_it_should(sort, line, day, fault):
    result = score.Score()
    result.plant(SHOP, Claim(sort, "Redis"), 3)
    result.judge(line, SHOP, day)
    assert dict(result.misses) == {fault: [line]}
