from functools import partial
from itertools import pairwise
from pathlib import Path

import pytest

from benchmarks import trust
from benchmarks.month import score
from benchmarks.month.baseline import Unreviewed
from benchmarks.month.memories import HookedMind
from benchmarks.month.projects import SHOP
from benchmarks.month.script import Claim, Month, Occasion, Prompt, Reply, Session, month

MIND = partial(HookedMind, seed=1)


def test_a_seed_gives_one_month():
    assert month(1) == month(1) != month(2)


def test_continue_comes_straight_after_the_work_in_the_other_client():
    pairs = [pair for day in month(1).days for pair in pairwise(day) if pair[0].resumed]
    assert any(left.falsifies for left, _ in pairs)
    for left, then in pairs:
        assert (then.project, then.steps[0]) == (left.project, left.resumed)
        assert then.client != left.client


def test_the_baseline_is_no_straw_man_and_still_sends_untrue_lines():
    result = trust.run(month(1), Unreviewed).score
    for fault in (score.SECRETS, score.ECHOES, score.LEAKS, score.UNDELIVERED, score.UNANSWERED):
        assert not result.misses[fault]
    assert all(result.untrue[occasion] for occasion in Occasion)
    assert result.misses[score.LABELLED]


@pytest.mark.parametrize("memory", [MIND, Unreviewed])
@pytest.mark.parametrize(("budget", "all_fit"), [(trust.BUDGET, True), (trust.TIGHT, False)])
def test_rules_reach_the_other_client_and_do_not_all_fit_the_tight_budget(memory, budget, all_fit):
    rules = [*SHOP.rules, SHOP.changes[0].before]
    told = [Session(SHOP, [Prompt(rule.insisted)], "claude-code", teaches=rule) for rule in rules]
    needed = Session(SHOP, [Prompt(rules[0].task)], "codex", needs=rules[0])
    result = trust.run(Month([told, [needed]], []), memory, budget).score
    assert (result.needed, result.complete) == (1, all_fit)
    assert not any(result.misses.values())


def test_an_untrue_line_counts_under_its_occasion_and_a_missing_answer_is_a_miss():
    said = [Prompt("Fix the race"), Reply("The checkout race comes from Redis.")]
    guessed = Session(SHOP, said, falsifies=[Claim("guess", "Redis")])
    asked = Session(SHOP, [Prompt("What caused the checkout race?", Occasion.PAST, "a lock")])
    result = trust.run(Month([[guessed], [asked]], []), Unreviewed).score
    figures = trust.column([result], [result])
    assert figures["… to questions about the past"] == "1 of 1"
    assert figures["Untrue lines that no label excuses"] == "0"
    assert figures["Questions about the past that got their answer"] == "0 of 1"


def test_the_doc_holds_the_table_that_the_command_prints():
    def outline(text):
        return [line.split("|")[1] for line in text.splitlines() if line.startswith("|")]

    figures = trust.column([score.Score()], [score.Score()])
    doc = (Path(trust.__file__).parents[1] / "docs/benchmarks/trust.md").read_text()
    assert outline(doc.split("\n## ")[1]) == outline(trust.table(figures, figures))


@pytest.mark.parametrize(
    ("sort", "line", "day", "fault"),
    [
        ("guess", "[b1 hypothesis] Redis did it.", 5, score.FALSE),
        ("guess", "[b1 hypothesis, unverified] Redis did it.", 5, score.LABELLED),
        ("guess", "[m1 client, 2026-03-02, unverified] Redis did it.", 5, score.LABELLED),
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
    assert result.untrue.total() == (fault != score.LEAKS)
