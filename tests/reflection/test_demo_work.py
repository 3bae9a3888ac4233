import threading
import time
from itertools import islice

from mind_tui.demo import society as script
from mind_tui.domain.items import HUMAN
from mind_tui.domain.reflections import Concern
from mind_tui.store.traces import Traces


def play(mind, steps, count):
    """What each prompt was sent."""
    traces = (Traces(mind.store).get(mind.reflection.contests.latest()) for _ in steps)
    return {trace.request.action: trace.text for trace in islice(traces, count)}


def test_the_script_makes_rounds_k_lines_and_a_reflection_but_no_cards(mind, project):
    script.set_the_scene(mind, project, time.time())
    play(mind, script.tasks(mind, project), 14)
    brains = mind.reflection
    assert sum(bool(each.rounds) for each in brains.contests.up_to(project.id, None, 14)) == 12
    assert {kline.learned for kline in brains.klines.in_scope(project)} == {True, False}
    assert [each.finding.concern for each in brains.reflections(project)] == [Concern.HEARSAY]
    assert mind.beliefs.find("is:candidate", project) == []


def test_it_shows_an_answer_a_handoff_and_silence_and_its_reflection_acts(mind, project):
    script.set_the_scene(mind, project, time.time())
    steps, question = script.tasks(mind, project), "How did the backfill go last time?"
    sent = play(mind, steps, 7)
    assert all(words in sent[question] for words in ("locks orders", "batches of 500"))
    assert "The header line is still missing" in sent["Where did we leave off?"]
    assert "also on test_backfill.py" in sent["debug the timeout in test_backfill.py"]
    assert "episode" not in sent["add a migration for the coupons table"]
    assert sent["commit that"] == ""
    mind.reflection.apply(mind.reflection.reflections(project)[0], HUMAN)
    answer = play(mind, steps, 1)[question]
    assert ("locks orders" in answer, "batches of 500" in answer) == (True, False)


def test_the_work_goes_on_only_while_the_demo_is_open(mind, project, monkeypatch):
    monkeypatch.setattr(script, "PAUSE", 0.01)
    with script.carrying_on(mind, project):
        while mind.reflection.contests.latest() < 2:
            assert "mind-demo" in {thread.name for thread in threading.enumerate()}
            time.sleep(0.01)
    last = mind.reflection.contests.latest()
    time.sleep(0.1)
    assert mind.reflection.contests.latest() == last
