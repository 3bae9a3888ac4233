import pytest

from mind_tui.domain.triggers import ToolCall
from mind_tui.skills.triggers import triggered_by
from mind_tui.triggers.keywords import ALWAYS, keywords_of, needed_by
from mind_tui.triggers.matching import is_met
from mind_tui.triggers.reading import failures_in, occasions_in

PORT = "If pytest fails with `address already in use`, stop the dev server"
IN_USE = "E   OSError: [Errno 98] Address already in use\n1 failed, 2 passed in 0.3s"
OTHER = "E   assert 1 == 2\nFAILED tests/test_a.py::test_login - assert\n1 failed in 0.3s"


def fires(triggers, call):
    """Whatever is met must also be found in the index, by any of the words that it needs."""
    met = [trigger for trigger in triggers if is_met(trigger, call)]
    for trigger in met:
        assert any({*words, ALWAYS} <= keywords_of(call) for words in needed_by(trigger))
    return bool(met)


@pytest.mark.parametrize(
    "pitfall",
    [
        PORT,
        'When the tests fail with "Address already in use", stop the dev server.',
        "If pytest fails with address already in use, stop the dev server",
        "pytest fails with an 'address already in use' error while the dev server runs.",
        "`address already in use` means that the dev server is still up. Run `make stop`.",
        "If you see `Errno N] Address … in use`, run `make stop`.",
        "On `address already in use`, stop the dev server.",
        "Stop the dev server when `uv run pytest` says `port taken` or `address already in use`.",
        "Se o pytest falhar com `address already in use`, pare o servidor.",
        "如果 pytest 报错 `address already in use`，先停掉开发服务器。",
    ],
)
def test_a_pitfall_is_met_by_its_failure_and_by_no_other_run(pitfall):
    triggers = failures_in(pitfall)
    assert fires(triggers, ToolCall("pytest -q", IN_USE, 1))
    assert not fires(triggers, ToolCall("pytest -q", OTHER, 1))
    assert not fires(triggers, ToolCall("pytest -q", "3 passed", 0))
    assert not fires(triggers, ToolCall("make stop", "Error: no such process", 2))
    assert not fires(triggers, ToolCall("cat last-run.log", IN_USE, None))


@pytest.mark.parametrize(
    ("command", "output", "code", "expected"),
    [
        ("cd api && python -m pytest -x 2>&1 | tail -20", IN_USE, 0, True),
        ("pytest; echo done", IN_USE, 0, True),
        ("pytest > /tmp/log 2>&1; tail /tmp/log", IN_USE, 0, True),
        ("pytest", IN_USE, None, True),
        ("pytest | tail", "Address already in use\n3 passed, 1 error in 1s", 0, True),
        ("make test", IN_USE, 2, True),
        ("pytest -s", "address already in use, retrying\n3 passed", 0, False),
        ("pytest -s | tail", "address already in use, retrying\n3 passed", 0, False),
        ("npm run dev", "Error: listen EADDRINUSE: address already in use", 1, False),
        ("go test ./...", "bind: address already in use\nFAIL", 1, False),
        ("grep -rn 'address already in use' .", "a.py:1: address already in use", 0, False),
        ("git add -A && git diff --cached | head", "+ pytest: address already in use", 0, False),
        ("mind list | head", f"b1 {PORT}", 0, False),
    ],
)
def test_hidden_exit_codes_wrappers_and_echoes(command, output, code, expected):
    assert fires(failures_in(PORT), ToolCall(command, output, code)) is expected


@pytest.mark.parametrize(
    ("pitfall", "command", "output", "code", "expected"),
    [
        ("If `make build` fails, run `make clean`.", "make build", "", 2, True),
        ("If `make build` fails, run `make clean`.", "make build | tail", "a.c: error: x", 0, True),
        ("If `make build` fails, run `make clean`.", "make build | tail", "done", 0, False),
        ("If `make build` fails, run `make clean`.", "make clean", "error: x", 2, False),
        ("If `make build` fails, run `make clean`.", "make build && make test", OTHER, 2, False),
        ("If alembic fails, drop the test database.", "uv run alembic upgrade head", "", 1, True),
        ("When tests fail, do not delete them.", "go test ./...", "FAIL", 1, True),
        ("When tests fail, do not delete them.", "ruff check", "E501", 1, False),
        ("If the tests fail on CI only, check the time zone.", "pytest", OTHER, 1, False),
        ("`test_login` is flaky: rerun it.", "pytest", OTHER, 1, True),
        ("`test_log` is flaky: rerun it.", "pytest", OTHER, 1, False),
        ("ECONNREFUSED means that Postgres is down.", "node a.js", "ECONNREFUSED ::1", 1, True),
        ("If the build dies with exit code 137, add memory.", "docker build .", "", 137, True),
        ("If the build dies with exit code 137, add memory.", "docker build .", "", 1, False),
        (
            "If go build fails, tidy.",
            "go build ./... 2>&1 | head",
            "a.go:3:1: undefined: x",
            0,
            True,
        ),
        ("If docs-check fails, regenerate.", "npm run docs-check", "", 1, True),
        ("If `ruff check` fails, format.", "ruff check && pytest", "a.py:1:1: E501 long", 1, True),
        ("If `ruff check` fails, format.", "ruff check && pytest", OTHER, 1, False),
        ('`st.expander` crashes with "not be nested".', "pytest", "may not be nested", 1, True),
        ("`import x from y` is how to import.", "npm test", "> import x from y\nFAIL", 1, False),
        ("If EVERY test is slow, profile.", "pytest", "every one\n1 failed", 1, False),
        ("When tests fail, look.", "go test -v . | tail", "ERROR retry\nPASS\nok  a 1s", 0, False),
        ("When input is bad, raise `ValueError`.", "pytest", "ValueError: x", 1, False),
        ("Raise ValueError on errors.", "pytest", "ValueError: x", 1, False),
        ("Run `make fmt` or CI fails.", "make fmt", "error: x", 2, False),
        ("Always run `pytest -q` before a commit.", "pytest -q", OTHER, 1, False),
    ],
)
def test_other_ways_to_name_a_failure(pitfall, command, output, code, expected):
    assert fires(failures_in(pitfall), ToolCall(command, output, code)) is expected


def edit(path):
    return ToolCall(changed=(path,))


def read(path):
    return ToolCall(read=(path,))


def run(command, code=0, output=""):
    return ToolCall(command, output, code)


@pytest.mark.parametrize(
    ("trigger", "occasion", "others"),
    [
        (
            "Use after changing openapi.yaml: client/api.ts is generated from it.",
            edit("api/openapi.yaml"),
            [read("api/openapi.yaml"), edit("client/api.ts"), edit("openapi.yaml.md")],
        ),
        ("Use after changing .go files.", edit("cmd/a.go"), [edit("go.mod"), run("go test")]),
        ("Use when working in `db/migrations/`.", read("db/migrations/1.sql"), [read("db/a.py")]),
        ("For changes to *.{proto,thrift} files.", edit("a/b.thrift"), [edit("a/b.py")]),
        (
            "Use after running `make proto`.",
            run("cd api && make -j4 proto"),
            [run("echo make proto"), run("make test"), run("make -n proto")],
        ),
        ("Use before git push.", run("git push -u origin x"), [run("git commit -m 'git push'")]),
        ("Use when running alembic.", run("uv run alembic upgrade head"), [run("pytest")]),
        ("Use before finishing a task in this project.", edit("a.py"), [read("a.py"), run("ls")]),
        ("Use after running the tests.", run("cargo test"), [run("cargo build")]),
        ("Use when `make e2e` fails.", run("make e2e", 2), [run("make e2e"), run("make a", 2)]),
        ("Use when debugging failing tests.", run("pytest", 1), [run("pytest"), run("mypy", 1)]),
        (
            "Resets the database. Use when pytest reports `no such table`.",
            run("pytest | tail", 0, "OperationalError: no such table: users"),
            [run("pytest"), run("pytest", 1, OTHER)],
        ),
        (
            "When schema.prisma changes, run `prisma generate`. Do not use for seed.ts.",
            edit("prisma/schema.prisma"),
            [edit("seed.ts"), run("prisma generate")],
        ),
    ],
)
def test_a_skill_is_triggered_by_what_its_trigger_names(trigger, occasion, others):
    assert triggered_by(trigger, occasion) and fires(occasions_in(trigger), occasion)
    assert not any(triggered_by(trigger, other) for other in others)


def test_a_trigger_that_names_only_a_request_waits_for_no_tool():
    trigger = "Use when asked to make sure a file is fine to go, or to build."
    calls = [run("make"), run("go build"), run("file a"), run("git status"), edit("a.py")]
    assert not any(triggered_by(trigger, call) for call in calls)
