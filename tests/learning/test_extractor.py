import json
import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from mind_tui import Mind, config
from mind_tui.admin.settings import change
from mind_tui.domain.items import HUMAN, MIND, Flag, Kind, Source, Status
from mind_tui.domain.review import Proposal
from mind_tui.learning.extractor.command import ExtractorCommand

CENTS = "Keep prices in integer cents."
OPTIONS = ("agent", "1. floats 2. integer cents, which cannot drift. Which do you want?")


@pytest.fixture
def raw(mind, project, work):
    """raw(text): a candidate as the default learner leaves it."""

    def propose(text, actor=HUMAN, kind=Kind.DIRECTIVE, **more):
        proposal = Proposal(text, project.id, kind, **{"channel": "codex", **more})
        return mind.beliefs.proposals.propose(proposal, actor, now=work.clock).item

    return propose


def new(text, *quotes, kind="directive", **more):
    return {"text": text, "kind": kind, "quotes": list(quotes), **more}


def card(work, text):
    [found] = [item for item in work.cards("") if item.text == text]
    return found


def test_a_choice_becomes_the_persons_decision_with_both_quotes(work, mind, model):
    work.session("what about prices?", OPTIONS, "option 2")
    report = model.extract(new(CENTS, [3, "option 2"], [2, "integer cents"], kind="decision"))
    item = card(work, CENTS)
    assert (report["candidates"], report["calls"]) == (1, 1)
    assert (item.kind, item.proposer, item.worded_by) == (Kind.DIRECTIVE, "human", "extractor")
    said = [(piece.source, piece.quote) for piece in mind.beliefs.card(item.id).supporting]
    assert said == [(Source.HUMAN, "option 2"), (Source.SELF_REPORT, "integer cents")]
    assert model.extract()["calls"] == 0


@pytest.mark.parametrize(
    ("quote", "stands"),
    [
        ([1, "we DON'T  round - ever"], True),
        ([9, "we don’t round — ever"], True),
        ([1, "we never do any rounding"], False),
        ([2, "skipping the tests"], False),
        ([1, "ever"], False),
        ([3, "yes"], True),
        ("yes", False),
    ],
)
def test_a_directive_needs_the_persons_true_words(work, model, quote, stands):
    work.session("hm, we don’t\nround — ever?", ("agent", "Done, skipping the tests."), "Yes!")
    report = model.extract(new(CENTS, quote))
    assert (report["candidates"], report["dropped"]) == (stands, not stands)


def test_a_stated_fact_takes_no_reason_to_accept_but_a_clients_does(work, mind, model):
    work.session("why? the plan has two slots", ("agent", "The cache is per tenant, I think."))
    model.extract(
        new("The plan allows two databases.", "the plan has two slots", kind="fact"),
        new("Each tenant has a cache.", "The cache is per tenant", kind="fact"),
    )
    stated = mind.beliefs.verdicts.accept(card(work, "The plan allows two databases.").id, HUMAN)
    assert Flag.UNVERIFIED in stated.flags
    assert card(work, "Each tenant has a cache.").kind is Kind.HYPOTHESIS


def test_a_request_is_noted_and_promoted_when_it_comes_back(work, model):
    habit = "Add a test with each fix."
    work.session("can we cover that?")
    assert model.extract(new(habit, "can we cover that", weak=True))["weak"] == 1
    noted = card(work, habit)
    work.session("is there a spec for it?")
    model.extract({"card": noted.id, "quotes": [[1, "is there a spec"]], "weak": False})
    assert f'{noted.id} (weak, directive, open) "{habit}"' in model.requests[1]
    assert (card(work, habit).supports, card(work, habit).flags) == (2, frozenset())


def test_raw_cards_are_reworded_merged_and_set_aside_and_each_can_be_undone(work, mind, model, raw):
    kept, twin, junk = map(raw, ("cents there", "no floats for money", "We have conflicts"))
    work.session("carry on")
    report = model.extract(
        {"card": kept.id, "text": CENTS, "merges": [twin.id]},
        {"card": junk.id, "weak": True, "reason": "one task"},
    )
    assert [report[key] for key in ("reworded", "merged", "set_aside")] == [1, 1, 1]
    assert [(item.id, item.text) for item in work.cards()] == [(kept.id, CENTS)]
    for entry in mind.beliefs.journal(2):
        assert model.cli("undo", entry.id).code == 0
    restored = {(item.text, item.worded_by) for item in work.cards()}
    assert restored == {(item.text, "") for item in (kept, twin, junk)}


def test_what_is_not_its_own_is_left_alone(work, mind, model, raw, believe):
    edited = mind.beliefs.editing.edit(raw("tabs").id, HUMAN, text="Indent with tabs.")
    others = [
        edited,
        believe("Deploy on Fridays.", "directive"),
        raw("`make lint` needs Go 1.22", MIND, Kind.OBSERVATION),
        raw("Sign each commit.", channel="file", origin="AGENTS.md:3"),
    ]
    work.session("carry on, as before")
    model.extract(
        *({"card": item.id, "text": "Something else.", "weak": True} for item in others),
        new(CENTS, "carry on, as before", merges=[item.id for item in others]),
    )
    now = [mind.beliefs.get(item.id) for item in others]
    assert [(i.text, i.status, i.flags) for i in now] == [
        (i.text, i.status, i.flags) for i in others
    ]


def test_a_rejected_card_does_not_come_back(work, mind, model, raw):
    rejected, other = mind.beliefs.verdicts.reject(raw(CENTS).id, HUMAN), raw("money thing")
    work.session("cents, as last time")
    model.extract(new(CENTS, "cents, as last time"), {"card": other.id, "text": CENTS})
    assert f"{rejected.id} (rejected, directive)" in model.requests[0]
    assert CENTS not in [item.text for item in work.cards()]


def test_a_reversal_replaces_a_candidate_and_only_disputes_a_belief(work, mind, model, raw):
    candidate, belief = raw("Host it on Vercel."), raw("The agent is serverless.")
    mind.beliefs.verdicts.accept(belief.id, HUMAN)
    work.session("hm, railway after all?")
    replaces = [candidate.id, belief.id]
    model.extract(new("Run on Railway.", "railway after all", replaces=replaces))
    assert mind.beliefs.get(candidate.id).status is Status.SUPERSEDED
    belief = mind.beliefs.get(belief.id)
    assert belief.status is Status.ACCEPTED and Flag.DISPUTED in belief.flags


def test_old_history_does_not_reverse_what_was_said_since(work, mind, model, believe):
    work.session("hm, railway after all?")
    belief = believe("The agent is serverless.", "directive")
    model.extract(new("Run on Railway.", "railway after all", replaces=[belief.id]))
    assert mind.beliefs.get(belief.id).flags == frozenset()
    assert Flag.WEAK in card(work, "Run on Railway.").flags


def test_a_cap_stops_it_and_the_next_run_resumes_oldest_first(work, mind, model):
    change(mind.home, "extractor_call_size", 2_000)
    said = [f"step {n} " + "and so on " * 80 for n in range(6)]
    for text in said:
        work.session(text)
    assert model.extract(flags=["--dry-run"])["plan"]["calls"] == 3 and not model.requests
    first = model.extract(flags=["--max-calls", 2])
    assert (first["calls"], first["remaining_calls"]) == (2, 1)
    assert model.extract()["calls"] == 1
    assert model.heard == [("human", text.strip()) for text in said]


def test_a_paste_is_cut_and_the_words_inside_it_are_kept(work, model):
    log = "".join(f"  at a.b.C{n}(x.java:{n})\n" for n in range(200))
    work.session(f"look:\n{log}we never retry a payment here\n{log}why?")
    model.extract()
    [(_, text)] = model.heard
    assert "we never retry a payment here" in text and text.endswith("why?") and len(text) < 1_000


def test_projects_never_meet_and_a_paused_one_is_not_sent(work, model, tmp_path):
    for name in ("one", "two", "paused"):
        (tmp_path / name).mkdir()
        work.session(f"words of {name}", folder=tmp_path / name)
    model.cli("pause", "--project", tmp_path / "paused")
    assert model.extract()["plan"]["paused"] == ["paused"]
    assert [request.count("words of") for request in model.requests] == [1, 1]
    assert "words of paused" not in "".join(model.requests)


def test_nothing_is_sent_or_turned_on_without_the_persons_consent(work, mind, model, monkeypatch):
    work.session("cents, as last time")
    assert "No extractor is set" in model.cli("extract", "--yes").err
    unasked = model.cli("extract", "--use", model.command)
    assert unasked.code == 1 and "1 message of yours in shop-api" in unasked.err
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "Only a person" in model.cli("extract", "--use", model.command, "--yes").err
    assert not model.requests and not config.load(mind.home).extractor_command


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("echo 'Error: 429 rate limit' >&2; exit 1", "429 rate limit"),
        ("sleep 30", "timed out"),
        ("echo You have hit your limit", "JSON"),
        ("""echo '{"error": "overloaded"}'""", "JSON"),
        ("""echo '[{"card": "b1", "merges": []}, {"text": "Ke'""", "cut short"),
    ],
)
def test_a_failed_call_is_reported_and_loses_nothing(work, mind, model, command, cause):
    work.session("cents, as last time")
    change(mind.home, "extractor_timeout", 1 if "sleep" in command else 60)
    failed = model.cli("extract", "--use", command, "--yes")
    assert failed.code == 1 and cause in failed.err
    assert "The extractor" in model.cli("doctor").out
    change(mind.home, "extractor_timeout", None)
    assert model.extract(new(CENTS, "cents, as last time"))["candidates"] == 1


def test_a_script_of_the_first_release_still_runs_unasked_on_new_messages(work, mind, model):
    work.session("said before it was on")
    reply = [
        {"text": CENTS, "kind": "directive", "quote": "cents, as last time"},
        {"text": "Use Oracle.", "kind": "directive", "quote": "we settled on Oracle"},
        "nonsense",
    ]
    model.will_say(f"Sure:\n```json\n{json.dumps(reply)}\n```")
    model.turn_on()
    work.session("cents, as last time", ("agent", "Done."))
    assert [item.text for item in work.cards()] == [CENTS]
    assert model.heard == [("human", "cents, as last time"), ("agent", "Done.")]


def test_such_a_script_makes_no_second_card_of_one_sentence(work, model):
    rule = "Always use pnpm in this repository, never npm."
    model.will_say([{"text": "Install with pnpm.", "kind": "directive", "quote": rule}])
    model.turn_on()
    work.session(rule)
    assert [item.text for item in work.cards()] == ["Install with pnpm."]


def test_messages_wait_while_the_command_is_broken(work, mind, model):
    model.turn_on("exit 7")
    work.session("cents, as last time")
    assert mind.learner.problems() == ["The extractor command exited with 7."]
    model.turn_on()
    work.learn()
    assert model.heard == [("human", "cents, as last time")]
    assert mind.learner.problems() == []


def test_a_client_gets_only_what_is_said_once_it_is_on_and_in_few_calls(
    work, mind, model, tmp_path, monkeypatch
):
    (program := tmp_path / "claude").write_text(f"#!/bin/sh\n{model.command}\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    model.turn_on("claude-code")
    work.session(*(f"imported {n}" for n in range(100)))
    work.clock = time.time()
    work.session("the first new one")
    assert not model.requests
    work.session(*(f"new {n}" for n in range(80)))
    assert len(model.requests) == 1 and len(model.heard) == 81
    assert "imported" not in model.requests[0]


@pytest.mark.parametrize(
    ("setting", "name"),
    [
        ("gemini -m flash", "gemini"),
        ("claude-code --model=opus[1m]", "claude-code"),
        ("codex exec -", "extractor"),
        ("gemini -m flash | jq .", "extractor"),
    ],
)
def test_a_line_that_only_starts_like_a_preset_is_the_persons_own(setting, name):
    assert ExtractorCommand(setting, 1).name == name


def test_messages_left_waiting_in_a_store_of_format_1_are_sent(tmp_path, model):
    (home := tmp_path / "old").mkdir()
    shutil.copy(Path(__file__).parents[1] / "formats/1/mind.db", home)
    with closing(sqlite3.connect(home / "mind.db")) as old, old:
        [(number, text)] = old.execute(
            "SELECT id, text FROM learned_messages JOIN events USING (id) "
            "WHERE role = 'human' LIMIT 1"
        )
        old.execute("UPDATE learned_messages SET awaits_extractor = (id = ?)", [number])
    change(home, "extractor_command", model.command)
    with Mind.open(home) as mind:
        while mind.learner.pending():
            assert mind.learner.work()
    assert [words for speaker, words in model.heard if speaker == "human"] == [text]
