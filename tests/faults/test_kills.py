"""SIGKILL at a random moment loses nothing that was acknowledged."""

from random import Random

from benchmarks.faults import kills
from benchmarks.faults.stores import corruption
from mind_tui.store.migrations import FORMAT


def test_every_event_whose_hook_exited_0_is_stored_once(box):
    acknowledged = kills.hook(box, 3, Random(0))
    assert corruption(box) == []
    calls = box.query("SELECT source FROM events")
    assert "call-0" in acknowledged
    assert acknowledged <= set(calls)
    assert len(calls) == len(set(calls))


def test_a_killed_daemon_loses_no_event_and_no_episode(box):
    prompts = kills.daemon(box, 1, Random(0))
    assert corruption(box) == []
    assert box.query("SELECT text FROM events WHERE role = 'human' ORDER BY time") == prompts != []
    assert box.query("SELECT count(*) FROM events") == [3 * len(prompts)]
    assert box.query("SELECT goal FROM episodes WHERE closed ORDER BY started_at") == prompts


def test_a_killed_import_that_is_run_again_ends_as_an_undisturbed_one(box):
    undisturbed, *others = kills.importer(box, 1, Random(0), events=200)
    assert (undisturbed.events, undisturbed.corruption) == (200, [])
    assert undisturbed.episodes != []
    assert others == [undisturbed] * len(others) != []
    assert box.query("SELECT count(*) FROM events") == [200]


def test_every_verdict_that_a_killed_console_had_confirmed_is_stored_and_journalled(box):
    seen = kills.console(box, 1, Random(0))
    accepted = set(box.query("SELECT 'b' || id FROM items WHERE status = 'accepted'"))
    assert seen.corruption == []
    assert set() < seen.confirmed <= accepted
    assert box.query("SELECT count(*) FROM journal WHERE verb = 'accept'") == [len(accepted)]


def test_a_killed_migration_leaves_one_format_or_the_other_and_the_next_start_finishes_it(box):
    seen = kills.migration(box, 2, Random(0))
    assert seen.corruption_of_new_stores == []
    for upgrade in seen.upgrades:
        assert (upgrade.format, upgrade.has_new_column) in [(FORMAT, False), (FORMAT + 1, True)]
        assert upgrade.texts_copied == upgrade.texts_before != []
        assert upgrade.integrity == ["ok"]
    assert box.query("PRAGMA user_version") == [FORMAT + 1]
