"""Recall's speed and memory: against mem0, at 100,000 memories, and through the prompt hook.

python -m benchmarks.latency --data PATH [mem0] [large] [exact] [hook]
Stores, vectors and mem0's environment are kept in .bench/; the first run takes about half an hour.
"""

import argparse
import json
import math
import os
import random
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from statistics import mean, median, quantiles

import platformdirs

from benchmarks.memories import CACHE, Question, Remembering, filler, read_locomo
from benchmarks.stores import (
    Said,
    default_model,
    evidence_found,
    import_events,
    open_at,
    plant_beliefs,
)
from benchmarks.yardstick import plain_install
from mind_tui.config import Config
from mind_tui.domain.meaning import Embedder
from mind_tui.recall.search.matching import Effort
from mind_tui.recall.service import Recall

MEM0 = ("mem0ai==2.2.1", "sentence-transformers", "torch==2.13.0")
SMALL, LARGE = 10_000, 100_000
FORMS = ("events", "beliefs")
_TIMED, _COMPARED = 100, 400
_SESSION = 20
_SCRIPTS = Path(sys.executable).parent
_PASSED_ON = ("PATH", "LANG", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE")

Trial = Callable[[str], float]
"""Answers one query, and returns the seconds that it took."""


def corpus(data: Path, count: int) -> list[Said]:
    """LoCoMo's sessions, scattered through sessions of filler."""
    sessions = defaultdict(list)
    for turn in (turn for talk in read_locomo(data) for turn in talk.turns):
        sessions[turn.session].append(Said(turn.id, turn.session, "agent", turn.text))
    for place, text in enumerate(filler(data, count - sum(map(len, sessions.values())))):
        name = f"filler/{place // _SESSION}"
        sessions[name].append(Said(f"filler/{place}", name, "agent", text))
    shuffled = random.Random(4).sample(list(sessions.values()), len(sessions))
    return [event for session in shuffled for event in session]


def built(data: Path, form: str, count: int, model: Embedder) -> Path:
    place = CACHE / f"{form}-{count}"
    if not (place / "built").exists():
        shutil.rmtree(place, ignore_errors=True)
        with open_at(place, Remembering(model)) as mind:
            if form == "events":
                import_events(mind, corpus(data, count))
            else:
                plant_beliefs(mind, (event.text for event in corpus(data, count)))
        (place / "built").touch()
    return place


def environment(place: Path) -> dict[str, str]:
    """A home of its own that shares the model caches."""
    passed = {k: v for k, v in os.environ.items() if k in _PASSED_ON or k.startswith("HF_")}
    caches = platformdirs.user_cache_path("mind").parent
    own = {"HOME": str(place), "MIND_HOME": str(place / "home"), "XDG_CACHE_HOME": str(caches)}
    return {"HF_HOME": str(caches / "huggingface"), **passed, **own}


def clocked(work: Callable[[str], object]) -> Trial:
    def trial(query: str) -> float:
        started = time.perf_counter()
        work(query)
        return time.perf_counter() - started

    return trial


def race(trials: Mapping[str, Trial], queries: Sequence[str]) -> dict[str, list[float]]:
    """Milliseconds. The runners take turns, so they share whatever else the machine is doing."""
    for trial in trials.values():
        trial("warming up")
    times: dict[str, list[float]] = {name: [] for name in trials}
    for query in queries:
        for name, trial in trials.items():
            times[name].append(1000 * trial(query))
    return times


@cache
def plain() -> Path:
    return plain_install(CACHE / "plain")


def bare_python(_: str) -> None:
    subprocess.run([plain() / "python", "-c", "pass"], check=True)


def report(
    title: str, times: Mapping[str, Sequence[float]], ratio: str, of: Callable[[float], float]
) -> None:
    print(f"| {title} | p50, ms | p95, ms | {ratio} |\n|---|---:|---:|---:|")
    for name, each in times.items():
        p50, p95 = median(each), quantiles(each, n=20)[-1]
        print(f"| {name} | {p50:.1f} | {p95:.1f} | {of(p50):.2f} |")
    print()


@contextmanager
def mem0(data: Path) -> Iterator[Trial]:
    venv, place = CACHE / "mem0", CACHE / "mem0-store"
    if not venv.exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([venv / "bin" / "pip", "install", "-q", *MEM0], check=True)
    place.mkdir(exist_ok=True)
    (place / "memories.json").write_text(json.dumps([each.text for each in corpus(data, SMALL)]))
    script = Path(__file__).with_name("mem0_peer.py")
    model = f"sentence-transformers/{Config.model}"
    with (
        (place / "log").open("w") as log,
        subprocess.Popen(
            [venv / "bin" / "python", "-P", script, place, place / "memories.json", model],
            env=environment(place) | {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(place)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        ) as peer,
    ):
        asks, answers = peer.stdin, peer.stdout
        if not asks or not answers or "ready\n" not in answers:
            raise SystemExit(f"mem0 did not start: see {place / 'log'}")

        def trial(query: str) -> float:
            print(json.dumps(query), file=asks, flush=True)
            seconds, found = answers.readline().split()
            assert int(found), "mem0 found nothing"
            return float(seconds)

        yield trial


def against_mem0(data: Path, questions: Sequence[Question], model: Embedder) -> None:
    minds = {form: open_at(built(data, form, SMALL, model), model) for form in FORMS}
    with mem0(data) as peer:
        trials = {f"Mind, as {form}": clocked(mind.search) for form, mind in minds.items()}
        times = race({"mem0": peer, **trials}, [each.text for each in questions[:_TIMED]])
    slowest = median(times["mem0"])
    report("Warm search at 10,000", times, "Times faster than mem0", lambda p50: slowest / p50)


def at_large(data: Path, questions: Sequence[Question], model: Embedder) -> None:
    places = {form: built(data, form, LARGE, model) for form in FORMS}
    minds = {form: open_at(place, model) for form, place in places.items()}
    trials = {f"Mind, as {form}": clocked(mind.search) for form, mind in minds.items()}
    queries = [each.text for each in questions[: 2 * _TIMED]]
    times = race({"python -c pass": clocked(bare_python), **trials}, queries)
    floor = median(times["python -c pass"])
    report("Warm search at 100,000", times, "Times python -c pass", lambda p50: p50 / floor)
    print("| At 100,000 | Daemon and its model process, MB |\n|---|---:|")
    for form, place in places.items():
        with daemon(place) as pid:
            for query in queries[:20]:
                prompt(place, query)
            print(f"| As {form} | {resident_mb(pid):.0f} |")
    print()


def against_exact(data: Path, questions: Sequence[Question], model: Embedder) -> None:
    """Exact search reads every posting and every vector, and scores the best 600 of each."""
    texts = {turn.text: turn.id for talk in read_locomo(data) for turn in talk.turns}
    questions = questions[:_COMPARED]
    print("| Evidence in the top 10 at 100,000 | Mind | Exact | Same hits |\n|---|---:|---:|---:|")
    for form in FORMS:
        with open_at(built(data, form, LARGE, model), Remembering(model)) as mind:
            exact = Recall(mind.store, mind.config, mind.embedder, Effort(math.inf, 10 * LARGE))
            project = mind.project()
            fast = [mind.search(each.text) for each in questions]
            slow = [exact.search(each.text, project, 300)[:10] for each in questions]
        same = mean(
            len({hit.id for hit in a} & {hit.id for hit in b}) / len(b)
            for a, b in zip(fast, slow, strict=True)
        )
        ours, best = (
            evidence_found(questions, [[texts.get(hit.text) for hit in hits] for hits in answers])
            for answers in (fast, slow)
        )
        print(f"| As {form} | {ours:.1f}% | {best:.1f}% | {same:.1%} |")
    print()


@contextmanager
def daemon(place: Path) -> Iterator[int]:
    def ask(verb: str) -> dict[str, int]:
        command = [_SCRIPTS / "mind", "daemon", verb, "--json"]
        done = subprocess.run(command, env=environment(place), capture_output=True, check=False)
        return dict(json.loads(done.stdout))

    ask("start")
    try:
        deadline = time.monotonic() + 300
        while not (status := ask("status"))["semantic"]:
            if time.monotonic() > deadline:
                raise SystemExit(f"The daemon's model did not load: {status}")
        yield status["pid"]
    finally:
        ask("stop")


def resident_mb(pid: int) -> float:
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
    rows = [tuple(map(int, line.split())) for line in listing.splitlines()]
    return sum(rss for own, parent, rss in rows if pid in (own, parent)) * 1024 / 1e6


def prompt(place: Path, text: str) -> bytes:
    """Each prompt opens a new session, so nothing is spared for having been sent before."""
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": os.urandom(8).hex()}
    payload |= {"cwd": str(place / "project"), "prompt": text}
    return subprocess.run(
        [plain() / "mind-hook", "claude-code"],
        input=json.dumps(payload).encode(),
        env=environment(place),
        capture_output=True,
        check=True,
    ).stdout


def through_hook(data: Path, questions: Sequence[Question], model: Embedder) -> None:
    place = CACHE / "hooked"
    shutil.rmtree(place, ignore_errors=True)
    with open_at(place, Remembering(model)) as mind:
        plant_beliefs(mind, (event.text for event in corpus(data, SMALL)))
        with daemon(place):
            trials = {"python -c pass": bare_python, "mind-hook": partial(prompt, place)}
            queries = [each.text for each in questions[:_TIMED]]
            times = race({name: clocked(work) for name, work in trials.items()}, queries)
        requests = mind.recall.why.requests(None, 0, _TIMED)
    floor = median(times["python -c pass"])
    report("Prompt hook at 10,000", times, "Times python -c pass", lambda p50: p50 / floor)
    served = sum(request.mode == "hybrid" and request.sent > 0 for request in requests)
    print(f"{served} of {_TIMED} prompts were sent context with the model.\n")


def main() -> None:
    parts = {"mem0": against_mem0, "large": at_large, "exact": against_exact, "hook": through_hook}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds locomo/ and prompts/")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; default: all")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    questions = [question for talk in read_locomo(options.data) for question in talk.questions]
    random.Random(4).shuffle(questions)
    model = default_model()
    for name in options.parts or parts:
        parts[name](options.data, questions, model)


if __name__ == "__main__":
    main()
