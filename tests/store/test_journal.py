import shutil
from contextlib import closing
from pathlib import Path

import pytest

from mind_tui.domain.items import HUMAN
from mind_tui.domain.review import Proposal
from mind_tui.store import migrations
from mind_tui.store.database import Store
from mind_tui.store.journal import Journal
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.journal import ChangeRow, JournalRow

FORMATS = Path(__file__).parent.parent / "formats"


def test_a_field_that_the_model_lacks_fails_at_once_and_writes_nothing(mind):
    item = mind.beliefs.verdicts.remember(Proposal("Use tabs", None), HUMAN)
    with (
        pytest.raises(TypeError, match="ItemRow has no field 'pined'"),
        Journal(mind.store).entry(HUMAN, "edit") as entry,
    ):
        entry.update(ItemRow, item.number, text="Use spaces")
        entry.update(ItemRow, item.number, pined=True)
    assert mind.beliefs.get(item.id).text == "Use tabs"


def test_a_change_keeps_columns_as_they_are_stored(mind):
    item = mind.beliefs.verdicts.remember(Proposal("Use tabs", None), HUMAN)
    with Journal(mind.store).entry(HUMAN, "edit") as entry:
        entry.update(ItemRow, item.number, pinned=True, paths=("é/",), text="Use tabs")
    [change] = mind.store.select(ChangeRow.select().where(ChangeRow.entry_id == entry.number))
    assert (change.table_name, change.before) == ("items", '{"pinned": 0, "paths": "[]"}')
    assert change.after == r'{"pinned": 1, "paths": "[\"é/\"]"}'


@pytest.mark.parametrize("released", range(1, migrations.FORMAT + 1))
def test_entries_that_a_release_stored_are_undone_and_redone(home, released):
    def contents():
        tables = ("evidence", "links", "checks", "klines", "kline_links", "skill_approvals")
        items = store.sql.rows("SELECT id, status, text, paths, pinned, snoozed_until FROM items")
        return [items, *(store.sql.rows(f"SELECT * FROM {table}") for table in tables)]

    home.mkdir()
    shutil.copy(FORMATS / str(released) / "mind.db", home)
    with closing(Store(home)) as store:
        journal, before = Journal(store), contents()
        actions = store.count(JournalRow.select().where(JournalRow.by_person))
        assert actions > 10
        for _ in range(actions):
            journal.undo(HUMAN)
        assert contents() != before
        for _ in range(actions):
            journal.redo(HUMAN)
        assert contents() == before
