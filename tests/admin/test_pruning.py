import os
from datetime import UTC, datetime

import pytest

from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events, select_events
from mind_tui.store.models.work import EventRow
from tests.clients import transcripts as made


@pytest.fixture
def log(cli, folder, tmp_path):
    old = {"time": "2020-01-01T00:00:00Z"}
    lines = [
        made.log_line(1, "human", "Never push to main.", **old),
        made.log_line(2, "agent", "Noted.", **old),
        made.log_line(3, "human", "What does the marmalade module do?", **old),
        made.log_line(4, "human", "And the cart?", time=datetime.now(UTC).isoformat()),
    ]
    path = made.write(tmp_path / "log.jsonl", [line | {"cwd": str(folder)} for line in lines])
    assert cli("import", path, "--json").json["candidates"] == 1
    return path


def sources(mind):
    return [
        event.source for event in Events(mind.store).load(select_events().order_by(EventRow.id))
    ]


def test_old_events_go_for_good_and_cited_ones_stay(cli, mind, log):
    assert cli("search", "marmalade", "--json").json
    pruned = cli("prune", "--yes", "--json").json
    assert (pruned["events"], pruned["episodes"], pruned["cited"]) == (2, 1, 1)
    os.utime(log, (1, 1))
    assert cli("import", log, "--json").json["events"] == 0
    assert (sources(mind), Episodes(mind.store).count()) == (["m1", "m4"], 2)
    assert cli("search", "marmalade", "--json").json == []


def test_nothing_goes_without_consent(cli, mind, log, monkeypatch):
    assert cli("prune", "--dry-run", "--json").json["events"] == 2
    assert cli("prune").code == 1
    assert cli("prune", "--older-than", "100y", "--yes", "--json").json["events"] == 0
    assert "not an age" in cli("prune", "--older-than", "-1", "--yes").err
    monkeypatch.setenv("CLAUDECODE", "1")
    assert cli("prune", "--yes").code == 1
    assert len(sources(mind)) == 4
