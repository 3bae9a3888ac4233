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
