"""The B-brain's next steps and the C-brain's reports, from sessions through the real pipeline."""

import pytest

from mind_tui.admin.feedback import mark_unhelpful, set_muted
from mind_tui.domain.guards import GuardCondition, GuardKind
from mind_tui.domain.items import HUMAN, Actor
from mind_tui.domain.reflections import Concern, StepKind
from mind_tui.domain.review import Scope
from mind_tui.errors import Refused
from mind_tui.reflection.sentences import command_for, observation, proposal, standing
from tests.reflection.sessions import MOCKING, PUSHING
from tests.reflection.working import ask, work

TERRAFORM = "Give every Terraform resource an owner tag."


@pytest.fixture
def lapsing(sessions):
    sessions.remember(MOCKING)
    sessions.run()
    sessions.lapse(times=3)
    [reflection] = sessions.to_decide()
    return reflection


def reports(sessions):
    return [r.finding.text for r in sessions.reflections() if r.finding.concern.brain == "C"]


def state(sessions, reflection):
    return sessions.mind.reflection.get(reflection.id).state


def test_two_lapses_are_no_pattern(sessions):
    sessions.remember(MOCKING)
    sessions.lapse(times=2)
    assert sessions.counts().repeated == 2
    assert sessions.reflections() == []


def test_a_rule_said_again_is_raised_once_with_its_rows_and_kept_current(sessions, lapsing):
    assert observation(lapsing) == (
        "Of the last 4 sessions that had b1 “Never mock the database in tests”, "
        "you had to say it again in 3."
    )
    cited = map(sessions.mind.reflection.caption, lapsing.finding.cites)
    assert list(cited) == ["don't mock the database"] * 3
    assert command_for(lapsing) == "mind edit b1"
    with pytest.raises(Refused, match="mind edit b1"):
        sessions.mind.reflection.apply(lapsing, HUMAN)
    sessions.lapse()
    [same] = sessions.reflections()
    assert (same.id, "again in 4" in same.finding.text) == (lapsing.id, True)


def test_the_persons_fuller_words_are_offered_and_applied(sessions, mind):
    sessions.remember(MOCKING)
    sessions.lapse(times=2)
    sessions.lapse("never mock the database or the Redis client")
    [reflection] = sessions.to_decide()
    with pytest.raises(Refused):
        mind.reflection.apply(reflection, Actor("codex"))
    mind.reflection.apply(reflection, HUMAN)
    assert mind.beliefs.get("b1").text == f"{MOCKING} Never mock the database or the Redis client."


@pytest.mark.parametrize(
    ("lapses", "verdict"), [(0, "helped: it was said again or broken in 0"), (4, "did not help")]
)
def test_a_rewording_by_hand_is_noticed_and_reported_on(sessions, mind, lapsing, lapses, verdict):
    mind.beliefs.editing.edit("b1", HUMAN, text=f"{MOCKING} Use the Postgres container.")
    assert "you reworded it" in standing(mind.reflection.get(lapsing.id))
    assert sessions.to_decide() == []
    sessions.run()
    assert reports(sessions) == [
        "It is too early to tell whether rewording b1 helped: "
        "that takes 5 sessions, and Mind has seen 1."
    ]
    sessions.run(times=4 - lapses)
    sessions.lapse(times=lapses)
    [report] = reports(sessions)
    assert verdict in report
    assert "of the next 5 sessions, against 3 of 4 before" in report
    assert sessions.to_decide() == []


def test_a_reflection_quotes_the_words_that_its_sessions_had(sessions, mind, lapsing):
    mind.beliefs.editing.edit("b1", HUMAN, text="Use the Postgres container.")
    sessions.run(times=5)
    mind.beliefs.editing.edit("b1", HUMAN, text="Use SQLite.")
    report, applied = map(observation, sessions.reflections())
    assert applied == observation(lapsing)
    assert report.startswith("Rewording b1 “Use the Postgres container” helped")


@pytest.mark.parametrize("by_successor", [False, True])
def test_no_step_follows_one_that_is_being_judged_or_repeats_one_that_failed(
    sessions, mind, lapsing, by_successor
):
    text = f"{MOCKING} Use the Postgres container."
    if by_successor:
        sessions.remember(text, supersedes=("b1",))
    else:
        mind.beliefs.editing.edit("b1", HUMAN, text=text)
    for verdict in ("too early", "did not help", "did not help"):
        sessions.lapse(times=3)
        assert verdict in reports(sessions)[0]
        assert sessions.to_decide() == []


def test_another_step_follows_one_that_failed(sessions, mind, lapsing):
    mind.beliefs.editing.edit("b1", HUMAN, text=PUSHING)
    sessions.lapse("never run `git push --force`", times=4)
    assert sessions.to_decide() == []
    sessions.lapse("never run `git push --force`")
    assert [each.finding.step.kind for each in sessions.to_decide()] == [StepKind.GUARD]


def test_a_session_under_way_does_not_settle_a_report(sessions, mind, lapsing):
    mind.beliefs.editing.edit("b1", HUMAN, text=f"{MOCKING} Use the Postgres container.")
    sessions.run(times=4)
    ask(mind, "", session="open")
    work(mind, "add an index", session="open")
    assert reports(sessions)[0].endswith("Mind has seen 4.")


def test_a_successor_counts_as_a_rewording(sessions, lapsing):
    sessions.remember("Tests use the real Postgres, with no database mocks.", supersedes=("b1",))
    sessions.run(times=5)
    assert state(sessions, lapsing) == "applied"
    assert "helped: it was said again or broken in 0 of the next 5" in reports(sessions)[0]


def test_undo_brings_the_question_back_with_its_counts(sessions, mind, lapsing):
    mind.beliefs.editing.edit("b1", HUMAN, text=f"{MOCKING} Use the Postgres container.")
    assert len(reports(sessions)) == 1
    mind.beliefs.verdicts.undo(HUMAN)
    assert sessions.reflections() == [lapsing]


def test_what_stops_holding_does_not_look_applied(sessions, mind, lapsing):
    mind.beliefs.verdicts.retire("b1", HUMAN)
    [passed] = sessions.reflections()
    assert (passed.state, standing(passed)) == (
        "passed",
        "No longer holds; its proposal was not used.",
    )
    with pytest.raises(Refused, match="no longer holds"):
        mind.reflection.apply(lapsing, HUMAN)
    mind.beliefs.verdicts.undo(HUMAN)
    assert [each.id for each in sessions.to_decide()] == [lapsing.id]


def test_a_dismissed_step_gives_way_to_the_next_only_after_more_lapses(sessions, mind):
    sessions.remember(PUSHING)
    sessions.lapse("never run `git push --force`", times=3)
    for kind in (StepKind.GUARD, StepKind.REWORD):
        [reflection] = sessions.to_decide()
        assert reflection.finding.step.kind is kind
        mind.reflection.dismiss(reflection, HUMAN)
        sessions.lapse("never run `git push --force`", times=2)
        assert sessions.to_decide() == []
        sessions.lapse("never run `git push --force`")
    assert sessions.to_decide() == []


def test_a_guard_is_proposed_but_never_armed_unseen(sessions, mind):
    sessions.remember(PUSHING)
    sessions.run("ship it", ("git push --force", 0), "never run `git push --force`", times=3)
    [reflection] = sessions.to_decide()
    assert proposal(reflection).startswith("add a guard that stops `git push")
    with pytest.raises(Refused, match="mind guard add b1 --command 'git push"):
        mind.reflection.apply(reflection, HUMAN)
    assert mind.guards.of(mind.beliefs.get("b1")) == []
    mind.guards.arm("b1", GuardCondition(GuardKind.COMMAND, "git push*--force*"), HUMAN)
    assert state(sessions, reflection) == "applied"
    sessions.run(times=5)
    assert reports(sessions)[0].startswith("Guarding b1 helped")


def test_arming_a_guard_does_not_turn_its_past_into_a_proposal(sessions, mind):
    sessions.remember(PUSHING)
    sessions.run("ship it", ("git push --force", 0), times=3)
    mind.guards.arm("b1", GuardCondition(GuardKind.COMMAND, "git push*--force*"), HUMAN)
    assert (sessions.counts().broken, sessions.reflections()) == (3, [])
    sessions.run("ship it", ("git push --force", 0), times=3)
    assert (sessions.counts().broken, sessions.reflections()) == (6, [])


def test_a_pitfall_is_reworded_only_if_it_recurs_often(sessions, mind):
    slip = "lint with ruff check", ("ruff check", 1, "a.py:3:1: ANN201 Missing return type")
    mended = ("edit", "a.py"), ("ruff check", 0)
    sessions.run(*slip, *mended, times=3)
    [card] = mind.beliefs.find("ANN201", None, everywhere=True)
    mind.beliefs.editing.pin(mind.beliefs.verdicts.accept(card.id, HUMAN).id, HUMAN)
    sessions.run(times=8)
    sessions.run(*slip, *mended, times=3)
    assert (sessions.counts(card.id).broken, sessions.to_decide()) == (3, [])
    sessions.run(*slip, *mended)
    assert sessions.to_decide()[0].finding.text.endswith("the client broke it in 4.")


def test_a_rule_that_lapses_in_one_folder_is_limited_to_it(sessions, mind):
    sessions.remember(MOCKING)
    sessions.run("restyle the cart", ("edit", "web/cart.css"), times=6)
    sessions.lapse(times=3, file="api/tests/test_orders.py")
    [reflection] = sessions.to_decide()
    assert observation(reflection).endswith("always while working in api/tests/.")
    mind.reflection.apply(reflection, HUMAN)
    assert mind.beliefs.get("b1").paths == ("api/tests/**",)
    mind.beliefs.verdicts.undo(HUMAN)
    assert state(sessions, reflection) == "awaiting you"


def test_a_folder_in_which_all_work_is_done_is_no_scope(sessions):
    sessions.remember(MOCKING)
    sessions.run("restyle the cart", ("edit", "src/cart.py"), times=6)
    sessions.lapse(times=3, file="src/orders.py")
    assert sessions.to_decide()[0].finding.step.kind is StepKind.REWORD


def test_only_a_rule_about_something_that_never_comes_up_is_to_be_retired(sessions, mind):
    for rule in (
        *(TERRAFORM, "Never touch Jenkins.", "Keep answers short.", "Reply in British English."),
        *(
            "Run `make lint` before you commit.",
            "Use Oxford spelling.",
            "Send every Stripe amount in cents.",
        ),
    ):
        sessions.remember(rule)
    sessions.run("refund through Stripe", ("edit", "pay.py"), times=19, days=2)
    assert sessions.reflections() == []
    sessions.run()
    [reflection] = sessions.to_decide()
    assert "has gone to 20 sessions" in reflection.finding.text
    assert mind.reflection.apply(reflection, HUMAN) == f"Applied {reflection.id}: retired b1"
    assert (mind.beliefs.get("b1").status, state(sessions, reflection)) == ("retired", "applied")
    mind.beliefs.verdicts.undo(HUMAN)
    assert sessions.to_decide() == [reflection]
    mind.beliefs.verdicts.retire("b1", HUMAN)
    sessions.run(times=9)
    sessions.run("import the bucket", ("terraform plan", 0))
    assert reports(sessions) == [
        "Retiring b1 did not help: 10 sessions went without it, and its subject has come up since."
    ]


def test_a_rule_is_not_retired_for_what_only_an_edit_could_show(sessions):
    for rule in (
        "Use `Decimal` for money.",
        "Sign commits with `Signed-off-by`.",
        "Build paths with `os.path`.",
        "Describe each service in `compose.yaml`.",
        "Deploy with `helm upgrade --atomic`.",
    ):
        sessions.remember(rule)
    sessions.run("fix the total", ("edit", "a.py"), ("git commit -sam x", 0), times=20, days=2)
    unused = {each.finding.about: each.finding.text for each in sessions.to_decide()}
    assert sorted(unused) == ["b4", "b5"]
    assert unused["b5"].endswith(
        "no prompt, command, output or file name in them mentioned “helm”."
    )


def test_sessions_with_an_earlier_wording_do_not_make_a_rule_unused(sessions, mind):
    sessions.remember("Keep answers short.")
    sessions.run(times=20, days=2)
    mind.beliefs.editing.edit("b1", HUMAN, text=TERRAFORM)
    sessions.run()
    assert sessions.reflections() == []


def test_a_rule_for_files_that_are_gone_is_to_be_retired(sessions, folder):
    (folder / "billing").mkdir()
    (folder / "billing" / "tax.py").touch()
    sessions.remember("Round half up.", paths=("billing/**",))
    sessions.remember("Keep the old API frozen.", paths=("legacy/**",))
    sessions.run(times=8, days=2)
    sessions.run(times=20)
    assert [each.finding.about for each in sessions.to_decide()] == ["b2"]


def test_a_global_rule_is_limited_to_the_one_project_that_it_concerns(sessions, mind, tmp_path):
    (blog := tmp_path / "blog").mkdir()
    sessions.remember(TERRAFORM, everywhere=True)
    sessions.run(times=20, days=2, folder=blog)
    assert sessions.to_decide()[0].finding.step.kind is StepKind.RETIRE
    sessions.run("add a bucket", ("terraform plan", 0))
    [reflection] = sessions.to_decide()
    assert "20 sessions outside shop-api" in reflection.finding.text
    mind.beliefs.editing.edit("b1", HUMAN, scope=Scope(mind.project().id))
    sessions.run(times=10, folder=blog)
    assert reports(sessions)[0].startswith("Limiting b1 helped")


@pytest.fixture
def straying(sessions, mind):
    """An episode that a K-line sends with every prompt that says "deploy"."""
    sessions.run("rotate the signing keys", ("edit", "keys.py"), ("pytest", 0))
    mind.reflection.klines.write(mind.project(), "deploy", ["e1"], HUMAN)


def test_an_episode_that_goes_to_unrelated_prompts_is_muted(sessions, mind, straying):
    for page in ("pricing", "careers", "contact"):
        sessions.run(f"deploy the {page} page with new fonts", ("edit", f"{page}.html"))
    [reflection] = sessions.to_decide()
    assert (reflection.finding.concern, len(reflection.finding.cites)) == (Concern.OFF_TOPIC, 3)
    mind.reflection.apply(reflection, HUMAN)
    assert mind.context("deploy the blog").text == ""
    mind.beliefs.verdicts.undo(HUMAN)
    assert sessions.to_decide() == [reflection]
    set_muted(mind, ["e1"], True, HUMAN)
    sessions.run("deploy the shop", times=5)
    assert reports(sessions)[0].startswith("Muting e1 helped: 0 of the next")


def test_an_episode_whose_files_are_used_stays_unless_the_person_says_so(sessions, mind, straying):
    for _ in range(3):
        sessions.run("deploy with a shorter expiry", ("edit", "keys.py"))
    assert sessions.reflections() == []
    for each in mind.recall.why.deliveries("e1"):
        mark_unhelpful(mind, "e1", each.request.id, mind.project(), HUMAN)
    assert [each.finding.about for each in sessions.to_decide()] == ["e1"]


def test_forgetting_a_rule_takes_its_reflections_and_words(sessions, cli, lapsing, on_disk):
    assert cli("forget", "b1", "--yes").code == 0
    assert sessions.reflections() == []
    assert on_disk(MOCKING) == []


def test_the_command_line_gives_each_reflection_as_sentences(sessions, cli, monkeypatch):
    sessions.remember(PUSHING, everywhere=True)
    sessions.lapse("never run `git push --force`", times=3)
    [row] = cli("society", "reflections", "--json").json
    assert (row["state"], row["about"], row["step"]) == ("awaiting you", "b1", "guard")
    shown = cli("society", "reflections").out
    assert all(words in shown for words in ("Awaiting your decision.", "mind guard add b1"))
    monkeypatch.setenv("CLAUDECODE", "1")
    assert cli("society", "reflections", "--json").json == []
