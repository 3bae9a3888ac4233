import sqlite3
import time
from contextlib import closing, contextmanager

import pytest

from mind_tui.admin.forget import forget
from mind_tui.domain.context import Fate
from mind_tui.domain.items import HUMAN
from mind_tui.errors import NotFound
from mind_tui.store import traces
from tests.recall.world import World, ids


@contextmanager
def locked(store):
    with closing(sqlite3.connect(store.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


def test_context_answers_while_the_store_is_locked_and_saves_its_trace_later(world):
    fact = world.fact("The queue is in Redis")
    with locked(world.mind.store):
        first = world.context("drain the queue", session="one")
        again = world.context("drain the queue", session="one")
    assert (ids(first.text), first.request, again.text) == ([fact.id], None, "")
    assert world.context("drain the queue", session="one").request == "r3"
    assert world.mind.recall.why.trace("r1").text == first.text


def test_a_trace_keeps_what_was_sent_after_the_belief_has_changed(world):
    rule = world.believe("Lines are at most 80 columns")
    given = world.context("format the code")
    world.mind.beliefs.editing.edit(rule.id, HUMAN, text="Lines are at most 100 columns")
    why = world.mind.recall.why
    trace = why.trace(given.request)
    assert trace == given.trace and "80 columns" in trace.text
    assert "revision 2" in why.since(trace.decisions[0], trace.request)


def test_any_belief_can_be_asked_about_but_another_projects_keeps_its_text(
    world, tmp_path, monkeypatch
):
    unrelated, guess = world.fact("The logo is green"), world.propose("Caching hides the bug")
    given = world.context("drain the queue")
    late = world.fact("The queue is in Redis")
    (blog := tmp_path / "blog").mkdir()
    monkeypatch.chdir(blog)
    foreign = world.fate(given, World(world.mind, blog).fact("The queue is on paper").id)
    assert (foreign.fate, foreign.line) == (Fate.OTHER_PROJECT, "")
    assert "not a standing rule" in world.fate(given, unrelated.id).reason
    assert "nobody has accepted it" in world.fate(given, guess.id).reason
    assert world.fate(given, late.id).reason == "It did not exist yet."


def test_trying_another_budget_saves_nothing_and_ignores_the_request_itself(world):
    world.believe("Money is stored as integer cents")
    given = world.context("anything", session="one")
    recall = world.mind.recall
    assert recall.retry(given.trace.request, world.project, 4096).text == given.text
    assert recall.retry(given.trace.request, world.project, 40).text == ""
    assert recall.why.count(None) == 1


def test_traces_are_bounded_and_expire(world, monkeypatch):
    recall = world.mind.recall
    world.context("long ago", now=time.time() - 31 * 86_400)
    assert recall.pending() == recall.work() == 1
    with pytest.raises(NotFound, match="expire"):
        recall.why.trace("r1")
    monkeypatch.setattr(traces, "MOST_REQUESTS", 3)
    for _ in range(9):
        world.context("lately")
    assert recall.why.count(None) == 3


def test_a_forgotten_belief_leaves_no_term_in_the_index_or_the_traces(world, on_disk):
    secret = world.fact("The codename is zanzibar")
    world.fact("The codename of the next one is unknown")
    given = world.context("which codename, zanzibar?")
    forget(world.mind, secret.id, HUMAN)
    assert not on_disk("anzibar") and on_disk("unknown")
    assert "[b1 forgotten]" in world.mind.recall.why.trace(given.request).text


def test_a_pruned_or_scrubbed_event_leaves_the_index(world):
    world.work("Rename the invoices table", report="It is now called bills.")
    world.mind.store.sql.run("DELETE FROM events WHERE id = 1")
    world.mind.store.sql.run("UPDATE events SET text = 'It is now called receipts.'")
    assert world.found("invoices", types=["event"]) == world.found("bills", types=["event"]) == []
    assert world.found("receipts") == ["v2"] and world.mind.recall.is_sound()


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM index_documents",
        "UPDATE index_postings_data SET block = x'ffffffffffffffff' WHERE id > 10",
        "UPDATE index_postings_data SET block = x'ffffffffffffffff'",
    ],
)
def test_a_damaged_index_is_noticed_and_rebuilt(world, damage):
    world.fact("The queue is in Redis")
    world.work("Look into Redis", ("redis-cli ping", 1))
    before, recall = world.search("redis"), world.mind.recall
    world.mind.store.sql.run(damage)
    world.mind.store.close()
    assert not recall.is_sound()
    assert recall.rebuild() == 4
    assert recall.is_sound() and world.search("redis") == before
