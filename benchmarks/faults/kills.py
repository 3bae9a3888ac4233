"""SIGKILL at random moments. Only a kill that finds its process alive is counted."""

import itertools
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from benchmarks import history
from benchmarks.faults.stores import add_cards, corruption, fill_store, opened
from benchmarks.sandbox import Sandbox, eventually
from benchmarks.terminal import Terminal
from mind_tui.store.migrations import FORMAT
from mind_tui.wire import control, launch

Process = subprocess.Popen[bytes]
NEXT_FORMAT = """\
ALTER TABLE events ADD COLUMN copied TEXT;
UPDATE events SET copied = text;
CREATE TABLE padding AS SELECT a.text || b.id AS text FROM events a, events b LIMIT 30000;
CREATE INDEX padding_by_text ON padding (text);
"""
MIGRATE = """\
import sys; from pathlib import Path
from mind_tui.store.database import Store
from mind_tui.store.migrations.upgrade import upgrade
home, target, scripts = sys.argv[1:]
print(flush=True)
store = Store(Path(home))
upgrade(store.db, store.path, int(target), Path(scripts))
"""


class ImportResult(NamedTuple):
    events: int
    episodes: list[str]
    cards: list[str]
    corruption: list[str]


class ConsoleKills(NamedTuple):
    confirmed: set[str]
    """The ids that the console drew as accepted."""
    corruption: list[str]
    """Found after each kill."""


class Upgrade(NamedTuple):
    format: int
    has_new_column: bool
    """These two are read straight after the kill; the rest after the next start."""
    texts_before: list[str]
    texts_copied: list[str]
    integrity: list[str]


class MigrationKills(NamedTuple):
    corruption_of_new_stores: list[str]
    upgrades: list[Upgrade]


class RandomKiller:
    """Aims within the time that an undisturbed run has taken."""

    def __init__(self, chance: random.Random, earliest: float = 0.0) -> None:
        self.kills = 0
        self._chance, self._earliest = chance, earliest
        self._usual: float | None = None

    def survives(self, process: Process) -> bool:
        started = time.monotonic()
        with process:
            try:
                process.wait(
                    self._usual and self._usual * self._chance.uniform(self._earliest, 1.1)
                )
            except subprocess.TimeoutExpired:
                process.kill()
            if process.wait() == -signal.SIGKILL:
                self.kills += 1
                return False
            assert process.returncode == 0, process.stderr and process.stderr.read()
        self._usual = time.monotonic() - started
        return True


def hook(box: Sandbox, times: int, chance: random.Random) -> set[str]:
    """Returns the tool calls whose hook exited 0.

    Most of a run is imports, so every other kill waits until the event is in the spool.
    """
    anytime, late, acknowledged = RandomKiller(chance), RandomKiller(chance), set()
    for number in itertools.count():
        if anytime.kills + late.kills >= times:
            break
        process = box.start("mind-hook", "claude-code", MIND_DAEMON="off")
        waiting, call = set(box.home.glob("spool/*.json")), f"call-{number}"
        assert process.stdin is not None
        process.stdin.write(json.dumps(box.command(call)).encode())
        process.stdin.close()
        while (
            number % 2 and process.poll() is None and set(box.home.glob("spool/*.json")) <= waiting
        ):
            time.sleep(0.002)
        if (late if number % 2 else anytime).survives(process):
            acknowledged.add(call)
    return acknowledged


def daemon(box: Sandbox, times: int, chance: random.Random) -> list[str]:
    """While hooks stream in. Returns the prompts; a tool call and a reply followed each."""
    enough, said = threading.Event(), []

    def work() -> None:
        for number in itertools.count():
            if enough.is_set():
                return
            said.append(f"Fix order {number}. Always run the linter{number} before you commit.")
            box.hook(box.prompt(said[-1]))
            box.hook(box.command(f"call-{number}"))
            box.hook(box.payload("Stop", last_assistant_message=f"Fixed order {number}."))
            time.sleep(0.4 * (number % 3 == 0))  # a pause lets background work begin

    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work)
        try:
            for _ in range(times):
                pid = eventually(lambda: control.status(str(box.home)).pid)
                time.sleep(chance.uniform(0, 1))
                os.kill(pid, signal.SIGKILL)
                eventually(lambda gone=pid: launch.lock_holder(str(box.home)) != gone)
        finally:
            enough.set()
        working.result()
    box.mind("consolidate")
    return said


def importer(box: Sandbox, times: int, chance: random.Random, events: int) -> list[ImportResult]:
    """The first import is undisturbed. Each that is killed is run again."""
    log = history.write_log(box.folder / "log.jsonl", events, [box.repo], seed=1, end=time.time())
    killer, results = RandomKiller(chance, earliest=0.2), []
    while killer.kills < times:
        shutil.rmtree(box.home, ignore_errors=True)
        if not killer.survives(box.start("mind", "import", log, MIND_DAEMON="off")):
            box.mind("import", log, MIND_DAEMON="off")
        found = corruption(box)
        (count,) = box.query("SELECT count(*) FROM events")
        episodes = box.query("SELECT goal || outcome || basis FROM episodes ORDER BY started_at")
        cards = box.query("SELECT text FROM items WHERE kind != 'skill' ORDER BY text")
        results.append(ImportResult(count, episodes, cards, found))
    return results


def console(box: Sandbox, times: int, chance: random.Random) -> ConsoleKills:
    """While a person accepts card after card."""
    seen = ConsoleKills(set(), [])
    box.environment["MIND_DAEMON"] = "off"
    for _ in range(times):
        add_cards(box, 8, chance)
        with Terminal(box) as terminal:
            terminal.wait_for(lambda: "directive" in terminal.text)
            terminal.press("a")
            terminal.wait_for(lambda: terminal.accepted)  # or there may be no verdict to lose
            for _ in range(chance.randint(1, 7)):
                time.sleep(chance.uniform(0.05, 0.2))
                terminal.press("a")
            time.sleep(chance.uniform(0, 0.05))
            assert terminal.process.poll() is None, terminal.text[-2000:]
        seen.confirmed.update(terminal.accepted)
        seen.corruption.extend(corruption(box))
    return seen


def migration(box: Sandbox, times: int, chance: random.Random) -> MigrationKills:
    """In turn, of a new store to today's format, and of a used one to a made-up next format."""
    fill_store(box)
    used, scripts = box.folder / "used", box.folder / "scripts"
    box.home.rename(used)
    (scripts / f"v{FORMAT + 1}").mkdir(parents=True)
    (scripts / f"v{FORMAT + 1}" / "next.sql").write_text(NEXT_FORMAT)

    def migrating(target: int) -> Process:
        process = box.start(sys.executable, "-c", MIGRATE, box.home, target, scripts)
        assert process.stdout is not None
        process.stdout.readline()
        return process

    seen, creator, upgrader = MigrationKills([], []), RandomKiller(chance), RandomKiller(chance)
    while creator.kills < times // 2:
        shutil.rmtree(box.home, ignore_errors=True)
        creator.survives(migrating(FORMAT))
        with opened(box) as mind:
            mind.own_project()
        seen.corruption_of_new_stores.extend(corruption(box))
    while creator.kills + upgrader.kills < times:
        shutil.rmtree(box.home, ignore_errors=True)
        shutil.copytree(used, box.home)
        texts = box.query("SELECT text FROM events")
        upgrader.survives(migrating(FORMAT + 1))
        (version,) = box.query("PRAGMA user_version")
        changed = "copied" in box.query("SELECT name FROM pragma_table_info('events')")
        if not changed:
            RandomKiller(chance).survives(migrating(FORMAT + 1))  # its first run is never killed
        copied, checked = map(box.query, ("SELECT copied FROM events", "PRAGMA integrity_check"))
        seen.upgrades.append(Upgrade(version, changed, texts, copied, checked))
    return seen
