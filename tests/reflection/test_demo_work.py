import time

from mind_tui.domain.reflections import Concern
from mind_tui.operations.demo import society as script


def test_the_script_makes_rounds_k_lines_and_a_reflection_but_no_cards(mind, project):
    script.set_the_scene(mind, project, time.time())
    steps = script.tasks(mind, project)
    for _ in range(10):
        next(steps)
    brains = mind.reflection
    assert all(contest.rounds for contest in brains.contests.up_to(project.id, None, 10))
    assert {kline.learned for kline in brains.klines.in_scope(project)} == {True, False}
    assert Concern.FLOOD in {each.finding.concern for each in brains.reflections(project)}
    assert mind.beliefs.find("is:candidate", project) == []


def test_the_work_goes_on_only_while_the_demo_is_open(mind, project, monkeypatch):
    monkeypatch.setattr(script, "PAUSE", 0.01)
    with script.carrying_on(mind, project):
        while mind.reflection.contests.latest() < 2:
            time.sleep(0.01)
    last = mind.reflection.contests.latest()
    time.sleep(0.1)
    assert mind.reflection.contests.latest() == last
