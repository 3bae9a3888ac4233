import pytest

from mind_tui.domain.items import HUMAN
from mind_tui.domain.skills import SkillContent
from mind_tui.recall.context.skill_requests import is_asked_for

TRIGGER = 'Use when asked "deploy to staging" or "the worker does not start" or "发布新版本".'


@pytest.mark.parametrize(
    ("prompt", "is_asked"),
    [
        ("don't deploy to staging yet", False),
        ("Fix it, but do not deploy to staging.", False),
        ("deploy to production, not staging", False),
        ("不要发布新版本", False),
        ("no, deploy to staging", True),
        ("don't ask, just deploy to staging", True),
        ("don't forget to deploy to staging", True),
        ("deploy to staging but not to production", True),
        ("the worker does not start again", True),
    ],
)
def test_a_request_that_is_negated_is_not_asked_for(prompt, is_asked):
    assert is_asked_for(TRIGGER, prompt) is is_asked


@pytest.mark.parametrize(
    ("step", "sent"),
    [("make ship", [True, False, True]), ("rm -rf build", [True, False, False])],
)
def test_an_active_skill_stays_out_if_negated_or_if_destructive_and_unasked(
    cli, mind, skill, try_it, step, sent
):
    steps = f"1. touch done\n\nThen run `{step}`."
    mind.skills.edit(skill, HUMAN, SkillContent("finish-up", TRIGGER, steps))
    try_it("w")
    assert cli("skill", "activate", skill, "--anyway", "it is cheap").code == 0
    prompts = ("deploy to staging", "don't deploy to staging yet", "why is staging slow?")
    assert ["finish-up" in cli("context", prompt).out for prompt in prompts] == sent
