"""When the person said a thing again, had its rule been delivered, and did Mind notice the repeat?

    python -m benchmarks.restatements PATH [NAME ...] [--no-model] [--remember] [--matches]
                                      [--keep FOLDER] [--mailbox FOLDER]

PATH is as for `benchmarks.inbox`. Each history is replayed by `day_by_day.py`. With --remember, the
reviewer accepts no card, and enters each entry in the key's words on the day it is first said.
With --keep, FOLDER/NAME/mind is the home that the replay left, and FOLDER/NAME/shop its project.
With --mailbox, the extractor reads each day before its review, as in `benchmarks.inbox`.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from benchmarks.day_by_day import Diary, Reviewer, accepting, day_of, live, read_events
from benchmarks.inbox import TUNING, Entry, Place, mailbox_command, read_key, share
from benchmarks.sandbox import Sandbox
from mind_tui import Mind, config
from mind_tui.admin import extract, settings
from mind_tui.background import finish
from mind_tui.domain.items import HUMAN, Item, Source
from mind_tui.domain.meaning import Embedder
from mind_tui.domain.review import Proposal
from mind_tui.domain.work import Event
from mind_tui.embedding.embedder import READY, load_embedder
from mind_tui.store.sessions import Sessions


class Result(StrEnum):
    DELIVERED = "Delivered"
    SAME_DAY = "Same day"
    NO_CARD = "No card yet"
    WEAK = "Card not in the main view"
    NOT_SENT = "Accepted, not sent"
    WITH_PROMPT = "Sent with that prompt"


@dataclass(frozen=True)
class Restatement:
    entry: Entry
    result: Result
    earlier_sessions: int
    """In how many it had been said by the evening before."""
    rule: str
    """The line or card that matched, if one did."""


@dataclass(frozen=True)
class Repeat:
    """Mind's evidence that an accepted rule was said in a session after its acceptance."""

    rule: str
    session: str
    quote: str
    is_in_key: bool


@dataclass(frozen=True)
class Score:
    name: str
    restatements: list[Restatement]
    repeats: list[Repeat]
    noticed: list[bool]
    """For each session in which the key has an accepted rule said again."""


def sayings(entry: Entry, events: Sequence[Event]) -> list[tuple[Place, Event]]:
    """Oldest first. A quote that no event holds fails the run: leaving it out could flatter."""

    def event_of(place: Place) -> Event:
        own = [event for event in events if event.session == place.session]
        named = (event for event in own if event.source == place.record)
        quote = "".join(place.quote.split())
        quoting = [event for event in own if quote in "".join(event.text.split())]
        spoken = (event for event in quoting if event.is_from_person or event.is_aside)
        if found := next(named, None) or next(spoken, None):
            return found
        raise SystemExit(f"No event holds {place}.")

    return sorted(((place, event_of(place)) for place in entry.said), key=lambda one: one[1].time)


def remembering(key: Sequence[Entry], events: Sequence[Event]) -> Reviewer:
    first = [(entry, sayings(entry, events)[0][1]) for entry in key if entry.said]

    def review(mind: Mind, day: int) -> None:
        for entry, event in first:
            if day_of(event.time) == day:
                mind.beliefs.verdicts.remember(Proposal(entry.memory, mind.own_project().id), HUMAN)

    return review


def restatements(entry: Entry, events: Sequence[Event], diary: Diary) -> Iterator[Restatement]:
    said = sayings(entry, events)
    for _, event in said[1:]:
        earlier = {one.session for _, one in said if day_of(one.time) < day_of(event.time)}
        result, rule = _result(entry, event, diary)
        # Before the first saying nothing can have been learned from it, whatever keywords match.
        yield Restatement(entry, result if earlier else Result.SAME_DAY, len(earlier), rule)


def _result(entry: Entry, event: Event, diary: Diary) -> tuple[Result, str]:
    own = [each for each in diary.deliveries if each.session == event.session]
    before = [each for each in own if each.prompt is None or each.prompt.time < event.time]
    accepted, waiting = _cards_before(event.time, diary)
    for result, texts in (
        (Result.DELIVERED, [text for each in before for text in each.beliefs]),
        (Result.WITH_PROMPT, [t for each in own if each.prompt is event for t in each.beliefs]),
        (Result.NOT_SENT, [item.text for item in accepted]),
        (Result.WEAK, [item.text for item in waiting]),
    ):
        if rule := next(filter(_about(entry), texts), None):
            return result, rule
    return Result.NO_CARD, ""


def _about(entry: Entry) -> Callable[[str], bool]:
    return lambda text: text == entry.memory or entry.matches(text)


def _cards_before(moment: float, diary: Diary) -> tuple[list[Item], list[Item]]:
    past = [evening for evening in diary.evenings if evening.day < day_of(moment)]
    return (past[-1].accepted, past[-1].waiting) if past else ([], [])


def repeats(mind: Mind, key: Sequence[Entry], diary: Diary) -> Iterator[Repeat]:
    for rule in mind.beliefs.find("is:accepted is:belief", None, everywhere=True):
        said_in = {place.session for e in key if _about(e)(rule.text) for place in e.said}
        for piece in mind.beliefs.card(rule.id).supporting:
            was_accepted = rule.id in {item.id for item in _cards_before(piece.time, diary)[0]}
            if piece.source is Source.HUMAN and piece.session and was_accepted:
                session = Sessions(mind.store).get(piece.session).name
                yield Repeat(rule.text, session, piece.quote, session in said_in)


def noticed(
    entry: Entry, events: Sequence[Event], diary: Diary, found: Sequence[Repeat]
) -> list[bool]:
    """By session, since what is repeated within one counts once."""
    again = {
        event.session
        for _, event in sayings(entry, events)[1:]
        if any(_about(entry)(item.text) for item in _cards_before(event.time, diary)[0])
    }
    heard = {repeat.session for repeat in found if _about(entry)(repeat.rule)}
    return [session in heard for session in sorted(again)]


def extracting(mailbox: Path, then: Reviewer) -> Reviewer:
    def review(mind: Mind, day: int) -> None:
        settings.change(mind.home, "extractor_timeout", 86_400)
        report = extract.carry_out(mind, extract.plan(mind), mailbox_command(mailbox), HUMAN)
        if report.failure:
            raise SystemExit(report.failure)
        finish(mind)
        then(mind, day)

    return review


def run(
    history: Path,
    folder: Path,
    embedder: Embedder | None,
    *,
    remember: bool = False,
    mailbox: Path | None = None,
) -> Score:
    key, events = read_key(history), read_events(history, folder)
    box = Sandbox(folder, MIND_SEMANTIC="on" if embedder else "off")
    review = remembering(key, events) if remember else accepting(key)
    if mailbox:
        review = extracting(mailbox / history.name, review)
    diary = live(events, box, review, embedder)
    if mailbox:
        (mailbox / history.name / "done").touch()
    with Mind.open(box.home, environ=box.environment) as mind:
        found = list(repeats(mind, key, diary))
    return Score(
        history.name,
        [each for entry in key for each in restatements(entry, events, diary)],
        found,
        [hit for entry in key for hit in noticed(entry, events, diary, found)],
    )


def row(title: str, scores: Sequence[Score]) -> str:
    said = [each for score in scores for each in score.restatements]
    results = Counter(each.result for each in said)
    cells = (
        title,
        share([each.result is Result.DELIVERED for each in said]),
        share([each.earlier_sessions > 0 for each in said]),
        share([each.earlier_sessions > 1 for each in said]),
        *(results[result] for result in list(Result)[1:]),
        share([hit for score in scores for hit in score.noticed]),
        share([repeat.is_in_key for score in scores for repeat in score.repeats]),
    )
    return f"| {' | '.join(map(str, cells))} |"


def report(scores: Sequence[Score], *, matches: bool) -> None:
    delivered, *misses = Result
    ceilings = ("Said on an earlier day", "… in two sessions")
    titles = ("History", delivered, *ceilings, *misses, "Repeats noticed", "Noticed, in the key")
    print(f"| {' | '.join(titles)} |\n|---|" + "--:|" * (len(titles) - 1))
    for score in scores:
        print(row(score.name, [score]))
    if held_out := [score for score in scores if score.name not in TUNING]:
        print(row("Held out", held_out))
    print(row("All", scores))
    for score in scores if matches else ():
        if score.name in TUNING:
            _list(score)


def _list(score: Score) -> None:
    print(f"\n{score.name}")
    tally = Counter((each.entry.memory, each.result, each.rule) for each in score.restatements)
    for (memory, result, rule), times in tally.items():
        print(f"{times:3} {result}: {memory}" + (f"\n      {rule}" if rule else ""))
    for repeat in score.repeats:
        print("+" if repeat.is_in_key else "-", repeat.rule, f"\n      {repeat.quote}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("names", nargs="*", help="Default: every history.")
    parser.add_argument("--no-model", action="store_true")
    parser.add_argument("--remember", action="store_true")
    parser.add_argument("--matches", action="store_true", help="List them, for tuning histories.")
    parser.add_argument("--keep", type=Path, help="Leave the homes in this new folder.")
    parser.add_argument("--mailbox", type=Path, help="Run the extractor through this folder.")
    options = parser.parse_args()
    path = options.path.resolve()
    names = options.names or sorted(key.parent.name for key in path.glob("*/key.jsonl"))
    with tempfile.TemporaryDirectory() as scratch:
        top = (options.keep or Path(scratch)).resolve()
        if taken := [name for name in names if (top / name).exists()]:
            parser.error(f"{top / taken[0]} exists already")
        embedder = None
        if not options.no_model:
            embedder = load_embedder(config.load(scratch, {}).model, wait=True)
            if embedder.state != READY:
                raise SystemExit(embedder.state)
        mailbox = options.mailbox and options.mailbox.resolve()
        scores = [
            run(path / name, top / name, embedder, remember=options.remember, mailbox=mailbox)
            for name in names
        ]
    report(scores, matches=options.matches)


if __name__ == "__main__":
    main()
