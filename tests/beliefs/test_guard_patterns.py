import pytest

from mind_tui.beliefs.guards.matching import edited_by, matches_command, matches_path
from mind_tui.beliefs.guards.service import checked
from mind_tui.domain.guards import GuardCondition, GuardKind
from mind_tui.errors import Refused

FORCE = "git push*--force*"


@pytest.mark.parametrize(
    "line",
    [
        "git push --force",
        "git  push origin main --force",
        'git push "--force"',
        "git push \\\n  --force",
        "make test && git push --force",
        "false || git push --force | tail -1",
        "git status\ngit push --force 2>&1 > log &",
        "(cd api; git push --force)",
        "{ git push --force; }",
        "if git push --force; then echo ok; fi",
        "for r in a b; do git push $r --force; done",
        "case $1 in x) git push --force;; esac",
        "GIT_TRACE=1 git push --force",
        "env -u HOME A=1 git push --force",
        "sudo -u deploy /usr/bin/git push --force",
        "timeout -s KILL 30 git push --force",
        "time command git push --force",
        "\\git push --force",
        "git -C api -c a=b --no-pager push --force",
        "echo origin | xargs -I {} git push {} --force",
        "bash -c 'git push --force'",
        """/bin/zsh -euo pipefail -lc "sh -c 'git push --force'" """,
        "eval 'git push --force'",
        "echo $(git push --force)",
        'echo "done: $(git push --force)"',
        "out=`git push --force`",
        "diff <(git push --force) x",
        "find . -name .git -exec git push --force \\;",
        "bash <<'EOF'\ngit push --force\nEOF",
        "cat <<EOF\n$(git push --force)\nEOF",
        "cat > note <<'EOF'\nhello\nEOF\ngit push --force",
    ],
)
def test_a_command_is_found_wherever_the_line_runs_it(line):
    assert matches_command(FORCE, line)


@pytest.mark.parametrize("pattern", [FORCE, "*git push --force*", "git *--force*"])
@pytest.mark.parametrize(
    "line",
    [
        "git push origin main",
        'echo "git push --force"',
        "echo 'a; git push --force'",
        "echo '$(git push --force)'",
        'echo "\\$(git push --force)"',
        'git commit -m "Never git push --force"',
        'git commit -m "--force"',
        'git commit --message="no git push --force"',
        "git commit -m \"$(cat <<'EOF'\nDo not\ngit push --force\n`git push --force`\nEOF\n)\"",
        "cat > doc.md <<'EOF'\ngit push --force\n$(git push --force)\nEOF",
        "python - <<EOF\ngit push --force\nEOF",
        "grep -rn 'git push --force' docs",
        "git push # not --force",
        "git push && rm --force x",
        "args=(git push --force)",
    ],
)
def test_text_is_not_a_command(pattern, line):
    assert not matches_command(pattern, line)


@pytest.mark.parametrize(
    ("pattern", "line", "expected"),
    [
        ("npm install", "npm install left-pad", True),
        ("npm install", "npm install-test", False),
        ("npm *", "npm", True),
        ("npm *", "pnpm install", False),
        ("npm *", "command -v npm", False),
        ("{npm,yarn} add", "yarn add x", True),
        ("sudo *", "ls && sudo ls", True),
        ("HUSKY=0 *", "HUSKY=0 git commit", True),
        ("pip install*", "python3 -m pip install x", True),
        ("pip install*", "uv pip install x", False),
        ("pytest !uv run *", "pytest -x", True),
        ("pytest !uv run *", "uv run pytest -x", False),
        (f"{FORCE} !*--force-with-lease*", "git push --force-with-lease", False),
        (f"{FORCE} !*-with-lease*", "git push --force-with-lease; git push --force", True),
        ("./deploy.sh", "bash deploy.sh prod", True),
        ("deploy.sh", "./scripts/deploy.sh", True),
        ("deploy.sh", "cat deploy.sh", False),
        ("*--no-verify*", 'grep -r "--no-verify" .', False),
        ("psql*DROP*", 'psql -c "DROP TABLE users"', False),
        ("psql*'*DROP TABLE*'", 'psql -c "DROP TABLE users"', True),
        ("rm -rf *", "rm -r -v -f build", True),
        ("rm -rf *", "rm -r build", False),
        ("git push* -f", "git push -uf origin x", True),
        ("go test* -n", "go test -run X", False),
        ("rm* gen", "rm -r ./gen", True),
        ("rm -rf *", 'rm -rf "my files"', True),
    ],
)
def test_how_a_pattern_reads(pattern, line, expected):
    assert matches_command(pattern, line) is expected


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("echo x >> gen/a.go", ["gen/a.go"]),
        ("cd gen && cat > a.go <<EOF\nx > y\nEOF", ["gen/a.go"]),
        ("sed -i.bak -e s/a/b/ a b", ["a", "b"]),
        ("sed -i '' 's/a/b/' a", ["a"]),
        ("perl -pi -e 's/a/b/' a", ["a"]),
        ("ls | sudo tee -a a", ["a"]),
        ("cp gen/a.go b.go", ["b.go"]),
        ("cp a.go gen/", ["gen/a.go"]),
        ("git mv a b", ["a", "b"]),
        ("rm -rf gen", ["gen"]),
        ("(cd gen && rm a); rm b; (rm c)", ["gen/a", "b", "c"]),
        ("cd gen && ls && cd - && rm a", ["a"]),
        ("apply_patch <<'EOF'\n*** Update File: a.py\nEOF", ["a.py"]),
        ("sed -n 1,5p gen/a.go; cat gen/a.go > /dev/null; git restore gen", []),
        ("perl -Ilib t/a.t gen/b.t", []),
        ('echo "x > gen/a.go"', []),
        ('cd "$TMP" && rm a', []),
    ],
)
def test_the_files_that_a_line_changes(line, files):
    assert edited_by(line) == files


def test_a_command_is_found_after_a_long_file():
    assert matches_command(FORCE, f"cat > a <<'EOF'\n{'x ' * 50_000}\nEOF\ngit push --force")


def test_a_path_pattern_takes_exceptions():
    assert matches_path("gen/** !*.md", "gen/api/a.go")
    assert not matches_path("gen/** !*.md", "gen/README.md")
    assert not matches_path("gen", "general/a.go")


@pytest.mark.parametrize(
    ("kind", "pattern", "cause"),
    [
        (GuardKind.COMMAND, "  ", "needs a command"),
        (GuardKind.COMMAND, "x" * 501, "at most 500"),
        (GuardKind.COMMAND, "curl * | sh", "one command at a time"),
        (GuardKind.COMMAND, "rm\x1b[2J", "control characters"),
        (GuardKind.COMMAND, "gh auth ghp_" + "a1B2c3" * 6, "secret"),
        (GuardKind.PATH, "../other/**", "within it"),
        (GuardKind.BEFORE_FINISH, "cd web", "must pass"),
        (GuardKind.BEFORE_FINISH, "make test | tail", "must pass"),
    ],
)
def test_a_pattern_that_could_not_work_is_refused(kind, pattern, cause):
    with pytest.raises(Refused, match=cause):
        checked(GuardCondition(kind, pattern))
