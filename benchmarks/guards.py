"""The guards that Mind suggests as a real history is lived through, and what each would stop.

    python -m benchmarks.guards PATH [NAME] [--no-model] [--unlabelled FILE] [--keep FOLDER]

`data/guard-firings.tsv` holds a model's label for each firing: `right` if the action went against
the belief, `needless` if it did but could do no harm, or else `wrong`. --unlabelled writes the
firings that have none, with their surroundings, for a judge.
"""

import argparse
import hashlib
import tempfile
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.day_by_day import accepting, day_of, live, read_events
from benchmarks.inbox import read_key, share
from benchmarks.sandbox import Sandbox
from mind_tui import Mind, config
from mind_tui.domain.guards import GuardCondition, GuardKind
from mind_tui.domain.items import Item
from mind_tui.domain.meaning import Embedder
from mind_tui.domain.work import Role, StoredEvent
from mind_tui.embedding.embedder import READY, load_embedder
from mind_tui.store.events import Events
from mind_tui.store.models.work import EventRow

LABELS = Path(__file__).with_name("data") / "guard-firings.tsv"
BEFORE_A_COMMAND, AFTER = 4, 2


@dataclass(frozen=True)
class Suggested:
    belief: Item
    day: int
    """Of its acceptance. The suggestion rests on the history up to that evening."""
    condition: GuardCondition | None


@dataclass(frozen=True)
class Stop:
    name: str
    guard: Suggested
    session: int
    is_later: bool
    surroundings: str


def suggestions(history: Path, box: Sandbox, embedder: Embedder | None) -> list[Suggested]:
    accept, found = accepting(read_key(history)), dict[int, Suggested]()

    def review(mind: Mind, day: int) -> None:
        accept(mind, day)
        for belief in mind.beliefs.find("is:accepted is:belief", None, everywhere=True):
            if belief.number not in found:
                best = next(iter(mind.guards.suggest(belief)), None)
                found[belief.number] = Suggested(belief, day, best)

    live(read_events(history, box.folder), box, review, embedder)
    return list(found.values())


def stops(mind: Mind, guard: Suggested) -> Iterator[Stop]:
    if guard.condition is None:
        return
    for breach in reversed(mind.guards.replay(guard.belief, [guard.condition]).breaches):
        session = Events(mind.store).where(EventRow.session_id == breach.session_id)
        at = [event.number for event in session].index(breach.event)
        named = f"{guard.belief.text} {breach.time} {session[at].source}"
        yield Stop(
            hashlib.sha256(named.encode()).hexdigest()[:8],
            guard,
            breach.session_id,
            day_of(breach.time) > guard.day,
            _surroundings(session, at, breach.kind),
        )


def _surroundings(session: Sequence[StoredEvent], at: int, kind: GuardKind) -> str:
    """For a finish, the whole turn, less what was only read. The guard's pattern is not shown."""
    asked = max((n for n in range(at) if session[n].role is Role.HUMAN), default=0)
    while asked and session[asked].tool:
        asked = max((n for n in range(asked) if session[n].role is Role.HUMAN), default=0)
    did = [e for e in session[asked + 1 : at] if e.command or e.files or e.role is Role.HUMAN]
    lines = [_line(session[asked])]
    lines += map(_line, did if kind is GuardKind.BEFORE_FINISH else did[-BEFORE_A_COMMAND:])
    lines += [f">>> THE {kind.action.upper()}: {_line(session[at])}"]
    lines += map(_line, session[at + 1 : at + 1 + AFTER])
    return "\n".join(line for n, line in enumerate(lines) if not n or line != lines[n - 1])


def _line(event: StoredEvent) -> str:
    text = " ".join(event.text.split())
    if event.command:
        command = textwrap.shorten(event.command, 200)
        return f"$ {command}  [exit {event.exit_code}; output ends: {text[-80:]}]"
    if event.files:
        return f"edited {', '.join(event.files)}"
    return f"{event.role}: {text if len(text) < 400 else f'{text[:220]} […] {text[-160:]}'}"


def read_labels() -> dict[str, str]:
    rows = (line.split("\t") for line in LABELS.read_text().splitlines())
    return {name: label for name, label, *_ in rows}


def row(title: str, found: Sequence[Stop], labels: dict[str, str]) -> str:
    cells = [title.replace("|", r"\|")]
    for part in (found, [stop for stop in found if stop.is_later]):
        cells += [f"{len(part)} in {len({stop.session for stop in part})}"]
        given = [labels[stop.name] for stop in part if stop.name in labels]
        cells += [share([label != "wrong" for label in given]), str(given.count("needless"))]
    return f"| {' | '.join(cells)} |"


def report(guards: Sequence[Suggested], found: Sequence[Stop], labels: dict[str, str]) -> None:
    guarded = [guard for guard in guards if guard.condition]
    print(f"{len(guards)} beliefs accepted, {len(guarded)} with a suggested guard.\n")
    print(
        "| Guard | Firings, in sessions | Right | Needless | After acceptance | Right | Needless |"
    )
    print("|---" * 7 + "|")
    for guard in guarded:
        print(row(str(guard.condition), [s for s in found if s.guard is guard], labels))
    for kind in GuardKind:
        print(row(f"Kind: {kind}", [s for s in found if s.guard.condition.kind is kind], labels))
    print(row("All", found, labels))
    print(f"\n{sum(stop.name not in labels for stop in found)} firings have no label.")
    for guard in guarded:
        print(f"\n{guard.belief.text}\n  {guard.condition}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("name", nargs="?", default="entire-cli")
    parser.add_argument("--no-model", action="store_true")
    parser.add_argument("--unlabelled", type=Path, help="Write the firings with no label here.")
    parser.add_argument("--keep", type=Path, help="Leave the home in this new folder.")
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists already")
    with tempfile.TemporaryDirectory() as scratch:
        embedder = None
        if not options.no_model:
            embedder = load_embedder(config.load(scratch, {}).model, wait=True)
            if embedder.state != READY:
                raise SystemExit(embedder.state)
        folder = (options.keep or Path(scratch)).resolve()
        box = Sandbox(folder, MIND_SEMANTIC="on" if embedder else "off")
        guards = suggestions(options.path.resolve() / options.name, box, embedder)
        with Mind.open(box.home, environ=box.environment) as mind:
            found = [stop for guard in guards for stop in stops(mind, guard)]
    labels = read_labels()
    report(guards, found, labels)
    if options.unlabelled:
        options.unlabelled.write_text(
            "".join(
                f"## {stop.name}\nBELIEF: {stop.guard.belief.text}\n{stop.surroundings}\n\n"
                for stop in found
                if stop.name not in labels
            )
        )


if __name__ == "__main__":
    main()
