"""A real history lived through again on its own clock, with a review at the end of each day.

Events are recorded as hooks record them, and each session's start and prompts ask for context as
the hook does. It all happens in this process, so that the model is loaded once.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

import time_machine

from benchmarks.inbox import Entry, unpacked
from benchmarks.sandbox import Sandbox
from mind_tui import Mind
from mind_tui.background import finish
from mind_tui.clients.preloading import ClientEnvironment
from mind_tui.domain.durations import DAY
from mind_tui.domain.items import HUMAN, Item
from mind_tui.domain.meaning import Embedder
from mind_tui.domain.work import Event
from mind_tui.store.events import Events
from mind_tui.store.sessions import Sessions
from mind_tui.transfer.importing.importer import import_paths

Reviewer = Callable[[Mind, int], None]
"""Gives its verdicts at the end of the day with that number."""


@dataclass(frozen=True)
class Delivery:
    session: str
    prompt: Event | None
    """None at the session's start."""
    beliefs: list[str]


@dataclass(frozen=True)
class Evening:
    """The store after a day's review."""

    day: int
    accepted: list[Item]
    waiting: list[Item]
    """Every card without a verdict, in whichever view."""


@dataclass
class Diary:
    deliveries: list[Delivery] = field(default_factory=list)
    evenings: list[Evening] = field(default_factory=list)


def day_of(moment: float) -> int:
    """In UTC: the histories do not say where their people live."""
    return int(moment // DAY)


def read_events(history: Path, folder: Path) -> list[Event]:
    """In order of time, as an import stores them, with each session under its own name."""
    box = Sandbox(folder / "reading")
    with Mind.open(box.home, project=box.repo, environ=box.environment) as mind:
        source = unpacked(history, folder)
        import_paths(mind, [source], project=mind.own_project(), consolidate=False)
        stored = Events(mind.store).where()
        names = {n: Sessions(mind.store).get(n).name for n in {one.session_id for one in stored}}
    return [
        Event(
            *(one.client, names[one.session_id], one.source, one.time, one.role, one.text),
            tool=one.tool,
            command=one.command,
            exit_code=one.exit_code,
            files=one.files,
            branch=one.branch,
        )
        for one in stored
    ]


def accepting(key: Sequence[Entry]) -> Reviewer:
    """Accepts the main view's cards that match the key, and leaves the others where they are."""

    def review(mind: Mind, _: int) -> None:
        for card in mind.beliefs.find("is:candidate is:belief", None, everywhere=True):
            if any(entry.matches(card.text) for entry in key):
                mind.beliefs.verdicts.accept(card.id, HUMAN, anyway="It is in the key.")

    return review


def live(
    events: Sequence[Event], box: Sandbox, review: Reviewer, embedder: Embedder | None
) -> Diary:
    """Default settings, and the whole history as one project. The store stays in `box.home`."""
    diary = Diary()
    last = {event.session: event for event in events}
    with (
        time_machine.travel(events[0].time, tick=False) as clock,
        Mind.open(box.home, project=box.repo, embedder=embedder, environ=box.environment) as mind,
    ):
        started: set[str] = set()
        for day, own in groupby(events, lambda event: day_of(event.time)):
            unrecorded: list[Event] = []
            for event in own:
                if event.session not in started or (event.is_from_person and not event.is_aside):
                    clock.move_to(event.time)
                    _record(mind, unrecorded, last)
                    if event.session not in started:
                        diary.deliveries.append(_ask(mind, box, event, None))
                    if event.is_from_person and not event.is_aside:
                        diary.deliveries.append(_ask(mind, box, event, event))
                    started.add(event.session)
                unrecorded.append(event)
            clock.move_to(max((day + 1) * DAY - 1, unrecorded[-1].time))
            _record(mind, unrecorded, last)
            finish(mind)
            review(mind, day)
            finish(mind)
            items = mind.beliefs.find("is:live", None, everywhere=True)
            accepted = mind.beliefs.find("is:accepted", None, everywhere=True)
            diary.evenings.append(Evening(day, accepted, [i for i in items if i not in accepted]))
    return diary


def _record(mind: Mind, events: list[Event], last: dict[str, Event]) -> None:
    """Empties the list."""
    mind.capture.record(replace(event, cwd=mind.folder) for event in events)
    for event in events:
        if event is last[event.session]:
            mind.capture.close_session(event.client, event.session)
    events.clear()


def _ask(mind: Mind, box: Sandbox, at: Event, prompt: Event | None) -> Delivery:
    context = mind.recall.context(
        prompt.text if prompt else "",
        mind.own_project(),
        client=at.client,
        session=at.session,
        environment=ClientEnvironment(box.environment, mind.folder),
    )
    lines = (line for line in context.text.splitlines() if line.startswith("[b"))
    return Delivery(at.session, prompt, [line.partition("] ")[2] for line in lines])
