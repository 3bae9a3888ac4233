"""Kills, contention, bad disks, damaged files and a jumping clock, through the real programs.

python -m benchmarks.faults [--kills 200] [--seed 0] [--model] [WORD...]
Words choose the faults whose names hold them. It fails if Mind lost anything or gave no clear word.
"""

import argparse
import random
import sqlite3
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.faults import disks, reports
from benchmarks.sandbox import Sandbox
from mind_tui.capture.hook_log import HookLog
from mind_tui.errors import MindError

Fault = Callable[[Sandbox], reports.Report]


def faults(kills: int, seed: int, model: bool) -> dict[str, Fault | None]:
    victims = {
        "hook": reports.killed_hook,
        "daemon": reports.killed_daemon,
        "importer": partial(reports.killed_importer, events=1500),
        "console": reports.killed_console,
        "migration": reports.killed_migration,
    }
    each, mountable = max(1, kills // len(victims)), disks.available()
    return {
        **{
            f"Kill the {name}, {each} times": partial(kill, times=each, chance=random.Random(seed))
            for name, kill in victims.items()
        },
        "16 hooks start on no store": partial(reports.first_start, processes=16),
        "16 writers with the console open": partial(reports.writers, processes=16, rounds=10),
        "200 hooks, then MCP closes": partial(reports.hooks_beside_mcp, hooks=200),
        "Write lock held 10 s, 50 captures": partial(reports.held_lock, captures=50, seconds=10),
        "Frozen daemon": reports.frozen_daemon,
        "Full disk": reports.full_disk if mountable else None,
        "Read-only home": reports.read_only_home if mountable else None,
        "Truncated store": reports.truncated_store,
        "Damaged index": reports.damaged_index,
        "Damaged page, 40 at random": partial(
            reports.damaged_page, times=40, chance=random.Random(seed)
        ),
        "Damaged model file": reports.damaged_model if model else None,
        "Jumping clock": reports.jumping_clock,
    }


def run(fault: Fault) -> tuple[bool, str]:
    """Whether Mind kept its promises, and what was seen."""
    with tempfile.TemporaryDirectory() as scratch, Sandbox(Path(scratch)) as box:
        try:
            seen, failures = fault(box)
        except (AssertionError, MindError, sqlite3.DatabaseError):
            traceback.print_exc()
            seen, failures = "", {"stagings that could not finish (see stderr)": 1}
        if not any(failures.values()):
            return True, seen
        for failure in HookLog(box.home).failures(time.time())[-10:]:
            print(failure, file=sys.stderr)
    return False, "; ".join(f"{what}: {count:d}" for what, count in failures.items() if count)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--model", action="store_true", help="damage a copy of the real model too")
    options, failed = parser.parse_args(), False
    print("| Fault | Held | What was seen |\n|---|---|---|")
    for name, fault in faults(options.kills, options.seed, options.model).items():
        if options.words and not any(word.lower() in name.lower() for word in options.words):
            continue
        if fault is None:
            print(f"| {name} | not run | |", flush=True)
            continue
        held, seen = run(fault)
        failed |= not held
        print(f"| {name} | {'yes' if held else 'NO'} | {seen} |", flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(main())
