import time

import pytest

from mind_tui.domain.items import HUMAN, Actor, Kind
from mind_tui.domain.reflections import Concern, Finding
from mind_tui.domain.review import Proposal
from mind_tui.domain.society import Bid, Contest, Entrant, Round, TuningChange
from mind_tui.errors import Refused
from mind_tui.reflection.watchers import RecentHistory, watch
from mind_tui.society.tuning import Tuning
from mind_tui.store.reflections import Reflections
from tests.reflection.working import (
    QUESTION,
    ask,
    hearsay,
    many_rules,
    overclaim,
    remember,
    sent,
    settle,
    work,
)


@pytest.fixture
def raised(mind):
    remember(mind, "Every migration needs a down step.")
    hearsay(mind)
    ask(mind, QUESTION)
    [reflection] = settle(mind)
    return reflection


def test_quiet_work_raises_nothing(mind):
    remember(mind, "Every migration needs a down step.")
    work(mind, "add a migration for users")
    for _ in range(5):
        ask(mind, QUESTION)
    assert settle(mind) == []


def test_a_concern_is_raised_once_with_its_rows(mind, raised):
    assert raised.finding.concern is Concern.HEARSAY
    assert "3 of the last 4" in raised.finding.text
    assert mind.reflection.caption(raised.finding.cites[-1]) == "fix upload"
    for _ in range(3):
        ask(mind, QUESTION)
        assert settle(mind) == [raised]


def test_a_proposal_acts_only_once_applied_and_undo_restores_the_context(mind, raised):
    before = ask(mind, QUESTION).text
    assert "episode" in before
    mind.reflection.apply(raised, HUMAN)
    assert "episode" not in ask(mind, QUESTION).text
    assert "down step" in ask(mind, QUESTION).text
    settle(mind)
    mind.beliefs.verdicts.undo(HUMAN)
    assert ask(mind, QUESTION).text == before
    assert settle(mind) == [raised]


def test_only_a_person_answers_and_only_once(mind, raised):
    with pytest.raises(Refused):
        mind.reflection.apply(raised, Actor("codex"))
    mind.reflection.apply(raised, HUMAN)
    for answer in (mind.reflection.apply, mind.reflection.dismiss):
        with pytest.raises(Refused, match="already been applied"):
            answer(raised, HUMAN)


def test_the_c_brain_reports_that_a_change_helped(mind, raised):
    mind.reflection.apply(raised, HUMAN)
    for expected in (1, 1, 2, 2):
        ask(mind, QUESTION)
        assert len(settle(mind)) == expected
    report = settle(mind)[0].finding
    assert f"Applying {raised.id} helped" in report.text
    assert "from 100% to 0%" in report.text
    assert report.proposal is None


def test_the_c_brain_offers_to_take_back_a_change_that_did_not_help(mind, raised):
    (mind.home / "society.yaml").write_text("agents: [{id: hearsay, strength: 0.1}]")
    mind.reflection.apply(raised, HUMAN)
    for _ in range(3):
        ask(mind, QUESTION)
    report = settle(mind)[0]
    assert "did not help" in report.finding.text
    mind.reflection.apply(report, HUMAN)
    assert mind.reflection.steering.tuning(mind.project().id) == Tuning()


def test_the_c_brain_mutes_what_is_always_dismissed_until_it_is_unmuted(mind, raised):
    def once_more():
        for _ in range(10):
            work(mind, "water the plants")
        settle(mind)
        overclaim(mind)
        return settle(mind)[0]

    mind.reflection.dismiss(raised, HUMAN)
    for _ in range(2):
        mind.reflection.dismiss(once_more(), HUMAN)
    notice = once_more()
    assert (notice.finding.concern, len(notice.finding.cites)) == (Concern.MUTING, 3)
    mind.reflection.apply(notice, HUMAN)
    again = once_more()
    assert (again.finding.concern, again.awaits) == (Concern.HEARSAY, True)


def test_a_client_whose_reports_keep_failing_is_named(mind):
    for name in ("login", "search", "upload"):
        work(mind, f"fix {name}", code=1, files=("a.py",), report="Fixed. All tests pass.")
        work(mind, f"tidy {name}", files=("a.py",), client="claude-code")
    [reflection] = settle(mind)
    assert (reflection.finding.subject, len(reflection.finding.cites)) == ("codex", 3)


def test_a_waiting_card_is_raised_only_once_it_has_been_said_again(sessions, mind):
    sessions.run("Always store money as integer cents.", "Never deploy on a Friday.")
    sessions.run(days=20)
    assert sessions.reflections() == []
    sessions.run("Always store money as integer cents.")
    [reflection] = sessions.reflections()
    assert reflection.finding.cites == ("b1",)
    with pytest.raises(Refused, match="proposes nothing"):
        mind.reflection.apply(reflection, HUMAN)
    mind.beliefs.verdicts.reject("b1", HUMAN)
    assert sessions.reflections()[0].state == "passed"


def test_rejecting_a_clients_guesses_says_nothing_of_its_reports(mind, project):
    for text in ("Redis evicts keys", "DNS is slow", "Disks fill up"):
        guess = Proposal(text, project.id, Kind.HYPOTHESIS)
        card = mind.beliefs.proposals.propose(guess, Actor("codex")).item
        mind.beliefs.verdicts.reject(card.id, HUMAN)
    assert settle(mind) == []


def test_a_rule_crowded_out_by_episodes_gets_in_once_the_cap_is_applied(mind):
    many_rules(mind)
    work(mind, "repair the gateway handshake retries")
    work(mind, "gateway dashboards need new colours", code=1, report="It failed.")
    settle(mind)
    for _ in range(3):
        before = sent(ask(mind, "what did we do to the gateway last time?", 560))
    [reflection] = settle(mind)
    assert reflection.finding.concern is Concern.CROWDING
    assert "gateway last time" in mind.reflection.caption(reflection.finding.cites[-1])
    mind.reflection.apply(reflection, HUMAN)
    assert set(sent(ask(mind, "what did we do to the gateway last time?", 560))) - set(before)


def test_a_flood_that_an_earlier_release_raised_is_read_and_passes(mind, project):
    finding = Finding(
        Concern.FLOOD, "", "Episodes repeat.", (), TuningChange("awake", "habituation", 1)
    )
    with mind.store.writing():
        Reflections(mind.store).add(project.id, finding, time.time())
    ask(mind, QUESTION)
    assert [each.state for each in settle(mind)] == ["passed"]


def contest(request, rounds=(), episodes=()):
    leaders = {"recency": "recency"}
    return Contest(request, 1, 0.0, 1000, "", (), {}, tuple(rounds), (), episodes, (), leaders)


def findings(contests, tuning=None):
    return watch(RecentHistory(contests, [], {}, tuning or Tuning(), 0.0))


def test_an_agency_that_always_wins_is_weakened_within_bounds():
    lost = Round(500, "e1", (Bid("recency", "e1", 9), Bid("convention", "b1", 3)))
    won = Round(100, "b1", (Bid("convention", "b1", 8), Bid("recency", "e2", 7)))
    streak = [contest(n, [lost] * 4) for n in (1, 2, 3)]
    [finding] = findings(streak)
    assert (finding.cites, finding.proposal) == (
        ("r1", "r2", "r3"),
        TuningChange("strength", "recency", -3),
    )
    assert findings(streak, Tuning({"recency": -9}))[0].proposal is None
    assert findings([*streak, contest(4, [won])]) == []


def test_episodes_may_fill_a_budget_that_nothing_else_needs():
    bulky = [contest(n, episodes=(Entrant("e1", 800, 1, "observed", True),)) for n in (1, 2, 3)]
    assert findings(bulky) == []
