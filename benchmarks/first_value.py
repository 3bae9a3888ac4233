"""How soon a first import shows cards, and what the models add to its time.

python -m benchmarks.first_value TRANSCRIPTS [--rounds 3]
TRANSCRIPTS is a folder of Claude Code sessions. The model must be cached: `mind model fetch`.
"""

import argparse
import re
import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.sandbox import Sandbox
from benchmarks.terminal import Terminal

_CARD = re.compile(r"Needs me \d")


def whole_import(box: Sandbox) -> float:
    started = time.perf_counter()
    assert box.mind("import")["candidates"]
    return time.perf_counter() - started


def first_cards(box: Sandbox) -> float:
    """From the key that accepts the first screen's offer."""
    with Terminal(box) as console:
        console.wait_for(lambda: re.search(r"\d sessions", console.text))
        started = time.perf_counter()
        console.press("i")
        console.wait_for(lambda: _CARD.search(console.text))
        return time.perf_counter() - started


def first_cards_beside(box: Sandbox) -> float:
    """From the start of `mind import`, with the console opened at the same moment."""
    started = time.perf_counter()
    with box.start("mind", "import") as importer, Terminal(box) as console:
        try:
            console.wait_for(lambda: _CARD.search(console.text))
            return time.perf_counter() - started
        finally:
            importer.kill()


_MODELS = {"MIND_SEMANTIC": "on"}
_ALONE = _MODELS | {"MIND_DAEMON": "off"}
_WAYS: dict[str, tuple[Callable[[Sandbox], float], dict[str, str]]] = {
    "`mind import`, models off": (whole_import, {}),
    "`mind import`": (whole_import, _MODELS),
    "`mind import`, daemon off": (whole_import, _ALONE),
    "First cards, importing in the console": (first_cards, _MODELS),
    "First cards, importing in the console, daemon off": (first_cards, _ALONE),
    "First cards, in a console beside `mind import`": (first_cards_beside, _MODELS),
}


def _from_nothing(transcripts: Path, way: str) -> float:
    measure, variables = _WAYS[way]
    with tempfile.TemporaryDirectory() as scratch, Sandbox(Path(scratch), None, **variables) as box:
        shutil.copytree(transcripts, box.folder / "user/.claude/projects/history")
        return measure(box)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    measure = partial(_from_nothing, options.transcripts)
    rounds = [{way: measure(way) for way in _WAYS} for _ in range(options.rounds)]
    plain = next(iter(_WAYS))
    print("| From an empty home | Median, s | Slowest, s | Times the import with models off |")
    print("|---|---:|---:|---:|")
    for way in _WAYS:
        times, ratio = [each[way] for each in rounds], median(r[way] / r[plain] for r in rounds)
        print(f"| {way} | {median(times):.1f} | {max(times):.1f} | {ratio:.1f} |")


if __name__ == "__main__":
    main()
