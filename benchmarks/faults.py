"""Kills, crowds, bad disks, damaged files and a jumping clock, through the real programs.

python -m benchmarks.faults [--kills 200] [--seed 0] [--model] [WORD...]
Words choose the faults whose names hold them. It fails if Mind lost anything or gave no clear word.
"""

import argparse
import random
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.mishaps import crowds, damage, disks, kills
from benchmarks.sandbox import Sandbox
from mind_tui.capture.hook_log import HookLog

Mishap = Callable[[Sandbox], str]


def mishaps(total: int, seed: int, model: bool) -> dict[str, Mishap | None]:
    victims = (kills.hook, kills.daemon, kills.importer, kills.console, kills.migration)
    each, mountable = max(1, total // len(victims)), disks.available()
    return {
        **{
            f"Kill the {victim.__name__}, {each} times": partial(
                victim, times=each, chance=random.Random(seed)
            )
            for victim in victims
        },
        "16 hooks start on no store": partial(crowds.first_start, processes=16),
        "16 writers with the console open": partial(crowds.writers, processes=16, rounds=10),
        "200 hooks, then MCP closes": partial(crowds.no_orphans, hooks=200),
        "Write lock held 10 s, 50 captures": partial(crowds.held_lock, captures=50, seconds=10),
        "Frozen daemon": crowds.frozen_daemon,
        "Full disk": disks.full_disk if mountable else None,
        "Read-only home": disks.read_only_home if mountable else None,
        "Truncated store": damage.truncated_store,
        "Damaged index": damage.damaged_index,
        "Damaged page, 40 at random": partial(
            damage.damaged_page, times=40, chance=random.Random(seed)
        ),
        "Damaged model file": damage.damaged_model if model else None,
        "Jumping clock": damage.jumping_clock,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--model", action="store_true", help="damage a copy of the real model too")
    options, failed = parser.parse_args(), False
    print("| Fault | Held | What was seen |\n|---|---|---|")
    for name, mishap in mishaps(options.kills, options.seed, options.model).items():
        if options.words and not any(word.lower() in name.lower() for word in options.words):
            continue
        result = "not run |"
        if mishap is not None:
            with tempfile.TemporaryDirectory() as scratch, Sandbox(Path(scratch)) as box:
                try:
                    result = f"yes | {mishap(box)}"
                except AssertionError:
                    traceback.print_exc()
                    for failure in HookLog(box.home).failures(time.time())[-10:]:
                        print(failure, file=sys.stderr)
                    result, failed = "NO | see stderr", True
        print(f"| {name} | {result} |", flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(main())
