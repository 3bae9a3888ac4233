"""Real tool calls through the hook, with the learned pitfalls accepted: what arrives, and when.

    python -m benchmarks.reminders TRANSCRIPTS [--learned SHARE] [--out FILE]

TRANSCRIPTS is a folder of Claude Code sessions. With --learned, cards are made from that share of
the sessions, the earliest, and only the others are replayed. --out keeps each arrival for a judge.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.sandbox import Payload, Sandbox
from mind_tui import Mind
from mind_tui.clients.fields import mapping, mappings, text_of
from mind_tui.hook.handler import HookCall, HookHandler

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("--learned", type=float, default=1.0)
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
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
            print(f"{len(seen & reached)} of the {len(seen)} sessions that a card cites got it")
            print("Missed:", *sorted(seen - reached), sep="\n  ")
    if options.out:
        options.out.write_text("".join(f"{json.dumps(each)}\n" for each in arrivals))


if __name__ == "__main__":
    main()
