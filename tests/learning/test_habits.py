import pytest

from mind_tui import Mind
from mind_tui.admin.forget import forget
from mind_tui.domain.items import HUMAN, Flag, Kind, Status
from mind_tui.domain.review import Proposal
from mind_tui.reflection.committee import debate
from tests.learning.conftest import Work

DONE = (("edit", "a.py"), ("agent", "That is done."))
TESTS = (
    "can you add tests for this?",
    "ok, can we add some tests for the parser too?",
    "looks right. please add tests",
    "could we add a test for the new flag?",
)
RULE = "Add tests, without being asked, when a change calls for it."


def after_work(work, remarks, **where):
    for n, remark in enumerate(remarks):
        work.session(f"build part {n}", *DONE, remark, ("agent", "Added."), **where)


def texts(work, query="is:candidate"):
    return [card.text for card in work.cards(query)]


def test_a_request_that_keeps_following_the_work_is_one_card_with_every_session(work, mind):
    after_work(work, TESTS[:1])
    assert work.cards() == []
    after_work(work, TESTS[1:2])
    (early,) = work.cards()
    after_work(work, TESTS[2:])
    (item,) = work.cards()
    assert item.id == early.id
    assert (item.text, item.kind, item.worded_by) == (RULE, Kind.DIRECTIVE, "mind")
    card = mind.beliefs.card(item.id)
    assert len(card.supporting) == 4
    assert all(any(piece.quote in said for said in TESTS) for piece in card.supporting)
    assert debate(card).advice == "accept"


def test_a_step_that_has_to_be_asked_for_again_needs_no_known_topic(work):
    after_work(work, ["bump the version", "can you bump the version?"])
    assert work.cards() == []
    after_work(work, ["ok, bump the version too"])
    assert texts(work) == [RULE.replace("Add tests", "Bump the version")]


def test_a_negation_in_the_reason_does_not_make_another_request(work):
    after_work(work, [TESTS[0], "add tests so we don't break it"])
    assert [card.supports for card in work.cards()] == [2]


@pytest.mark.parametrize(("second", "kept"), [("tax", ""), ("cart", "in cmd/cli/cart ")])
def test_a_path_stays_only_if_another_session_names_it(work, second, kept):
    said = "check that the tests in cmd/cli/{} are not duplicated"
    after_work(work, [said.format("cart"), said.format(second)])
    step = f"Check that the tests {kept}are not duplicated"
    assert texts(work) == [RULE.replace("Add tests", step)]


def test_an_order_on_how_to_work_needs_one_session_unless_it_only_forbids(work):
    task = "The cart is slow. It was fine last week. Why is that? Look at the logs."
    work.session(f"{task} Talk me through your proposal first before coding", *DONE)
    work.session(f"{task} Do not create any new unit tests", *DONE)
    assert texts(work) == ["Talk me through your proposal first before coding."]


def test_an_accepted_rule_does_not_swallow_a_habit_on_the_same_subject(work, mind):
    after_work(work, ["check that the tests are not duplicated"] * 2)
    rule = mind.beliefs.verdicts.accept(work.cards()[0].id, HUMAN)
    after_work(work, [*TESTS, "how did this not fail the tests?"])
    assert texts(work) == [RULE]
    assert mind.beliefs.get(rule.id).supports == 2


def test_a_request_that_often_follows_no_work_is_only_offered(work):
    after_work(work, TESTS[:2])
    for remark in TESTS[2:]:
        work.session(remark, *DONE)
    assert texts(work) == ["Offer to add tests, when it applies."]


def test_a_question_that_keeps_following_the_work_becomes_a_check(work):
    after_work(work, ["do we need to update the changelog?"] * 3)
    assert texts(work) == [
        "Do we need to update the changelog? "
        "Check that, without being asked, when a change calls for it."
    ]


def test_repeats_within_one_session_are_no_habit(work):
    work.session("build it", *(step for remark in TESTS for step in (*DONE, remark)))
    assert work.cards("is:belief") == []


@pytest.mark.parametrize(
    "remarks",
    [
        ["go ahead and make these changes", "yes, make these changes", "make the changes"] * 2,
        ["can you figure out what is going on?", "figure out what's going on here"] * 3,
        ["tackle 12 and 14"] * 3,
        [
            "show the shadow branch in the session list",
            "why is the shadow branch missing from the list?",
            "can you sort the shadow branches by date?",
            "the session list should name the shadow branch",
        ],
    ],
)
def test_conversation_and_the_matter_in_hand_are_no_habit(work, remarks):
    after_work(work, remarks)
    assert work.cards() == []


def test_what_sessions_are_opened_for_is_a_task(work):
    for table in ("carts", "taxes", "vendors", "returns", "coupons"):
        work.session(f"add tests for the {table} table", *DONE)
    assert work.cards("is:belief") == []


def test_a_limit_tacked_on_to_different_requests_keeps_the_persons_words(work):
    for task in ("read the deploy log", "look at the trace", "find the slow query"):
        work.session(f"{task}. Be careful not to overflow the context window", *DONE)
    assert texts(work) == ["Be careful not to overflow the context window."]


def test_a_pause_that_is_asked_for_again_and_again_is_no_ban(work):
    after_work(work, [f"why is {part} slow? don't write code yet" for part in ("a", "b", "c")])
    assert texts(work) == ["Until I give the go-ahead, don't write code."]


@pytest.mark.parametrize(
    ("complaints", "check"),
    [
        (["lint fails", "linting is failing now", "the linter has errors"], "`make lint`"),
        (["テストが失敗します", "テストがまた落ちています", "テストでエラー"], "the tests"),
    ],
)
def test_a_check_found_broken_after_the_work_is_a_rule_about_finishing(work, complaints, check):
    for n, complaint in enumerate(complaints):
        work.session(f"build part {n}", *DONE, complaint, ("make lint", None), ("agent", "Fixed."))
    assert texts(work) == [f"Run {check} before you call work done, and fix whatever fails."]


def test_failures_that_sessions_open_with_are_nobodys_habit(work):
    for _ in range(4):
        work.session("the tests are failing", *DONE)
    assert work.cards() == []


@pytest.mark.parametrize("verdict", ["accept", "reject"])
def test_a_verdict_holds_however_the_habit_is_worded_later(work, mind, verdict):
    after_work(work, TESTS[:3])
    (item,) = work.cards()
    mind.beliefs.editing.edit(item.id, HUMAN, text="Cover everything.")
    getattr(mind.beliefs.verdicts, verdict)(item.id, HUMAN)
    after_work(work, ["add more tests", "can you add unit tests?"])
    (same,) = work.cards("is:belief")
    assert (same.text, same.supports) == ("Cover everything.", 5 if verdict == "accept" else 3)


def test_a_forgotten_habit_leaves_no_word_and_does_not_return(work, mind, on_disk):
    after_work(work, [f"can you add tests for quokka {n}?" for n in "abc"])
    (item,) = work.cards()
    forget(mind, item.id, HUMAN)
    after_work(work, ["update the docs"])
    assert work.cards("is:belief") == [] and on_disk("quokka") == []


REVERSAL = "From now on, never add tests."


def test_a_later_reversal_wins_until_the_person_goes_back(work):
    after_work(work, TESTS[:3])
    after_work(work, ["don't add tests for now"])
    assert texts(work) == [RULE]
    after_work(work, [REVERSAL])
    assert texts(work) == [REVERSAL]
    after_work(work, TESTS[3:])
    assert RULE in texts(work)


def test_a_reversal_disputes_an_accepted_habit(work, mind):
    after_work(work, TESTS)
    habit = mind.beliefs.verdicts.accept(work.cards()[0].id, HUMAN)
    after_work(work, [REVERSAL])
    (reversal,) = work.cards()
    assert [other.id for other in mind.beliefs.card(reversal.id).conflicts] == [habit.id]


def test_of_two_waiting_rules_the_later_is_shown(work):
    work.session("Always use pnpm.")
    work.session("Never use pnpm.")
    assert (texts(work), texts(work, "is:weak")) == (["Never use pnpm."], ["Always use pnpm."])


def test_a_habit_of_several_projects_is_offered_as_global(work, mind, tmp_path):
    after_work(work, TESTS[:3])
    local = mind.beliefs.verdicts.accept(work.cards()[0].id, HUMAN)
    after_work(work, TESTS[3:], folder=tmp_path / "blog")
    assert work.cards() == []
    after_work(work, TESTS[:1], folder=tmp_path / "blog")
    (offer,) = work.cards()
    assert (offer.project_id, offer.supports) == (None, 5)
    mind.beliefs.verdicts.accept(offer.id, HUMAN)
    assert mind.beliefs.get(local.id).status is Status.SUPERSEDED


def test_paraphrases_are_one_card(work):
    work.session(
        "Always run the linter before committing.",
        "Never commit without running the linter first.",
        "Before you commit, always lint.",
    )
    assert texts(work, "is:belief") == ["Always run the linter before committing."]


def test_two_rules_in_one_frame_stay_two(work):
    rules = [f"Always run the {check} before committing." for check in ("linter", "tests")]
    for rule in rules * 2:
        work.session(rule)
    assert {card.text: card.supports for card in work.cards()} == dict.fromkeys(rules, 2)


def test_looking_again_changes_nothing(work, mind):
    after_work(work, TESTS)
    entries = len(mind.beliefs.journal(1000))
    after_work(work, ["never mind the changelog wording, use a shorter one"])
    assert [e for e in mind.beliefs.journal(1000)[:-entries] if work.cards()[0].id in e.items] == []


def test_the_main_view_holds_thirty_and_the_rest_move_up(work, mind):
    for n in range(33):
        work.record(f"Always keep alder{n} beside birch{n}.")
    work.learn()
    assert (len(work.cards()), len(work.cards("is:weak"))) == (30, 3)
    mind.learner.upkeep.work(work.clock + 100 * 86_400)
    mind.beliefs.verdicts.accept(work.cards()[0].id, HUMAN)
    work.learn()
    assert (len(work.cards()), len(work.cards("is:weak"))) == (30, 2)


def test_rejections_lower_the_next_cards_of_their_sort_until_undone(work, mind, project):
    for tool in ("alder", "birch", "cedar", "hazel"):
        work.session(f"Use {tool} for {tool}-files")
    fact = Proposal("The API listens on port 3000.", project.id, Kind.OBSERVATION, channel="mcp")
    mind.beliefs.proposals.propose(fact, HUMAN)
    *rejected, last, _ = work.cards()
    for item in rejected:
        assert work.cards()[-1].kind is Kind.OBSERVATION
        mind.beliefs.verdicts.reject(item.id, HUMAN)
    assert work.cards()[-1].id == last.id
    held = debate(mind.beliefs.card(last.id))
    assert (held.advice, "rejected 3 cards like it" in held.line) == ("reject", True)
    mind.beliefs.verdicts.undo(HUMAN)
    assert work.cards()[-1].kind is Kind.OBSERVATION


@pytest.mark.parametrize(
    ("said", "advice"),
    [
        ("Never push to main.", "accept"),
        ("We use httpx, not requests", "wait"),
        ("the retry should use this delay", "reject"),
    ],
)
def test_the_committee_weighs_whether_a_sentence_will_last(work, mind, said, advice):
    work.session(said)
    (item,) = work.cards("is:belief")
    assert debate(mind.beliefs.card(item.id)).advice == advice


def test_cards_of_format_1_stay_in_view_only_if_they_plainly_last(work, mind, project):
    for text in ("We do have conflicts with main", "Never push to main."):
        item = mind.beliefs.proposals.propose(
            Proposal(text, project.id, Kind.DIRECTIVE), HUMAN
        ).item
        sql = "INSERT INTO learned_cards (item_id, raised_at, place) VALUES (?, 0, 'unjudged')"
        mind.store.sql.run(sql, (item.number,))
    work.learn()
    assert texts(work) == ["Never push to main."]
    assert Flag.WEAK in work.cards("is:weak")[0].flags


@pytest.mark.model
@pytest.mark.parametrize(
    "remarks",
    [
        [
            "atualize a documentação",
            "update the documentation please",
            "actualiza la documentación",
        ],
        ["テストも追加して", "テストを追加してください", "この変更のテストも追加して"],
    ],
)
def test_the_model_finds_a_habit_in_any_wording_and_language(folder, remarks):
    with Mind.open(semantic=True) as mind:
        work = Work(mind, folder)
        after_work(work, remarks)
        assert [card.supports for card in work.cards()] == [3]
