import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.conflicts import labelled_pairs
from mind_tui.embedding.entailment import Inference
from mind_tui.language.comparison import judge
from mind_tui.language.comparison.judge import judge_pairs
from mind_tui.language.comparison.relations import relate, subject_terms

LABELLED = labelled_pairs("tuning")
CONFLICTS = [pair for pair, label in LABELLED.items() if label == "conflict"]
OPEN_TO_WORDING = ("Enemies respawn after death", "Enemies stay dead")


@pytest.mark.parametrize(
    ("a", "b", "relation"),
    [
        ("Use pnpm", "Always use pnpm here", "repeat"),
        ("Use pnpm", "Never use pnpm", "conflict"),
        ("Always use pnpm here", "Never use pnpm", "conflict"),
        ("Use tabs, not spaces", "Use spaces, not tabs", "conflict"),
        ("The API is on port 3000", "The API is on port 8080", "conflict"),
        ("The API uses Postgres", "The API uses Redis for caching", "unrelated"),
        ("Write tests with pytest", "Lint with ruff", "unrelated"),
        ("Use npm", "Use yarn", "conflict"),
        ("Never commit secrets", "Secrets must not be committed", "repeat"),
        ("Replace moment with dayjs", "Replace dayjs with moment", "conflict"),
        ("Name the column userId", "Name the column userID", "conflict"),
        ("Use snake_case in Python", "Use camelCase in JavaScript", "unrelated"),
        ("Use snake_case in Python", "Use camelCase in Python", "conflict"),
        ("Never force-push to main.", "Do not force push to the main branch.", "repeat"),
        ("Write the tests", "Run the tests", "unrelated"),
        ("Use SQLite in development", "Use Postgres in production", "unrelated"),
        ("Use Docker no desenvolvimento", "Use Docker em desenvolvimento", "repeat"),
        ("Write comments in English", "注释用中文写", "conflict"),
        ("テストではモックを使う", "テストではモックを使わない", "conflict"),
        (
            "Invoke the review skill for lasting fixes, not just memory. It files a ticket.",
            "Hooks finish within 500 ms. Memory should feel instant to whoever is typing.",
            "unrelated",
        ),
        (
            "We deploy from tags. Never push to main.",
            "Push to main when a task is done. Keep commits small.",
            "conflict",
        ),
    ],
)
def test_wording_settles_the_plain_cases(a, b, relation):
    assert relate(a, b) == relate(b, a) == relation
    assert relation == "unrelated" or subject_terms(a) & subject_terms(b)


def test_no_labelled_conflict_or_unrelated_pair_is_merged():
    merged = [pair for pair, label in LABELLED.items() if label != "repeat" == relate(*pair)]
    assert merged == []


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Docs are optional", "Docs are forbidden"),
        ("We write the migrations", "You write the migrations"),
        ("The worker is called by the API", "The worker calls the API"),
        ("The crash is caused by the leak", "The crash causes the leak"),
        ("No uses nunca mocks", "Usa siempre mocks"),
        ("Don't never use mocks", "Use mocks"),
        ("Call grep with -r", "Call grep with -R"),
        ("Use * for bullets", "Use - for bullets"),
    ],
)
def test_a_difference_in_grammar_alone_is_not_merged(a, b):
    assert relate(a, b) != "repeat"


def test_a_difference_past_the_length_limit_is_no_repeat():
    preamble = "Keep the modules small and focused " * 80
    assert relate(preamble + "and use tabs", preamble + "and use spaces") != "repeat"


@given(
    st.sampled_from(["use", "commit", "log", "cache", "mock", "run", "keep", "write"]),
    st.sampled_from(
        ["pnpm", "the tests", "`git add -A`", "user input", "it", "src/a.py", "2 GPUs"]
    ),
    st.sampled_from(["Never", "Don't", "Do not", "Don’t", "You shouldn't", "We no longer"]),
)
def test_a_negation_is_never_a_repeat(verb, thing, negation):
    assert relate(f"Always {verb} {thing}", f"{negation} {verb} {thing}") != "repeat"


@given(st.text(max_size=30), st.text(max_size=30))
def test_any_two_texts_relate_the_same_both_ways(a, b):
    assert relate(a, b) == relate(b, a)


class EverythingIsClose:
    name, state = "close", "ready"

    def embed(self, texts):
        return np.ones((len(texts), 1), dtype=np.float32)


class StillLoading:
    name, state = "slow", "model loading"

    def embed(self, texts):
        return None


def answering(monkeypatch, inference):
    monkeypatch.setattr(judge, "infer", lambda pairs, model: [inference] * len(pairs))


def test_a_model_that_hears_contradiction_everywhere_is_asked_only_about_one_subject(monkeypatch):
    answering(monkeypatch, Inference(contradiction=1, entailment=0))
    apart = [
        ("Never log tokens", "Never log email addresses"),
        ("The read timeout is 5 seconds", "The connect timeout is 2 seconds"),
        ("Use Docker", "Don't run Docker as root"),
        ("Use pandas for analysis", "Use matplotlib for plots"),
    ]
    judged = judge_pairs([OPEN_TO_WORDING, *apart], EverythingIsClose())
    assert judged.relations == ["conflict"] + ["unrelated"] * len(apart)


def test_a_model_cannot_merge_statements_that_differ_in_a_value_or_a_negation(monkeypatch):
    answering(monkeypatch, Inference(contradiction=0, entailment=1))
    pairs = [
        ("Don't swallow exceptions", "Never silently ignore exceptions"),
        ("The cache holds 60 entries", "The cache has room for 500 entries"),
        ("Don't catch generic exceptions", "Catch exceptions at the top of every handler"),
    ]
    assert judge_pairs(pairs, EverythingIsClose()).relations == ["repeat", "unrelated", "unrelated"]


def test_wording_answers_while_the_embedder_loads():
    judged = judge_pairs([("Use npm", "Use yarn"), OPEN_TO_WORDING], StillLoading())
    assert (judged.relations, judged.problem) == (["conflict", "unrelated"], "model loading")


def test_a_missing_nli_model_is_named_and_wording_answers(tmp_path):
    pairs = [("Use npm", "Use yarn"), OPEN_TO_WORDING]
    judged = judge_pairs(pairs, EverythingIsClose(), str(tmp_path / "gone"))
    assert judged.relations == ["conflict", "unrelated"]
    assert "gone is unavailable: no such folder" in judged.problem


@pytest.mark.model
def test_the_real_models_find_more_conflicts_and_merge_none():
    from benchmarks.train_practice import trained_embedder

    judged = judge_pairs(CONFLICTS, trained_embedder())
    assert judged.problem is None and "repeat" not in judged.relations
    assert judged.relations.count("conflict") > [relate(*p) for p in CONFLICTS].count("conflict")
