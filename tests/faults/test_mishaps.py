"""Quick runs of what `benchmarks.faults` stages at full size. The assertions are in the mishaps."""

import random
import sys
from functools import partial

import pytest

from benchmarks.mishaps import crowds, damage, disks, kills
from benchmarks.sandbox import Sandbox


@pytest.fixture
def box(tmp_path):
    with Sandbox(tmp_path, MIND_HOOK_TIMEOUT="60") as box:
        yield box


@pytest.mark.parametrize(
    ("victim", "times"),
    [
        (kills.hook, 3),
        (kills.daemon, 1),
        (partial(kills.importer, events=200), 1),
        (kills.console, 1),
        (kills.migration, 2),
    ],
)
def test_a_kill_loses_nothing_acknowledged(box, victim, times):
    assert victim(box, times, random.Random(0))


def test_sixteen_hooks_start_on_a_store_that_does_not_exist_yet(box):
    assert "all succeed" in crowds.first_start(box, 16)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_crowd_of_hooks_and_an_mcp_server_leave_one_daemon_and_no_orphan(box):
    assert "no process is left" in crowds.no_orphans(box, 12)


def test_writers_and_the_console_share_the_store(box):
    assert "all 6 events and 4 beliefs" in crowds.writers(box, processes=4, rounds=2)


@pytest.mark.skipif(not disks.available(), reason="needs a private mount namespace")
@pytest.mark.parametrize("mishap", [disks.full_disk, disks.read_only_home])
def test_a_disk_that_takes_no_writes_is_named_and_survived(box, mishap):
    assert "all resumes" in mishap(box)


def test_a_truncated_store_is_diagnosed_and_left_alone(box):
    assert "leave its bytes alone" in damage.truncated_store(box)


def test_the_doctor_rebuilds_a_damaged_index(box):
    assert "2 of 2" in damage.damaged_index(box, tables=1)


def test_a_repair_loses_nothing_or_changes_nothing(box):
    assert damage.damaged_page(box, 2, random.Random(0))


def test_a_jumping_clock_disturbs_nothing(box):
    assert damage.jumping_clock(box)


@pytest.mark.model
@pytest.mark.timeout(1200)
def test_a_damaged_model_is_compiled_again(box):
    assert damage.damaged_model(box)
