"""Real histories through `mind import`, and the main view scored against each history's key.

    python -m benchmarks.inbox PATH [NAME ...] [--no-model] [--cards] [--missed] [--keep FOLDER]
                               [--mailbox FOLDER]

PATH holds a folder for each history, with `key.jsonl` and either `events.jsonl` or
`transcripts.tar.xz`. What was missed is listed for the tuning histories alone.

With --mailbox, `mind extract --yes` follows each import. Its requests appear one at a time in
FOLDER/NAME and wait for their answers (see `mailbox.py`); a file `done` there marks the end.
"""

import argparse
import json
import shlex
import sys
import tarfile
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.sandbox import Sandbox

TUNING = ("entire-cli", "chef-chopsky", "AppData")
LONGEST_MATCH = 400
"""A longer card would match by containing everything."""
RECURRING = 3


@dataclass(frozen=True)
class Place:
    session: str
    record: str
    """The id of its line in the history."""
    quote: str


@dataclass(frozen=True)
class Entry:
    """One thing that an assistant should still know a week later."""

    memory: str
    clear: bool
    sessions: int
    keys: list[list[str]]
    said: list[Place]
    """Empty for a pitfall, which nobody says."""

    def is_in(self, text: str) -> bool:
        return all(any(key.lower() in text.lower() for key in group) for group in self.keys)

    def matches(self, card: str) -> bool:
        return self.is_in(card) and len(card) <= LONGEST_MATCH


@dataclass(frozen=True)
class Result:
    name: str
    key: list[Entry]
    cards: list[str]
    seconds: float

    def found(self, least_sessions: int = 0) -> list[bool]:
        wanted = (entry for entry in self.key if entry.clear and entry.sessions >= least_sessions)
        return [any(map(entry.matches, self.cards)) for entry in wanted]

    def matching(self) -> list[bool]:
        return [any(entry.matches(card) for entry in self.key) for card in self.cards]


def read_key(history: Path) -> list[Entry]:
    rows = map(json.loads, (history / "key.jsonl").read_bytes().splitlines())
    return [
        Entry(
            row["memory"],
            row["clear"],
            len(row.get("sessions") or {said["session"] for said in row["said"]}),
            row["keys"],
            [
                Place(said["session"], said.get("uuid") or said["event"], said["quote"])
                for said in row.get("said", ())
            ],
        )
        for row in rows
    ]


def unpacked(history: Path, folder: Path) -> Path:
    if not (archive := history / "transcripts.tar.xz").exists():
        return history / "events.jsonl"
    with tarfile.open(archive) as packed:
        packed.extractall(folder / "history", filter="data")
    return folder / "history"


def mailbox_command(mailbox: Path) -> str:
    script = Path(__file__).with_name("mailbox.py")
    return shlex.join([sys.executable, "-I", str(script), str(mailbox)])


def extract(box: Sandbox, mailbox: Path) -> None:
    command = mailbox_command(mailbox)
    mailbox.mkdir(parents=True, exist_ok=True)
    (mailbox / "done").unlink(missing_ok=True)
    box.mind("config", "set", "extractor_timeout", 86_400)
    report = box.mind("extract", "--use", command, "--max-calls", 100, "--yes")
    (mailbox / "done").write_text(json.dumps(report) + "\n")
    box.mind("consolidate")


def replay(history: Path, folder: Path, *, models: bool, mailbox: Path | None = None) -> Result:
    """Default settings, and all background work done. The whole history is one project."""
    with Sandbox(folder, MIND_SEMANTIC="on" if models else "off") as box:
        source, started = unpacked(history, folder), time.monotonic()
        box.mind("import", source, "--project", box.repo)
        seconds = time.monotonic() - started
        box.mind("consolidate")
        if mailbox:
            extract(box, mailbox / history.name)
        cards = [item["text"] for item in box.mind("list", "is:candidate", "--all")]
    return Result(history.name, read_key(history), cards, seconds)


def share(hits: Sequence[bool]) -> str:
    return f"{sum(hits)} of {len(hits)}" + (f" ({sum(hits) / len(hits):.0%})" if hits else "")


def row(title: str, results: Sequence[Result]) -> str:
    recurring = [hit for result in results for hit in result.found(RECURRING)]
    clear = [hit for result in results for hit in result.found()]
    matching = [hit for result in results for hit in result.matching()]
    seconds = sum(result.seconds for result in results)
    return f"| {title} | {share(recurring)} | {share(clear)} | {share(matching)} | {seconds:.0f} |"


def report(results: Sequence[Result], *, cards: bool, missed: bool) -> None:
    print("| History | Clear, in 3+ sessions | All clear | Cards that match an entry | Import, s |")
    print("|---|---|---|---|---|")
    for result in results:
        print(row(result.name, [result]))
    if held_out := [result for result in results if result.name not in TUNING]:
        print(row("Held out", held_out))
    print(row("All", results))
    for result in results:
        if cards:
            print(f"\n{result.name}")
            for card, matches in zip(result.cards, result.matching(), strict=True):
                print("+" if matches else "-", card)
        if missed and result.name in TUNING:
            print(f"\nMissed in {result.name}")
            for entry in result.key:
                if entry.clear and not any(map(entry.matches, result.cards)):
                    print(f"{entry.sessions:3} {entry.memory}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("names", nargs="*", help="Default: every history.")
    parser.add_argument("--no-model", action="store_true")
    parser.add_argument("--cards", action="store_true", help="List each main view.")
    parser.add_argument("--missed", action="store_true")
    parser.add_argument("--keep", type=Path, help="Leave the homes in this new folder.")
    parser.add_argument("--mailbox", type=Path, help="Run the extractor through this folder.")
    options = parser.parse_args()
    path = options.path.resolve()
    names = options.names or sorted(key.parent.name for key in path.glob("*/key.jsonl"))
    with tempfile.TemporaryDirectory() as scratch:
        top = (options.keep or Path(scratch)).resolve()
        mailbox = options.mailbox and options.mailbox.resolve()
        results = [
            replay(path / name, top / name, models=not options.no_model, mailbox=mailbox)
            for name in names
        ]
    report(results, cards=options.cards, missed=options.missed)


if __name__ == "__main__":
    main()
