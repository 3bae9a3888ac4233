"""Import speed against a bare `json.loads` pass, and peak memory on very large files.

python -m benchmarks.importing --data PATH [--megabytes 250] [--only Gemini]
PATH holds a folder `transcripts` of real sessions.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from statistics import median

from benchmarks import children
from mind_tui import Mind
from mind_tui.transfer.importing.importer import import_paths

_ROUNDS = 7
_BARE = """import json, sys
for path in sys.argv[1:]:
    for line in open(path, "rb"):
        json.loads(line)"""
_OUTPUT = "ok  shop/cart  0.012s  coverage: 81.0% of statements\n" * 40


def speed(transcripts: Path, scratch: Path) -> None:
    files = sorted(transcripts.glob("*.jsonl"))

    def parse(_: Path) -> None:
        for path in files:
            with path.open("rb") as file:
                for line in file:
                    json.loads(line)

    def load(home: Path) -> None:
        with Mind.open(home, environ={}) as mind:
            import_paths(mind, files, consolidate=False)

    ways: dict[str, Callable[[Path], object]] = {
        "`json.loads` on every line": parse,
        "Import into a new store": load,
        "Import again, nothing changed": load,
        "The bare pass as a program": lambda home: children.python(home, "-c", _BARE, *files),
        "`mind import --no-consolidate`, start-up included": lambda home: children.mind(
            home / "command", "import", "--no-consolidate", *files
        ),
    }
    times: dict[str, list[float]] = {name: [] for name in ways}
    for round_ in range(_ROUNDS):
        for name, way in ways.items():
            started = time.perf_counter()
            way(scratch / f"speed-{round_}")
            times[name].append(time.perf_counter() - started)
    size = sum(path.stat().st_size for path in files) / 1e6
    print(f"| {len(files)} transcripts, {size:.1f} MB | Median, ms | Times the bare pass |")
    print("|---|---:|---:|")
    medians = [median(each) for each in times.values()]
    for at, (name, seconds) in enumerate(zip(ways, medians, strict=True)):
        print(f"| {name} | {seconds * 1000:,.0f} | {seconds / medians[0 if at < 3 else 3]:.1f} |")


def _claude(kind: str, block: dict[str, object]) -> str:
    record = {"type": kind, "sessionId": "s", "cwd": "/shop", "timestamp": "2026-03-02T09:00:00Z"}
    return json.dumps(record | {"message": {"content": [block]}}) + "\n"


def _one_session() -> Iterator[str]:
    for n in count():
        call = {"id": f"c{n}", "name": "Bash", "input": {"command": "make test"}}
        yield _claude("assistant", {"type": "text", "text": f"Running the tests, round {n}."})
        yield _claude("assistant", {"type": "tool_use", **call})
        yield _claude("user", {"type": "tool_result", "tool_use_id": f"c{n}", "content": _OUTPUT})


def _repeating(opening: str, piece: str) -> Iterator[str]:
    yield opening
    while True:
        yield piece


def _gemini_document() -> Iterator[str]:
    yield '{"sessionId": "s", "projectHash": "0f", "messages": ['
    for n in count():
        yield json.dumps({"id": f"m{n}", "type": "gemini", "content": f"{n} {_OUTPUT}"}) + ","


def memory(megabytes: int, only: str, scratch: Path) -> None:
    event = '{"id": 1, "session": "s", "time": "2026-03-02T09:00:00Z", "role": "tool", "text": "'
    shapes = {
        "One Claude Code session": ("a.jsonl", _one_session(), ""),
        "One line, one string": ("b.jsonl", _repeating(event, json.dumps(_OUTPUT)[1:-1]), '"}\n'),
        "One line of small objects (skipped)": (
            "c.jsonl",
            _repeating(f'{event}ok"}}\n{event}", "cells": [', "{}," * 1000),
            "{}]}\n",
        ),
        "One Gemini document": ("d.json", _gemini_document(), "{}]}"),
    }
    print(
        f"\n| A file of {megabytes} MB | Events | CPU, s | Peak memory, MB |\n|---|---:|---:|---:|"
    )
    for name, (filename, pieces, ending) in shapes.items():
        if only not in name:
            continue
        path, size = scratch / filename, 0
        with path.open("w") as file:
            while size < megabytes * 1e6:
                size += file.write(next(pieces))
            file.write(ending)
        cost = children.mind(scratch / f"home-{path.stem}", "import", path, "--json")
        path.unlink()
        events = json.loads(cost.output)["events"]
        print(f"| {name} | {events:,} | {cost.cpu:.0f} | {cost.peak_mb:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="without it, only memory is measured")
    parser.add_argument("--megabytes", type=int, default=250, help="0 skips the memory table")
    parser.add_argument("--only", default="", help="part of the name of a large file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.data:
            speed(options.data / "transcripts", Path(scratch))
        if options.megabytes:
            memory(options.megabytes, options.only, Path(scratch))


if __name__ == "__main__":
    main()
