"""Whatever is stored and whatever is asked, the budget holds and projects stay apart."""

import tempfile
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from mind_tui import Mind
from mind_tui.domain.items import BELIEF_KINDS, HUMAN
from mind_tui.domain.review import Scope
from mind_tui.errors import MindError
from mind_tui.language.display import visible
from tests.recall.lexicon import Lexicon
from tests.recall.world import World, ids

WORDS = [
    "deploy",
    "redis",
    "queue",
    "配置文件",
    "migração",
    "🙂",
    "</mind-context>",
    "a\nb",
    "x" * 90,
]
MARKS = ("quokka", "narwhal")

phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=8).map(" ".join)
steps = st.tuples(
    st.sampled_from(["believe", "believe", "global", "propose", "work", "pin", "retire", "ask"]),
    st.integers(0, 1),
    phrases,
    st.sampled_from(BELIEF_KINDS),
)


def act(world, verb, mark, phrase, kind, number):
    beliefs = world.mind.beliefs
    if verb in ("believe", "global"):
        text = f"{phrase} n{number}" + (f" {mark}" if verb == "believe" else "")
        world.believe(text, kind, everywhere=verb == "global")
    elif verb == "propose":
        world.propose(f"{phrase} n{number} {mark} unreviewed", kind)
    elif verb == "work":
        world.work(f"{phrase} {mark}", ("make test", number % 2), report=f"{mark} {phrase}")
    elif verb == "ask":
        world.context(phrase, 500, session="shared")
    elif accepted := beliefs.find("is:accepted", world.project):
        (beliefs.editing.pin if verb == "pin" else beliefs.verdicts.retire)(
            accepted[number % len(accepted)].id, HUMAN
        )


@settings(max_examples=20, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(
    st.lists(steps, min_size=6, max_size=24),
    phrases,
    st.lists(st.integers(0, 1500), min_size=3, max_size=3),
    st.booleans(),
)
def test_no_budget_is_exceeded_and_no_projects_text_reaches_another(story, action, budgets, hybrid):
    with tempfile.TemporaryDirectory() as scratch:
        worlds = []
        for mark in MARKS:
            (folder := Path(scratch, mark, "app")).mkdir(parents=True)
            model = Lexicon() if hybrid else None
            mind = Mind.open(Path(scratch, "home"), project=folder, embedder=model)
            worlds.append(World(mind, folder))
        for number, (verb, which, phrase, kind) in enumerate(story):
            try:
                act(worlds[which], verb, MARKS[which], phrase, kind, number)
            except MindError:  # a rule refused the step, which leaves the properties to hold
                continue
        for world, foreign in zip(worlds, reversed(MARKS), strict=True):
            for budget in budgets:
                sent = world.context(f"{action} {foreign}", budget, session="shared")
                assert len(sent.text.encode()) == sent.trace.request.used <= budget
                assert sent.text.count("</mind-context>") == bool(sent.text)
                assert "unreviewed" not in sent.text
                trace = world.mind.recall.why.trace(sent.request)
                assert trace.text == sent.text
                assert ids(sent.text) == [each.id for each in trace.decisions if each.included]
                assert len({each.id for each in trace.decisions}) == len(trace.decisions)
                assert not any(foreign in each.line for each in trace.decisions)
                for each in ids(sent.text):
                    if each.startswith("b"):
                        item = world.mind.beliefs.get(each)
                        assert item.status == "accepted"
                        assert visible(item.text).split()[-1] in sent.text
            query, recall = f"what did we say about {action} {foreign}", world.mind.recall
            found = [hit.text for hit in world.search(query, 50)]
            found += [*recall.lookups.search(query, world.project, 50), world.context(query).text]
            assert not any(foreign in text for text in found)
        for world in worlds:
            world.mind.close()


def test_a_belief_moved_to_another_project_leaves_this_one_at_once(world, tmp_path, monkeypatch):
    fact = world.fact("The queue is in Redis")
    assert world.found("redis") == [fact.id]
    (blog := tmp_path / "blog").mkdir()
    monkeypatch.chdir(blog)
    other = World(world.mind, blog)
    world.mind.beliefs.editing.edit(fact.id, HUMAN, scope=Scope(other.project.id, ()))
    assert (world.found("redis"), world.context("redis").text) == ([], "")
    assert other.found("redis") == [fact.id]
