"""How long erasing holds up other writers, and whether the bytes are then gone.

python -m benchmarks.erasing [--events 40000]
"""

import argparse
import json
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Event

from benchmarks import history
from benchmarks.sandbox import Sandbox

_PASSWORD, _WORD, _CODENAME = "Qx7vRk2mZp", "swordfish", "zanzibarquux"
_KEY = "ghp_" + "a1B2c3D4e5" * 3 + "abcdef"


def build(box: Sandbox, events: int) -> None:
    """The history, with three things to forget in the middle of it, and a backup."""
    log = history.write_log(box.folder / "log.jsonl", events, [box.repo], seed=0, end=time.time())
    lines = log.read_text().splitlines()
    said = (_PASSWORD, _WORD, f"Always deploy through the {_CODENAME} gateway.")
    own = {"session": "own", "role": "human", "cwd": str(box.repo)}
    lines[events // 2 : events // 2] = (
        json.dumps(own | {"id": number, "time": time.time() - 60 + number, "text": text})
        for number, text in enumerate(said)
    )
    log.write_text("\n".join(lines))
    box.mind("import", log)
    box.mind("consolidate")
    box.mind("backup")


def longest_wait(store: Path, job: Callable[[], object]) -> tuple[float, float]:
    """The seconds that the job takes, and the longest that a writer waits meanwhile."""
    done = Event()

    def write() -> float:
        longest = 0.0
        with closing(sqlite3.connect(store, timeout=600, isolation_level=None)) as db:
            db.execute("PRAGMA synchronous = NORMAL")
            while not done.wait(0.02):
                started = time.perf_counter()
                db.execute("INSERT OR REPLACE INTO meta VALUES ('benchmark', ?)", (started,))
                longest = max(longest, time.perf_counter() - started)
        return longest

    with ThreadPoolExecutor(1) as pool:
        writer, started = pool.submit(write), time.perf_counter()
        try:
            job()
        finally:
            done.set()
        return time.perf_counter() - started, writer.result()


def run_sql(store: Path, script: str) -> None:
    with closing(sqlite3.connect(store, timeout=600)) as db:
        db.executescript(script)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=40_000)
    events = parser.parse_args().events
    with tempfile.TemporaryDirectory() as scratch, Sandbox(Path(scratch), MIND_DAEMON="off") as box:
        build(box, events)
        store = box.home / "mind.db"
        copy = Path(shutil.copy(store, box.folder))
        yardstick = longest_wait(copy, lambda: run_sql(copy, "VACUUM"))[1]
        print(f"{events:,} events, {store.stat().st_size / 1e6:.0f} MB, one backup.")
        print(f"A VACUUM holds up the writer for {yardstick:.2f} s.\n")
        print("| Job | Takes, s | Longest wait, s | Wait / VACUUM's | Files that hold the words |")
        print("|---|---|---|---|---|")

        def report(name: str, words: str, *arguments: str) -> None:
            def holders() -> int:
                files = filter(Path.is_file, box.home.rglob("*"))
                return sum(words.lower().encode() in file.read_bytes().lower() for file in files)

            before = holders()
            took, wait = longest_wait(store, lambda: box.mind(*arguments))
            figures = f"{took:.1f} | {wait:.2f} | {wait / yardstick:.2f}"
            print(f"| {name} | {figures} | {before}, then {holders()} |", flush=True)

        for name, words, sql in (
            ("an episode", _PASSWORD, "SELECT 'e' || id FROM episodes WHERE instr(goal, '{}')"),
            ("an event", _WORD, "SELECT 'v' || id FROM events WHERE instr(text, '{}')"),
            ("a belief", _CODENAME, "SELECT 'b' || id FROM items WHERE instr(text, '{}')"),
        ):
            report(f"Forget {name}", words, "forget", box.query(sql.format(words))[0], "--yes")
        run_sql(
            store,
            f"UPDATE events SET text = text || ' {_KEY}' WHERE id % 100 = 0;"
            "DELETE FROM index_marks WHERE name = 'redacted'",
        )
        report("Redact again, one event in 100 holding a key", _KEY, "status")


if __name__ == "__main__":
    main()
