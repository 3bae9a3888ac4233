"""What a hook costs, as a multiple of `python -c pass` in the same run, and the daemon's memory.

python -m benchmarks.hooks [--data PATH] [--runs N] [--keep FOLDER]
With --data, it also times the prompt hook over 10,000 memories, with the model.
"""

import argparse
import contextlib
import json
import random
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median, quantiles

from benchmarks import history
from benchmarks.memories import Remembering, filler, read_locomo
from benchmarks.sandbox import Payload, Sandbox, eventually
from benchmarks.yardstick import plain_install
from mind_tui import Mind
from mind_tui.background import finish
from mind_tui.config import Config
from mind_tui.daemon.background import QUIET
from mind_tui.domain.guards import GuardCondition, GuardKind
from mind_tui.domain.items import HUMAN, Kind
from mind_tui.domain.review import Proposal
from mind_tui.domain.work import Event, Role
from mind_tui.embedding.embedder import load_embedder
from mind_tui.errors import MindError
from mind_tui.wire import control

RULES, FACTS, TASKS = 20, 980, 3000
"""A task is two events and an episode, which makes 10,000 memories in all."""
BACKLOG = 30_000
GUARDS = 200


class Timer:
    def __init__(self, programs: Path, runs: int, rest: float = 0.0) -> None:
        self.programs, self.runs, self.rest = programs, runs, rest

    def row(
        self,
        name: str,
        target: str,
        box: Sandbox,
        payload: Callable[[int], Payload],
        **switches: str,
    ) -> list[str]:
        """Prints the row and returns the replies. The two are timed in turn, to share any noise."""
        bare, hooks, replies = [], [], []
        for number in range(-3, self.runs):
            raw = json.dumps(payload(number)).encode()
            time.sleep(self.rest)
            started = time.perf_counter()
            replies.append(
                box.run(self.programs / "mind-hook", "claude-code", stdin=raw, **switches)
            )
            hooks.append(time.perf_counter() - started)
            time.sleep(0.02)  # or what the daemon does after replying would slow the yardstick
            started = time.perf_counter()
            box.run(self.programs / "python", "-c", "pass")
            bare.append(time.perf_counter() - started)
        hook, unit, slow = median(hooks[3:]), median(bare[3:]), quantiles(hooks[3:], n=20)[-1]
        times = f"{1000 * hook:.0f} | {1000 * slow:.0f} | {1000 * unit:.0f}"
        print(f"| {name} | {times} | {hook / unit:.1f} | {target} |", flush=True)
        if (errors := box.home / "logs" / "hooks.log").exists():
            raise SystemExit(f"Hooks failed, so the row means nothing:\n{errors.read_text()}")
        return [reply.stdout for reply in replies]


def capture(timer: Timer, folder: Path) -> Iterator[str]:
    output = "".join(f"tests/test_orders.py::test_case_{n} PASSED\n" for n in range(40))
    with Sandbox(folder) as box:
        box.mind("remember", "Every migration needs a down step.")
        prompt = "Add a migration for the orders table, number {}."
        for state, switch, target in (("no daemon", "off", "12"), ("daemon up", "on", "2.5")):
            if switch == "on":
                box.mind("daemon", "start")
            timer.row(
                f"Capture, {state}",
                target,
                box,
                lambda n, s=switch: box.command(f"{s}{n}", output, f"{s}{n // 20}"),
                MIND_DAEMON=switch,
            )
            replies = timer.row(
                f"Prompt, one rule, {state}",
                "",
                box,
                lambda n, s=switch: box.prompt(prompt.format(n), f"prompt-{s}{n}"),
                MIND_DAEMON=switch,
            )
            assert all("down step" in reply for reply in replies)
        assert box.mind("status")["events"] == 4 * (timer.runs + 3)
        log = history.write_log(folder / "log.jsonl", BACKLOG, [box.repo], seed=0, end=time.time())
        box.mind("import", "--no-consolidate", log)
        sparse = Timer(timer.programs, 12, rest=QUIET + 0.1)  # so that background work has resumed
        name = "Prompt, while the daemon consolidates an import"
        sparse.row(name, "", box, lambda n: box.prompt(prompt.format(n), "busy"))
        assert control.status(str(box.home)).working, "the backlog ran out too soon"
        yield f"| Daemon, no model, after hooks and background work | {_peak(box)} | 80 |"


def guards(timer: Timer, folder: Path) -> None:
    line = 'cd api && go test ./... 2>&1 | tail -{0} && git commit -am "Fix $(date)" > log{0}'
    with Sandbox(folder) as box:

        def row(name: str, target: str, tool: str, typed: str, **switches: str) -> list[str]:
            def payload(n: int) -> Payload:
                given = {"command" if tool == "Bash" else "file_path": typed.format(n)}
                return box.payload("PreToolUse", f"s{n}", tool_name=tool, tool_input=given)

            return timer.row(f"Before {name}", target, box, payload, **switches)

        assert not any(row("a command, no guard, no daemon", "", "Bash", line, MIND_DAEMON="off"))
        with Mind.open(box.home, project=box.repo, environ={}) as mind:
            for n in range(GUARDS):
                rule = Proposal(f"Leave {random.Random(n).randbytes(5).hex()} alone.", None)
                condition = GuardCondition(GuardKind.COMMAND, f"git *--option{n}=*")
                if n % 4 == 0:
                    condition = GuardCondition(GuardKind.PATH, f"**/gen{n}/*.go")
                mind.guards.arm(mind.beliefs.verdicts.remember(rule, HUMAN).id, condition, HUMAN)
            mind.own_project()
            assert len(mind.guards.in_scope(None)) == GUARDS
            finish(mind)
        many = f"{GUARDS} guards"
        assert not any(row(f"a command, {many}, no daemon", "", "Bash", line, MIND_DAEMON="off"))
        box.mind("daemon", "start")
        eventually(lambda: not control.status(str(box.home)).working)
        assert not any(row(f"a command, {many}", "2", "Bash", line))
        assert not any(row(f"an edit, {many}", "2", "Edit", f"{box.repo}/api/a{{}}.go"))
        assert all(row(f"a command that is stopped, {many}", "2", "Bash", "git x --option1={}"))


def prompts(timer: Timer, folder: Path, data: Path) -> Iterator[str]:
    questions = [question.text for talk in read_locomo(data) for question in talk.questions]
    random.Random(3).shuffle(questions)
    with Sandbox(folder, MIND_SEMANTIC="on") as box:
        _fill(box, data)
        # Judging a thousand nonsense beliefs for conflicts would take longer than all the rest.
        (box.home / "config.toml").write_text(f'nli_model = "{folder}/none"\n')

        def row(name: str, target: str, per_session: int, **switches: str) -> None:
            def payload(number: int) -> Payload:
                return box.prompt(questions.pop(), f"{run}{number // per_session}")

            run = f"{name}{time.time()}"
            assert any(
                timer.row(f"Prompt, 10,000 memories, {name}", target, box, payload, **switches)
            )

        row("no daemon", "", 10, MIND_DAEMON="off")
        box.mind("daemon", "start")
        eventually(lambda: control.status(str(box.home)).semantic, 600)
        eventually(lambda: not box.query("SELECT 1 FROM index_unembedded LIMIT 1"), 600)
        eventually(lambda: not control.status(str(box.home)).working, 600)
        first = box.query("SELECT max(id) FROM requests")[0]
        row("with the model", "5", 10)
        row("with the model, each in a new session", "5", 1)
        modes = box.query(f"SELECT mode FROM requests WHERE id > {first}")
        assert modes.count("hybrid") >= 0.95 * len(modes), f"the model did not serve: {set(modes)}"
        yield f"| Daemon and its model's process, 10,000 memories | {_peak(box)} | |"


def _fill(box: Sandbox, data: Path) -> None:
    if (box.home / "mind.db").exists():
        return
    texts = iter(filler(data, RULES + FACTS + 2 * TASKS + 1000))
    embedder = Remembering(load_embedder(Config.model, wait=True))
    with Mind.open(box.home, project=box.repo, environ={"MIND_SEMANTIC": "off"}) as mind:
        project, start = mind.own_project(), time.time() - TASKS * 600
        for kind, total in ((Kind.DIRECTIVE, RULES), (Kind.OBSERVATION, RULES + FACTS)):
            while mind.beliefs.count("is:accepted", project) < total:
                with contextlib.suppress(MindError):
                    item = mind.beliefs.proposals.propose(
                        Proposal(next(texts), project.id, kind), HUMAN
                    ).item
                    mind.beliefs.verdicts.accept(item.id, HUMAN, anyway="For the benchmark.")
        mind.capture.record(
            Event("codex", f"s{n // 10}", f"{n}", start + n * 300, role, next(texts), str(box.repo))
            for n, role in enumerate([Role.HUMAN, Role.AGENT] * TASKS)
        )
        finish(mind)
    with Mind.open(box.home, embedder=embedder, environ={}) as mind:
        while mind.recall.work():
            pass


def _peak(box: Sandbox) -> str:
    """The most that the processes ever held, in MB."""
    reports = "".join(Path(f"/proc/{pid}/status").read_text() for pid in box.processes())
    kilobytes = sum(map(int, re.findall(r"VmHWM:\s*(\d+)", reports)))
    return f"{kilobytes * 1024 / 1e6:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds locomo/ and prompts/")
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--keep", type=Path, help="build the large store here, and reuse it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        timer = Timer(plain_install(Path(scratch, "venv")), options.runs)
        print("| Hook | p50 ms | p95 ms | `python -c pass` ms | Ratio | At most |")
        print("|---|--:|--:|--:|--:|--:|")
        memory = list(capture(timer, Path(scratch, "small")))
        guards(timer, Path(scratch, "guarded"))
        if options.data:
            large = options.keep.resolve() if options.keep else Path(scratch, "large")
            memory += prompts(timer, large, options.data)
    if sys.platform == "linux":
        print("\n| Peak memory | MB | At most |\n|---|--:|--:|", *memory, sep="\n")


if __name__ == "__main__":
    main()
