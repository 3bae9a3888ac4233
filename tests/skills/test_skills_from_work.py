import itertools
import time

import pytest

from mind_tui.domain.items import HUMAN
from mind_tui.domain.work import Event, Role
from mind_tui.errors import Refused
from mind_tui.learning.procedures import Procedures
from mind_tui.skills.tasks import read_tasks

MENDED = [("make test", 2), ("make client", 0), ("make test", 0)]


@pytest.fixture
def work(mind, tree, monkeypatch):
    monkeypatch.chdir(tree)
    sessions = itertools.count()

    def record(prompt, commands):
        name, start = f"session-{next(sessions)}", time.time() + 1
        rows = [
            {"role": Role.HUMAN, "text": prompt},
            {"role": Role.TOOL, "text": "", "tool": "Edit", "files": (f"{tree}/openapi.yaml",)},
            *({"role": Role.TOOL, "text": "", "command": c, "exit_code": n} for c, n in commands),
            {"role": Role.AGENT, "text": "That is all."},
        ]
        events = [
            Event("codex", name, str(n), start + n / 1000, cwd=str(tree), **row)
            for n, row in enumerate(rows)
        ]
        mind.capture.record(events)
        mind.capture.close_session("codex", name)
        Procedures(mind.store, mind.config).work()
        return mind.beliefs.find("is:skill", mind.project())

    return record


@pytest.fixture
def mined(work):
    return [work(f"Add field {name}", MENDED) for name in "abc"][-1][0]


def test_the_third_session_makes_a_candidate_and_later_ones_support_it(mind, work):
    found = [work(f"Add field {name}", MENDED) for name in "abcd"]
    assert [len(skills) for skills in found] == [0, 0, 1, 1]
    card = mind.skills.card(found[-1][0].id)
    assert (card.item.status, card.item.proofs, len(card.sources)) == ("candidate", 4, 3)
    assert Procedures(mind.store, mind.config).pending() == 0


def test_a_rejected_procedure_stays_out(mind, work, mined):
    mind.beliefs.verdicts.reject(mined.id, HUMAN)
    assert [item.status for item in work("Add field d", MENDED)] == ["rejected"]


def test_drafted_tasks_have_prompt_commit_and_check_and_mark_the_sources(
    cli, work, mined, tree, git, tmp_path
):
    cli("snooze", mined.id)  # or the skill would follow the later sessions, and learn from them
    work("Add field d", MENDED)
    work("yes, all 3", MENDED)
    work("Nothing failed here", MENDED[1:])

    cli("skill", "tasks", mined.id, "-o", tmp_path / "drafted.toml")

    tasks = read_tasks(tmp_path / "drafted.toml")
    assert (len(tasks), [task.prompt for task in tasks if task.held_out]) == (4, ["Add field d"])
    assert {(t.check, t.commit) for t in tasks} == {("make test", git(tree, "rev-parse", "HEAD"))}
    assert "exists" in cli("skill", "tasks", mined.id, "-o", tmp_path / "drafted.toml").err


def test_the_episode_that_the_skill_came_from_is_marked_as_not_held_out(cli, mined, tmp_path):
    (tmp_path / "t").write_text('[[task]]\nname = "x"\nprompt = "add field a"\ncheck = "false"')
    options = ("--tasks", tmp_path / "t", "--runner", "true", "--yes", "--json")
    trial = cli("skill", "trial", mined.id, *options).json
    assert trial["tasks"][0]["held_out"] is False
    assert "not held out" in trial["notes"][-1]


def test_uses_are_recorded_and_three_failures_in_a_row_return_it_to_review(
    cli, mind, work, mined, tree, tasks_file
):
    cli("skill", "trial", mined.id, "--tasks", tasks_file("t"), "--runner", "sh", "--yes")
    mind.skills.activate(mined.id, HUMAN, "seen it work")
    mind.skills.install(mined.id, HUMAN, tree)
    failing = [("make client", 0), ("make test", 2)]

    for commands in (failing, MENDED, failing, [("make test", 2)], failing):
        assert work("Add a field", commands)[0].status == "accepted"
    (returned,) = work("Add a field", failing)

    assert returned.status == "candidate"
    assert [use.succeeded for use in mind.skills.card(mined.id).uses] == [0, 1, 0, 0, 0]
    assert returned.contradictions == 3
    assert not (tree / ".claude").exists()


def test_a_stopped_trial_has_no_verdict_and_resumes(cli, mind, project, skill, tasks_file, runner):
    item, trials, seen = mind.skills.get(skill), mind.skills.trials, []
    plan = trials.plan(item, project, read_tasks(tasks_file("ww")), runner)

    def meanwhile(progress):
        seen.append(progress)
        with pytest.raises(Refused, match="already running"):
            trials.run(plan, HUMAN)

    stopped = trials.run(plan, HUMAN, report=meanwhile, cancelled=lambda: len(seen) == 3)
    assert "has not finished" in cli("skill", "activate", skill, "--anyway", "x").err

    resumed = cli("skill", "trial", skill, "--resume", "--yes", "--json")
    assert "up to 2 model calls" in resumed.err
    assert (resumed.json["id"], resumed.json["won"]) == (stopped.id, 2)


def test_nothing_runs_before_a_yes(cli, skill, tasks_file, tmp_path):
    ran = cli(
        "skill", "trial", skill, "--tasks", tasks_file("ww"), "--runner", f"touch {tmp_path}/x"
    )
    assert ran.code and "4 model calls" in ran.err and "test -f done" in ran.err
    assert not (tmp_path / "x").exists()
