"""Real tool calls through the hook, with the learned pitfalls accepted: what arrives, and when.

    python -m benchmarks.reminders TRANSCRIPTS [--learned SHARE] [--out FILE]
    python -m benchmarks.reminders

TRANSCRIPTS is a folder of Claude Code sessions. With --learned, cards are made from that share of
the sessions, the earliest, and only the others are replayed. --out keeps each arrival for a judge.
Without TRANSCRIPTS, it times the hook in a store full of triggers.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from benchmarks.hooks import Timer
from benchmarks.sandbox import Payload, Sandbox, eventually
from benchmarks.stores import plant_beliefs
from benchmarks.yardstick import plain_install
from mind_tui import Mind
from mind_tui.background import finish
from mind_tui.clients.fields import mapping, mappings, text_of
from mind_tui.hook.handler import HookCall, HookHandler
from mind_tui.wire import control

BELIEFS = 5000
PITFALLS = """
    SELECT 'b' || item_id FROM items JOIN learned_cards ON item_id = items.id
    WHERE family = 'pitfall' AND NOT expired"""
SEEN_IN = """
    SELECT DISTINCT 'b' || c.item_id || ' ' || s.name FROM learned_cards c
    JOIN learned_slips i USING (subject) JOIN items ON items.id = c.item_id
    JOIN events e ON e.id = i.event_id JOIN sessions s ON s.id = e.session_id
    WHERE status = 'accepted'"""


def records(transcript: Path) -> Iterator[Payload]:
    return (record for line in transcript.open() if "cwd" in (record := json.loads(line)))


def hook_payloads(transcript: Path, repo: Path) -> Iterator[Payload]:
    """As Claude Code would have sent them, had the session begun in `repo`."""
    root, asked = next(records(transcript))["cwd"], {}
    for record in records(transcript):
        for block in mappings(mapping(record.get("message")).get("content")):
            if block.get("type") == "tool_use":
                asked[block["id"]] = {"tool_name": block["name"], "tool_input": block["input"]}
            elif call := asked.pop(block.get("tool_use_id"), None):
                failed, output = block.get("is_error"), text_of(block.get("content"))
                payload = {
                    "hook_event_name": "PostToolUseFailure" if failed else "PostToolUse",
                    "session_id": record["sessionId"],
                    "cwd": record["cwd"],
                    "tool_use_id": block["tool_use_id"],
                    "error" if failed else "tool_response": output,
                }
                yield json.loads(json.dumps(payload | call).replace(root, str(repo)))


def replay(box: Sandbox, transcripts: Sequence[Path]) -> tuple[int, list[Payload]]:
    """The number of calls, and each line that arrived with the call that brought it."""
    calls, arrivals = 0, []
    with Mind.open(box.home, environ=box.environment | {"MIND_CAPTURE": "off"}) as mind:
        for payload in (each for file in transcripts for each in hook_payloads(file, box.repo)):
            calls += 1
            if Path(str(payload["cwd"])).is_relative_to(box.repo):
                Path(str(payload["cwd"])).mkdir(parents=True, exist_ok=True)
            call = HookCall("claude-code", json.dumps(payload).encode(), time.time(), None, None)
            handler = HookHandler(mind.config, call)
            if handler.needs_store and (reply := handler.answer(mind)):
                lines = json.loads(reply)["hookSpecificOutput"]["additionalContext"].splitlines()
                arrivals += [payload | {"sent": line} for line in lines if line.startswith("[")]
    return calls, arrivals


def time_hooks(folder: Path, runs: int) -> None:
    timer = Timer(plain_install(folder / "venv"), runs)
    with Sandbox(folder) as box:
        with Mind.open(box.home, project=box.repo, environ={}) as mind:
            pitfall = "If pytest fails with `error {} in worker pool`, restart it."
            plant_beliefs(mind, (pitfall.format(n) for n in range(BELIEFS)))
            mind.store.sql.run("UPDATE items SET paths = json_array('part' || id) WHERE id % 5 = 1")
            finish(mind)

        def read(path: str, session: str) -> Payload:
            given = {"file_path": str(box.repo / path)}
            return box.payload("PostToolUse", session, tool_name="Read", tool_input=given)

        def again(n: int) -> Payload:
            return read(f"part1/{n}.py", "had")

        def first(_: int) -> Payload:
            return read("part6/a.py", str(time.time()))

        def failure(n: int) -> Payload:
            error = "Exit code 1\n" + "tests/test_a.py::test_b PASSED\n" * 40 + "error in worker"
            return box.command(f"c{n}") | {"hook_event_name": "PostToolUseFailure", "error": error}

        box.hook(read("part1/a.py", "had"), MIND_DAEMON="off")
        for daemon, aim in (("off", "12"), ("on", "2.5")):
            if daemon == "on":
                box.mind("daemon", "start")
                eventually(lambda: not control.status(str(box.home)).working, 600)
            row = partial(timer.row, box=box, MIND_DAEMON=daemon)
            assert not any(row(f"Another failure, daemon {daemon}", aim, payload=failure))
            assert not any(row(f"A rule that it has, daemon {daemon}", aim, payload=again))
            assert all(row(f"A rule arrives, daemon {daemon}", "", payload=first))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", type=Path, nargs="?")
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--learned", type=float, default=1.0)
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    if options.transcripts is None:
        with tempfile.TemporaryDirectory() as scratch:
            time_hooks(Path(scratch), options.runs)
        return
    files = sorted(
        options.transcripts.rglob("*.jsonl"), key=lambda f: next(records(f))["timestamp"]
    )
    earlier = files[: round(options.learned * len(files))]
    with tempfile.TemporaryDirectory() as scratch, Sandbox(Path(scratch), MIND_DAEMON="off") as box:
        box.mind("import", *earlier, "--project", box.repo)
        box.mind("accept", *(cards := box.query(PITFALLS)), "--anyway", "For the benchmark.")
        calls, arrivals = replay(box, files[len(earlier) :] or files)
        print(f"{len(cards)} pitfalls, {calls:,} tool calls, {len(arrivals)} arrivals")
        if earlier == files:
            reached = {
                f"{str(each['sent'])[1:].split()[0]} {each['session_id']}" for each in arrivals
            }
            seen = set(box.query(SEEN_IN))
            print(f"{len(seen & reached)} of the {len(seen)} sessions that cards cite got the card")
    if options.out:
        options.out.write_text("".join(f"{json.dumps(each)}\n" for each in arrivals))


if __name__ == "__main__":
    main()
