"""Many processes at once, and one that does not let go."""

import os
import random
import signal
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple

from benchmarks.faults.stores import Counts, add_cards, fill_store, stored
from benchmarks.sandbox import Payload, Sandbox, eventually
from benchmarks.terminal import Terminal
from mind_tui.wire import control


class Writes(NamedTuple):
    sent: Counts
    console_exit_code: int


class Processes(NamedTuple):
    mcp: subprocess.CompletedProcess[bytes]
    daemon: int
    running: list[int]
    """Once the hooks and the MCP server had ended."""
    daemon_folder: str
    daemon_starts: int
    stopped: bool


class BlockedHooks(NamedTuple):
    events_before: int
    seconds: list[float]
    """One for each hook, and each sent one event."""
    contexts: list[str]
    """The replies to the prompts among them."""


class FrozenDaemon(NamedTuple):
    hooks: BlockedHooks
    doctor_said: str
    stopped: bool


def first_start(box: Sandbox, processes: int) -> list[str]:
    """Returns the tool calls sent. Half are the same one."""
    calls = [f"call-{max(number, processes // 2)}" for number in range(1, processes + 1)]
    with ThreadPoolExecutor(processes) as pool:
        list(pool.map(lambda call: box.hook(box.command(call), MIND_DAEMON="off"), calls))
    return calls


def writers(box: Sandbox, processes: int, rounds: int) -> Writes:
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
        exit_code = terminal.process.wait(60)
    people = len(range(0, processes, 4))
    return Writes(Counts((processes - people) * rounds, (people + 1) * rounds), exit_code)


def hooks_beside_mcp(box: Sandbox, hooks: int) -> Processes:
    """From no daemon, four hooks at a time, beside an MCP server whose stdin then closes."""
    with box.start("mind", "mcp") as server, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: box.hook(box.command(f"call-{number}")), range(hooks)))
        output = server.communicate(timeout=120)
    mcp = subprocess.CompletedProcess(server.args, server.returncode, *output)
    pid = eventually(lambda: control.status(str(box.home)).pid)
    running, folder = list(box.processes()), os.readlink(f"/proc/{pid}/cwd")
    starts = (box.home / "logs" / "daemon.log").read_text().count("Started")
    stopped = box.mind("daemon", "stop")["stopped"]
    eventually(lambda: pid not in box.processes())
    return Processes(mcp, pid, running, folder, starts, stopped)


def held_lock(box: Sandbox, captures: int, seconds: float) -> BlockedHooks:
    fill_store(box)
    seen = BlockedHooks(stored(box).events, [], [])
    with closing(sqlite3.connect(box.home / "mind.db")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        end = time.monotonic() + seconds
        for number in range(captures):
            switch = "on" if number > captures // 2 else "off"
            _timed_hook(box, seen, box.command(f"call-{number}"), MIND_DAEMON=switch)
        for switch in ("on", "off"):
            _timed_hook(box, seen, box.prompt("Add a table.", switch), MIND_DAEMON=switch)
        time.sleep(max(0, end - time.monotonic()))
    return seen


def frozen_daemon(box: Sandbox) -> FrozenDaemon:
    fill_store(box)
    seen, pid = BlockedHooks(stored(box).events, [], []), box.mind("daemon", "start")["pid"]
    os.kill(pid, signal.SIGSTOP)
    try:
        for payload in (box.command("call-1"), box.prompt("Add a table."), box.command("call-2")):
            _timed_hook(box, seen, payload)
        doctor = box.run("mind", "doctor")
    finally:
        os.kill(pid, signal.SIGCONT)
    return FrozenDaemon(seen, doctor.stdout, box.mind("daemon", "stop")["stopped"])


def _timed_hook(box: Sandbox, seen: BlockedHooks, payload: Payload, **switches: str) -> None:
    started = time.monotonic()
    reply = box.hook(payload, **switches)
    seen.seconds.append(time.monotonic() - started)
    if "prompt" in payload:
        seen.contexts.append(reply)
