import time

import pytest

from mind_tui.admin.forget import forget
from mind_tui.domain.items import HUMAN, Flag, Status

ALL = ("make fmt && make lint && make test", 0)


def texts(work, query="is:candidate"):
    return [card.text for card in work.cards(query)]


def test_only_whole_project_commands_that_passed_are_routine(work, folder):
    work.session(
        "check it",
        ("make fmt && make lint && make test | tail", 0),
        (f"cd {folder}/web && npm test", 0),
        ("cd /tmp/scratch && go build ./...", 0),
        ("pytest tests/test_cart.py", 0),
        ("pytest -k cart", 0),
        ("cargo build", 101),
        ("tox", None),
        ("uv run pytest -q", 0),
        ("python3 -B check.py", 0),
    )
    assert texts(work) == [
        "Routine commands: run the tests with `uv run pytest`; lint with `make lint`; "
        "format with `make fmt`; run the checks with `python3 -B check.py`; "
        "run the tests with `cd web && npm test`."
    ]


def test_the_card_follows_the_work_until_the_person_edits_it(work, mind):
    work.session("test", ("tox", 0))
    for _ in range(2):
        work.session("test", ("make lint && make test", 0))
    (card,) = work.cards()
    assert card.text == "Routine commands: run the tests with `make test`; lint with `make lint`."
    assert (card.proofs, card.worded_by) == (2, "mind")
    mind.beliefs.editing.edit(card.id, HUMAN, text="Test with `make test`.")
    work.session("test", ALL)
    assert texts(work) == ["Test with `make test`."]


def test_a_waiting_card_drops_a_command_that_vanished(work):
    for _ in range(3):
        work.session("test", ("make test", 0))
    work.session("test", ("make test", 2, "No rule to make target 'test'."), ("just test", 0))
    (card,) = work.cards()
    assert (card.text, card.flags) == ("Routine commands: run the tests with `just test`.", set())


def test_an_accepted_card_is_offered_a_successor_when_a_new_job_is_a_habit(work, mind):
    work.session("test", ("make test", 0))
    first = mind.beliefs.verdicts.accept(work.cards()[0].id, HUMAN)
    for _ in range(3):
        assert work.cards() == []
        work.session("test", ALL)
    mind.beliefs.verdicts.accept(work.cards()[0].id, HUMAN)
    assert mind.beliefs.get(first.id).status is Status.SUPERSEDED


def test_one_vanished_command_contests_an_accepted_card_of_several(work, mind):
    work.session("test", ALL)
    card = mind.beliefs.verdicts.accept(work.cards()[0].id, HUMAN)
    work.clock = time.time()
    work.session("test", ("make test", 0), ("make lint", 2, "No rule to make target 'lint'."))
    assert Flag.CONTESTED in mind.beliefs.get(card.id).flags
    (successor,) = work.cards()
    assert "make lint" not in successor.text


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "```sh\nmake test\nmake lint\n```"},
        {"CLAUDE.md": "See @docs/dev.md", "docs/dev.md": "`make test`, then `make lint`"},
        {".cursor/rules/work.mdc": "Run make fmt && make lint && make test."},
    ],
)
def test_there_is_no_card_if_the_instruction_files_say_so(work, folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    work.session("test", ALL)
    assert work.cards() == work.cards("is:weak") == []


def test_instructions_about_other_commands_do_not_count(work, folder):
    (folder / "AGENTS.md").write_text("Never run `make test-live`.")
    work.session("test", ("make test", 0))
    assert len(work.cards()) == 1


def test_a_later_belief_that_gives_the_command_withdraws_the_card(work, believe):
    work.session("test", ("make test", 0))
    believe("Run the tests with `make test`.", "directive")
    work.learn()
    assert work.cards() == []


def test_a_forgotten_card_stays_out_in_any_wording(work, mind):
    work.session("test", ("make test", 0))
    forget(mind, work.cards()[0].id, HUMAN)
    work.session("test", ALL)
    assert work.cards() == []
