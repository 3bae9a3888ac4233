import subprocess
import sys

import numpy as np
import pytest

from mind_tui import Mind
from mind_tui.domain.index import Document
from mind_tui.domain.items import HUMAN
from mind_tui.recall.search.vectors import VectorCache, pack
from mind_tui.recall.service import Recall
from mind_tui.store.vectors import VectorLog
from tests.recall.lexicon import Lexicon
from tests.recall.world import World, ids


@pytest.fixture
def model():
    return Lexicon()


@pytest.fixture
def world(folder, model):
    with Mind.open(embedder=model) as mind:
        yield World(mind, folder)


def test_meaning_finds_what_shares_no_word_even_before_any_background_work(world):
    wanted = {world.fact("A senha expira").id, world.fact("密码过期").id}
    world.fact("The logo is green")
    assert set(world.found("password")) == set(ids(world.context("password").text)) == wanted
    assert world.mind.recall.served == "hybrid"


@pytest.mark.parametrize("state", ["model loading", "model unavailable: no network"])
def test_words_answer_while_the_model_cannot_and_say_so(world, model, state):
    fact = world.fact("The password expires")
    model.state = state
    assert world.found("password") == [fact.id]
    assert world.mind.recall.served == world.context("password").mode == f"text ({state})"
    world.settle()
    assert world.mind.recall.pending() == 0


def test_a_model_that_times_out_is_not_reported_as_having_served(world, model):
    world.fact("The password expires")
    model.embed = lambda texts: None
    assert world.context("password").mode == "text (the model did not answer)"


def test_another_process_s_writes_show_in_the_very_next_request(world):
    kept, retired = world.fact("A senha expira"), world.fact("密码过期")
    assert len(ids(world.context("password").text)) == 2
    with Mind.open() as other:
        other.beliefs.verdicts.retire(retired.id, HUMAN)
        other.beliefs.editing.edit(kept.id, HUMAN, text="The logo is green")
        added = World(other, world.folder).fact("The passphrase is long")
    assert ids(world.context("password").text) == [added.id]


def test_a_verdict_costs_no_new_vector(world, model):
    claim = world.propose("A senha expira")
    world.settle()
    model.seen.clear()
    world.mind.beliefs.verdicts.accept(claim.id, HUMAN, anyway="seen it")
    assert ids(world.context("password").text) == [claim.id] and model.seen == ["password"]


def test_a_query_reads_only_new_vectors_and_only_its_own_scope(world, tmp_path, monkeypatch):
    world.fact("A senha expira")
    (blog := tmp_path / "blog").mkdir()
    monkeypatch.chdir(blog)
    World(world.mind, blog).fact("密码过期")
    world.settle()
    read, since = [], VectorLog.since
    monkeypatch.setattr(VectorLog, "since", lambda *a: read.extend(rows := since(*a)) or rows)
    world.search("password")
    world.fact("The passphrase is long")
    world.search("password")
    world.search("password")
    assert [key // 4 for _, key, _ in read] == [1, 3]


def test_a_new_model_embeds_everything_again_in_the_background(world):
    fact = world.fact("A senha expira")
    world.work("Rotate the senha")
    recall = Recall(world.mind.store, world.mind.config, Lexicon("another", width=100))
    assert recall.search("password", world.project) == []
    assert "model changed" in recall.served and recall.pending()
    while recall.work():
        pass
    hits = recall.search("password", world.project)
    assert [hit.type for hit in hits] == ["belief", "event"] and hits[0].id == fact.id
    assert recall.pending() == 0


def test_a_model_that_finds_everything_alike_does_not_make_everything_relevant(world):
    wanted = world.fact("A senha expira")
    world.fact("The logo is green")
    recall = Recall(world.mind.store, world.mind.config, Lexicon("eager", bias=2.0))
    while recall.work():
        pass
    assert ids(recall.context("password", world.project).text) == [wanted.id]


def test_the_scan_of_signs_keeps_the_true_neighbours_as_rows_come_and_go(store):
    rng = np.random.default_rng(1)
    vectors = rng.normal(size=(3000, 384)).astype(np.float32)
    vectors[:20] += 0.8 * (query := rng.normal(size=384).astype(np.float32))
    documents = [Document(key, 0, 0, "") for key in range(3000)]
    log = VectorLog(store)
    cache = VectorCache(log)
    with store.writing():
        log.put([], list(zip(documents, pack(vectors), strict=True))[::-1])
    cache.refresh([0], 384)
    log.follow(documents[10:20] + documents[2000:], [])
    cache.refresh([0], 384)
    found = cache.nearest(query / np.linalg.norm(query), [0], 11, rescored=50)
    assert {key for _, key in found[:10]} == set(range(10)) and found[9][0] > 0.5 > found[10][0]


def test_recall_by_words_alone_never_imports_numpy(world):
    world.believe("Money is stored as integer cents")
    world.work("Fix the flaky checkout test", ("pytest", 1))
    script = """
import sys
from mind_tui import Mind
with Mind.open() as mind:
    assert "e1" in mind.context("What did we do about checkout?").text and mind.search("checkout")
assert "numpy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.model
def test_an_english_query_finds_a_portuguese_and_a_chinese_belief(folder):
    with Mind.open(semantic=True) as mind:
        world = World(mind, folder)
        wanted = {
            world.fact("As senhas dos usuários expiram a cada noventa dias").id,
            world.fact("用户密码必须加密保存").id,
        }
        world.fact("The nightly build uploads its logs to the archive")
        assert set(world.found("how are user passwords handled?")) == wanted
        assert set(ids(mind.context("change how user passwords are stored").text)) == wanted
        assert mind.context("make the sidebar collapsible").text == ""


class KnowsLittle(Lexicon):
    """Like the real one, it puts whatever it does not know near the empty text."""

    def _direction(self, word):
        own = super()._direction(word)
        return own + 2 * super()._direction("") if word in ("xqzvw", "thank") else own


def test_an_unknown_word_is_not_close_to_small_talk(folder):
    with Mind.open(embedder=KnowsLittle()) as mind:
        world = World(mind, folder)
        world.fact("Thanks")
        known = world.fact("A senha expira")
        assert world.found("xqzvw") == [] and world.found("password") == [known.id]
