import pytest

from mind_tui import Mind
from mind_tui.domain.items import HUMAN, Kind
from mind_tui.domain.review import Proposal
from tests.learning.conftest import Work

DONE = ("build the cart", ("edit", "a.py"), ("agent", "That is done."))
MOCKS = "Never mock the database in tests."
TESTS = "Add tests with every feature or bug fix, because untested code breaks."
LOGS = "Fetch few logs, so the context window does not overflow."
CHECK = "Run `make test` before you say that you are done."
UV = "Use `uv run pytest`, not `pytest`."


def remember(work, text, *, is_global=False):
    project = None if is_global else work.mind.own_project().id
    proposal = Proposal(text, project, Kind.DIRECTIVE)
    return work.mind.beliefs.verdicts.remember(proposal, HUMAN, now=work.clock)


def quotes(work, rule):
    return [piece.quote for piece in work.mind.beliefs.card(rule.id).supporting if piece.event]


def with_rules(work, *steps, session="s"):
    """A session that was sent the standing rules at its start."""
    work.mind.recall.context("", work.mind.project(), None, "codex", session, now=work.clock)
    work.session(*steps, session=session)


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        (MOCKS, MOCKS),
        (MOCKS, "stop mocking the database in the tests"),
        (MOCKS, "don't mock the database"),
        (MOCKS, "why did you mock the database?"),
        (MOCKS, "I told you not to mock the database!"),
        (TESTS, "can we add a test for this?"),
        (TESTS, "you forgot to add tests"),
        (CHECK, "the tests are failing"),
        (CHECK, "you didn't run make test"),
        ("Do not commit unless I ask.", "don't commit"),
        ("Use pnpm.", "I told you to use pnpm"),
        ("Use pnpm, not npm.", "why are you using npm?"),
        ("When you change a flag, update the README.", "please update the readme too"),
        ("Until I give the go-ahead, don't write code.", "don't write code yet"),
        ("Update the changelog with every fix.", "do we need to update the changelog?"),
        (UV, "no, use uv run pytest"),
        (UV, "again: pytest has to go through uv run"),
        ("Use `python -m pip`, never `pip`.", "use python -m pip"),
        ("Nunca uses npm.", "no uses npm"),
        ("必ずテストを追加してください。", "テストを追加して"),
    ],
)
def test_a_rule_said_again_after_the_work_is_counted_for_that_session(work, mind, rule, said):
    item = remember(work, rule)
    with_rules(work, *DONE, said)
    (quote,) = quotes(work, item)
    assert quote in said
    assert mind.adherence.of(item).repeated == 1


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        (MOCKS, "mock the database here"),
        (MOCKS, "how do we mock the database in tests?"),
        (MOCKS, "don't mock the clock"),
        (TESTS, "run the tests"),
        (TESTS, "don't add tests"),
        (TESTS, "the tests are failing"),
        (CHECK, "lint fails"),
        (CHECK, "can we add a test for the error?"),
        ("Write tests with pytest.", "write tests for the parser"),
        ("Run the e2e tests only when I ask.", "run the e2e tests"),
        ("Do not commit unless I ask.", "commit this"),
        ("Never push to main.", "don't push yet"),
        ("Use pnpm.", "upgrade pnpm"),
        (UV, "use pytest"),
        (UV, "run uv run pytest"),
        (UV, "use pytest, not uv run pytest"),
        ("Use pnpm, not npm.", "use npm, not pnpm"),
        ("Always run the linter before committing.", "always run the tests before committing"),
    ],
)
def test_the_same_subject_is_no_repeat(work, rule, said):
    item = remember(work, rule)
    with_rules(work, *DONE, said)
    assert quotes(work, item) == []


def test_an_accepted_habit_counts_its_own_step_and_nothing_near_it(work, mind):
    for said in ("can you add tests for this?", "please add tests"):
        work.session(*DONE, said)
    habit = mind.beliefs.verdicts.accept(work.cards()[0].id, HUMAN)
    for at, said in enumerate(("could we add a test?", "can you review the tests?")):
        with_rules(work, *DONE, said, session=f"later {at}")
    assert [lapse.quote for lapse in mind.adherence.of(habit).lapses] == ["could we add a test?"]


def test_a_waiting_card_gives_way_to_a_rule_without_handing_it_its_quotes(work):
    for said in ("can you add tests for this?", "please add tests"):
        work.session(*DONE, said)
    (habit,) = work.cards()
    item = remember(work, TESTS)
    later = ["could we add a test?", "add some tests"]
    for said in later:
        work.session(*DONE, said)
    assert (work.cards(), sorted(quotes(work, item))) == ([], sorted(later))
    assert [card.id for card in work.cards("is:expired")] == [habit.id]


def test_opening_a_session_with_a_rules_step_is_a_task(work):
    item = remember(work, TESTS)
    with_rules(work, "add tests for the cart", *DONE)
    assert quotes(work, item) == []


def test_several_rules_pasted_back_after_the_work_are_an_echo(work):
    items = [remember(work, text) for text in (MOCKS, CHECK)]
    with_rules(work, *DONE, f"{MOCKS}\n{CHECK}")
    assert [quotes(work, item) for item in items] == [[], []]


@pytest.mark.parametrize(
    ("said", "counted"),
    [
        (f"{MOCKS} {UV}", 1),
        (f"I keep telling you. {MOCKS} {UV}", 1),
        (f"[b1 directive] {MOCKS} [b2 directive] {UV}", 0),
        (f"From my notes:\n- {MOCKS}\n- {UV}", 0),
    ],
)
def test_two_rules_typed_in_one_line_count_for_both(work, mind, said, counted):
    items = [remember(work, text) for text in (MOCKS, UV)]
    with_rules(work, *DONE, said)
    assert [mind.adherence.of(item).repeated for item in items] == [counted] * 2


def test_only_a_global_rule_hears_another_project(work, tmp_path):
    own, everywhere = remember(work, MOCKS), remember(work, TESTS, is_global=True)
    said = "don't mock the database. can you add tests?"
    work.session(*DONE, said, folder=tmp_path / "blog")
    assert (quotes(work, own), quotes(work, everywhere)) == ([], ["can you add tests?"])


def test_a_session_counts_once_and_the_evidence_can_be_undone(work, mind):
    item = remember(work, TESTS)
    with_rules(work, *DONE, "add a test", *DONE, "and add tests for that too")
    assert len(quotes(work, item)) == 1
    mind.beliefs.verdicts.undo(HUMAN, mind.beliefs.history(item.id)[0].id)
    work.learn()
    assert mind.adherence.of(item).repeated == 0


@pytest.mark.model
@pytest.mark.parametrize(
    ("rule", "said", "repeats"),
    [
        (LOGS, "be careful not to overload the context window", 1),
        ("Always update the documentation.", "atualize a documentação", 1),
        (LOGS, "make the settings window wider", 0),
    ],
)
def test_the_model_hears_other_words_and_languages(folder, rule, said, repeats):
    with Mind.open(semantic=True) as mind:
        work = Work(mind, folder)
        item = remember(work, rule)
        with_rules(work, *DONE, said)
        assert len(quotes(work, item)) == repeats
