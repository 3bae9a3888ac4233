from mind_tui.demo.stage import staged
from mind_tui.domain.work import Basis
from mind_tui.store.episodes import Episodes


def test_the_demo_fills_every_view_through_the_pipeline_and_leaves_nothing(home):
    with staged() as mind:
        views = ("is:review", "is:contested", "is:stale", "is:snoozed", "is:auto", "has:conflict")
        counts = {
            view: mind.beliefs.count(f"{view} is:belief", None, everywhere=True) for view in views
        }
        assert 0 not in counts.values(), counts
        assert mind.beliefs.count("is:candidate scope:global", None) == 1
        assert mind.beliefs.count("skip", None, everywhere=True) == 0
        [rule] = mind.beliefs.find("generated is:accepted", None, everywhere=True)
        assert (mind.adherence.of(rule).sent, mind.adherence.of(rule).repeated) == (10, 5)
        assert len(mind.adherence.of(rule).lapses) == 5
        assert len(mind.adherence.trend(None)) >= 5
        steps = [each.finding.step for each in mind.reflection.to_decide(None)]
        assert [step.kind for step in steps if step] == ["guard"]
        bases = {episode.basis for episode in Episodes(mind.store).page(None, 0, 100)}
        assert {Basis.OBSERVED, Basis.SELF_REPORTED, Basis.CONTRADICTED} <= bases
    assert not mind.home.exists()
    assert not home.exists()
