"""Does every regular expression, and every path that text takes, run in linear time?

python -m benchmarks.patterns [patterns | paths | daemon] [--only WORD]
"""

import argparse
import gc
import signal
import statistics
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.growth import finding, neighbours, paths, texts
from benchmarks.growth.texts import Text
from benchmarks.sandbox import Sandbox

WORST_RATIO = 30
"""Ten times the text takes ten times as long if the work is linear, and a hundred if quadratic."""
TIMEOUT = 30.0

Work = Callable[[str], object]


class Growth(NamedTuple):
    ratio: float
    seconds: float
    text: Text

    def __str__(self) -> str:
        return f"×{self.ratio:.0f}, {1000 * self.seconds:.0f} ms, on {self.text}"


class TimeLimitReached(BaseException):
    pass


def _interrupt(*_: object) -> None:
    raise TimeLimitReached


def seconds(work: Work, text: str) -> float:
    start = time.process_time()
    try:
        signal.setitimer(signal.ITIMER_REAL, TIMEOUT)
        work(text)
        signal.setitimer(signal.ITIMER_REAL, 0)
    except TimeLimitReached:
        return float("inf")
    return time.process_time() - start


def growth(work: Work, text: Text, times: int, floor: float) -> Growth:
    """A high ratio is measured again, and the least times count. Under `floor`, it is noise."""
    small = large = float("inf")
    for attempt in range(3):  # each on a new text, which no cache has seen
        large = min(large, seconds(work, text.of(10 * times - attempt)))
        if large == float("inf"):
            return Growth(large, large, text)
        if large < floor:
            return Growth(0, large, text)
        small = min(small, seconds(work, text.of(times + attempt)))
        if large <= WORST_RATIO * small:
            break
    return Growth(large / small, large, text)


def worst(measured: Iterable[Growth]) -> Growth:
    """The first failure, or else the slowest."""
    slowest = Growth(0, 0, Text("", ""))
    for each in measured:
        if each.ratio > WORST_RATIO:
            return each
        slowest = max(slowest, each, key=lambda one: one.seconds)
    return slowest


def _apply(found: finding.Found, use: str, text: str) -> None:
    subject = text if isinstance(found.pattern.pattern, str) else text.encode()
    result = getattr(found.pattern, use)(subject)
    if use == finding.SCAN:
        deque(result, maxlen=0)


def check_patterns(only: str) -> list[str]:
    findings = finding.find()
    failures = [f"Not resolved: {place}" for place in findings.unresolved]
    repeating = trials = 0
    for found in (each for each in findings.patterns if only in each.place):
        tried = texts.against(found.pattern)
        repeating, trials = repeating + bool(tried), trials + len(tried)
        for use in [finding.SCAN] if finding.SCAN in found.uses else found.uses:
            work = partial(_apply, found, use)
            result = worst(growth(work, text, 300, floor=0.001) for text in tried)
            if result.ratio > WORST_RATIO:
                failures.append(f"{found.place}: {use} {result}")
    print(f"{len(findings.patterns):,} patterns, {repeating:,} with an endless repeat, ", end="")
    print(f"on {trials:,} texts.\n")
    return failures


def check_paths(only: str) -> list[str]:
    failures = []
    print("| Path | Characters | Slowest run | Its ms | Its ratio |\n|---|--:|---|--:|--:|")
    for name, path, size in (row for row in paths.SIZES if only in row[0]):
        with tempfile.TemporaryDirectory() as folder:
            work = partial(path, paths.Paths(Path(folder)))
            work("Warm up: never use 中文 in a name.")
            found = [growth(work, text, size // len(text.run), 0.005) for text in paths.TEXTS]
        failures += [f"{name}: {each}" for each in found if each.ratio > WORST_RATIO]
        ratio, took, text = max(found, key=lambda each: each.seconds)
        print(f"| {name} | {10 * size:,} | `{text.run!r}` | {1000 * took:.0f} | {ratio:.0f} |")
    print()
    return failures


def check_daemon(only: str) -> list[str]:
    failures = []
    print("| Another session sends | Prompts | Without context | p50 ms | Slowest ms |")
    print("|---|--:|--:|--:|--:|")
    for name, load in (row for row in neighbours.LOADS.items() if only in row[0]):
        with tempfile.TemporaryDirectory() as folder, Sandbox(Path(folder)) as box:
            neighbours.prepare(box)
            took, missed = neighbours.beside(box, load)
        middle, slowest = 1000 * statistics.median(took), 1000 * max(took)
        print(f"| {name} | {len(took)} | {missed} | {middle:.0f} | {slowest:.0f} |")
        failures += [f"{name}: {missed} prompts got no context."] * bool(missed)
    print()
    return failures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {"patterns": check_patterns, "paths": check_paths, "daemon": check_daemon}
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--only", default="", help="those whose place or name holds this")
    options = parser.parse_args()
    signal.signal(signal.SIGALRM, _interrupt)
    gc.freeze()
    chosen = [parts[options.part]] if options.part else parts.values()
    failures = [failure for check in chosen for failure in check(options.only)]
    print(*failures, f"{len(failures)} failures.", sep="\n")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
