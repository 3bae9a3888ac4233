import time

from mind_tui.demo import skills
from mind_tui.demo.week import Week


def test_the_demo_s_verdicts_come_from_real_trials(mind, project):
    with skills.told(mind, Week(time.time(), project, project)):
        cards = [mind.skills.card(item.id) for item in mind.beliefs.find("is:skill", project)]
    story = {(card.gate.result and card.gate.result.verdict, card.item.status) for card in cards}
    assert story == {
        ("helps", "candidate"),
        ("harms", "candidate"),
        ("inconclusive", "accepted"),
        (None, "candidate"),
    }
    (mined,) = [card for card in cards if card.sources]
    assert "./scripts/client.sh" in mined.gate.result.pairs[0].treated.log
