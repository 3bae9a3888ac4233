"""The console at 100,000 items: the real `mind` in a pseudo-terminal, timed from outside."""

import argparse
import fcntl
import os
import pty
import random
import re
import select
import shutil
import struct
import subprocess
import sys
import tempfile
import termios
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from statistics import median, quantiles

from benchmarks.memories import CACHE
from benchmarks.sandbox import Sandbox
from mind_tui import Mind
from mind_tui.background import finish
from mind_tui.store.projects import Projects

EMPTY_APP = (
    "from textual.app import App\n"
    "from textual.widgets import Static\n"
    "class Empty(App):\n"
    "    def compose(self): yield Static('first frame')\n"
    "Empty().run()"
)
COMMON = [
    "the",
    "use",
    "tests",
    "run",
    "for",
    "with",
    "in",
    "migration",
    "cache",
    "deploy",
    "before",
    "order",
    "api",
    "never",
    "build",
    "config",
    "database",
    "worker",
    "checkout",
    "queue",
    "schema",
    "retry",
    "timeout",
    "lint",
    "branch",
    "release",
    "token",
    "session",
    "configuração",
    "配置",
    "проект",
]
SEARCHES = ("migration", "deploy cache", "kitazo", "zzzzzz", "never retry")
PAUSE = 0.08
"""Between keys: a fast typist."""
_ESCAPES = re.compile(r"\x1b\[[0-9;?<>=$]*[A-Za-z]")


def sentences(count: int) -> Iterator[str]:
    """Words with a Zipf distribution; about one sentence in ten is not ASCII."""
    rng = random.Random(8)
    syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
    words = COMMON + ["".join(rng.choices(syllables, k=3)) for _ in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for _ in range(count):
        yield " ".join(rng.choices(words, cum_weights=weights, k=rng.randint(7, 16))) + "."


def build(home: Path, count: int, waiting: float) -> None:
    """Rows are written directly: proposing 100,000 beliefs one by one takes too long."""
    rng, now = random.Random(8), time.time()
    with Mind.open(home, environ={"MIND_SEMANTIC": "off", "MIND_DAEMON": "off"}) as mind:
        with mind.store.writing():
            projects = [Projects(mind.store).add(f"app-{n}", f"/src/app-{n}") for n in range(20)]
            for number, text in enumerate(sentences(count), 1):
                status = "candidate" if rng.random() < waiting else "accepted"
                kind = rng.choice(["directive", "preference", "observation"])
                mind.store.sql.run(
                    "INSERT INTO items (uuid, kind, status, text, project_id, created_at, "
                    "updated_at, worth) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6, ?7)",
                    (
                        uuid.uuid4().hex,
                        kind,
                        status,
                        text,
                        rng.choice(projects),
                        now - (count - number) * 30,
                        rng.random(),
                    ),
                )
                sides = [True] * rng.randint(1, 3) + [False] * (
                    status == "accepted" and rng.random() < 0.005
                )
                for occasion, supports in enumerate(sides):
                    mind.store.sql.run(
                        "INSERT INTO evidence (item_id, supports, source, quote, actor, time, "
                        "revision, occasion) VALUES (?, ?, ?, ?, 'human', ?, 1, ?)",
                        (
                            number,
                            supports,
                            "program" if kind == "observation" else "human",
                            text,
                            now,
                            occasion,
                        ),
                    )
        finish(mind)


class Terminal:
    def __init__(self, box: Sandbox, *command: str) -> None:
        self._fd, child = pty.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("HHHH", 36, 120, 0, 0))
        self._since = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            cwd=box.repo,
            env=box.environment | {"TERM": "xterm-256color", "COLORTERM": "truecolor"},
            stdin=child,
            stdout=child,
            stderr=child,
        )
        os.close(child)

    def until(self, pattern: str) -> float:
        """Milliseconds from the last key, or the start, until the output holds this."""
        output = b""
        while not re.search(pattern, seen := _ESCAPES.sub("", output.decode(errors="ignore"))):
            if not select.select([self._fd], [], [], 60)[0]:
                raise SystemExit(f"{pattern!r} never appeared in:\n{seen[-3000:]}")
            output += os.read(self._fd, 1 << 20)
        return 1000 * (time.perf_counter() - self._since)

    def rest(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            if select.select([self._fd], [], [], left)[0]:
                os.read(self._fd, 1 << 20)

    def press(self, key: str, pattern: str) -> float:
        self.rest(PAUSE)
        self._since = time.perf_counter()
        os.write(self._fd, key.encode())
        return self.until(pattern)

    def escape(self) -> None:
        """Not timed: a lone escape byte is known to be a key only once no more has followed."""
        self.rest(0.25)
        self.press("\x1b", r"\? help")
        self.rest(0.1)

    def peak_mb(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._fd)


@contextmanager
def terminal(box: Sandbox, *command: str) -> Iterator[Terminal]:
    opened = Terminal(box, *command)
    try:
        yield opened
    finally:
        opened.close()


def first_frames(box: Sandbox, runs: int) -> tuple[float, float]:
    """Interleaved, so that both meet the same load. Usable means that a whole card is drawn."""
    empty, mind = [], []
    for _ in range(runs):
        with terminal(box, sys.executable, "-c", EMPTY_APP) as screen:
            empty.append(screen.until("first frame"))
        with terminal(box, "mind") as screen:
            mind.append(screen.until("revalidated"))
    return median(empty), median(mind)


def session(box: Sandbox, presses: int) -> tuple[dict[str, list[float]], float]:
    times: dict[str, list[float]] = {}
    with terminal(box, "mind") as screen:
        screen.until("revalidated")
        screen.rest(2)
        moves = [screen.press("j", rf" {n + 2} of ") for n in range(presses)]
        times["Move the cursor"] = moves
        screen.press("/", "kind:directive")
        screen.press("is:candidate\r", "a accept")
        verdicts = [("a", "Accepted b"), ("x", "Rejected b")] * (presses // 2)
        times["Verdict, until it is stored and the next card shows"] = [
            screen.press(*verdict) for verdict in verdicts
        ]
        times["Undo"] = [screen.press("u", "Undid") for _ in range(presses // 2)]
        windows = [
            ("t", "what you like"),
            ("e", "Editing b"),
            ("?", "Reject with"),
            (":", "Reject with"),
        ]
        opened = times["Open a window: kind, editor, help, palette"] = []
        for window in windows * (presses // 4):
            opened.append(screen.press(*window))
            screen.escape()
        screen.press("4", "standing")
        screen.rest(1)
        typed = times["Keystroke in Memory's search, until its results show"] = []
        for search in SEARCHES:
            screen.press("/", "or a question")
            for end, letter in enumerate(search, 1):
                took = screen.press(
                    letter,
                    re.escape(search[:end].strip()) if letter == " " else f"/ {search[:end]} ",
                )
                typed += [took] * (letter != " ")
            screen.escape()
        return times, screen.peak_mb()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--waiting", type=float, default=0.1, help="the share of candidates")
    parser.add_argument("--presses", type=int, default=60)
    parser.add_argument("--starts", type=int, default=9)
    parser.add_argument(
        "--keep", action="store_true", help="keep the store in .bench, and reuse it"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Sandbox(Path(folder), MIND_DAEMON="off") as box:
        kept = CACHE / f"console-{options.items}-{options.waiting}"
        if options.keep and kept.exists():
            shutil.copytree(kept, box.home)
        else:
            build(box.home, options.items, options.waiting)
            if options.keep:
                shutil.copytree(box.home, kept)
        empty, mind = first_frames(box, options.starts)
        times, peak = session(box, options.presses)
    print(f"{options.items:,} items, {options.waiting:.0%} of them candidates\n")
    print("| Measure | Result | Target |\n|---|---|---|")
    print(
        f"| First usable frame | {mind:.0f} ms against {empty:.0f} ms: {mind / empty:.2f}× | 2× |"
    )
    for name, taken in times.items():
        figures = f"p50 {median(taken):.0f} ms, p95 {quantiles(taken, n=20)[-1]:.0f} ms"
        print(f"| {name} ({len(taken)} times) | {figures} | {100 if 'search' in name else 50} ms |")
    print(f"| Peak memory | {peak:.0f} MB | 150 MB |")


if __name__ == "__main__":
    main()
