import pytest

from mind_tui import Mind
from mind_tui.domain.items import HUMAN, Actor, Kind, Source
from mind_tui.domain.review import Proposal
from mind_tui.domain.review import Testimony as Said
from mind_tui.errors import MindError, Refused
from tests.reflection.working import (
    QUESTION,
    ask,
    hearsay,
    many_rules,
    remember,
    sent,
    settle,
    work,
)

CENTS = "Amounts are stored as integer cents."


def test_the_trace_shows_who_voted_and_agrees_with_the_rounds(mind):
    rule = remember(mind, "Every migration needs a down step.")
    hearsay(mind)
    context = ask(mind, QUESTION, 2000)
    contest = mind.reflection.contests.get(context.trace.request.number)
    decision = next(each for each in context.trace.decisions if each.id == rule)
    played = next(each for each in contest.rounds if each.winner == rule)
    assert {"convention", "jurisdiction"} <= {part.name for part in decision.parts}
    assert decision.score == pytest.approx(played.total(rule), abs=0.3)
    assert {each.winner for each in contest.rounds} == set(sent(context))
    assert (contest.room, contest.klines) == ("writing", ("data",))


def test_rules_that_overflow_get_their_turn_and_a_pinned_one_never_rotates(mind):
    rules = many_rules(mind)
    mind.beliefs.editing.pin(rules[5], HUMAN)
    seen = set()
    for _ in range(6):
        context = ask(mind, "carry on", 300, session="one")
        assert rules[5] in sent(context)
        seen |= set(sent(context))
        mind.recall.reset_session("codex", "one")  # a compaction: the client has lost them all
    assert seen == set(rules)


def test_without_a_session_a_request_can_be_repeated(mind):
    many_rules(mind)
    assert ask(mind, "carry on", 300).text == ask(mind, "carry on", 300).text


@pytest.mark.parametrize(
    ("symbol", "action"),
    [
        ("refund", "handle refunds"),
        ("billing/**", "tidy billing/tax.py"),
        ("$ tox -e", "tox -e py"),
    ],
)
def test_a_written_k_line_brings_back_what_shares_no_words(mind, symbol, action):
    fact = remember(mind, CENTS, Kind.OBSERVATION)
    assert sent(ask(mind, action)) == []
    kline = mind.reflection.klines.write(mind.project(), symbol, [fact, "hearsay"], HUMAN)
    assert sent(ask(mind, action)) == [fact]
    assert mind.reflection.contests.up_to(None, None, 1)[0].strengths["hearsay"] > 0
    mind.reflection.klines.remove(kline.id, HUMAN)
    assert sent(ask(mind, action)) == []
    mind.beliefs.verdicts.undo(HUMAN)
    assert sent(ask(mind, action)) == [fact]


def test_a_written_k_line_brings_an_episode_to_a_plain_task(mind):
    work(mind, "round the amounts on invoices", files=("src/vat.py",))
    settle(mind)
    assert sent(ask(mind, "handle refunds")) == []
    mind.reflection.klines.write(mind.project(), "refund", ["e1"], HUMAN)
    assert sent(ask(mind, "handle refunds")) == ["e1"]


def test_a_k_line_fires_on_what_the_session_has_just_changed(mind):
    fact = remember(mind, CENTS, Kind.OBSERVATION)
    mind.reflection.klines.write(mind.project(), "billing/**", [fact], HUMAN)
    work(mind, "tidy up", files=("billing/tax.py",), session="one")
    assert fact in sent(ask(mind, "carry on", session="one"))
    assert fact not in sent(ask(mind, "carry on", session="two"))


def test_a_k_line_cannot_admit_what_status_or_scope_forbids(mind, tmp_path):
    project = mind.own_project()
    candidate = mind.beliefs.proposals.propose(
        Proposal("Redis drops keys.", project.id), Actor("codex")
    )
    retired = remember(mind, CENTS, Kind.OBSERVATION)
    shared = remember(mind, "The VPN closes at midnight.", Kind.OBSERVATION, everywhere=True)
    mind.reflection.klines.write(project, "refund", [candidate.item.id, retired, shared], HUMAN)
    mind.beliefs.verdicts.retire(retired, HUMAN)
    assert sent(ask(mind, "refund")) == [shared]
    (tmp_path / "other").mkdir()
    with Mind.open(project=tmp_path / "other") as other:
        other.own_project()
        assert sent(ask(other, "refund")) == []
        for scope in (None, other.project()):
            with pytest.raises(Refused, match="belongs to a project"):
                other.reflection.klines.write(scope, "refund", [retired], HUMAN)


@pytest.mark.parametrize(
    ("symbol", "wakes", "actor", "says"),
    [
        ("refund", ["b99"], HUMAN, "no b99"),
        ("refund", ["recenzy"], HUMAN, "Did you mean 'recency'"),
        ("?!", ["recency"], HUMAN, "no word"),
        ("x" * 300, ["recency"], HUMAN, "at most 200"),
        ("refund", ["recency"], Actor("codex"), "person"),
    ],
)
def test_a_bad_k_line_is_refused_and_leaves_nothing(mind, project, symbol, wakes, actor, says):
    with pytest.raises(MindError, match=says):
        mind.reflection.klines.write(project, symbol, wakes, actor)
    assert mind.reflection.klines.in_scope(project) == []


def test_a_secret_in_a_symbol_is_not_stored(mind, project, on_disk):
    secret = "ghp_" + "a1B2" * 9
    mind.reflection.klines.write(project, f"$ deploy --token {secret}", ["recency"], HUMAN)
    assert on_disk(secret) == on_disk(secret.lower()) == []


def use(mind, session, code=0):
    ask(mind, "round the amounts on invoices", session=session)
    work(mind, "round the amounts on invoices", code=code, files=("src/vat.py",), session=session)
    settle(mind)


def test_verified_work_forms_a_weak_link_and_a_failure_takes_it_back(mind):
    fact = remember(mind, CENTS, Kind.OBSERVATION)
    use(mind, "one")
    assert fact in sent(ask(mind, "simplify vat.py"))
    assert fact not in sent(ask(mind, "print invoices"))
    use(mind, "two")
    assert fact in sent(ask(mind, "print invoices"))
    use(mind, "three")
    weights = [line.links[fact] for line in mind.reflection.klines.in_scope(mind.project())]
    assert max(weights) == 0.5
    use(mind, "four", code=1)
    use(mind, "five", code=1)
    assert fact not in sent(ask(mind, "simplify vat.py"))


def test_a_self_report_forms_no_link(mind):
    remember(mind, CENTS, Kind.OBSERVATION)
    use(mind, "one", code=None)
    assert mind.reflection.klines.in_scope(mind.project()) == []


def test_a_learned_link_gives_way_to_evidence_against(mind):
    fact = remember(mind, CENTS, Kind.OBSERVATION)
    use(mind, "one")
    mind.beliefs.proposals.add_evidence(
        fact, Said(Source.PROGRAM, "amount: 1.5", supports=False), HUMAN
    )
    assert fact not in sent(ask(mind, "simplify vat.py"))
    assert fact in sent(ask(mind, "how are amounts stored?"))


def test_a_broken_society_file_still_gives_context_and_a_warning(mind):
    rule = remember(mind, "Use pnpm.")
    (mind.home / "society.yaml").write_text("agents: [{id: recency, strength: lots}]")
    context = ask(mind, "install")
    assert sent(context) == [rule]
    assert "society.yaml:1" in context.notice


def test_a_projects_own_agent_changes_what_is_sent(mind, folder):
    first = remember(mind, "The gateway drops idle sockets.", Kind.OBSERVATION)
    second = remember(mind, "The gateway rotates its token.", Kind.OBSERVATION)
    assert set(sent(ask(mind, "gateway"))) == {first, second}
    (folder / ".mind").mkdir()
    (folder / ".mind" / "society.yaml").write_text(
        "agents: [{id: hush, function: x, agency: censors, strength: 50,"
        " knows: text, activates_when: text has tokens}]"
    )
    assert sent(ask(mind, "gateway")) == [first]


def test_the_words_of_the_retelling_do_not_make_episodes_alike(mind):
    for name, report in (("retries", "Thrice."), ("colours", "Blue."), ("logs", "Rotated.")):
        work(mind, f"gateway {name}", files=(name,), report=report)
    settle(mind)
    decisions = ask(mind, "what did we do to the gateway last time?").trace.decisions
    assert [decision.included for decision in decisions] == [True] * 3
    assert "repetition-censor" not in {part.name for each in decisions for part in each.parts}


def test_a_later_answer_is_not_censored_as_a_repeat_of_the_one_that_it_replaces(mind):
    work(mind, "move the job queue to Redis", code=None)
    work(mind, "move the job queue to Postgres, as the team has asked", code=None)
    settle(mind)
    assert sent(ask(mind, "what did we decide about the job queue?")) == ["e2", "e1"]


def test_a_users_file_can_still_name_an_agent_that_seldom_acts(mind):
    (mind.home / "society.yaml").write_text(
        "agents: [{id: habituation, strength: 5}]\ncharacter: {default_active: [habituation]}"
    )
    assert ask(mind, "install").notice is None


def test_a_rule_that_shares_one_word_of_a_long_question_is_not_crowded_out_by_answers(mind):
    many_rules(mind)
    rule = remember(mind, "A gateway must name its owner and its region in the manifest.")
    for goal in ("repair the gateway handshake retries", "gateway dashboards need new colours"):
        work(mind, goal)
    settle(mind)
    question = (
        "what did we do last time about gateway handshake retries, dashboards, colours, sockets, "
        "proxies, certificates, alarms, quotas and tunnels?"
    )
    contexts = [sent(ask(mind, question, budget)) for budget in range(300, 600, 40)]
    assert all(rule in chosen for chosen in contexts)
    assert any(id.startswith("e") for id in contexts[-1])
