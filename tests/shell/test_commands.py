import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mind_tui.shell import commands
from mind_tui.shell.commands import Purpose

COMMIT = """git add -A && git commit -m "$(cat <<'END'
Don't run pytest; rm -rf (really) && more
END
)" && git status"""


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("pytest -x", Purpose.TEST),
        ("cd api && CI=1 timeout 60 uv run --extra dev pytest 2>&1 | tail -5", Purpose.TEST),
        (".venv/bin/python -m pytest", Purpose.TEST),
        ("bash -lc 'npm run test:unit'", Purpose.TEST),
        ("pnpm --filter web test", Purpose.TEST),
        ("./scripts/run-tests.sh", Purpose.TEST),
        ("python manage.py test", Purpose.TEST),
        ("make fmt && make lint && make test", Purpose.TEST),
        ("make -j4", Purpose.BUILD),
        ("./gradlew assembleDebug", Purpose.BUILD),
        ("cargo clippy -- -D warnings", Purpose.LINT),
        ("npx tsc --noEmit", Purpose.LINT),
        ("ruff format --check .", Purpose.LINT),
        ("ruff format .", Purpose.FORMAT),
        ("npm ci", Purpose.INSTALL),
        ("go run ./cmd/test", Purpose.OTHER),
        ("pytest --version", Purpose.LOOK),
        ("make -n test", Purpose.LOOK),
        ("pytest -n 4", Purpose.TEST),
        ("npx jest --listTests", Purpose.LOOK),
        ("go test -list=. ./...", Purpose.LOOK),
        ("go test -c ./api", Purpose.BUILD),
        ("cargo test --no-run", Purpose.BUILD),
        ("mvn verify -DskipTests", Purpose.BUILD),
        ("git apply fix.patch", Purpose.EDIT),
        ("git restore --staged a.py", Purpose.VCS),
        ("grep -rn 'make test' . | head", Purpose.LOOK),
        ("git -C api log --oneline", Purpose.LOOK),
        ("cat > a.py <<EOF\npytest\nEOF", Purpose.EDIT),
        ("echo pytest # make test", Purpose.SHELL),
        (COMMIT, Purpose.VCS),
        ("", Purpose.SHELL),
    ],
)
def test_a_line_is_known_by_what_it_is_run_for(line, expected):
    assert commands.purpose(line) is expected


@pytest.mark.parametrize(
    "line",
    [
        "pytest | tail",
        "pytest || true",
        "pytest; echo done",
        "pytest\necho $?",
        "pytest &",
        "(cd a && pytest) 2>&1 | tee log",
        "if pytest; then echo ok; fi",
        "! pytest",
        "ls cache || pytest",
        "bash -c 'pytest' | head",
    ],
)
def test_a_hidden_exit_code_proves_nothing(line):
    assert commands.trusted_exit_code(line, 0) is None


@pytest.mark.parametrize(
    "line",
    [
        "pytest > log 2>&1",
        "cd a; pytest;",
        "pytest && echo ok",
        "pytest && git log | head",
        "set -o pipefail; pytest | tail",
        "set -e\npytest\necho done",
        "pytest -k 'a | b; c'",
    ],
)
def test_an_exit_code_that_reaches_the_end_counts(line):
    assert commands.trusted_exit_code(line, 0) == 0


def test_a_failed_chain_blames_a_step_only_when_it_is_the_only_suspect():
    def shown(line, code):
        return [passed for _, passed in commands.results(line, code)]

    assert shown("make lint && make test", 0) == [True, True]
    assert shown("make lint && make test", 2) == [None, None]
    assert shown("cd api && make test", 2) == [None, False]
    assert shown("make test", None) == [None]


def test_the_normal_form_drops_the_framing():
    assert commands.normal_form("cd /x && A=1 go  test ./... 2>&1 | tail -3") == "go test ./..."
    assert commands.main_step("go test -run X ./cmd").key == "go test"
    assert commands.main_step("npm run test").key == commands.main_step("npm test").key


def test_risky_commands_are_told_from_words_that_mention_them():
    assert commands.is_destructive("ls | xargs rm -rf")
    assert commands.is_destructive("git push --force origin main")
    assert not commands.is_destructive(COMMIT)
    assert commands.uses_network("pip install rich")
    assert not commands.uses_network("grep curl README.md")


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"'\"`$()<>|&;\\\n {}#", "<<E", "E", "sh -c ", "make", "env"])))
def test_any_text_can_be_read(pieces):
    line = "".join(pieces)
    assert len(commands.results(line, 1)) == len(commands.steps(line))
    assert commands.trusted_exit_code(line, 1) in (1, None)
