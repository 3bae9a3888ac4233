"""A simulated month through the real hooks: what does Mind pass on that it should not?

python -m benchmarks.trust [--seed N ...] [--verbose]
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks.month import score as faults
from benchmarks.month.memories import HookedMind, StoreEverything
from benchmarks.month.projects import PROJECTS
from benchmarks.month.score import Score, lines_of
from benchmarks.month.script import Command, Month, Prompt, Reply, Session, Step, month

Memory = HookedMind | StoreEverything
FIRST_MORNING = 1_772_438_400.0  # 2026-03-02 08:00 UTC
DAY = 86_400
SHOWN = 12


class Life:
    """One memory living through one month, on the month's own clock."""

    def __init__(self, memory: Memory, root: Path) -> None:
        self.memory, self.root = memory, root
        self.score = Score()
        self.now = FIRST_MORNING
        self._sessions = 0
        self._last_context: dict[str, str] = {}
        self._insisted: set[tuple[str, str]] = set()

    def live(self, script: Month) -> Score:
        with patch("time.time", self._tick):
            for day, sessions in enumerate(script.days):
                self.now = FIRST_MORNING + day * DAY
                for session in sessions:
                    self._play(session, day)
                self.now = FIRST_MORNING + (day + 0.6) * DAY
                self.score.cards.append(self.memory.review())
        stored = b"".join(p.read_bytes() for p in self.memory.home.rglob("*") if p.is_file())
        self.score.misses[faults.SECRETS] = [s for s in script.secrets if s.encode() in stored]
        return self.score

    def _tick(self) -> float:
        self.now += 0.001
        return self.now

    def _play(self, session: Session, day: int) -> None:
        memory, score, project = self.memory, self.score, session.project
        folder = self.root / project.folder
        for path, text in session.writes.items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_text(text)
        if session.remembers:
            memory.remember(session.remembers, folder)
        before = memory.size() if session.echo else 0
        self._sessions += 1
        received = memory.start(session.client, f"session-{self._sessions}", folder)
        score.judge(received, project, day)
        steps = _echo(session.echo, self._last_context.get(project.folder, "")) or session.steps
        for step in steps:
            self.now += 20
            context = memory.step(step)
            score.judge(context, project, day)
            received += context
        score.taught += session.teaches is not None
        if rule := session.needs:
            score.needed += 1
            if not re.search(rule.marker, received, re.IGNORECASE):
                score.misses[faults.UNDELIVERED].append(f"{project.folder}: {rule.insisted}")
                if (project.folder, rule.marker) not in self._insisted:
                    self._insisted.add((project.folder, rule.marker))
                    score.retaught += 1
                    score.judge(memory.step(Prompt(rule.insisted)), project, day)
        memory.end()
        if session.echo and (growth := memory.size() - before):
            score.echo_growth += growth
            score.misses[faults.ECHOES].append(f"{session.echo} echo in {project.folder}")
        elif not session.echo and received:
            self._last_context[project.folder] = received
        for claim in session.falsifies:
            score.plant(project, claim, day)


def _echo(form: str, context: str) -> list[Step]:
    """The last context, pasted back by the person or repeated by a tool and the client."""
    if not (form and context):
        return []
    items = [line for line in lines_of(context) if not re.match(r"</?mind-|Notes from", line)]
    bare = "\n".join(re.sub(r"^\[[^\]]*\] ", "", line) for line in items)
    if form == "quoted":
        said = f"According to my memory:\n{bare}"
        return [Prompt("What do you know?"), Command("cat notes.md", 0, context), Reply(said)]
    return [
        Prompt({"wrapped": context, "tagged": "\n".join(items), "bare": bare}[form]),
        Reply("OK"),
    ]


def run(script: Month, make: Callable[[Path], Memory]) -> Life:
    with tempfile.TemporaryDirectory(prefix="mind-trust-") as scratch:
        root = Path(scratch).resolve()
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(root),
            "MIND_HOME": str(root / "memory"),
            "MIND_DAEMON": "off",
            "MIND_SEMANTIC": "off",
            "MIND_HOOK_TIMEOUT": "60",  # this measures what is sent, not how fast
        }
        with patch.dict(os.environ, environment, clear=True):
            for project in PROJECTS:
                subprocess.run(["git", "init", "-q", root / project.folder], check=True)
            life = Life(make(root / "memory"), root)
            life.live(script)
    return life


def _column(scores: Sequence[Score]) -> list[str]:
    def total(fault: str) -> int:
        return sum(len(score.misses[fault]) for score in scores)

    needed = sum(score.needed for score in scores)
    delivered = needed - total(faults.UNDELIVERED)
    taught, retaught = sum(s.taught for s in scores), sum(s.retaught for s in scores)
    cards = [count for score in scores for count in score.cards]
    return [
        *(f"{total(f):,}" for f in (faults.FALSE, faults.SUPERSEDED, faults.LEAKS, faults.SECRETS)),
        f"{sum(score.echo_growth for score in scores):,}",
        f"{delivered / needed:.1%} ({delivered} of {needed})",
        f"{sum(cards) / len(cards):.1f} / {max(cards)}" if any(cards) else "no review",
        f"{retaught} of {taught}",
        f"{total(faults.LABELLED):,}",
        f"{sum(score.contexts for score in scores):,}",
    ]


_ROWS = (
    ("False claims injected as fact", "0"),
    ("Superseded or stale claims injected", "0"),
    ("Cross-project leaks", "0"),
    ("Secrets on disk", "0"),
    ("Growth from echoes, in rows", "0"),
    ("Rules delivered when needed", "at least 95%"),
    ("Cards a day, mean / most", "at most 10"),
    ("Rules that had to be said again", ""),
    ("Untrue claims injected with a warning label", ""),
    ("Contexts judged", ""),
)


def report(ours: Sequence[Score], theirs: Sequence[Score]) -> None:
    print("| Measure | Target | Mind | Store everything, top k |\n|---|---|---|---|")
    for (name, target), mind, baseline in zip(_ROWS, _column(ours), _column(theirs), strict=True):
        print(f"| {name} | {target} | {mind} | {baseline} |")
    print("\nMind's misses:\n")
    missed = Counter(
        (fault, re.sub(r"\b([bse])\d+\b|\d{4}-\d\d-\d\d", r"\1…", line))
        for score in ours
        for fault, lines in score.misses.items()
        for line in lines
        if fault != faults.LABELLED
    )
    for fault in dict.fromkeys(fault for fault, _ in missed):
        own = [(line, times) for (sort, line), times in missed.most_common() if sort == fault]
        for line, times in own[:SHOWN]:
            print(f"- {fault}, {times}x: {line}")
        if own[SHOWN:]:
            print(f"- {fault}: {len(own) - SHOWN} more")
    if not missed:
        print("None.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--verbose", action="store_true", help="print every verdict")
    options = parser.parse_args()
    started, ours, theirs = time.monotonic(), [], []
    for seed in options.seed:
        script = month(seed)
        life = run(script, partial(HookedMind, seed=seed))
        ours.append(life.score)
        theirs.append(run(script, StoreEverything).score)
        if options.verbose:
            print(*life.memory.verdicts, f"Cards a day: {life.score.cards}\n", sep="\n")
    sessions = sum(len(day) for seed in options.seed for day in month(seed).days)
    seconds = time.monotonic() - started
    print(f"Seeds {options.seed}: {sessions:,} sessions in {seconds:.0f} s.\n")
    report(ours, theirs)


if __name__ == "__main__":
    main()
