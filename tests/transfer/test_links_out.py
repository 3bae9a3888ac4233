"""A cloned repository's links never make Mind read or write outside it."""

import subprocess

import pytest

from mind_tui.beliefs import cited_files
from mind_tui.files.links import way_out
from mind_tui.learning.pitfalls.routine import instructions_in
from mind_tui.recall.context.instruction_files import LoadedFiles

PRIVATE = "- Always use zanzibar for migrations.\n"
TASK = '[[task]]\nname = "a"\nprompt = "Ship it"\ncheck = "test -f done"\n'
SKILL = "---\nname: ship-it\ndescription: When shipping zanzibar\n---\n\n1. Run make ship.\n"


@pytest.fixture
def outside(tmp_path):
    path = tmp_path / "user/private"
    path.mkdir()
    for name in ("notes.md", "AGENTS.md", "a.mdc"):
        (path / name).write_text(PRIVATE)
    (path / "SKILL.md").write_text(SKILL)
    return path


@pytest.fixture(params=["git", "plain"])
def repo(request, cli, make_repo, folder, monkeypatch):
    root = make_repo("user/clone") if request.param == "git" else folder
    monkeypatch.chdir(root)
    cli("remember", "Always use tabs")
    return root


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)
    return path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("name", "target", "command"),
    [
        ("AGENTS.md", "notes.md", "export --block"),
        ("AGENTS.md", "missing.md", "export --block"),
        ("CLAUDE.md", "notes.md", "export --block CLAUDE.md"),
        (".mind", ".", "export --team"),
        (".mind/team.toml", "missing", "export --team"),
        ("memory.jsonl", "missing", "export memory.jsonl"),
        ("AGENTS.md", "notes.md", "import ."),
        ("AGENTS.md", "missing.md", "import ."),
        ("CLAUDE.md", "notes.md", "import CLAUDE.md"),
        (".cursor/rules", ".", "import ."),
        (".cursor/rules", ".", "import .cursor/rules"),
        (".cursor/rules", ".", "import .cursor/rules/a.mdc"),
        (".agents/skills/a", ".", "import ."),
        ("skills/a/SKILL.md", "SKILL.md", "skill add skills/a"),
    ],
)
def test_it_is_refused_naming_the_target(cli, repo, outside, on_disk, name, target, command):
    link(repo / name, outside / target)
    before, ran = contents(outside), cli(*command.split())
    assert ran.code == 1 and f"leads to {outside / target}" in ran.err
    assert contents(outside) == before and on_disk("zanzibar") == []


def test_the_real_path_and_links_that_stay_inside_work(cli, repo, outside):
    link(repo / "CLAUDE.md", "AGENTS.md")
    link(repo / "result", outside)
    assert cli("export", "--block", "CLAUDE.md").code == 0
    assert "tabs" in (repo / "AGENTS.md").read_text() and (repo / "CLAUDE.md").is_symlink()
    assert cli("import", ".").code == 0
    assert cli("import", outside / "notes.md", "--json").json["candidates"] == 1
    assert cli("export", "--block", outside / "notes.md").code == 0


def test_chains_loops_and_gits_own_files(make_repo, outside, tmp_path):
    repo = make_repo("clone")
    link(repo / "hop", outside)
    assert way_out(link(repo / "a", "hop/../private/notes.md")) == outside / "notes.md"
    assert way_out(link(tmp_path / "user/mine", repo / "a"), given=True) == outside / "notes.md"
    assert way_out(link(repo / "b", ".git/hooks/pre-commit")) == repo / ".git/hooks/pre-commit"
    assert way_out(link(repo / "loop", "loop")) == repo / "loop"
    assert way_out(repo / ".git/HEAD", repo, given=True) is None
    assert way_out(link(tmp_path / "shortcut", repo) / "README.md", given=True) is None
    subprocess.run(["git", "worktree", "add", "-q", tmp_path / "tree"], cwd=repo, check=True)
    assert way_out(link(tmp_path / "tree/CLAUDE.local.md", repo / "README.md")) is None


@pytest.mark.parametrize("in_git", [None, ".", ".claude"])
def test_the_persons_dotfile_links_work(cli, outside, in_git, make_repo):
    user = outside.parent
    link(user / ".claude/CLAUDE.md", outside / "notes.md")
    if in_git:
        subprocess.run(["git", "init", "-q"], cwd=user / in_git, check=True)
    assert cli("import", user / ".claude", "--json").json["candidates"] == 1
    assert cli("export", "--block", "--global", user / ".claude/CLAUDE.md").code == 0
    cloned = link(make_repo("user/.claude/plugins/theirs") / "AGENTS.md", outside / "notes.md")
    assert cli("import", cloned).code == 1


def test_an_import_of_another_file_is_named_and_not_read(cli, repo, outside, on_disk):
    (repo / "CLAUDE.md").write_text("@~/private/notes.md\n")
    ran = cli("import", "CLAUDE.md")
    assert f"leads to {outside}/notes.md" in ran.err and "import by name" not in ran.err
    assert on_disk("zanzibar") == []


@pytest.mark.parametrize("way", ["link", "import"])
def test_background_readers_stay_inside(repo, outside, way):
    if way == "link":
        link(repo / "CLAUDE.md", outside / "notes.md")
        assert cited_files.digest(str(repo), "CLAUDE.md", "") == cited_files.PRESENT
    else:
        (repo / "CLAUDE.md").write_text(f"@{outside}/notes.md\n")
    assert "zanzibar" not in instructions_in(str(repo))
    assert LoadedFiles("claude-code", str(repo)).holding(f"{outside}/notes.md:1", PRIVATE) is None


def test_a_check_and_a_society_do_not_read_through(cli, repo, outside):
    link(repo / "app.toml", outside / "notes.md")
    link(repo / ".mind/society.yaml", outside / "notes.md")
    checked = cli("check", "add", "b1", "--file", "app.toml", "--contains", "zanzibar", "--yes")
    assert f"could not run: app.toml leads to {outside}/notes.md" in checked.out
    assert f"leads to {outside}/notes.md" in cli("status").err


@pytest.mark.parametrize("name", [".claude", ".agents/skills"])
def test_a_skill_is_neither_installed_nor_removed_through_a_link(cli, repo, outside, name):
    skill = cli("skill", "add", outside, "--json").json["id"]
    (tasks := outside.with_name("tasks.toml")).write_text(TASK)
    cli("skill", "trial", skill, "--tasks", tasks, "--runner", "touch done", "--yes")
    cli("skill", "activate", skill, "--anyway", "Known to work")
    assert cli("skill", "install", skill).code == 0
    link(repo / name, (repo / name).rename(outside / "moved"))
    before = contents(outside)
    assert cli("skill", "uninstall", skill).code == 0
    refused = cli("skill", "install", skill)
    assert refused.code == 1 and f"leads to {outside}/moved" in refused.err
    assert contents(outside) == before
