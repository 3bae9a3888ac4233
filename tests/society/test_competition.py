import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mind_tui.domain.society import Signals
from mind_tui.society import motives
from mind_tui.society.activation import agent_strengths
from mind_tui.society.check import check
from mind_tui.society.competition import MOST_GROWTH, URGENCY, compete, waits_after
from mind_tui.society.definition import Agency, Agent, AgentCondition, Character, Society
from mind_tui.society.loading import BUILT_IN
from mind_tui.society.scoring import FieldColumns, Situation, score
from mind_tui.society.tuning import Tuning

SOCIETY = check([BUILT_IN]).society


def society_of(**sides):
    """One agent an agency: name=(strength, the ids that it backs, other fields)."""
    agents = {
        name: Agent(name, "", ("id",), (AgentCondition("id", "in", ids),), strength, **dict(*more))
        for name, (strength, ids, *more) in sides.items()
    }
    return Society(agents, {n: Agency(n, "", (n,)) for n in sides}, {}, {}, Character({}))


def run(offers, space, society=SOCIETY, tuning=None, **situation):
    strengths = agent_strengths(society, tuning or Tuning(), None, ())
    return compete(society, offers, space, Situation(0.0, strengths, **situation))


def plain(*ids):
    return [Signals(name, "belief", 10) for name in ids]


def rule(number, wording=0.0, size=60, **more):
    return Signals(
        f"b{number}", "belief", size, standing=True, bears=wording > 0, wording=wording, **more
    )


def episode(number, text, wording=1.0, size=150, **more):
    more = {"outcome": "success", "basis": "observed", **more}
    return Signals(f"e{number}", "episode", size, text, bears=True, wording=wording, **more)


def test_eight_beats_seven():
    choice = run(plain("x", "y"), 100, society_of(play=(7, ("x",)), eat=(8, ("y",))))
    first = choice.rounds[0]
    assert (first.winner, first.total("y"), first.total("x")) == ("y", 8, 7)


def test_allies_add_their_strengths():
    society = society_of(a=(9, ("y",)), b=(8, ("y",)), c=(7, ("x",)), d=(6, ("x",)))
    first = run(plain("x", "y"), 100, society).rounds[0]
    assert (first.winner, first.total("y"), first.total("x")) == ("y", 17, 13)


def test_two_weak_allies_beat_a_stronger_loner():
    society = society_of(a=(9, ("x",)), c=(7, ("y",)), d=(6, ("y",)))
    assert run(plain("x", "y"), 100, society).chosen == ("y", "x")


def test_a_loser_grows_until_it_wins():
    many = tuple(f"x{n}" for n in range(6))
    choice = run(plain(*many, "y"), 1000, society_of(a=(8, many), b=(5.5, ("y",))))
    assert choice.chosen.index("y") == 3
    assert [played.total("y") for played in choice.rounds[:4]] == [5.5, 6.5, 7.5, 8.5]


def test_growth_has_a_cap():
    many = tuple(f"x{n}" for n in range(12))
    choice = run(plain(*many, "y"), 1000, society_of(a=(20, many), b=(1, ("y",))))
    assert choice.chosen[-1] == "y"
    assert choice.rounds[-1].total("y") == 1 + MOST_GROWTH


def test_a_loser_can_win_in_the_next_request():
    society = society_of(a=(8, ("x",)), b=(7.5, ("y",)))
    first = run(plain("x", "y"), 10, society)
    second = run(plain("x", "y"), 10, society, waits=waits_after({}, first.rounds[0]))
    assert (first.chosen, second.chosen) == (("x",), ("y",))


@pytest.mark.parametrize(("effect", "sway"), [("suppresses", -2), ("amplifies", 2)])
def test_the_winner_sways_the_next_round_only(effect, sway):
    society = society_of(a=(20, ("x",), {effect: ("b",)}), b=(8, ("y",)), c=(15, ("z",)))
    rounds = run(plain("x", "y", "z"), 100, society).rounds
    assert [next(b.sway for b in r.bids if b.agency == "b") for r in rounds] == [0, sway, 0]


def test_a_last_chance_is_urgent():
    offers = [Signals("x", "belief", 20), Signals("y", "belief", 90)]
    choice = run(offers, 100, society_of(a=(8, ("x",)), b=(6, ("y",))))
    assert (choice.chosen, choice.placings["y"].score) == (("y",), 6 + URGENCY)


def test_a_tie_goes_to_the_earlier_offer():
    society = society_of(a=(5, ("x",)), b=(5, ("y",)))
    assert run(plain("x", "y"), 10, society).chosen == ("x",)
    assert run(plain("y", "x"), 10, society).chosen == ("y",)


def test_an_agent_is_handed_only_what_it_knows():
    facts = FieldColumns([rule(1, 0.5)], Situation(0.0, {}))
    honest = Agent("a", "", knows=("wording",), scales_with=("wording",))
    assert score(honest, 4, facts, [0]) == {0: 2}
    with pytest.raises(KeyError):
        score(honest._replace(knows=("age",)), 4, facts, [0])


def test_sleep_wins_the_worked_example_of_motives():
    ranked = motives.rank(
        {"hunger": 7, "social": 4, "fun": 6, "energy": 5},
        {
            "eat": {"hunger": 3},
            "call": {"social": 2, "fun": 1},
            "tv": {"fun": 2, "energy": -1},
            "sleep": {"energy": 5},
        },
    )
    assert ranked == [("sleep", 25), ("eat", 21), ("call", 14), ("tv", 7)]


def test_a_flood_leaves_room_for_the_governing_rule_and_the_different_episode():
    flood = [episode(n, f"add a migration for the table t{n}") for n in range(30)]
    lesson = episode(99, "migration locked orders and timed out", 0.5, outcome="failure")
    rules = [*(rule(n) for n in range(40)), rule(77, 0.1)]
    choice = run([*flood, lesson, *rules], 400)
    assert set(choice.chosen) == {"b77", "e99", "e0"}
    assert len(choice.overflow) == 40


def test_like_episodes_are_censored_even_when_there_is_room():
    choice = run([episode(n, f"add a migration for the table t{n}") for n in range(30)], 9000)
    assert choice.chosen == ("e0", "e1", "e2")
    assert choice.placings["e3"].suppressed
    assert "much the same as e0" in choice.placings["e3"].reason


def test_a_rule_whose_word_the_flood_has_dulled_still_governs():
    rules = [rule(1, 1.0, matched=("address",)), rule(2, 0.05, matched=("cach",))]
    episodes = [episode(n, f"task{n}", size=60) for n in range(9)]
    assert {"b1", "b2"} <= set(run([*episodes, *rules, *map(rule, range(10, 20))], 240).chosen)


def test_rules_that_bear_come_before_any_that_have_waited():
    choice = run([rule(1), rule(2, 0.9), rule(3, 0.1)], 120, passed_over={"b1": 9})
    assert choice.chosen == ("b2", "b3")


def test_a_rule_that_has_waited_takes_the_place_of_one_that_has_not_but_never_a_pinned_one():
    rules = [rule(1), rule(2), rule(3, pinned=True)]
    assert run(rules, 120).chosen == ("b3", "b1")
    assert run(rules, 120, passed_over={"b2": 1}).chosen == ("b3", "b2")


def test_each_skill_is_an_agent_that_can_be_adjusted():
    skills = [Signals(name, "skill", 50, bears=True, wording=0.5) for name in ("s1", "s2")]
    assert run(skills, 50).chosen == ("s1",)
    choice = run(skills, 50, adjustments={"s2": 2})
    assert ("s2", "procedure", 7.0) in choice.placings["s2"].votes
    assert choice.chosen == ("s2",)


def test_a_cap_on_episodes_leaves_bytes_unspent_and_says_so():
    episodes = [episode(n, f"task{n}") for n in range(4)]
    choice = run(episodes, 600, episode_share=0.5)
    assert choice.chosen == ("e0", "e1")
    assert choice.placings["e2"].reason == "Episodes are capped at 50% of the budget."


@st.composite
def offer_lists(draw):
    offers = []
    for n in range(draw(st.integers(0, 25))):
        size, wording = draw(st.integers(20, 300)), draw(st.sampled_from([0, 0.2, 0.6, 1]))
        if draw(st.booleans()):
            offers.append(rule(n, wording, size, pinned=draw(st.integers(0, 9)) == 0))
        else:
            offers.append(episode(n, draw(st.sampled_from(["p q", "p q r", "z"])), wording, size))
    return offers


@settings(max_examples=150, derandomize=True, deadline=None)
@given(offer_lists(), st.integers(0, 3000), st.sets(st.sampled_from(list(SOCIETY.agents))))
def test_no_society_breaks_the_promises(offers, space, silenced):
    society = SOCIETY._replace(character=Character({}, default_suppressed=tuple(silenced)))
    choice = run(offers, space, society)
    sizes = {offer.id: offer.size for offer in offers}
    assert choice == run(offers, space, society)
    assert sum(sizes[name] for name in choice.chosen) <= space
    assert {name for name, p in choice.placings.items() if p.included} == set(choice.chosen)
    assert set(choice.placings) == set(sizes)
    for owed in ([o for o in offers if o.standing], [o for o in offers if o.pinned]):
        if sum(offer.size for offer in owed) <= space:
            assert {offer.id for offer in owed} <= set(choice.chosen)
    for played in choice.rounds:
        won = played.total(played.winner)
        assert choice.placings[played.winner].score == pytest.approx(won)
        assert all(played.total(bid.item) <= won + 1e-6 for bid in played.bids)
