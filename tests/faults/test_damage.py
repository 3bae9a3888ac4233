"""Disks that take no writes, damaged files and a jumping clock."""

from random import Random

import pytest

from benchmarks.faults import damage, disks
from benchmarks.faults.stores import RULE, corruption, stored
from mind_tui.wire import control

needs_mounts = pytest.mark.skipif(not disks.available(), reason="needs a private mount namespace")


def assert_fails_naming(cause, *commands):
    for done in commands:
        assert done.returncode == 1, done
        assert cause in done.stderr.lower()
        assert "Traceback" not in done.stderr


@needs_mounts
def test_a_full_disk_is_named_still_gives_context_and_takes_writes_once_it_has_room(box):
    seen = disks.full_disk(box)
    assert [RULE in context for context in seen.contexts] == [True] * 3
    assert_fails_naming("full", seen.remember)
    assert "full" in seen.doctor.stdout
    assert seen.same_daemon
    assert corruption(box) == []
    assert stored(box) == (seen.before.events + 2, seen.before.beliefs + 1)
    assert "call-1" in box.query("SELECT source FROM events")
    assert disks.NEW_RULE in box.query("SELECT text FROM items WHERE status = 'accepted'")


@needs_mounts
def test_a_read_only_home_is_named_and_works_again_once_it_is_writable(box):
    seen = disks.read_only_home(box)
    assert_fails_naming("read-only", *seen.commands)
    assert RULE in seen.context_afterwards
    assert corruption(box) == []
    assert stored(box) == (seen.before.events + 1, seen.before.beliefs)
    assert box.query("SELECT text FROM events ORDER BY id DESC LIMIT 1") == ["Add a column."]


def test_a_truncated_store_is_named_and_left_alone_and_an_event_waits_for_the_next(box):
    seen = damage.truncated_store(box)
    assert seen.hook_reply == ""
    assert_fails_naming("damaged", *seen.commands)
    assert (box.home / "mind.db").read_bytes() == seen.content
    (box.home / "mind.db").unlink()
    box.mind("status")
    assert box.query("SELECT text FROM events") == ["Add a table."]


def test_the_doctor_rebuilds_a_damaged_index_and_one_that_is_gone(box):
    seen = damage.damaged_index(box, tables=1)
    assert len(seen.repairs) == 2
    for repair in seen.repairs:
        assert_fails_naming("damaged", repair.diagnosis)
        assert (repair.repaired, repair.corruption) == (True, [])
        assert repair.rows == seen.rows_before
        assert repair.hits == seen.hits_before != []
    assert box.query("SELECT count(*) FROM index_terms") > [0]


def test_a_repair_loses_nothing_or_changes_nothing(box):
    seen = damage.damaged_page(box, 2, Random(0))
    assert len(seen.repairs) + len(seen.refusals) == 2
    for rows, found in seen.repairs:
        assert (rows, found) == (seen.rows_before, [])
    for refusal, changed_the_file in seen.refusals:
        assert_fails_naming("damaged", refusal)
        assert not changed_the_file


def test_a_jumping_clock_disturbs_nothing(box):
    seen = damage.jumping_clock(box)
    assert [RULE in context for context in seen.contexts] == [True] * 3
    assert [done.returncode for done in seen.undos] == [0] * 3, seen.undos
    assert stored(box) == (seen.before.events + 6, seen.before.beliefs)
    assert control.status(str(box.home), 30).pid == seen.daemon
    assert not (box.home / "logs" / "hooks.log").exists()
    assert corruption(box) == []


@pytest.mark.model
@pytest.mark.timeout(1200)
def test_a_damaged_model_is_compiled_again_while_words_alone_answer(box):
    seen = damage.damaged_model(box)
    assert "damaged" in seen.doctor_said
    assert RULE in seen.context
    assert "damaged" not in box.run("mind", "doctor").stdout
