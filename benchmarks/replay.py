"""Real prompts through the real hook: what is sent, and whether questions get their answers.

    python -m benchmarks.replay PATH [NAME ...] [--no-model] [--imported SHARE] [--out FOLDER]

PATH is as for `benchmarks.inbox`. With --out, each history leaves NAME.prompts.jsonl and
NAME.questions.jsonl there, for a judge to read.
"""

import argparse
import json
import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import groupby
from pathlib import Path

from benchmarks.inbox import TUNING, read_key, share, unpacked
from benchmarks.sandbox import Payload, Sandbox, eventually
from mind_tui import Mind
from mind_tui.domain.work import Role, StoredEvent
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from mind_tui.store.sessions import Sessions

QUESTIONS = sorted((Path(__file__).parent / "data").glob("questions-*.toml"))


@dataclass
class Turn:
    session: str
    prompt: str
    sent: str
    afterwards: list[str] = field(default_factory=list)
    """What the client did before the next prompt."""


@dataclass
class Asked:
    question: str
    answer: str
    sent: str
    holds: bool
    """One line has a substring from each of the key's groups."""


@dataclass
class Result:
    name: str
    starts: list[str]
    turns: list[Turn]
    questions: list[Asked]


@dataclass
class Session:
    name: str
    events: list[StoredEvent]
    branches: dict[int | None, str | None]


def read_sessions(source: Path, folder: Path) -> list[Session]:
    """In the order in which they began, as Mind's own readers see them."""
    with Sandbox(folder, MIND_DAEMON="off") as box:
        box.mind("import", source, "--project", box.repo)
    with Mind.open(box.home, environ=box.environment) as mind:
        events = sorted(Events(mind.store).where(), key=lambda event: event.session_id)
        branches = Episodes(mind.store).branches({e.episode_id for e in events if e.episode_id})
        sessions = [
            Session(Sessions(mind.store).get(number).name, list(own), dict(branches))
            for number, own in groupby(events, lambda event: event.session_id)
        ]
    return sorted(sessions, key=lambda session: session.events[0].time)


def only(source: Path, sessions: Sequence[Session], folder: Path) -> list[Path]:
    names = {session.name for session in sessions}
    if source.is_dir():
        return [file for file in sorted(source.rglob("*.jsonl")) if file.stem in names]
    lines = source.read_bytes().splitlines(keepends=True)
    kept = (line for line in lines if json.loads(line)["session"] in names)
    (folder / "earlier.jsonl").write_bytes(b"".join(kept))
    return [folder / "earlier.jsonl"]


def leave_files(box: Sandbox, events: Sequence[StoredEvent]) -> None:
    """The history has no working tree, so an empty file stands for each that was edited."""
    for path in {box.repo / name for event in events for name in event.files}:
        if path.resolve().is_relative_to(box.repo) and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()


def tool_calls(box: Sandbox, session: str, event: StoredEvent) -> Iterator[Payload]:
    def call(name: str, tool: str, arguments: object, part: str = "", **result: object) -> Payload:
        used = {"tool_name": tool, "tool_use_id": event.source + part, "tool_input": arguments}
        return box.payload(name, session, **used, **result)

    if event.command and event.exit_code:
        error = f"Exit code {event.exit_code}\n{event.text}"
        yield call("PostToolUseFailure", "Bash", {"command": event.command}, error=error)
    elif event.command:
        response = {"stdout": event.text, "interrupted": event.exit_code is None}
        yield call("PostToolUse", "Bash", {"command": event.command}, tool_response=response)
    elif event.tool and not event.files:
        yield call("PostToolUse", event.tool, {"query": event.text}, tool_response=event.text)
    for path in event.files:
        yield call("PostToolUse", "Edit", {"file_path": str(box.repo / path)}, path)


def context_of(box: Sandbox, payload: Payload) -> str:
    reply = json.loads(box.hook(payload) or "{}")
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def play(box: Sandbox, session: Session) -> tuple[str, list[Turn]]:
    """What its start was sent, and each of its prompts."""

    def check_out(event: StoredEvent) -> None:
        if branch := session.branches.get(event.episode_id):
            (box.repo / ".git" / "HEAD").write_text(f"ref: refs/heads/{branch}\n")

    name, turns, last_words = session.name, [], ""
    check_out(session.events[0])
    start = context_of(box, box.payload("SessionStart", name, source="startup"))
    for event in session.events:
        check_out(event)
        if event.role is Role.HUMAN and not event.tool:
            if last_words:
                box.hook(box.payload("Stop", name, last_assistant_message=last_words))
            turns.append(Turn(name, event.text, context_of(box, box.prompt(event.text, name))))
            last_words = ""
        elif event.role is Role.TOOL:
            leave_files(box, [event])
            for payload in tool_calls(box, name, event):
                box.hook(payload)
        elif event.role is Role.AGENT:
            last_words = event.text
        if turns and (did := _deed(event)):
            turns[-1].afterwards.append(did)
    box.hook(box.payload("SessionEnd", name, last_assistant_message=last_words))
    return start, turns


def _deed(event: StoredEvent) -> str:
    if event.command:
        return f"ran {event.command[:200]} (exit {event.exit_code})"
    if event.files:
        return f"edited {', '.join(event.files)}"
    return f"said {event.text[:1000]}" if event.role is Role.AGENT else ""


def ask(box: Sandbox, history: Path) -> Iterator[Asked]:
    """Each in a session of its own, which is not captured."""
    key = read_key(history)
    sets = [tomllib.loads(file.read_text(encoding="utf-8")) for file in QUESTIONS]
    box.mind("config", "set", "capture", "off")
    for place, row in enumerate(row for each in sets for row in each.get(history.name, ())):
        entry = key[row["entry"] - 1]
        sent = context_of(box, box.prompt(row["question"], f"question-{place}"))
        lines = [line.partition("] ")[2] for line in sent.splitlines()]
        yield Asked(row["question"], entry.memory, sent, any(map(entry.is_in, lines)))


def replay(history: Path, folder: Path, imported: float, *, models: bool) -> Result:
    """Default settings, and nothing accepted. Background work finishes between sessions."""
    # A hook that ran out of time would pass for a silent one.
    with Sandbox(folder, MIND_SEMANTIC="on" if models else "off", MIND_HOOK_TIMEOUT="60") as box:
        source = unpacked(history, folder)
        sessions = read_sessions(source, folder / "reading")
        cut = round(len(sessions) * imported)
        box.mind("import", *only(source, sessions[:cut], folder), "--project", box.repo)
        leave_files(box, [event for session in sessions[:cut] for event in session.events])
        box.mind("daemon", "start")
        eventually(lambda: not models or box.mind("daemon", "status")["semantic"], 300)
        played = []
        for session in sessions[cut:]:
            box.mind("consolidate")
            played.append(play(box, session))
        box.mind("consolidate")
        turns = [turn for _, own in played for turn in own]
        result = Result(history.name, [s for s, _ in played], turns, list(ask(box, history)))
        if (errors := box.home / "logs" / "hooks.log").exists():
            raise SystemExit(f"Hooks failed, so silence means nothing:\n{errors.read_text()}")
        return result


def row(title: str, results: Sequence[Result]) -> str:
    sent = [turn.sent for result in results for turn in result.turns]
    asked = [each for result in results for each in result.questions]
    cells = (
        title,
        share([bool(text) for text in sent]),
        round(len("".join(sent).encode()) / len(sent)),
        sum(text.count("\n[e") for text in sent),
        share([bool(text) for result in results for text in result.starts]),
        share([each.holds for each in asked]),
        round(len("".join(each.sent for each in asked).encode()) / max(1, len(asked))),
    )
    return f"| {' | '.join(map(str, cells))} |"


def report(results: Sequence[Result]) -> None:
    titles = "Prompts sent anything | Bytes a prompt | Lines | Starts with a line"
    print(f"| History | {titles} | Questions with the key's words | Bytes a question |")
    print("|---|" + "--:|" * 6)
    for result in results:
        print(row(result.name, [result]))
    if held_out := [result for result in results if result.name not in TUNING]:
        print(row("Held out", held_out))
    print(row("All", results))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("names", nargs="*", help="Default: every history.")
    parser.add_argument("--no-model", action="store_true")
    parser.add_argument("--imported", type=float, default=0.8, help="The share of the sessions.")
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    path = options.path.resolve()
    results = []
    for name in options.names or sorted(key.parent.name for key in path.glob("*/key.jsonl")):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch).resolve()
            result = replay(path / name, folder, options.imported, models=not options.no_model)
        results.append(result)
        for kind, rows in (("prompts", result.turns), ("questions", result.questions)):
            if options.out:
                options.out.mkdir(parents=True, exist_ok=True)
                lines = (json.dumps(asdict(each), ensure_ascii=False) + "\n" for each in rows)
                (options.out / f"{name}.{kind}.jsonl").write_text("".join(lines), "utf-8")
    report(results)


if __name__ == "__main__":
    main()
