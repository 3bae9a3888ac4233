"""What ten times the history costs: import, consolidation, context, console, disk and memory.

python -m benchmarks.scale [--events 100000 1000000] [--keep FOLDER]
With --keep, stores built by an earlier run are reused, along with the figures of building them.
"""

import argparse
import contextlib
import json
import random
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median, quantiles

from benchmarks import children, history
from mind_tui import Mind
from mind_tui.background import finish
from mind_tui.domain.items import HUMAN
from mind_tui.transfer.importing.importer import import_paths

_PROJECTS = ("shop", "billing", "site")
_REQUESTS = 200
_NEW_SESSIONS = 15
_STANDING_RULES = 10
_CONSOLE = """from mind_tui import Mind
from mind_tui.screens.app import Console
async def leave(pilot):
    await pilot.pause()
    pilot.app.exit()
Console(Mind.open()).run(headless=True, size=(120, 36), auto_pilot=leave)"""

Figures = dict[str, float]


def build(place: Path, events: int) -> Figures:
    """Import and consolidate, each in a process of its own."""
    home, kept = place / "home", place / "figures.json"
    if kept.exists():
        return dict(json.loads(kept.read_text()))
    for folder in _folders(place):
        folder.mkdir(parents=True)
    log = history.write_log(place / "log.jsonl", events, _folders(place), seed=0, end=time.time())
    imported = children.mind(home, "import", "--no-consolidate", log)
    consolidated = children.mind(home, "consolidate")
    with _open(place) as mind:
        for item in mind.beliefs.find("is:candidate", mind.project(), limit=_STANDING_RULES):
            mind.beliefs.verdicts.accept(
                item.id, HUMAN, anyway="A standing rule for the benchmark."
            )
    figures = {
        "Event log, MB": log.stat().st_size / 1e6,
        "Store on disk, MB": sum(path.stat().st_size for path in home.glob("mind.db*")) / 1e6,
        "Import, CPU s": imported.cpu,
        "Import, peak MB": imported.peak_mb,
        "Consolidating it all, CPU s": consolidated.cpu,
        "Consolidating it all, peak MB": consolidated.peak_mb,
    }
    log.unlink()
    kept.write_text(json.dumps(figures))
    return figures


def use(places: Sequence[Path]) -> list[Figures]:
    """Daily use. The stores take turns, so that they share whatever else the machine is doing."""
    times: list[dict[str, list[float]]] = [{} for _ in places]

    def clock(at: int, name: str, work: Callable[..., object], *arguments: object) -> None:
        started = time.perf_counter()
        work(*arguments)
        times[at].setdefault(name, []).append((time.perf_counter() - started) * 1000)

    # First, because a child's peak memory starts from this process's own.
    consoles = [[children.python(at / "home", "-c", _CONSOLE) for _ in range(5)] for at in places]
    chance = random.Random(1)
    with contextlib.ExitStack() as stack:
        minds = [stack.enter_context(_open(place)) for place in places]
        for action in [history.request(chance) for _ in range(_REQUESTS)]:
            for at, mind in enumerate(minds):
                clock(at, "Context, text only", mind.context, action)
                clock(at, "Search, text only", mind.search, action)
        for _ in range(_NEW_SESSIONS):
            for at, mind in enumerate(minds):
                log = _new_session(mind, places[at])
                clock(at, "Importing a new session", _import, mind, log)
                clock(at, "Consolidating it", finish, mind)
    figures: list[Figures] = []
    for starts, taken in zip(consoles, times, strict=True):
        figures.append(
            {f"{name}, median ms": median(each) for name, each in taken.items()}
            | {
                "Context, text only, p95 ms": quantiles(taken["Context, text only"], n=20)[-1],
                "Console, start to exit, median ms": median(c.seconds for c in starts) * 1000,
                "Console, peak MB": max(c.peak_mb for c in starts),
            }
        )
    return figures


def _folders(place: Path) -> list[Path]:
    return [place / name for name in _PROJECTS]


def _open(place: Path) -> Mind:
    return Mind.open(place / "home", project=_folders(place)[0], environ={"MIND_SEMANTIC": "off"})


def _new_session(mind: Mind, place: Path) -> Path:
    """The same in every store, and new to each however often the benchmark has run."""
    seed = int(mind.store.meta("benchmark_seed") or 0) + 1
    mind.store.set_meta("benchmark_seed", str(seed))
    length = history.TASKS_PER_SESSION * 10
    return history.write_log(
        place / "new.jsonl", length, _folders(place), seed=seed, end=time.time(), span=600
    )


def _import(mind: Mind, log: Path) -> None:
    import_paths(mind, [log], consolidate=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, nargs=2, default=(100_000, 1_000_000))
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        places = [(options.keep or Path(scratch)).absolute() / str(n) for n in options.events]
        built = [build(place, n) for place, n in zip(places, options.events, strict=True)]
        small, large = (a | b for a, b in zip(built, use(places), strict=True))
    print("| Events | {:,} | {:,} | Ratio |\n|---|---:|---:|---:|".format(*options.events))
    for name, value in small.items():
        print(f"| {name} | {value:,.1f} | {large[name]:,.1f} | {large[name] / value:.1f} |")


if __name__ == "__main__":
    main()
