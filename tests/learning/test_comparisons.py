import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mind_tui import Mind
from mind_tui.background import finish
from mind_tui.capture.projects import resolve
from mind_tui.domain.items import HUMAN, Kind, Status
from mind_tui.domain.meaning import Relation
from mind_tui.domain.review import Proposal
from mind_tui.embedding.embedder import READY
from mind_tui.language.comparison.judge import Judgement
from mind_tui.learning import comparisons

SWITCHES = {"MIND_SEMANTIC": "on"}
MAIN, TRUNK, PUSH = "Keep main protected.", "Nobody writes to trunk.", "Push straight upstream."


class EverythingAlike:
    name, state = "alike", READY

    def embed(self, texts):
        return np.full((len(texts), 64), 1 / 8, np.float32)


class Judge:
    def __init__(self):
        self.asked, self.problem = [], None

    def __call__(self, pairs, embedder, model):
        self.asked += pairs
        answers = {(MAIN, TRUNK): Relation.REPEAT, (MAIN, PUSH): Relation.CONFLICT}
        known = {} if self.problem else answers
        return Judgement([known.get(pair, Relation.UNRELATED) for pair in pairs], self.problem)


@pytest.fixture
def judge(monkeypatch):
    monkeypatch.setattr(comparisons, "judge_pairs", judge := Judge())
    return judge


def opened():
    return Mind.open(embedder=EverythingAlike(), environ=SWITCHES)


def say(mind, text, project=None):
    proposal = Proposal(text, (project or mind.own_project()).id, Kind.DIRECTIVE)
    return mind.beliefs.proposals.propose(proposal, HUMAN).item.id


def test_the_models_fold_a_paraphrase_and_flag_a_conflict_once(folder, judge):
    with opened() as mind:
        first = say(mind, MAIN)
        finish(mind)
        repeat, conflict = say(mind, TRUNK), say(mind, PUSH)
        finish(mind)
        assert mind.beliefs.get(repeat).status is Status.SUPERSEDED
        assert [item.id for item in mind.beliefs.card(conflict).conflicts] == [first]
        judge.asked.clear()
        mind.beliefs.verdicts.accept(first, HUMAN)
        finish(mind)
        assert judge.asked == []


def test_two_projects_beliefs_are_never_compared(folder, judge, tmp_path):
    with opened() as mind:
        say(mind, MAIN)
        say(mind, PUSH, resolve(mind.store, str(tmp_path / "blog")))
        finish(mind)
        assert judge.asked == []


def test_a_broken_model_is_reported_and_the_pairs_wait_for_it(folder, judge):
    judge.problem = "The cross-encoder is missing."
    with opened() as mind:
        say(mind, MAIN)
        conflict = say(mind, PUSH)
        finish(mind)
        assert mind.learner.problems() == [judge.problem]
    judge.problem = None
    with opened() as mind:
        finish(mind)
        assert mind.beliefs.card(conflict).conflicts
        assert mind.learner.problems() == []


@pytest.mark.model
def test_the_real_models_find_a_conflict_across_languages(folder):
    with Mind.open(semantic=True) as mind:
        say(mind, "Always add comments to the code.")
        say(mind, "Lint with ruff.")
        opposite = say(mind, "Nunca adicione comentários ao código.")
        finish(mind)
        conflicts = mind.beliefs.card(opposite).conflicts
        assert [item.text for item in conflicts] == ["Always add comments to the code."]


def test_a_large_import_of_rules_is_not_put_to_the_models_pair_by_pair(folder, judge):
    with opened() as mind:
        for text in (MAIN, TRUNK, PUSH):
            rule = Proposal(text, mind.own_project().id, Kind.DIRECTIVE, batch="agents-md")
            mind.beliefs.proposals.propose(rule, HUMAN)
        finish(mind)
        assert judge.asked == []


def test_cards_in_minds_words_are_compared_with_the_persons_but_not_with_each_other(folder, judge):
    with opened() as mind:
        project = mind.own_project().id
        for proposal in (
            Proposal(TRUNK, project, Kind.DIRECTIVE, worded_by="mind"),
            Proposal(PUSH, project, Kind.DIRECTIVE, worded_by="mind"),
            Proposal("The cache is cold.", project, Kind.DIRECTIVE, weak=True),
        ):
            mind.beliefs.proposals.propose(proposal, HUMAN)
        finish(mind)
        assert judge.asked == []
        say(mind, MAIN)
        finish(mind)
        assert {(TRUNK, MAIN), (PUSH, MAIN)} <= set(judge.asked)


def test_making_cards_never_waits_for_a_comparison(folder, judge):
    with opened() as mind:
        say(mind, MAIN), say(mind, PUSH)
        assert not mind.learner.pending_comparisons()
        while mind.learner.work():
            pass
        assert (judge.asked, mind.learner.pending_comparisons()) == ([], 1)


def test_a_second_worker_waits_its_turn_and_repeats_nothing(folder, judge, monkeypatch):
    entered, release = threading.Semaphore(0), threading.Event()

    def slow(pairs, embedder, model):
        entered.release()
        release.wait(60)
        return judge(pairs, embedder, model)

    def consolidate():
        with opened() as mind:
            finish(mind)

    monkeypatch.setattr(comparisons, "judge_pairs", slow)
    with opened() as mind:
        say(mind, MAIN), say(mind, PUSH)
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(consolidate)
        assert entered.acquire(timeout=60)
        second = pool.submit(consolidate)
        together = entered.acquire(timeout=0.5)
        release.set()
        first.result(), second.result()
    assert (together, judge.asked) == (False, [(MAIN, PUSH)])
