import time

import pytest

from mind_tui.domain.items import HUMAN, Flag, Kind, Status

NO_TARGET = ("make test", 2, "make: *** No rule to make target 'test'.  Stop.")
DAY = 86_400


def accepted_way(work, mind):
    work.session("run the tests", ("make test", 0, "12 passed"))
    (item,) = work.cards()
    work.clock = time.time()
    return mind.beliefs.verdicts.accept(item.id, HUMAN)


def test_a_passing_test_command_is_one_candidate_that_gathers_support(work):
    for _ in range(3):
        work.session("run the tests", ("make test", 0), ("make test", 0))
    (item,) = work.cards()
    assert (item.kind, item.status, item.proofs) == (Kind.OBSERVATION, Status.CANDIDATE, 3)


def test_a_rejected_observation_does_not_return_with_every_pass(work, mind):
    work.session("test", ("make test", 0))
    mind.beliefs.verdicts.reject(work.cards()[0].id, HUMAN)
    work.session("test", ("make test", 0))
    assert work.cards() == []


def test_what_the_person_already_said_raises_no_second_card(work, believe):
    believe("Run the tests with `make test`.", "directive")
    work.session("test", ("make test", 0))
    assert work.cards() == []


def test_a_failure_in_the_middle_of_an_edit_disputes_nothing(work, mind):
    item = accepted_way(work, mind)
    work.session("refactor", ("edit", "a.py"), ("make test", 2, "FAILED test_a"))
    assert mind.beliefs.get(item.id).flags == frozenset()


@pytest.mark.parametrize("seen_before", [False, True])
def test_a_vanished_command_is_contested_and_its_successor_replaces_it(work, mind, seen_before):
    item = accepted_way(work, mind)
    if seen_before:
        work.session("try the new runner", ("just test", 0))
    work.session("test", NO_TARGET, ("just test", 0))
    card = mind.beliefs.card(item.id)
    assert Flag.CONTESTED in card.item.flags
    assert "No rule to make target" in card.contradicting[0].quote
    (successor,) = work.cards()
    mind.beliefs.verdicts.accept(successor.id, HUMAN)
    assert mind.beliefs.get(item.id).status is Status.SUPERSEDED


def test_a_command_tried_from_the_wrong_folder_is_forgiven(work, mind):
    item = accepted_way(work, mind)
    session = work.session("test", NO_TARGET)
    work.session(("cd " + str(work.folder) + " && make test", 0), session=session)
    assert mind.beliefs.get(item.id).contradictions == 0


def test_a_link_that_the_person_removed_stays_removed(work, mind):
    item = accepted_way(work, mind)
    session = work.session("test", NO_TARGET)
    mind.beliefs.editing.remove_evidence(mind.beliefs.card(item.id).contradicting[0].id, HUMAN)
    work.session(NO_TARGET, session=session)
    assert mind.beliefs.get(item.id).contradictions == 0


def test_old_history_does_not_contest_what_was_proven_since(work, mind):
    item = accepted_way(work, mind)
    work.clock -= 200 * DAY
    work.session("test", NO_TARGET)
    assert mind.beliefs.get(item.id).contradictions == 0


def test_another_projects_results_do_not_cross(work, mind, tmp_path):
    item = accepted_way(work, mind)
    work.session("test", NO_TARGET, folder=tmp_path / "blog")
    assert mind.beliefs.get(item.id).contradictions == 0


def test_a_directive_is_not_disputed_but_is_stale_while_its_command_is_gone(work, mind, believe):
    item = believe("Run the tests with `make test`.", "directive")
    work.clock = time.time()
    work.session("test", NO_TARGET)
    assert mind.beliefs.get(item.id).flags == {Flag.STALE}
    work.session("test", ("make test", 0))
    assert mind.beliefs.get(item.id).flags == frozenset()


def test_age_stales_a_fact_but_never_a_directive_and_work_renews_it(work, mind, believe):
    fact = accepted_way(work, mind)
    rule = believe("Never commit directly to main.", "directive")
    work.clock += 91 * DAY
    mind.learner.upkeep.work(work.clock)
    assert [item.id for item in work.cards("is:stale")] == [fact.id]
    assert mind.beliefs.get(rule.id).flags == frozenset()
    work.session("test", ("make test", 0))
    assert work.cards("is:stale") == []
