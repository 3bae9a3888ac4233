"""SQLite uses a partial index only when a query spells its condition the same way."""

import pytest

from mind_tui.beliefs.filter_grammar import parse
from mind_tui.domain.filters import Order
from mind_tui.store.evidence import EvidenceRows
from mind_tui.store.filters import FilteredItems
from mind_tui.store.items import Items
from mind_tui.store.names import NameRows
from mind_tui.store.reflections import Reflections
from mind_tui.store.review_queue import CardPlace, ReviewQueue

READS = {
    "evidence_against": lambda store: FilteredItems(store, parse("is:review"), 1).count(),
    "items_stale": lambda store: FilteredItems(store, parse("is:review"), 1).count(),
    "items_snoozed": lambda store: FilteredItems(store, parse("is:snoozed"), 1).count(),
    "journal_automatic": lambda store: FilteredItems(store, parse("is:auto"), 1).count(),
    "items_ending": lambda store: Items(store).ended(0.0),
    "items_undated": lambda store: Items(store).undated(1),
    "evidence_by_occasion": lambda store: EvidenceRows(store).items_with("team "),
    "named_things_due": lambda store: NameRows(store).projects(due=True),
    "index_lessons_due": lambda store: Reflections(store).count_lessons(),
    "learned_cards_by_place": lambda store: ReviewQueue(store).placed(CardPlace.HELD, None, 1),
}


def plan_of(store, read):
    statements, connection = [], store.db.connection()
    connection.set_trace_callback(statements.append)
    read(store)
    connection.set_trace_callback(None)
    return [step for sql in statements for step in store.sql.rows(f"EXPLAIN QUERY PLAN {sql}")]


@pytest.mark.parametrize("index", READS)
def test_a_rare_state_is_read_from_its_own_index(mind, index):
    steps = plan_of(mind.store, READS[index])
    assert any(index in step.detail for step in steps), steps


def test_the_newest_live_items_are_found_without_sorting_them_all(mind):
    live = FilteredItems(mind.store, parse("is:live"), 1)
    steps = plan_of(mind.store, lambda _: live.numbers(Order.NEWEST, limit=10))
    assert steps and not any("TEMP B-TREE" in step.detail for step in steps), steps
