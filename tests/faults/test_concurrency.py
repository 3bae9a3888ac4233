import sys

import pytest

from benchmarks.faults import concurrency
from benchmarks.faults.stores import corruption, stored


def test_sixteen_hooks_start_on_a_store_that_does_not_exist_yet(box):
    calls = concurrency.first_start(box, 16)
    assert corruption(box) == []
    assert calls.count("call-8") == 8
    assert sorted(box.query("SELECT source FROM events")) == sorted(set(calls))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_many_hooks_and_an_mcp_server_leave_one_daemon_and_no_orphan(box):
    seen = concurrency.hooks_beside_mcp(box, 12)
    assert (seen.mcp.returncode, seen.mcp.stdout, seen.mcp.stderr) == (0, b"", b"")
    assert (seen.running, seen.daemon_starts, seen.daemon_folder) == ([seen.daemon], 1, "/")
    assert (seen.stopped, box.processes()) == (True, {})
    assert stored(box).events == 12


def test_writers_and_the_console_share_the_store(box):
    seen = concurrency.writers(box, processes=4, rounds=2)
    assert seen.console_exit_code == 0
    assert corruption(box) == []
    assert sorted(box.query("SELECT source FROM events")) == ["call-0"] * 3 + ["call-1"] * 3
    accepted = box.query("SELECT text FROM items WHERE status = 'accepted'")
    assert len(accepted) == 4
    assert {"w0x0a w0x0b", "w0x1a w0x1b"} < set(accepted)
