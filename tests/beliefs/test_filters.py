import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mind_tui.beliefs import filter_grammar
from mind_tui.domain.items import HUMAN, Actor, Kind
from mind_tui.domain.review import Proposal
from mind_tui.errors import MindError


@pytest.fixture
def found(mind, project):
    beliefs, old = mind.beliefs, time.time() - 40 * 86400
    beliefs.verdicts.remember(
        Proposal("Run tests with make check", project.id, Kind.DIRECTIVE), HUMAN, now=old
    )
    beliefs.verdicts.remember(Proposal("I like 100% dark themes", None, Kind.PREFERENCE), HUMAN)
    beliefs.proposals.propose(
        Proposal("A autenticação usa std::vector", project.id, Kind.HYPOTHESIS), Actor("codex")
    )
    beliefs.proposals.propose(
        Proposal("Maybe check the logs", project.id, Kind.DIRECTIVE, weak=True), HUMAN
    )
    return lambda text: " ".join(sorted(item.id for item in mind.beliefs.find(text, project)))


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("", "b1 b2 b3 b4"),
        ("is:candidate", "b3"),
        ("is:weak", "b4"),
        ("IS:Accepted -scope:global", "b1"),
        ("kind:hypo", "b3"),
        ("kind:directives check", "b1 b4"),
        ('"make check"', "b1"),
        ('-"make check" check', "b4"),
        ("by:codex", "b3"),
        ("scope:shop-api by:me", "b1 b4"),
        ("age:>30d", "b1"),
        ("age:<1w is:accepted", "b2"),
        ("autenticacao", "b3"),
        ("std::vector", "b3"),
        ("%", "b2"),
        ("_", ""),
        ("b2", "b2"),
        ("has:contradiction", ""),
    ],
)
def test_terms_are_anded(found, text, ids):
    assert found(text) == ids


@pytest.mark.parametrize(
    ("text", "hint"),
    [("is:nice", "candidate"), ("colour:red", "quotes"), ("age:old", "30d"), ("by:", "value")],
)
def test_a_bad_term_says_what_would_do(text, hint):
    with pytest.raises(MindError, match=hint):
        filter_grammar.parse(text)


PIECES = [
    "is:",
    "kind:",
    "age:",
    "by:",
    "from:",
    "scope:",
    "weak",
    ">3d",
    '"',
    "-",
    " ",
    "'",
    "b1",
    ":now",
]


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=8).map("".join))
def test_any_filter_is_answered_or_refused_and_survives_being_written_out(found, text):
    try:
        terms = filter_grammar.parse(text)
    except MindError:
        return
    assert filter_grammar.parse(filter_grammar.unparse(terms)) == terms
    assert set(found(text).split()) <= {"b1", "b2", "b3", "b4"}
