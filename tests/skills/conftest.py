import subprocess

import pytest

# Does what the skill's numbered steps say, if it finds a skill; otherwise what the prompt says.
RUNNER = (
    "prompt=$(cat); skill=$(cat .claude/skills/*/SKILL.md 2>/dev/null); "
    """if [ -n "$skill" ]; then echo "$skill" | sed -n 's/^[0-9]*\\. //p' | sh; """
    'else sh -c "$prompt"; fi'
)


@pytest.fixture
def runner():
    return RUNNER


@pytest.fixture
def git():
    def run(folder, *arguments):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.invalid"]
        return subprocess.check_output(
            ["git", *identity, *arguments], cwd=folder, text=True
        ).strip()

    return run


@pytest.fixture
def tree(tmp_path, git):
    root = tmp_path / "shop"
    root.mkdir()
    (root / "app.txt").write_text("one\n")
    git(root, "init", "-q")
    git(root, "add", ".")
    git(root, "commit", "-qm", "Start")
    return root


@pytest.fixture
def skill(cli, skill_folder):
    return cli("skill", "add", skill_folder(), "--json").json["id"]


@pytest.fixture
def try_it(cli, skill, tasks_file):
    def run(pattern, *flags, runner=RUNNER):
        options = ("--tasks", tasks_file(pattern), "--runner", runner, "--workers", 4, *flags)
        return cli("skill", "trial", skill, *options, "--yes", "--json").json

    return run


@pytest.fixture
def active(cli, skill, try_it):
    try_it("w")
    assert cli("skill", "activate", skill, "--anyway", "it is cheap").code == 0
    return skill


@pytest.fixture
def status(cli, skill):
    return lambda: cli("skill", "show", skill, "--json").json["status"]
