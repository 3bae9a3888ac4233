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
def skill_folder(tmp_path):
    def write(step="touch done", name="finish-up"):
        folder = tmp_path / "source" / name
        (folder / "scripts").mkdir(parents=True, exist_ok=True)
        (folder / "scripts" / "help.sh").write_text("echo help\n")
        head = f"---\nname: {name}\ndescription: Use when finishing a parcel\n---\n"
        (folder / "SKILL.md").write_text(f"{head}1. {step}\n")
        return folder

    return write


@pytest.fixture
def tasks_file(tmp_path):
    """One letter a task, for the skill `touch done`: it wins, loses or ties."""
    shapes = {"w": ("true", "done"), "l": ("touch own", "own"), "t": ("touch done", "done")}

    def write(pattern):
        path = tmp_path / "tasks.toml"
        table = '[[task]]\nname = "{}"\nprompt = "{}"\ncheck = "test -f {}"\n'
        path.write_text("".join(table.format(n, *shapes[c]) for n, c in enumerate(pattern)))
        return path

    return write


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
