import os
import shutil
import tempfile
from dataclasses import replace

import pytest

from mind_tui.domain.skills import Arm, RunEnding, SkillContent, Task, TrialSpec
from mind_tui.skills.folder import render
from mind_tui.skills.harness import Harness, schedule
from mind_tui.skills.results import PairOutcome, compare
from mind_tui.skills.trials import skill_arms

SKILL = SkillContent("finish-up", "Use when finishing", "1. touch done")
TASK = Task("a", "true", "test -f done")


def harness(root, runner, tasks=(TASK,), timeout=60, **options):
    spec = TrialSpec(str(root), tuple(tasks), runner, timeout, seed=1)
    return Harness(spec, skill_arms(SKILL, {SKILL.name}), **options)


def trial(root, runner, tasks=(TASK,), workers=1, **options):
    outcome = harness(root, runner, tasks, workers=workers, **options).run(lambda _: None)
    return compare(tasks, outcome.runs)


def many(count):
    return [replace(TASK, name=str(n)) for n in range(count)]


def snapshot(root):
    files = (path for path in root.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def test_the_control_arm_finds_no_skill_even_when_the_project_holds_it(tree, git):
    for folder in (".claude/skills/finish-up", "docs/renamed"):
        (tree / folder).mkdir(parents=True)
        (tree / folder / "SKILL.md").write_text(render(SKILL))
    (tree / ".claude/skills/other").mkdir()
    (tree / ".claude/skills/other/SKILL.md").write_text(render(replace(SKILL, name="other")))
    git(tree, "add", ".")
    git(tree, "commit", "-qm", "Add skills")

    (pair,) = trial(tree, "find .. -name SKILL.md; git status --short").pairs

    assert "finish-up" not in pair.control.log
    assert "renamed" not in pair.control.log
    assert "other/SKILL.md" in pair.control.log
    assert ".claude/skills/finish-up/SKILL.md" in pair.treated.log
    assert ".agents/skills/finish-up/SKILL.md" in pair.treated.log


def test_one_worker_and_four_agree(tree, runner):
    tasks = [*many(2), Task("tie", "touch done", TASK.check), Task("loss", "touch x", "test -f x")]
    for workers in (1, 4):
        outcomes = [pair.outcome for pair in trial(tree, runner, tasks, workers).pairs]
        assert outcomes == ["won", "won", "tied", "lost"]


def test_the_order_is_shuffled_and_repeatable():
    spec = TrialSpec("", tuple(many(12)), "", 1, seed=7)
    order = schedule(spec, [Arm.WITHOUT, Arm.WITH])
    assert order == schedule(spec, [Arm.WITHOUT, Arm.WITH])
    assert [task for task, _ in order] != list(spec.tasks)
    assert {arms[0] for _, arms in order} == {Arm.WITHOUT, Arm.WITH}


def test_the_working_tree_is_never_touched(tree, tmp_path, monkeypatch):
    (tmp_path / "dotfiles/skills").mkdir(parents=True)
    (tree / ".claude").symlink_to(tmp_path / "dotfiles")
    (tree / "link").symlink_to(tree / "app.txt")
    monkeypatch.setenv("GIT_DIR", str(tree / ".git"))
    before = snapshot(tmp_path)

    result = trial(tree, "echo two > link; git add -A; git commit -qm x && touch done; git push")

    assert (result.control.score, result.treated.score) == ("1/1", "1/1")
    assert snapshot(tmp_path) == before


def test_a_copy_is_the_tree_as_it_stands_or_a_commit_without_its_future(tree, git):
    first = git(tree, "rev-parse", "HEAD")
    (tree / ".gitignore").write_text("ignored\n")
    git(tree, "add", ".")
    git(tree, "commit", "-qm", "Solution")
    for name in ("app.txt", "untracked", "ignored"):
        (tree / name).write_text("edited\n")
    tasks = [TASK, replace(TASK, name="b", commit=first, setup="touch readied")]

    now, then = trial(tree, "ls; cat app.txt; git log --all --format=%s", tasks).pairs

    assert "\napp.txt\nuntracked\nedited\nSolution\nStart\n" in now.control.log
    assert "\napp.txt\nreadied\none\nStart\n" in then.control.log


def test_a_project_outside_git_can_be_tried(tree, runner):
    shutil.rmtree(tree / ".git")
    assert trial(tree, runner).won == 1


def test_a_missing_runner_is_invalid(tree):
    fooled = replace(TASK, check="test -d .agents/skills")
    assert trial(tree, "no-such-program", [fooled]).summary.startswith("invalid: the runner never")


def test_a_check_that_cannot_run_is_invalid_not_a_tie(tree):
    result = trial(tree, "true", [replace(TASK, check="no-such-program")])
    assert result.summary == "invalid: no task could tell anything (the check was not found)"


def test_a_runner_that_always_times_out_is_invalid_and_stops_early(tree):
    result = trial(tree, "touch done; sleep 60", many(9), workers=2, timeout=0.3)
    assert result.verdict == "invalid"
    assert result.control.runs < 9


def test_tasks_that_cannot_tell_anything_cost_no_run(tree, runner):
    tasks = [replace(TASK, check="true"), replace(TASK, name="b", setup="false")]
    result = trial(tree, runner, tasks)
    assert [p.outcome for p in result.pairs] == [
        PairOutcome.ALREADY_PASSES,
        PairOutcome.SETUP_FAILED,
    ]
    assert [len(pair.runs) for pair in result.pairs] == [1, 1]


def test_what_the_first_check_leaves_behind_reaches_no_run(tree):
    (pair,) = trial(tree, "true", [replace(TASK, check="test -f x || ! touch x")]).pairs
    assert not pair.control.passed


def test_mind_is_switched_off_inside(tree, monkeypatch):
    monkeypatch.setenv("MIND_HOME", "/the/real/one")
    monkeypatch.setenv("MIND_ACTOR", "human")
    log = trial(tree, "env | grep ^MIND_").pairs[0].treated.log
    assert {"MIND_CAPTURE=off", "MIND_INJECT=off", "MIND_ACTOR=trial"} <= set(log.split())
    assert "/the/real/one" not in log


@pytest.mark.skipif(not shutil.which("setsid"), reason="needs Linux")
@pytest.mark.parametrize("then", ["true", "sleep 60"])
def test_no_process_or_copy_is_left_whether_it_ends_or_is_cancelled(
    tree, tmp_path, monkeypatch, then
):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    pids = tmp_path / "pids"
    runner = f"setsid sleep 60 & echo $! >> {pids}; {then}"

    def cancelled():
        return then != "true" and pids.exists() and bool(pids.read_text())

    outcome = harness(tree, runner, cancelled=cancelled).run(lambda _: None)

    assert outcome.complete == (then == "true")
    assert pids.read_text()
    assert not [pid for pid in pids.read_text().split() if os.path.exists(f"/proc/{pid}")]
    assert not list((tmp_path / "scratch").iterdir())


@pytest.mark.parametrize(("edited", "repeated"), [(False, 4), (True, 6)])
def test_resuming_runs_only_what_is_missing_unless_the_tree_changed(tree, runner, edited, repeated):
    first, second = [], []
    stopped = harness(tree, runner, many(2), cancelled=lambda: len(first) == 2).run(first.append)
    if edited:
        (tree / "app.txt").write_text("changed\n")

    resumed = harness(tree, runner, many(2)).run(second.append, stopped.runs)

    assert (stopped.complete, resumed.complete, len(second)) == (False, True, repeated)
    assert (second[-1].done, second[-1].total) == (4, 4)
    assert {run.ending for run in resumed.runs} == {RunEnding.FINISHED}


def test_a_repository_with_no_commit_and_linked_skill_folders_can_be_tried(tree, git, runner):
    shutil.rmtree(tree / ".git")
    git(tree, "init", "-q")
    (tree / ".claude").mkdir()
    (tree / ".claude/skills").symlink_to("../.agents/skills")
    (tree / "配置 \n*.txt").write_text("odd")
    assert trial(tree, runner).won == 1
