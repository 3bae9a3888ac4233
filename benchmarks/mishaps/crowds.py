"""Many processes at once, and one that does not let go."""

import os
import random
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from benchmarks.mishaps.stores import RULE, add_cards, assert_whole, furnish, stored
from benchmarks.mishaps.terminal import Terminal
from benchmarks.sandbox import Payload, Sandbox, eventually
from mind_tui.wire import control


def first_start(box: Sandbox, processes: int) -> str:
    """Half send the same tool call."""
    calls = [f"call-{max(number, processes // 2)}" for number in range(1, processes + 1)]
    with ThreadPoolExecutor(processes) as pool:
        list(pool.map(lambda call: box.hook(box.command(call), MIND_DAEMON="off"), calls))
    assert stored(box)[0] == len(set(calls))
    assert_whole(box)
    return f"all succeed, and {processes // 2} copies of one call are one event"


def writers(box: Sandbox, processes: int, rounds: int) -> str:
    """Hooks with and without the daemon, and `mind remember`, while the console takes verdicts."""
    add_cards(box, rounds, random.Random(0))

    def write(writer: int) -> None:
        for number in range(rounds):
            if writer % 4 == 0:
                box.mind(
                    "remember", f"w{writer}x{number}a w{writer}x{number}b", "--kind", "directive"
                )
            else:
                payload = box.command(f"call-{number}", session=f"s{writer}")
                box.hook(payload, MIND_DAEMON="on" if writer % 4 == 1 else "off")

    with Terminal(box) as terminal, ThreadPoolExecutor(processes) as pool:
        terminal.wait_for(lambda: "directive" in terminal.text)
        writing = pool.map(write, range(processes))
        for count in range(1, rounds + 1):
            terminal.press("a")
            terminal.wait_for(lambda n=count: len(terminal.accepted) >= n)
        list(writing)
        terminal.press("q")
        assert terminal.process.wait(60) == 0, terminal.text[-2000:]
    people = len(range(0, processes, 4))
    events, beliefs = stored(box)
    assert events == (processes - people) * rounds, events
    assert beliefs == (people + 1) * rounds, beliefs
    assert_whole(box)
    return f"all {events} events and {beliefs} beliefs arrive"


def no_orphans(box: Sandbox, hooks: int) -> str:
    """From no daemon, four hooks at a time, beside an MCP server whose stdin then closes."""
    with box.start("mind", "mcp") as server, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: box.hook(box.command(f"call-{number}")), range(hooks)))
        assert server.communicate(timeout=120) == (b"", b"") and server.returncode == 0
    pid = eventually(lambda: control.status(str(box.home)).pid)
    assert list(box.processes()) == [pid] and os.readlink(f"/proc/{pid}/cwd") == "/"
    assert (box.home / "logs" / "daemon.log").read_text().count("Started") == 1
    assert box.mind("daemon", "stop")["stopped"]
    eventually(lambda: not box.processes())
    assert stored(box)[0] == hooks
    return "one daemon is ever started, every event arrives, and no process is left"


def held_lock(box: Sandbox, captures: int, seconds: float) -> str:
    furnish(box)
    before, times = stored(box)[0], []
    with closing(sqlite3.connect(box.home / "mind.db")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        end = time.monotonic() + seconds
        for number in range(captures):
            switch = "on" if number > captures // 2 else "off"
            times.append(_timed(box, box.command(f"call-{number}"), MIND_DAEMON=switch)[0])
        for switch in ("on", "off"):
            took, reply = _timed(box, box.prompt("Add a table.", switch), MIND_DAEMON=switch)
            assert RULE in reply
            times.append(took)
        time.sleep(max(0, end - time.monotonic()))
    assert stored(box)[0] == before + captures + 2
    return f"all arrive and prompts still get context; slowest hook {max(times):.2f} s"


def frozen_daemon(box: Sandbox) -> str:
    furnish(box)
    before, pid = stored(box)[0], box.mind("daemon", "start")["pid"]
    os.kill(pid, signal.SIGSTOP)
    try:
        capture, _ = _timed(box, box.command("call-1"))
        prompt, reply = _timed(box, box.prompt("Add a table."))
        box.hook(box.command("call-2"))
        assert RULE in reply and "hangs" in box.run("mind", "doctor").stdout
    finally:
        os.kill(pid, signal.SIGCONT)
    assert box.mind("daemon", "stop")["stopped"]
    assert stored(box)[0] == before + 3
    return f"hooks work alone, slowest {max(capture, prompt):.2f} s; the doctor says that it hangs"


def _timed(box: Sandbox, payload: Payload, **switches: str) -> tuple[float, str]:
    started = time.monotonic()
    reply = box.hook(payload, **switches)
    return time.monotonic() - started, reply
