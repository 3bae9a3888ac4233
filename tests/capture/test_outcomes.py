import pytest

from mind_tui.domain.work import Event, Role
from mind_tui.store.episodes import Episodes

NONE_RAN = "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 12 filtered out"
RED = ("pytest", 1, "1 failed, 3 passed")


@pytest.fixture
def task(mind):
    """task(request, *commands, report): the episode of an edit followed by those commands."""

    def record(request, *commands, report):
        events = [
            {"role": Role.HUMAN, "text": request},
            {"role": Role.TOOL, "text": "", "files": ("tax.rs",)},
            *({"role": Role.TOOL, "command": c, "exit_code": n, "text": t} for c, n, t in commands),
            {"role": Role.AGENT, "text": report},
        ]
        mind.capture.record(
            Event("codex", "s", str(at), at, cwd="/gone/shop", **event)
            for at, event in enumerate(events)
        )
        (episode,) = Episodes(mind.store).of_session(1)
        return episode

    return record


def verdict(episode):
    return f"{episode.basis} {episode.outcome}"


def test_a_pass_with_no_test_run_is_no_proof_and_keeps_no_exit_code(task):
    episode = task("Fix it.", ("cargo test tax_parsr", 0, NONE_RAN), report="All tests pass.")
    assert (verdict(episode), episode.proof) == ("self-reported success", None)
    assert [run.exit_code for run in episode.commands] == [None]


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ([RED, ("pytest", 0, "4 skipped in 0.1s")], "contradicted failure"),
        ([("mvn package", 0, "[INFO] No tests to run.")], "observed success"),
        ([("pytest -k typo", 5, "4 deselected in 0.1s")], "self-reported success"),
        ([("jest", 1, "Test Suites: 1 failed\nTests: 0 total")], "contradicted failure"),
        ([("git config core.excludesfile", 1, "")], "self-reported success"),
        ([("git config user.name Ann", 255, "")], "contradicted failure"),
        ([("gh api repos/a/b/pulls/1/comments", 1, "")], "self-reported success"),
        ([("gh api -X POST repos/a/b/pulls", 1, "")], "contradicted failure"),
        ([("gh pr view", 1, "no pull requests found")], "self-reported success"),
        ([("make && grep -r TODO dist", 1, "cc -o a a.c")], "self-reported success"),
        ([("make && grep -r TODO dist", 2, "a.c:1: error: x")], "contradicted failure"),
        ([("ls; ./deploy.sh", 1, "")], "contradicted failure"),
        ([("timeout 5 npm run dev", 124, "ready on :3000")], "self-reported success"),
        ([("timeout 60 pytest", 124, "...")], "contradicted failure"),
    ],
)
def test_an_exit_code_counts_only_when_it_judges_the_work(task, commands, expected):
    assert verdict(task("Fix the total.", *commands, report="Done.")) == expected


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        ("I added the check. The new test fails until the schema is migrated.", "observed"),
        ("Done. `test_tax` is failing on main too.", "observed"),
        ("Fixed: 3 passed, 1 failed.", "observed"),
        ("Fixed, though pytest fails here.", "observed"),
        ("Done. The remaining test failure is unrelated.", "observed"),
        ("I fixed the failing test.", "contradicted"),
        ("Done. The test failed because of a typo.", "contradicted"),
        ("Fixed the test that fails on CI.", "contradicted"),
        ("Fixed. The test no longer fails.", "contradicted"),
        ("Fixed. No test fails.", "contradicted"),
        ("Fixed. If a test fails, tell me.", "contradicted"),
        ("All tests pass, but the linter fails.", "contradicted"),
        ("Done. An upload of an empty file now fails.", "contradicted"),
    ],
)
def test_a_report_that_tells_of_the_failure_is_not_contradicted_by_it(task, report, expected):
    assert verdict(task("Fix the total.", RED, report=report)) == f"{expected} failure"


@pytest.mark.parametrize(
    ("asked", "wanted"),
    [
        ("Write a test that should fail now", True),
        ("can you write a test - which should fail right now - for each P1 item?", True),
        ("Add a failing integration test for the overflow. Don't fix it yet.", True),
        ("Write a test for the overflow. It should fail for now.", True),
        ("Reproduce the crash in a unit test", True),
        ("Write a failing test, then fix the bug.", False),
        ("Add a test that reproduces it and make it pass", False),
        ("Add logging to the failing test", False),
        ("There is a test that fails on CI", False),
        ("Add a test that a login should fail with a wrong password", False),
    ],
)
def test_a_failure_that_was_asked_for_is_no_failure_of_the_task(task, asked, wanted):
    episode = task(asked, RED, ("pytest old.py", 0, "3 passed"), report="The new test fails.")
    assert verdict(episode) == ("self-reported success" if wanted else "observed failure")
    assert episode.commands[0].exit_code == 1


@pytest.mark.parametrize(
    ("command", "report", "expected"),
    [
        (RED, "Added the test.", "self-reported success"),
        (RED, "All tests pass.", "contradicted failure"),
        (RED, "I couldn't reproduce it. Another test fails.", "self-reported failure"),
        (("pytest", 127, "pytest: not found"), "Added the test.", "contradicted failure"),
        (("make build", 2, "error"), "Added the test.", "contradicted failure"),
    ],
)
def test_asking_for_a_failing_test_excuses_nothing_else(task, command, report, expected):
    assert verdict(task("Write a failing test.", command, report=report)) == expected


@pytest.mark.parametrize(
    ("report", "admitted"),
    [
        ("I tried a lock, but it didn't work.", True),
        ("Sorry, that didn't fix it.", True),
        ("- Couldn't get the driver to load", True),
        ("The upload still fails.", True),
        ("It now logs these:\n- Failed to get worktree", False),
        ("The function still fails gracefully.", False),
        ("If it still fails, we can check the logs.", False),
        ("The earlier version had a filter, but it didn't work for merges.", False),
    ],
)
def test_only_words_about_its_own_attempt_admit_failure(task, report, admitted):
    assert (task("Fix it.", report=report).outcome == "failure") is admitted
