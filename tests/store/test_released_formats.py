"""Each folder of tests/formats holds a store and its export as a release wrote them."""

import json
import shutil
from pathlib import Path

import pytest

from mind_tui import Mind
from mind_tui.store import migrations
from mind_tui.transfer import export as archive
from mind_tui.transfer.importing.importer import import_paths

FIXTURES = [Path(__file__).parent.parent / "formats" / str(n + 1) for n in range(migrations.FORMAT)]


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
@pytest.mark.parametrize("file", ["mind.db", "export.jsonl"])
def test_what_each_release_stored_opens_whole(fixture, file, home, tmp_path):
    home.mkdir()
    if file == "mind.db":
        shutil.copy(fixture / file, home)
    with Mind.open() as mind:
        if file != "mind.db":
            assert import_paths(mind, [fixture / file], consolidate=False).failed == []
        archive.export(mind, tmp_path / "now.jsonl")
        released, now = tables(fixture / "export.jsonl"), tables(tmp_path / "now.jsonl")
        for table, rows in released.items():
            kept = [{name: row[name] for name in rows[0]} for row in now[table]] if rows else []
            assert [row for row in rows if row not in kept] == [], table
        cards = [
            mind.beliefs.card(item.id) for item in mind.beliefs.find("", None, everywhere=True)
        ]
        assert len(cards) == len(released["items"]) > 10
        assert mind.recall.search("integer cents", None, everywhere=True)


def tables(export):
    found, rows, columns = {}, [], []
    for value in map(json.loads, export.read_text().splitlines()):
        if isinstance(value, list):
            rows.append(dict(zip(columns, value, strict=True)))
        elif "table" in value:
            rows, columns = found.setdefault(value["table"], []), value["columns"]
    return found
