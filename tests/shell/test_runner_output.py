import pytest

from mind_tui.shell.runner_output import ran_no_tests

CARGO_NONE = "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 12 filtered out\n"
GO_NONE = "?   \tshop/cmd\t[no test files]\nok  \tshop/tax\t0.002s [no tests to run]\n"
GO_SKIP = "=== RUN   TestA\n    a_test.go:6: needs 2 tests\n--- SKIP: TestA (0.00s)\n"
MAVEN = "[INFO] Tests run: {}, Failures: 0, Errors: 0, Skipped: {}\n[INFO] BUILD SUCCESS"
DOTNET = "Passed!  - Failed:     0, Passed:     {}, Skipped:     3, Total:     {}, Duration: 2 ms"
NODE = "# tests {}\n# suites 0\n# pass {}\n# fail 0\n# cancelled 0\n# skipped 2\n# todo 0"
GRADLE = "> Task :app:compileTestJava NO-SOURCE\n> Task :app:test {}\n\nBUILD SUCCESSFUL in 1s"

# For each runner: output with no test run, and output that differs only in that one did.
PAIRS = [
    (CARGO_NONE, f"test result: ok. 3 passed; 0 failed; 0 ignored\n{CARGO_NONE}"),
    (
        "running 1 test\ntest a ... ignored\n\ntest result: ok. 0 passed; 0 failed; 1 ignored",
        f"[…]\ntest tax::rounds ... ok\n{CARGO_NONE}",
    ),
    (GO_NONE, f"{GO_NONE}ok  \tshop/cart\t(cached)"),
    ("testing: warning: no tests to run\nPASS\n" + GO_NONE, f"ok  \tshop/cart\t0.4s\n{GO_NONE}"),
    (GO_SKIP + "PASS\nok  \tshop\t0.1s", GO_SKIP + "--- PASS: TestB (0.00s)\nok  \tshop\t0.1s"),
    ("collected 3 items\n\nt.py sss\n\n=== 3 skipped in 0.01s ===", "1 passed, 2 skipped in 0.1s"),
    ("no tests ran in 0.01s", "2 xfailed, 1 skipped in 0.1s"),
    ("4 workers [3 items]\n2 skipped, 1 deselected, 1 warning in 1s", "10 passed in 1s"),
    ("Ran 0 tests in 0.000s\n\nOK", "Ran 1 test in 0.000s\n\nOK"),
    ("Ran 2 tests in 0.000s\n\nOK (skipped=2)", "Ran 3 tests in 0.000s\n\nOK (skipped=2)"),
    ("No tests found, exiting with code 0", "Tests:       1 passed, 1 total"),
    (
        "Test Suites: 1 passed, 1 total\nTests:       2 skipped, 1 todo, 3 total",
        "Tests:       2 skipped, 1 passed, 3 total\nSnapshots:   0 total",
    ),
    ("No test files found, exiting with code 0", "      Tests  2 passed | 1 skipped (3)"),
    (" Test Files  1 passed (1)\n      Tests  3 skipped (3)", "      Tests  3 passed (3)"),
    ("  0 passing (1ms)\n  2 pending", "  1 passing (1ms)\n  2 pending"),
    (NODE.format(2, 0), NODE.format(3, 1)),
    ("Running 2 tests using 1 worker\n  2 skipped", "  2 skipped\n  1 passed (2.0s)"),
    (DOTNET.format(0, 3), DOTNET.format(1, 4)),
    ("No test matches the given testcase filter `Tax` in a.dll", DOTNET.format(9, 12)),
    (MAVEN.format(2, 2), MAVEN.format(3, 2)),
    ("[INFO] No tests to run.", f"[INFO] No tests to run.\n{MAVEN.format(3, 0)}"),
    ("[INFO] Tests are skipped.", MAVEN.format(1, 0)),
    (GRADLE.format("NO-SOURCE"), GRADLE.format("UP-TO-DATE")),
    (GRADLE.format("SKIPPED"), f"> Task :lib:test\n{GRADLE.format('NO-SOURCE')}"),
    ("No examples found.\n0 examples, 0 failures", "1 example, 0 failures"),
    ("2 examples, 0 failures, 2 pending", "3 examples, 0 failures, 2 pending"),
    ("2 runs, 0 assertions, 0 failures, 0 errors, 2 skips", "2 runs, 2 assertions, 0 failures"),
    ("3 tests, 0 failures, 3 excluded", "3 tests, 0 failures, 1 excluded"),
    ("No tests executed!", "OK (2 tests, 2 assertions)"),
    ("Tests: 2, Assertions: 0, Skipped: 2.", "Tests: 3, Assertions: 1, Skipped: 2."),
    ("No tests were found!!!", "100% tests passed, 0 tests failed out of 4"),
    ("Executed 0 tests, with 0 failures (0 unexpected)", "Executed 5 tests, with 0 failures"),
    ("1..1\nok 1 pays # skip", "1..2\nok 1 pays # skip\nok 2 refunds"),
]


@pytest.mark.parametrize(("idle", "busy"), PAIRS)
def test_a_runner_s_counts_say_whether_a_test_ran(idle, busy):
    assert ran_no_tests(idle)
    assert not ran_no_tests(busy)


@pytest.mark.parametrize(
    "output", ["", "all good", "0 failures", "0 issues.", "Checked 4 files, 0 skipped", "9" * 5000]
)
def test_output_that_counts_no_tests_is_left_to_its_exit_code(output):
    assert not ran_no_tests(output)
