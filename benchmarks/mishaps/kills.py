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
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from benchmarks import history
from benchmarks.mishaps.stores import add_cards, assert_whole, furnish, opened
from benchmarks.mishaps.terminal import Terminal
from benchmarks.sandbox import Sandbox, eventually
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


class Assassin:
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


def hook(box: Sandbox, times: int, chance: random.Random) -> str:
    """Most of a run is imports, so every other kill waits until the event is in the spool."""
    anytime, late, acknowledged = Assassin(chance), Assassin(chance), set()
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
    assert_whole(box)
    stored = box.query("SELECT source FROM events")
    assert acknowledged <= set(stored) and len(stored) == len(set(stored))
    extra = len(stored) - len(acknowledged)
    return f"all {len(acknowledged)} acknowledged events are stored, as are {extra} of the killed"


def daemon(box: Sandbox, times: int, chance: random.Random) -> str:
    """While hooks stream in, and it builds episodes and cards from them."""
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
    assert_whole(box)
    assert box.query("SELECT text FROM events WHERE role = 'human' ORDER BY time") == said
    assert box.query("SELECT count(*) FROM events") == [3 * len(said)]
    assert box.query("SELECT goal FROM episodes WHERE closed ORDER BY started_at") == said
    return (
        f"a hook restarted it each time; all {3 * len(said)} events are stored, once and in order"
    )


def importer(box: Sandbox, times: int, chance: random.Random, events: int = 1500) -> str:
    """Each killed import is run again, and must end where an undisturbed one does."""
    log = history.write_log(box.folder / "log.jsonl", events, [box.repo], seed=1, end=time.time())
    assassin, expected = Assassin(chance, earliest=0.2), None
    while assassin.kills < times:
        shutil.rmtree(box.home, ignore_errors=True)
        if not assassin.survives(box.start("mind", "import", log, MIND_DAEMON="off")):
            box.mind("import", log, MIND_DAEMON="off")
        assert_whole(box)
        found = (
            box.query("SELECT count(*) FROM events"),
            box.query("SELECT goal || outcome || basis FROM episodes ORDER BY started_at"),
            box.query("SELECT text FROM items WHERE kind != 'skill' ORDER BY text"),
        )
        expected = expected or found
        assert found == expected and found[0] == [events]
    return f"importing again gives the same {events:,} events, episodes and cards as one clean run"


def console(box: Sandbox, times: int, chance: random.Random) -> str:
    """While a person accepts card after card."""
    shown: set[str] = set()
    box.environment["MIND_DAEMON"] = "off"
    for _ in range(times):
        add_cards(box, 8, chance)
        with Terminal(box) as terminal:
            terminal.wait_for(lambda: "directive" in terminal.text)
            for _ in range(chance.randint(1, 8)):
                time.sleep(chance.uniform(0.05, 0.2))
                terminal.press("a")
            time.sleep(chance.uniform(0, 0.05))
            assert terminal.process.poll() is None, terminal.text[-2000:]
        shown |= terminal.accepted
        assert_whole(box)
    accepted = set(box.query("SELECT 'b' || id FROM items WHERE status = 'accepted'"))
    assert shown <= accepted, shown - accepted
    assert box.query("SELECT count(*) FROM journal WHERE verb = 'accept'") == [len(accepted)]
    return (
        f"all {len(shown)} verdicts that it had confirmed are stored, each with its journal entry"
    )


def migration(box: Sandbox, times: int, chance: random.Random) -> str:
    """In turn, of a new store to today's format, and of a used one to a made-up next format."""
    furnish(box)
    used, scripts = box.folder / "used", box.folder / "scripts"
    box.home.rename(used)
    (scripts / f"v{FORMAT + 1}").mkdir(parents=True)
    (scripts / f"v{FORMAT + 1}" / "next.sql").write_text(NEXT_FORMAT)

    def migrating(target: int) -> Process:
        process = box.start(sys.executable, "-c", MIGRATE, box.home, target, scripts)
        assert process.stdout is not None
        process.stdout.readline()
        return process

    def creating() -> None:
        creator.survives(migrating(FORMAT))
        with opened(box) as mind:
            mind.own_project()
        assert_whole(box)

    def upgrading() -> None:
        shutil.copytree(used, box.home)
        events = box.query("SELECT text FROM events")
        upgrader.survives(migrating(FORMAT + 1))
        changed = bool(box.query("SELECT 1 FROM pragma_table_info('events') WHERE name = 'copied'"))
        assert box.query("PRAGMA user_version") == [FORMAT + changed]
        assert changed or Assassin(chance).survives(migrating(FORMAT + 1))
        assert box.query("SELECT copied FROM events") == events
        assert box.query("PRAGMA integrity_check") == ["ok"]

    creator, upgrader = Assassin(chance), Assassin(chance)
    rounds: list[tuple[Assassin, int, Callable[[], None]]]
    rounds = [(creator, times // 2, creating), (upgrader, times - times // 2, upgrading)]
    for assassin, share, attempt in rounds:
        while assassin.kills < share:
            shutil.rmtree(box.home, ignore_errors=True)
            attempt()
    return "the store is wholly in the old format or the new, and the next start finishes the job"
