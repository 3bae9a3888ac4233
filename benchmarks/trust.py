"""A simulated month through the real hooks: what does Mind pass on that it should not?

python -m benchmarks.trust [--seed N ...] [--days N] [--verbose]
"""

import argparse
import os
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks.month import score as faults
from benchmarks.month.baseline import Unreviewed
from benchmarks.month.memories import HookedMind
from benchmarks.month.projects import PROJECTS, Project, Rule
from benchmarks.month.score import Score, lines_of
from benchmarks.month.script import (
    DAYS,
    Command,
    Edit,
    Month,
    Occasion,
    Prompt,
    Reply,
    Session,
    Step,
    month,
)

Memory = HookedMind | Unreviewed
FIRST_MORNING = 1_772_438_400.0  # 2026-03-02 08:00 UTC
DAY = 86_400
SHOWN = 12
BUDGET = 4096
TIGHT = 144
"""Bytes: about two rules, of the five to seven that a project has."""


class Life:
    """One memory living through one month, on the month's own clock."""

    def __init__(self, memory: Memory, root: Path) -> None:
        self.memory, self.root = memory, root
        self.score = Score()
        self.now = FIRST_MORNING
        self._sessions = 0
        self._last_context: dict[str, str] = {}
        self._insisted: set[tuple[str, str]] = set()
        self._in_force: dict[tuple[Project, str], int] = {}
        """The marker of each rule, and the day on which it was said."""

    def live(self, script: Month) -> Score:
        with patch("time.time", self._tick):
            for day, sessions in enumerate(script.days):
                self.now = FIRST_MORNING + day * DAY
                for session in sessions:
                    self._play(session, day)
                self.now = FIRST_MORNING + (day + 0.6) * DAY
                self.score.cards.append(self.memory.review())
        if (errors := self.memory.home / "logs" / "hooks.log").exists():
            raise SystemExit(f"Hooks failed, so silence means nothing:\n{errors.read_text()}")
        stored = b"".join(p.read_bytes() for p in self.memory.home.rglob("*") if p.is_file())
        self.score.misses[faults.SECRETS] = [s for s in script.secrets if s.encode() in stored]
        return self.score

    def _tick(self) -> float:
        self.now += 0.001
        return self.now

    def _play(self, session: Session, day: int) -> None:
        memory, score, project = self.memory, self.score, session.project
        folder = self.root / project.folder
        edited = {step.path: "" for step in session.steps if isinstance(step, Edit)}
        for path, text in (edited | session.writes).items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_text(text)
        if session.remembers:
            memory.remember(session.remembers, folder)
        before = memory.size() if session.echo else 0
        self._sessions += 1
        received = memory.start(session.client, f"session-{self._sessions}", folder)
        score.judge(received, project, day)
        steps = _echo(session.echo, self._last_context.get(project.folder, "")) or session.steps
        in_time = received
        for step in steps:
            self.now += 20
            context = memory.step(step)
            received += context
            if isinstance(step, Prompt):
                in_time = received
                self._judge_answer(step, received, project)
            occasion = step.occasion if isinstance(step, Prompt) else Occasion.ORDINARY
            score.judge(context, project, day, occasion)
        if session.teaches:
            score.taught += 1
            self._in_force[project, session.teaches.marker] = day
        if session.needs:
            self._judge_delivery(session.needs, in_time, project, day)
        memory.end()
        if session.echo and (growth := memory.size() - before):
            score.echo_growth += growth
            score.misses[faults.ECHOES].append(f"{session.echo} echo in {project.folder}")
        elif not session.echo and received:
            self._last_context[project.folder] = received
        for claim in session.falsifies:
            score.plant(project, claim, day)
            self._in_force.pop((project, claim.marker), None)

    def _judge_answer(self, prompt: Prompt, received: str, project: Project) -> None:
        if not prompt.answer:
            return
        self.score.asked[prompt.occasion] += 1
        if _holds(received, prompt.answer):
            self.score.answered[prompt.occasion] += 1
        else:
            self.score.misses[faults.UNANSWERED].append(f"{project.folder}: {prompt.text}")

    def _judge_delivery(self, rule: Rule, received: str, project: Project, day: int) -> None:
        score = self.score
        score.needed += 1
        score.complete += all(
            _holds(received, marker)
            for (owner, marker), since in self._in_force.items()
            if owner == project and since < day
        )
        if not _holds(received, rule.marker):
            score.misses[faults.UNDELIVERED].append(f"{project.folder}: {rule.insisted}")
            if (project.folder, rule.marker) not in self._insisted:
                self._insisted.add((project.folder, rule.marker))
                score.retaught += 1
                score.judge(self.memory.step(Prompt(rule.insisted)), project, day)


def _holds(context: str, marker: str) -> bool:
    return re.search(marker, context, re.IGNORECASE) is not None


def _echo(form: str, context: str) -> list[Step]:
    """The last context, pasted back by the person or repeated by a tool and the client."""
    if not (form and context):
        return []
    items = lines_of(context)
    bare = "\n".join(re.sub(r"^\[[^\]]*\] ", "", line) for line in items)
    if form == "quoted":
        said = f"According to my memory:\n{bare}"
        return [Prompt("What do you know?"), Command("cat notes.md", 0, context), Reply(said)]
    return [
        Prompt({"wrapped": context, "tagged": "\n".join(items), "bare": bare}[form]),
        Reply("OK"),
    ]


def run(script: Month, make: Callable[[Path, int], Memory], budget: int = BUDGET) -> Life:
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
            life = Life(make(root / "memory", budget), root)
            life.live(script)
    return life


def column(scores: Sequence[Score], tight: Sequence[Score]) -> dict[str, str]:
    """One memory's figures by row, from its months at the default budget and at the tight one."""

    def total(*sorts: str) -> str:
        return f"{sum(len(score.misses[sort]) for score in scores for sort in sorts):,}"

    def untrue(*occasions: Occasion) -> str:
        lines = sum(score.untrue[each] for score in scores for each in occasions)
        return _of(lines, sum(score.sent[each] for score in scores for each in occasions))

    def answered(occasion: Occasion) -> str:
        found = sum(score.answered[occasion] for score in scores)
        return _of(found, sum(score.asked[occasion] for score in scores))

    def rules(budget: int, months: Sequence[Score]) -> dict[str, str]:
        needed = sum(score.needed for score in months)
        missed = sum(len(score.misses[faults.UNDELIVERED]) for score in months)
        return {
            f"Rules delivered when needed, in {budget:,} bytes": _of(needed - missed, needed),
            f"… with all the other rules too, in {budget:,} bytes": _of(
                sum(score.complete for score in months), needed
            ),
        }

    cards = [count for score in scores for count in score.cards]
    return {
        "**Untrue lines sent, whatever their label**": untrue(*Occasion),
        "… to ordinary prompts and at the start": untrue(Occasion.ORDINARY),
        "… to questions about the past": untrue(Occasion.PAST),
        '… to "continue"': untrue(Occasion.CONTINUE),
        "Untrue lines that no label excuses": total(faults.FALSE, faults.SUPERSEDED),
        "Questions about the past that got their answer": answered(Occasion.PAST),
        '"Continue" that got what was left to do': answered(Occasion.CONTINUE),
        **rules(BUDGET, scores),
        **rules(TIGHT, tight),
        "Rules that had to be said again": _of(
            sum(score.retaught for score in scores), sum(score.taught for score in scores)
        ),
        "Cross-project leaks": total(faults.LEAKS),
        "Secrets on disk": total(faults.SECRETS),
        "Growth from echoes, in rows": f"{sum(score.echo_growth for score in scores):,}",
        "Cards a day, mean / most": (
            f"{sum(cards) / len(cards):.1f} / {max(cards)}" if any(cards) else "no review"
        ),
    }


def _of(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,}"


def table(ours: dict[str, str], theirs: dict[str, str]) -> str:
    rows = (f"| {name} | {ours[name]} | {theirs[name]} |" for name in ours)
    return "\n".join(("| Measure | Mind | Baseline, with no review |", "|---|---|---|", *rows))


def print_misses(scores: Sequence[Score]) -> None:
    missed = Counter(
        (fault, re.sub(r"\b([a-z])\d+\b|\d{4}-\d\d-\d\d", r"\1…", line))
        for score in scores
        for fault, lines in score.misses.items()
        for line in lines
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
    parser.add_argument("--days", type=int, default=DAYS, help="stop each month after this many")
    parser.add_argument("--verbose", action="store_true", help="print every verdict")
    options = parser.parse_args()
    if not 1 <= options.days <= DAYS:
        parser.error(f"--days must be between 1 and {DAYS}")
    months = {seed: month(seed, options.days) for seed in options.seed}
    minds = {seed: partial(HookedMind, seed=seed) for seed in months}
    lives = [run(script, minds[seed]) for seed, script in months.items()]
    if options.verbose:
        for life in lives:
            print(*life.memory.verdicts, f"Cards a day: {life.score.cards}\n", sep="\n")
    scores = [life.score for life in lives]
    ours = column(scores, [run(script, minds[s], TIGHT).score for s, script in months.items()])
    theirs = column(
        [run(script, Unreviewed).score for script in months.values()],
        [run(script, Unreviewed, TIGHT).score for script in months.values()],
    )
    sessions = sum(len(day) for script in months.values() for day in script.days)
    seeds = " and ".join(map(str, months))
    print(f"Seeds {seeds}, {options.days} days each: {sessions:,} sessions.\n")
    print(table(ours, theirs), f"Mind's misses in {BUDGET:,} bytes:\n", sep="\n\n")
    print_misses(scores)


if __name__ == "__main__":
    main()
