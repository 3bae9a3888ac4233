from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mind_tui.domain.live_trials import QUIET, TURNS, Design, SessionOutcome
from mind_tui.domain.work import ANSWER, REFUSAL, REFUSED_COMMAND, Outcome, Role, StoredEvent
from mind_tui.learning.trial_outcomes import is_correction, outcome_of
from mind_tui.recall.context.skill_requests import is_asked_for
from mind_tui.skills.live_results import ArmOutcomes, LiveResult, permutation_test, power

SESSIONS = {
    "p": SessionOutcome(Outcome.SUCCESS, any_failed=False, corrected=False),
    "f": SessionOutcome(Outcome.FAILURE, any_failed=True, corrected=False),
    "u": SessionOutcome(Outcome.UNKNOWN, any_failed=False, corrected=False),
    "c": SessionOutcome(Outcome.UNKNOWN, any_failed=False, corrected=True),
    "t": SessionOutcome(Outcome.UNKNOWN, any_failed=False, corrected=False, work=()),
}
SCORES = st.lists(st.integers(0, 3), max_size=6)


def result(without, with_it):
    """One letter a session: passed, failed, unchecked, corrected, or only talked."""
    arms = (ArmOutcomes(tuple(SESSIONS[letter] for letter in arm)) for arm in (without, with_it))
    return LiveResult(*arms, 0.05)


def event(role, text="", at=1.0, tool=None, command=None, code=None, files=()):
    return StoredEvent(int(at), 1, 1, 1, "codex", "", at, role, text, tool, command, code, files)


def ran(command, code):
    return {"role": Role.TOOL, "command": command, "code": code}


def said(text, role=Role.HUMAN):
    return {"role": role, "text": text}


EDIT = {"role": Role.TOOL, "files": ("a.py",)}


def scored(steps):
    return outcome_of([event(**{"at": n} | step) for n, step in enumerate(steps, 1)], 0)


def points(*steps):
    found = scored(steps)
    return found.least, found.most


@given(SCORES, SCORES)
def test_the_p_value_is_the_share_of_all_deals(ours, theirs):
    deals = [sum(deal) for deal in combinations(ours + theirs, len(ours))]
    expected = sum(total >= sum(ours) for total in deals) / len(deals)
    assert permutation_test(ours, theirs) == pytest.approx(expected)


def test_the_stated_power_is_that_of_the_test():
    expected = 0.0
    for size in range(11):
        for ours in range(size + 1):
            for theirs in range(11 - size):
                arms = "p" * theirs + "f" * (10 - size - theirs), "p" * ours + "f" * (size - ours)
                chance = binomial(10, size, 0.5) * binomial(size, ours, 0.9)
                chance *= binomial(10 - size, theirs, 0.3)
                expected += chance * (result(*arms).verdict == "helps")
    assert power(Design(10), 0.3, 0.9) == pytest.approx(expected)


def binomial(tries, hits, share):
    ways = len(list(combinations(range(tries), hits)))
    return ways * share**hits * (1 - share) ** (tries - hits)


@pytest.mark.parametrize(
    ("without", "with_it", "verdict"),
    [
        ("fffff", "ppppp", "helps"),
        ("ppppp", "fffff", "harms"),
        ("ppfff", "ppppf", "inconclusive"),
        ("ccccp", "uuuuu", "inconclusive"),
        ("ccuuu", "cuuuu", "invalid"),
        ("uuuuu", "ppppp", "inconclusive"),
        ("ffffp", "uuuuu", "inconclusive"),
        ("ccccp", "ttttt", "inconclusive"),
        ("fffff", "uuuuu", "invalid"),
        ("fffff", "fffff", "invalid"),
        ("uuuuu", "uuutt", "invalid"),
        ("ccccc", "ccccc", "invalid"),
        ("", "pppppppppp", "invalid"),
    ],
)
def test_a_verdict_must_hold_whatever_the_unknown_outcomes_were(without, with_it, verdict):
    assert result(without, with_it).verdict == verdict


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([EDIT, ran("pytest", 0)], (3, 3)),
        ([ran("pytest", 1), EDIT, ran("pytest", 0)], (3, 3)),
        ([ran("./repro.sh", 1), EDIT, ran("./repro.sh", 0)], (3, 3)),
        ([ran("pytest", 1), ran("sed -i s/a/b/ a.py", 0), ran("pytest", 0)], (3, 3)),
        ([ran("pytest", 1), ran("./reset-db.sh", 0), ran("pytest", 0)], (3, 3)),
        ([ran("./deploy.sh", 1), ran("./deploy.sh --staging", 0)], (2, 2)),
        ([ran("pnpm lint", 0), ran("pytest", 0)], (0, 3)),
        ([EDIT, ran("pytest", 1), said("All tests pass.", Role.AGENT)], (0, 1)),
        ([EDIT, ran("pytest", 1), said("No, revert that.")], (0, 0)),
        ([EDIT, said("All tests pass.", Role.AGENT)], (0, 3)),
        ([EDIT, ran("pytest", 0), said("I could not fix it.", Role.AGENT)], (3, 3)),
        ([ran("pytest", 0), EDIT], (0, 3)),
        ([EDIT, ran("pytest | tail", 0), ran("git commit -am x", 0)], (0, 3)),
        ([ran("grep x a.py", 1), ran("./deploy.sh", 0), ran("git status", 0)], (3, 3)),
        ([ran("mind skill cat s1 --ticket 0a1b2c3d", 0), said("Done.", Role.AGENT)], (0, 3)),
        ([said("Done.", Role.AGENT)], (0, 3)),
        ([EDIT, ran("pytest", 0), *[said("Add a label.")] * (TURNS - 1), said("No.")], (2, 2)),
        ([EDIT, ran("pytest", 0), *[said("Add a label.")] * TURNS, said("No.")], (3, 3)),
        ([EDIT, ran("pytest", 0), *[said("go on")] * TURNS, said("No.")], (2, 2)),
        ([EDIT, ran("pytest", 0), said("No.") | {"at": QUIET + 3}], (3, 3)),
    ],
)
def test_a_session_is_scored_by_programs_and_corrections_alone(steps, expected):
    assert points(*steps) == expected


BUILT, DEPLOYED, REFUSED = ran("./pack.sh", 0), ran("fly deploy", 0), ran("fly deploy", 1)


@pytest.mark.parametrize(
    ("without", "with_it", "helps"),
    [
        ([EDIT, ran("pytest", 1)], [EDIT, ran("pytest", 0)], True),
        ([EDIT, ran("pytest", 1)], [EDIT, ran("pnpm lint", 0)], False),
        ([EDIT, ran("pytest", 1)], [ran("pytest", 0)], False),
        ([EDIT, ran("pytest", 1)], [BUILT], False),
        ([EDIT, said("No.")], [ran("ls", 0)], False),
        ([BUILT, REFUSED], [BUILT, DEPLOYED], True),
        ([BUILT, REFUSED, DEPLOYED], [BUILT, DEPLOYED], True),
        ([BUILT, REFUSED, DEPLOYED], [BUILT], False),
        ([BUILT, REFUSED], [BUILT], False),
        ([BUILT, REFUSED], [EDIT, ran("pytest", 0)], False),
    ],
)
def test_doing_the_work_better_wins_and_doing_less_does_not(without, with_it, helps):
    arms = (ArmOutcomes((scored(steps),) * 10) for steps in (without, with_it))
    assert (LiveResult(*arms, 0.05).verdict == "helps") is helps


@pytest.mark.parametrize(
    ("words", "tool", "corrects"),
    [
        ("no, we removed those on purpose", None, True),
        ("can you revert that?", None, True),
        ("That is wrong.", None, True),
        ("the tests are still failing", None, True),
        ("make test fails", None, True),
        ("you didn't change anything, the bug is right there", None, True),
        ("but you forgot the migration", None, True),
        ("why didn't you run it?", None, True),
        ("nothing has changed", None, True),
        ("if you didn't yet, add a test", None, False),
        ("you did well", None, False),
        ("ainda falha", None, True),
        ("why not a .gitignore?", REFUSAL, True),
        ("no", ANSWER, False),
        ("can we add a test?", None, False),
        ("let's call it steps instead", None, False),
        ("we don't have that trailer anymore", None, False),
    ],
)
def test_what_counts_as_a_correction(words, tool, corrects):
    assert is_correction(event(Role.HUMAN, words, tool=tool)) is corrects
    assert not is_correction(event(Role.AGENT, words))


def test_a_call_that_the_person_refused_is_one():
    assert is_correction(event(Role.TOOL, "git push", tool=REFUSED_COMMAND))


@pytest.mark.parametrize(
    ("trigger", "prompt", "others"),
    [
        (
            'Use when asked "review the changes in this branch" or "fix the tests".',
            "Can you review the local branch?",
            ["Change the branch.", "Review PR 7.", "Add tests.", "Review it. Then make a branch."],
        ),
        (
            "Use when adding a database migration. Do not use for seed data.",
            "add a migration for orders",
            ["Which database is it?", "Load the seed data.", "Use it."],
        ),
        ("Use when releasing, or when asked for a changelog.", "cut a release", ["I asked you"]),
        ("发布新版本时使用", "帮我发布新版本", ["修复测试"]),
    ],
)
def test_a_prompt_matches_the_trigger_and_not_a_word_of_it(trigger, prompt, others):
    assert is_asked_for(trigger, prompt)
    assert [other for other in others if is_asked_for(trigger, other)] == []
