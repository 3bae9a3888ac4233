import pytest
from hypothesis import given
from hypothesis import strategies as st

from mind_tui.domain.pitfalls import Incident
from mind_tui.domain.work import Role, StoredEvent
from mind_tui.learning.command_claims import evidence_from, mentions
from mind_tui.learning.command_runs import CommandResult, runs_of
from mind_tui.learning.pitfalls.background import findings

EDIT = "edit"
NO_TARGET = "make: *** No rule to make target 'test'.  Stop."


def runs(*happenings):
    events = []
    for number, happening in enumerate(happenings):
        command, code, output = (None, None, "") if happening == EDIT else (*happening, "")[:3]
        files = ("src/cart.py",) if happening == EDIT else ()
        events.append(
            StoredEvent(
                number, 1, 1, 1, "log", "", 0, Role.TOOL, output, None, command, code, files
            )
        )
    return runs_of(events, "/work/shop")


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("make test", NO_TARGET),
        ("make test 2>&1 | tail", NO_TARGET),
        ("npm run lint", 'npm error Missing script: "lint"'),
        ("pytest -q", "bash: line 1: pytest: command not found"),
        ("pytest", "zsh:1: command not found: pytest"),
        ("python -m pytest", "/usr/bin/python: No module named pytest"),
        ("./scripts/test.sh", "bash: ./scripts/test.sh: No such file or directory"),
        ("just test", "error: Justfile does not contain recipe `test`."),
        ("./gradlew test", "Task 'test' not found in root project 'shop'."),
    ],
)
def test_a_command_that_does_not_exist_is_recognised(command, output):
    assert runs((command, 2, output))[0].result is CommandResult.MISSING


@pytest.mark.parametrize(
    "output",
    [
        "make: pytest: command not found",
        "make: *** No rule to make target 'test.o', needed by 'test'.  Stop.",
        "FAILED test_cart.py - KeyError: 'test' not found",
    ],
)
def test_something_else_being_absent_is_an_ordinary_failure(output):
    assert runs(("make test", 2, output))[0].result is CommandResult.FAILED


@pytest.mark.parametrize(
    ("belief", "happenings", "supports"),
    [
        ("Run the tests with make test.", [("make test", 0)], True),
        ("Run the tests with make test.", [("make test", 2)], None),
        ("Run the tests with make test.", [("make test", 2, NO_TARGET)], False),
        (
            "Run the tests with make test.",
            [("make test", 2, NO_TARGET), EDIT, ("make test", 0)],
            True,
        ),
        ("Run the tests with make test.", [("cd docs && make test", 2, NO_TARGET)], None),
        ("Run the tests with make test.", [("make test | tail", 0)], None),
        ("用 `make test` 运行测试", [("make test", 0)], True),
        ("Use `uv run pytest`.", [("pytest", 127, "sh: 1: pytest: not found")], None),
        ("Never run `make test`.", [("make test", 2, NO_TARGET)], None),
        ("Use `just test` instead of `make test`.", [("make test", 2, NO_TARGET)], None),
        ("`make test` passes here.", [("make test", 2)], False),
        ("`make test` passes here.", [EDIT, ("make test", 2)], None),
        ("`pytest` passes here.", [("pytest tests/test_one.py", 0)], None),
        ("The tests run with pytest.", [("pytest tests/test_one.py", 0)], True),
        ("All tests pass.", [("cargo test", 101)], False),
        ("All tests pass.", [("cargo test", 0)], True),
        ("All tests pass.", [("cargo test parser", 0), ("cargo clippy", 0)], None),
        ("`make lint` is broken.", [("make lint", 0)], False),
        ("`make lint` is broken.", [("make lint", 1)], True),
        ("`make lint` rewrites files.", [("make lint", 0)], None),
        ("The tests need TZ=UTC.", [("pytest", 1), ("TZ=UTC pytest", 0)], True),
        ("The tests need TZ=UTC.", [("TZ=UTC pytest", 0)], None),
        ("The tests need TZ=UTC.", [("pytest", 0)], False),
        ("Redis causes the race.", [("pytest", 0)], None),
    ],
)
def test_a_result_bears_only_on_what_it_can_show(belief, happenings, supports):
    found = [evidence_from(mention, runs(*happenings)) for mention in mentions(belief)]
    assert next((one.supports for one in found if one), None) is supports


PIECES = [*"`'\"\\(|&; \n{}[*.=/", "make", "test", "cd", "sh -c ", "A=1", "uv run", "env", "needs"]
LINES = st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join)


@given(LINES, st.lists(st.tuples(LINES, st.sampled_from([0, 1, 127, None]), LINES), max_size=4))
def test_no_command_or_belief_stops_the_reading(belief, happenings):
    seen = runs(*happenings, *((line, 0) for line, _, _ in happenings))
    events = list(dict.fromkeys(run.event for run in seen))
    for found in findings(events, "/work/shop"):
        assert not isinstance(found, Incident) or found.tried
    for mention in mentions(belief):
        one = evidence_from(mention, seen)
        assert one is None or one.run.result is not CommandResult.UNKNOWN
