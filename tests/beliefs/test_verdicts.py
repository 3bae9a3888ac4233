import time

import pytest

from mind_tui import Mind
from mind_tui.beliefs.authority import actor_of
from mind_tui.domain.items import HUMAN, MIND, Actor, Flag, Kind, Source, Status
from mind_tui.domain.review import Proposal, Resolution, Scope, Seen
from mind_tui.domain.review import Testimony as Said
from mind_tui.errors import Changed, MindError, NeedsReason, NotFound, Refused

CODEX = Actor("codex")
GUESS = "Redis is causing the race condition"


@pytest.fixture
def beliefs(mind):
    return mind.beliefs


@pytest.fixture
def propose(beliefs, project):
    def add(text, kind=Kind.DIRECTIVE, actor=HUMAN, **more):
        return beliefs.proposals.propose(Proposal(text, project.id, kind, **more), actor).item

    return add


@pytest.fixture
def remember(beliefs, project):
    def add(text, kind=Kind.DIRECTIVE, actor=HUMAN, everywhere=False, **more):
        scope = None if everywhere else project.id
        return beliefs.verdicts.remember(Proposal(text, scope, kind, **more), actor)

    return add


def output(beliefs, item, supports, occasion="run 1"):
    said = Said(Source.PROGRAM, "`pytest` ran", supports, occasion=occasion)
    return beliefs.proposals.add_evidence(item.id, said, MIND)


@pytest.mark.parametrize(
    ("kind", "actor", "status"),
    [
        (Kind.DIRECTIVE, HUMAN, Status.ACCEPTED),
        (Kind.PREFERENCE, HUMAN, Status.ACCEPTED),
        (Kind.OBSERVATION, HUMAN, Status.ACCEPTED),
        (Kind.HYPOTHESIS, HUMAN, Status.CANDIDATE),
        (Kind.DIRECTIVE, CODEX, Status.CANDIDATE),
    ],
)
def test_only_a_persons_word_is_a_verdict_and_never_on_a_hypothesis(remember, kind, actor, status):
    assert remember("Write this project in Go", kind, actor).status is status


@pytest.mark.parametrize("verb", ["accept", "reject", "retire", "snooze", "restore", "pin", "edit"])
def test_a_client_gives_no_verdict(beliefs, propose, verb):
    item = propose("Use tabs")
    with pytest.raises(Refused, match="console"):
        getattr(beliefs.editing if verb in ("pin", "edit") else beliefs.verdicts, verb)(
            item.id, CODEX
        )
    assert beliefs.get(item.id).status is Status.CANDIDATE


def test_a_clients_shell_is_recognised_and_overriding_that_is_recorded(beliefs, propose):
    assert actor_of({"CLAUDECODE": "1"}) == Actor("claude-code")
    beliefs.verdicts.accept(
        propose("Use tabs").id, actor_of({"CLAUDECODE": "1", "MIND_ACTOR": "human"})
    )
    assert beliefs.journal(1)[0].actor == "human (MIND_ACTOR in claude-code)"
    with pytest.raises(MindError, match="MIND_ACTOR"):
        actor_of({"MIND_ACTOR": "check"})


def test_say_so_takes_a_reason_and_stays_unverified(mind, beliefs, propose):
    item = propose(GUESS, Kind.HYPOTHESIS)
    with pytest.raises(NeedsReason, match="say-so"):
        beliefs.verdicts.accept(item.id, HUMAN, "  ")
    assert Flag.UNVERIFIED in beliefs.verdicts.accept(item.id, HUMAN, "I saw it").flags
    assert beliefs.history(item.id)[0].reason == "I saw it"
    assert "unverified" in mind.context("the Redis race condition").text


def test_a_proven_hypothesis_needs_no_reason_until_something_stands_against_it(beliefs, propose):
    item = propose(GUESS, Kind.HYPOTHESIS, CODEX)
    output(beliefs, item, True)
    assert beliefs.verdicts.accept(item.id, HUMAN).flags == set()
    output(beliefs, item, False)
    contested = beliefs.get(item.id)
    assert (contested.status, Flag.CONTESTED in contested.flags) == (Status.ACCEPTED, True)
    with pytest.raises(NeedsReason, match="against"):
        beliefs.verdicts.accept(item.id, HUMAN)
    assert Flag.CONTESTED not in beliefs.verdicts.accept(item.id, HUMAN, "another cause").flags


def test_only_the_persons_words_dispute_a_directive(beliefs, remember):
    item = remember("Use tabs")
    assert output(beliefs, item, False) is None
    assert beliefs.proposals.add_evidence(item.id, Said(Source.HUMAN, "no", False), CODEX) is None
    assert (
        beliefs.proposals.add_evidence(item.id, Said(Source.HUMAN, "no", False), HUMAN) is not None
    )
    assert beliefs.get(item.id).contradictions == 1


def test_a_client_cannot_pass_its_word_off_as_a_check(beliefs, propose):
    item = propose(GUESS, Kind.HYPOTHESIS)
    assert (
        beliefs.proposals.add_evidence(item.id, Said(Source.CHECK, "ok"), CODEX).source
        is Source.SELF_REPORT
    )
    assert beliefs.get(item.id).proofs == 0


def test_repeats_on_one_occasion_count_once_and_a_removed_link_stays_removed(beliefs, propose):
    item = propose(GUESS, Kind.HYPOTHESIS)
    piece = output(beliefs, item, True)
    assert output(beliefs, item, True) is None
    assert beliefs.editing.remove_evidence(piece.id, HUMAN).proofs == 0
    assert output(beliefs, item, True) is None
    beliefs.verdicts.undo(HUMAN)
    assert beliefs.get(item.id).proofs == 1


def test_a_rejected_proposal_stays_out_until_there_is_new_evidence(beliefs, propose, project):
    (number,) = {propose(GUESS, Kind.HYPOTHESIS, CODEX).id for _ in range(5)}
    beliefs.verdicts.reject(number, HUMAN)
    again = propose(GUESS.upper() + ".", Kind.HYPOTHESIS, Actor("cursor"))
    assert (again.id, beliefs.find("is:candidate", project)) == (number, [])
    output(beliefs, again, True)
    assert [item.id for item in beliefs.find("is:candidate", project)] == [number]


def test_a_repeat_is_one_card_and_its_opposite_a_conflict(beliefs, propose):
    first, second, third = map(propose, ("Use pnpm", "Always use pnpm here", "Never use pnpm"))
    assert first.id == second.id
    assert [other.id for other in beliefs.card(third.id).conflicts] == [first.id]


def test_a_conflict_retires_nothing_until_the_person_decides(mind, beliefs, remember, project):
    old, new = remember("Use tabs, not spaces"), remember("Use spaces, not tabs")
    assert Flag.DISPUTED in beliefs.get(old.id).flags
    assert [item.id for item in beliefs.find("is:review", project)] == [new.id]
    beliefs.verdicts.accept(new.id, HUMAN, resolution=Resolution.SUPERSEDE)
    assert old.text not in mind.context("indent").text
    beliefs.verdicts.undo(HUMAN)
    assert [other.id for other in beliefs.card(new.id).conflicts] == [old.id]
    beliefs.verdicts.accept(new.id, HUMAN, resolution=Resolution.KEEP_BOTH)
    assert (beliefs.get(old.id).flags, beliefs.find("is:review", project)) == (set(), [])


def test_a_clients_claim_does_not_dispute_a_directive(beliefs, remember, propose):
    rule = remember("Always use pnpm")
    propose("Never use pnpm", actor=CODEX)
    assert beliefs.get(rule.id).flags == set()
    propose("Never use pnpm")
    assert beliefs.get(rule.id).flags == {Flag.DISPUTED}


def test_what_is_superseded_is_never_sent_but_may_be_returned_to(mind, beliefs, remember, propose):
    old = remember("Serve on port 3000")
    new = remember("Serve on port 8080", supersedes=(old.id,))
    assert "3000" not in mind.context("which port?").text
    assert [item.id for item in beliefs.chain(old.id)] == [old.id, new.id]
    assert propose(old.text, actor=CODEX).id == old.id
    correction = propose(old.text)
    assert [other.id for other in beliefs.card(correction.id).conflicts] == [new.id]


def test_a_candidate_replaces_nothing_until_it_is_accepted(beliefs, remember, propose):
    old = remember("Deploy on Fridays")
    new = propose("Ship whenever CI is green", actor=CODEX, supersedes=(old.id,))
    assert beliefs.get(old.id).status is Status.ACCEPTED
    beliefs.verdicts.accept(new.id, HUMAN)
    assert beliefs.get(old.id).status is Status.SUPERSEDED


def test_a_project_overrides_a_global_belief_only_for_itself(mind, remember, tmp_path):
    everywhere = remember("Install with npm", everywhere=True)
    remember("Install with yarn", supersedes=(everywhere.id,))
    assert "npm" not in mind.context("install").text
    with Mind.open(project=tmp_path / "other") as other:
        assert "npm" in other.context("install").text
        assert "yarn" not in other.context("install").text


def test_nothing_crosses_between_projects(beliefs, remember, tmp_path):
    ours = remember("Always use pnpm")
    with Mind.open(project=tmp_path / "other") as other:
        there = other.own_project().id
    same = beliefs.proposals.propose(Proposal("Always use pnpm", there), HUMAN)
    opposite = beliefs.proposals.propose(Proposal("Never use pnpm", there), HUMAN).item
    assert same.is_new
    assert beliefs.card(ours.id).conflicts == ()
    with pytest.raises(Refused, match="another project"):
        beliefs.verdicts.supersede(opposite.id, ours.id, HUMAN)
    with pytest.raises(Refused, match="holds only in"):
        beliefs.verdicts.merge(same.item.id, ours.id, HUMAN)


@pytest.mark.parametrize("change", ["edit", "reject", "contradict"])
def test_a_verdict_on_a_card_that_has_changed_is_refused(beliefs, propose, change):
    item = propose("The build takes a minute", Kind.OBSERVATION)
    {
        "edit": lambda: beliefs.editing.edit(item.id, HUMAN, text="The build takes an hour"),
        "reject": lambda: beliefs.verdicts.reject(item.id, HUMAN),
        "contradict": lambda: output(beliefs, item, False),
    }[change]()
    with pytest.raises(Changed, match="has changed"):
        beliefs.verdicts.accept(Seen.of(item), HUMAN, "sure")


def test_proof_survives_a_rewording_but_not_a_new_claim(beliefs, remember):
    item = remember("The repo has a README", Kind.OBSERVATION)
    output(beliefs, item, True)
    assert beliefs.editing.edit(item.id, HUMAN, text="This repo has a README.").flags == set()
    assert beliefs.editing.edit(item.id, HUMAN, text="The repo has no tests").flags == {
        Flag.UNVERIFIED
    }
    for _ in range(2):
        beliefs.verdicts.undo(HUMAN)
        assert beliefs.get(item.id).flags == set()


def test_changing_the_kind_is_no_way_round_the_reason(beliefs, remember):
    item = remember(GUESS, Kind.DIRECTIVE)
    assert beliefs.editing.edit(item.id, HUMAN, kind=Kind.HYPOTHESIS).status is Status.CANDIDATE


def test_undoing_an_edit_adds_a_revision_and_survives_a_restart(beliefs, remember):
    item = remember("Use tabs")
    beliefs.editing.edit(item.id, HUMAN, text="Use tabs in Go", scope=Scope(None))
    with Mind.open() as later:
        later.beliefs.verdicts.undo(HUMAN)
    texts = [revision.text for revision in beliefs.revisions(item.id)]
    assert texts == ["Use tabs", "Use tabs in Go", "Use tabs"]
    assert beliefs.get(item.id).project_id == item.project_id


def test_undo_and_redo_walk_the_persons_actions_only(beliefs, propose):
    first, second = propose("Use tabs"), propose("Sign every commit")
    beliefs.verdicts.accept(first.id, HUMAN)
    beliefs.verdicts.reject(second.id, HUMAN)
    propose("Keep functions short", actor=CODEX)

    def statuses():
        return [beliefs.get(item.id).status for item in (first, second)]

    assert beliefs.verdicts.undo(HUMAN).items == (second.id,)
    beliefs.verdicts.undo(HUMAN)
    assert statuses() == [Status.CANDIDATE] * 2
    with pytest.raises(Refused, match="nothing to undo"):
        beliefs.verdicts.undo(HUMAN)
    beliefs.verdicts.redo(HUMAN)
    beliefs.verdicts.redo(HUMAN)
    assert statuses() == [Status.ACCEPTED, Status.REJECTED]
    with pytest.raises(Refused, match="nothing to redo"):
        beliefs.verdicts.redo(HUMAN)


def test_an_automatic_entry_is_undone_by_its_id_and_not_made_again(beliefs, propose):
    item = propose("`make test` passes here", Kind.OBSERVATION, MIND)
    assert beliefs.upkeep.confirm(item.id).status is Status.ACCEPTED
    beliefs.verdicts.undo(HUMAN, beliefs.history(item.id)[0].id)
    assert beliefs.upkeep.confirm(item.id).status is Status.CANDIDATE


def test_a_check_accepts_only_observations(beliefs, propose):
    assert beliefs.upkeep.confirm(propose(GUESS, Kind.HYPOTHESIS).id).status is Status.CANDIDATE


def test_a_merge_moves_the_evidence_and_later_repeats_follow_it(beliefs, propose):
    survivor = propose("The cache is stale after a deploy", Kind.HYPOTHESIS)
    duplicate = propose(GUESS, Kind.HYPOTHESIS, CODEX)
    output(beliefs, duplicate, True)
    assert beliefs.verdicts.merge(duplicate.id, survivor.id, HUMAN).proofs == 1
    assert propose(GUESS, Kind.HYPOTHESIS).id == survivor.id
    beliefs.verdicts.undo(HUMAN)
    assert (beliefs.get(survivor.id).proofs, beliefs.get(duplicate.id).proofs) == (0, 1)


def test_a_bulk_verdict_skips_what_needs_a_look_and_is_one_undo(beliefs, propose, project):
    plain = [propose("Use tabs"), propose("Sign every commit")]
    guess = propose(GUESS, Kind.HYPOTHESIS)
    result = beliefs.verdicts.bulk("accept", [item.id for item in (*plain, guess)] + ["b99"], HUMAN)
    assert [short_id for short_id, _ in result.skipped] == [guess.id, "b99"]
    assert beliefs.count("is:accepted", project) == 2
    beliefs.verdicts.undo(HUMAN)
    assert beliefs.count("is:accepted", project) == 0


def test_two_kinds_of_later(beliefs, propose, project):
    timed, waiting = propose("Use tabs"), propose(GUESS, Kind.HYPOTHESIS)
    beliefs.verdicts.snooze(timed.id, HUMAN, time.time() + 3600)
    beliefs.verdicts.snooze(waiting.id, HUMAN)
    assert beliefs.find("is:candidate", project) == []
    for item in (timed, waiting):
        output(beliefs, item, True)
    assert [item.id for item in beliefs.find("is:candidate", project)] == [waiting.id]


@pytest.mark.parametrize(("text", "cause"), [(" \n", "needs some text"), ("x" * 4001, "4,000")])
def test_bad_text_is_refused_with_its_cause(propose, text, cause):
    with pytest.raises(Refused, match=cause):
        propose(text)


def test_an_item_is_found_by_either_id_and_by_nothing_else(beliefs, propose):
    item = propose("Use tabs")
    assert beliefs.get(item.uuid) == beliefs.get(f"[{item.id.upper()}]") == item
    for wrong in ("s1", "b2", "e1", "b²", "b" + "9" * 30, ""):
        with pytest.raises(NotFound):
            beliefs.get(wrong)
