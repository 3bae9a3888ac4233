import pytest

IDLE, BUSY = "4 skipped in 0.1s", "1 passed, 3 skipped in 0.1s"


def test_it_is_no_routine_command_though_the_lint_before_it_is(work):
    work.session("check it", ("make lint && make test", 0, IDLE))
    assert [card.text for card in work.cards()] == ["Routine commands: lint with `make lint`."]


@pytest.mark.parametrize(("output", "gained"), [(IDLE, 0), (BUSY, 1)])
def test_it_supports_no_belief(work, mind, believe, output, gained):
    item = believe("`make test` passes here.", "observation")
    work.session("check it", ("make test", 0, output))
    assert mind.beliefs.get(item.id).proofs == item.proofs + gained


@pytest.mark.parametrize(("output", "skills"), [(IDLE, 0), (BUSY, 1)])
def test_it_proves_no_procedure(work, mind, output, skills):
    for _ in range(3):
        session = work.record("regenerate", ("make client", None), ("make test", 0, output))
        mind.capture.close_session("codex", session)
    work.learn()
    assert len(work.cards("is:skill")) == skills


@pytest.mark.parametrize(("output", "advised"), [(IDLE, False), (BUSY, True)])
def test_it_is_no_remedy_for_a_failure(work, output, advised):
    for _ in range(2):
        work.session("test", ("pytest", 1, "KeyError: 'DB'"), ("OFFLINE=1 pytest", 0, output))
    assert any("OFFLINE" in card.text for card in work.cards()) is advised
