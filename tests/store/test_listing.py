import pytest

from mind_tui.domain.filters import Order
from mind_tui.domain.items import HUMAN, MIND, Kind, Source
from mind_tui.domain.review import Proposal
from mind_tui.domain.review import Testimony as Said
from mind_tui.store.items import Items


@pytest.mark.parametrize("caught_up", [False, True])
def test_words_match_whatever_their_case_and_accents(mind, project, caught_up):
    item = mind.beliefs.verdicts.remember(Proposal("Use AUTENTICAÇÃO em ПРОЕКТ", project.id), HUMAN)
    if caught_up:
        mind.beliefs.duplicates.subjects.catch_up()
    assert mind.beliefs.count("autenticacao проект", project) == 1
    mind.beliefs.editing.edit(item.id, HUMAN, text="Use configuração")
    assert mind.beliefs.count("autenticacao", project) == 0
    assert mind.beliefs.count("configuracao", project) == 1


def test_the_queue_interleaves_candidates_and_doubted_beliefs_by_worth(mind, project):
    beliefs = mind.beliefs
    texts = ("Builds take a minute.", "Uploads cap at 10 MB.", "CI runs nightly.", "Logs rotate.")
    items = [
        beliefs.proposals.propose(Proposal(t, project.id, Kind.HYPOTHESIS), HUMAN).item
        for t in texts
    ]
    for item in items[1::2]:
        beliefs.verdicts.accept(item.id, HUMAN, "seen")
    beliefs.proposals.add_evidence(items[1].id, Said(Source.PROGRAM, "uploaded 20 MB", False), MIND)
    Items(mind.store).set_worth((item.number, item.number) for item in items)

    def listed(query, **options):
        return [item.text for item in beliefs.find(query, project, **options)]

    assert listed("is:review") == [texts[2], texts[1], texts[0]]
    assert listed("is:review", offset=1, limit=1, order=Order.NEWEST) == [texts[1]]
    assert listed("-is:review") == [texts[3]]
    assert beliefs.count("is:review", project) == 3
    assert beliefs.count("is:review", None) == 0
