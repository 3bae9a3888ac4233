import pytest

from mind_tui.domain.items import HUMAN
from mind_tui.domain.live_trials import SessionOutcome
from mind_tui.domain.skills import Arm, SkillContent, Task
from mind_tui.domain.work import Outcome
from mind_tui.skills import enrolment
from mind_tui.store.live_trials import LiveTrialRows
from tests.screens.driving import console

RUNNER = "sed -n 's/^1\\. //p' .agents/skills/*/SKILL.md | sh"
QUESTIONS = ("Proposed by", "Supports", "Contradicts", "Scope", "Replaces", "Revalidated")


@pytest.fixture
def skill(mind, project):
    content = SkillContent("finish-up", "Use when [/bold] list[str]", "1. rm -f x; touch done")
    return mind.skills.add(content, project.id, HUMAN)


@pytest.fixture
def tried(mind, project, skill):
    def run(wins, runner=RUNNER, check="test -f done"):
        tasks = [Task(f"task-{n}", "Finish", check) for n in range(wins)]
        trials = mind.skills.trials
        trials.run(trials.plan(skill, project, tasks, runner), HUMAN, workers=4)

    return run


def status(mind, skill):
    return mind.skills.get(skill.id).status


async def test_an_empty_screen_says_how_skills_arrive(mind):
    async with console(mind) as ui:
        await ui.press("3", "a", "T", "d")
        assert "mind import" in ui.text and "There is no skill here" in ui.text


async def test_a_small_terminal_shows_the_six_answers_the_risk_and_why_a_is_refused(mind, skill):
    async with console(mind, size=(80, 24)) as ui:
        await ui.press("3", "a")
        for words in (
            *QUESTIONS,
            "[/bold] list[str]",
            "destructive",
            "Refused: it has had no trial",
        ):
            assert words in ui.text


async def test_approving_installing_retiring_and_undoing(mind, skill, tried, folder):
    tried(6)
    async with console(mind, size=(120, 36)) as ui:
        await ui.press("3")
        assert "Helps: 6 won" in ui.text and "task-5" in ui.text
        await ui.press("a", "]", "I", "y")
        assert (folder / ".claude/skills/finish-up/SKILL.md").exists()
        await ui.press("x")
        assert status(mind, skill) == "retired" and not list(folder.iterdir())
        await ui.press("u", "u", "u")
        assert status(mind, skill) == "candidate" and not list(folder.iterdir())


async def test_inconclusive_takes_a_reason_and_an_edit_voids_it(mind, skill, tried):
    tried(1)
    async with console(mind, size=(120, 36)) as ui:
        await ui.press("3", "a")
        assert status(mind, skill) == "candidate"
        await ui.press("A")
        await ui.type("cheap")
        await ui.press("enter")
        assert mind.skills.card(skill.id).anyway == "cheap"
        await ui.press("]", "e")
        await ui.type(" too")
        await ui.press("ctrl+s", "A")
        assert "edited after trial" in ui.text and status(mind, skill) == "candidate"
        await ui.press("d")
        assert "+1. rm -f x; touch done too" in ui.text


async def test_a_trial_shows_what_will_run_and_then_each_log(mind, skill, tried):
    tried(1)
    async with console(mind, size=(120, 36)) as ui:
        await ui.press("3", "T", "l", "l")
        assert "2 model calls" in ui.text and "check: test -f done" in ui.text
        await ui.press("y")
        await ui.settle()
        assert len(mind.skills.card(skill.id).trials) == 2
        await ui.press("tab", "enter", "enter")
        assert "With the skill: pass" in ui.text and "check$ test -f done" in ui.text


async def test_a_skill_can_be_written_here(mind, project):
    async with console(mind) as ui:
        await ui.press("3", "N", "ctrl+s")
        assert "needs a name" in ui.text
        await ui.type("Rest")
        await ui.press("up", "up", "up", "up", "end")
        await ui.type("when tired")
        await ui.press("ctrl+s")
    assert mind.skills.get("when-tired", project).project_id == project.id


async def test_one_key_shows_the_plan_of_a_live_trial_then_starts_and_stops_it(mind, skill):
    def running():
        return mind.skills.live_trials.running(skill)

    async with console(mind, size=(80, 24)) as ui:
        await ui.press("3", "o")
        for words in ("next 20 sessions", "Measure", "Power", "no recorded session", "rm -f x"):
            assert words in ui.text
        await ui.press("n")
        await ui.type("12")
        await ui.press("enter")
        assert "next 12 sessions" in ui.text and not running()
        await ui.press("y")
        assert "on trial 0/12" in ui.text and "0 of 12 sessions" in ui.text
        assert all(question in ui.text for question in QUESTIONS)
        await ui.press("o", "y")
        assert not running()
        await ui.press("u")
        assert running().design.sessions == 12


async def test_the_same_key_works_on_a_skills_card_in_review(mind, skill):
    mind.beliefs.verdicts.snooze(skill.id, HUMAN, None)
    async with console(mind, size=(120, 36)) as ui:
        await ui.press("]", "]", "]", "o", "y")
        assert "running: 0 of 20 sessions" in ui.text


async def test_a_finished_live_trial_is_announced_and_lists_its_sessions(mind, skill):
    trial = mind.skills.live_trials.start(mind.skills.live_trials.plan(skill, 10), HUMAN)
    rows = LiveTrialRows(mind.store)
    for number, arm in enumerate([Arm.WITH, Arm.WITHOUT] * 5):
        joined = rows.enrol(trial.number, "codex", f"[/x]{number}", arm, "", 1.0)
        fails = arm is Arm.WITHOUT
        rows.judge(joined.number, SessionOutcome(Outcome.SUCCESS, fails, corrected=fails))
    mind.skills.live_trials.finish(2.0)
    async with console(mind, size=(120, 36)) as ui:
        await ui.settle()
        assert f"The trial of {skill.id} has finished" in ui.text
        await ui.press("escape", "3")
        assert "Helps: sessions scored 3.0 of 3" in ui.text
        await ui.press("tab", "enter")
        assert "codex [/x]9" in ui.text and "a step failed, corrected" in ui.text
        await ui.press("escape", "a")
        assert status(mind, skill) == "accepted"


async def test_why_shows_both_arms_of_a_live_trial(mind, project, skill, monkeypatch):
    mind.skills.live_trials.start(mind.skills.live_trials.plan(skill), HUMAN)
    for arm, shown in ((Arm.WITH, "that is offered it"), (Arm.WITHOUT, "that goes without it")):
        monkeypatch.setattr(enrolment, "draw_arm", lambda arm=arm: arm)
        mind.recall.context("[/bold] list[str]", project, client="codex", session=arm.value)
        async with console(mind, size=(220, 36)) as ui:
            await ui.press("2")
            assert shown in ui.text and "cannot be recalled" not in ui.text
