"""The one way into the store for events, from hooks and from files."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, tee, zip_longest
from typing import TYPE_CHECKING

from mind_tui.capture.authorship import correct, disown, former_readings
from mind_tui.capture.automated_sessions import AutomatedSessions
from mind_tui.capture.episodes import catch_up
from mind_tui.capture.event_ids import Occurrences, latest_repeat, live_source
from mind_tui.capture.excerpts import clean, identifier, kept_branch
from mind_tui.capture.pauses import Pauses
from mind_tui.capture.placement import Placement, with_relative_files
from mind_tui.config import Config
from mind_tui.domain.work import INTERJECTION, REQUEST, Event, Project, Role
from mind_tui.repository import head_commit
from mind_tui.store.database import Store
from mind_tui.store.events import Events
from mind_tui.store.ingestion import EpisodeIngestion, EventIngestion, KnownEvent, Position
from mind_tui.store.models.meta import MetaKey
from mind_tui.store.sessions import Sessions, StoredSession
from mind_tui.store.write_lock import WriteThrottle

if TYPE_CHECKING:
    from mind_tui.capture.event_ids import EarlierIds

BATCH = 500
"""Events in one transaction: few enough that a waiting hook hardly notices."""

_BATCH_CHARACTERS = 1_000_000
_ROUGH_TIME = 1800.0  # Cursor stamps a whole turn with the minute at which it began


@dataclass(slots=True)
class Recorded:
    new: int = 0
    withheld: Counter[str] = field(default_factory=Counter)
    """Events for which capture is off, counted by what pauses them."""


class Recorder:
    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._config = config
        self._events, self._episodes = EventIngestion(store), EpisodeIngestion(store)
        self._sessions = Sessions(store)

    def record(self, events: Iterable[Event]) -> int:
        """Store events as they happen, bring their episodes up to date, and count the new."""
        result, pauses = Recorded(), Pauses(self._store, self._config)
        admitted = (event for event in events if not pauses.holding(event))
        for batch in _batches(filter(None, map(clean, admitted))):
            with self._store.writing():
                placement = Placement(self._store, None, None)
                for session in self._write(
                    map(_with_commit, batch), placement, self._config, result
                ):
                    while catch_up(self._store, session, closing=False):
                        pass
        return result.new

    def replay(
        self,
        events: Iterable[Event],
        *,
        project: Project | None,
        fallback: str,
        found_in: str | None = None,
    ) -> Recorded:
        """Store a whole file's events: in `project`, else their own, else that of `fallback`.

        A pause on `found_in`, the file's folder, holds for the events that name no folder.
        """
        from mind_tui.capture.forks import Forks

        config, result, forks = self._config.on_request(), Recorded(), Forks(self._store)
        pauses = Pauses(self._store, config, project, (fallback, found_in or fallback))
        try:
            for batch in _batches(self._unseen(map(forks.placed, events), pauses, result)):
                with self._store.writing():
                    self._write(batch, Placement(self._store, project, fallback), config, result)
            forks.remember()
        finally:
            throttle = WriteThrottle()
            while self.work():
                throttle.pause_if_due()
        return result

    def close_session(self, client: str, session: str, *, ended: bool = False) -> None:
        if ended and self._store.meta(MetaKey.LIVE_TRIAL_OPEN):
            from mind_tui.store.live_trials import LiveTrialRows

            LiveTrialRows(self._store).end_session(identifier(client), identifier(session))
        if found := self._sessions.find(identifier(client), identifier(session)):
            with self._store.writing():
                self._episodes.close_all(found.id)

    def pending(self) -> int:
        """Sessions whose episodes an interrupted import did not get to."""
        return len(self._sessions.due(BATCH))

    def work(self) -> int:
        """Build some of the episodes that are due. Returns 0 when none are."""
        due = self._sessions.due(10)
        if due:
            with self._store.writing():
                for session in due:
                    if catch_up(self._store, session, closing=True):
                        break
        return len(due)

    def _unseen(self, events: Iterable[Event], pauses: Pauses, result: Recorded) -> Iterator[Event]:
        """Cleaned and named. What is already stored is dropped first, as cleaning costs more."""
        from mind_tui.capture.event_ids import EarlierIds

        occurrences, sessions = Occurrences(), dict[object, EarlierIds | None]()
        name, session, floor, after_buried = None, None, 0.0, False
        for event, following in _with_next(events):
            pause = pauses.holding(event)
            if name != (event.client, event.session):
                name, floor, after_buried = (event.client, event.session), 0.0, False
                session = self._sessions.find(*map(identifier, name))
            cleaned = None
            if not event.source:
                if name not in sessions:
                    sessions[name] = session and EarlierIds(self._store, session.id, occurrences)
                cleaned = self._named(event, following, session, sessions[name], occurrences)
                if cleaned is None:
                    continue
            source = cleaned.source if cleaned else identifier(event.source)
            known = self._events.known(session.id, source) if session else None
            if known:
                after_buried = False
            elif session and self._events.has_tombstone(session.id, source):
                after_buried = True
                continue
            elif after_buried and (event.is_aside or (cleaned and cleaned.role is Role.AGENT)):
                continue  # it was missed then, in a task that has since been forgotten
            elif event.is_from_person:
                after_buried = False
            if known and event.time < known.time and not _redates(event, known):
                floor = known.time  # what hooks missed keeps its place among what they saw
            tests = (_completes, _redates, _corrects, _names_branch)
            if known and not any(test(cleaned or event, known) for test in tests):
                continue
            if (cleaned := cleaned or clean(event)) and pause:
                result.withheld[pause] += 1
            elif cleaned:
                yield cleaned if known or cleaned.time >= floor else replace(cleaned, time=floor)

    def _named(
        self,
        event: Event,
        following: Event | None,
        session: StoredSession | None,
        names: "EarlierIds | None",
        counts: Occurrences,
    ) -> Event | None:
        """Cleaned. It keeps the name, and has as `former` the text, of any earlier reading."""

        def is_stored(reading: Event) -> bool:
            assert session is not None
            place = session.id, counts.upcoming(reading)
            return bool(self._events.known(*place)) or self._events.has_tombstone(*place)

        cleaned = clean(event)
        for reading in former_readings(event) if session else ():
            now = cleaned or clean(replace(event, role=Role.TOOL, tool=REQUEST))
            if now is None or (reading.text == now.text and reading.role is now.role):
                continue
            # With less than is kept today, it may just as well be another prompt.
            is_part = not event.former and len(reading.text) < len(now.text)
            if is_stored(reading) and not (is_part and is_stored(now)):
                text = cleaned.text if cleaned else ""
                return replace(now, source=counts.source(reading), former=reading.text, text=text)
        if cleaned is None:
            return None
        source = names.source(event, cleaned, following) if names else counts.source(cleaned)
        return replace(cleaned, source=source, former="")

    def _write(
        self, events: Iterable[Event], placement: Placement, config: Config, result: Recorded
    ) -> list[int]:
        """Inside a transaction. Returns the sessions that changed."""
        sessions: dict[tuple[str, str], StoredSession | None] = {}
        paused: dict[int, str | None] = {}
        earliest: dict[int, Position] = {}
        programs = AutomatedSessions(self._store)
        for event in events:
            key = (event.client, event.session)
            session = sessions.get(key) or self._sessions.find(*key)
            if programs.wrote(event, session):
                continue
            if (project := placement.project(event, session)) is None:
                continue
            if project.id not in paused:  # it may be the session's, and not that of the folder
                paused[project.id] = config.for_project(project).paused_by("capture")
            if pause := paused[project.id]:
                result.withheld[pause] += 1
                continue
            session = sessions[key] = session or self._sessions.add(*key, project.id)
            if position := self._write_one(session.id, project, event, result):
                earliest[session.id] = min(position, earliest.get(session.id, position))
        for session in programs.mistaken:
            if position := disown(self._store, session.id):
                earliest[session.id] = min(position, earliest.get(session.id, position))
        for number, position in earliest.items():
            self._episodes.set_due(
                number, min(position, self._episodes.due_from(number) or position)
            )
        return list(earliest)

    def _write_one(
        self, session: int, project: Project, event: Event, result: Recorded
    ) -> Position | None:
        is_command = event.former and not (event.source or event.is_aside)
        if is_command and (
            mistaken := latest_repeat(self._events, session, next(former_readings(event)))
        ):  # a hook took the command's expansion for the prompt
            return correct(self._store, mistaken.number, event)
        found = event.source or live_source(self._events, session, event)
        if isinstance(found, str):
            found = self._events.known(session, found) or found
        if isinstance(found, KnownEvent):
            return self._amend(found, event)
        if self._events.has_tombstone(session, found):
            return None
        result.new += 1
        stored = with_relative_files(event, project)
        return Position(event.time, self._events.add(session, project.id, found, stored))

    def _amend(self, known: KnownEvent, event: Event) -> Position | None:
        events, position = Events(self._store), None
        if _corrects(event, known):
            position = correct(self._store, known.number, event)
        if event.exit_code is not None and _completes(event, known):
            events.complete(known.number, event.exit_code, event.text)
            position = Position(known.time, known.number)
        if _redates(event, known):
            events.redate(known.number, event.time)
            position = Position(event.time, known.number)
        if event.branch and known.branch is None:
            events.set_branch(known.number, event.branch)
        return position


def _redates(event: Event, known: KnownEvent) -> bool:
    """A transcript knows better than a hook whose clock was wrong or which saw a later repeat."""
    return known.time - event.time > (0 if event.tool == INTERJECTION else _ROUGH_TIME)


def _corrects(event: Event, known: KnownEvent) -> bool:
    return bool(event.former) or (event.is_aside and event.tool != known.tool)


def _completes(event: Event, known: KnownEvent) -> bool:
    return known.exit_code is None and event.exit_code is not None


def _names_branch(event: Event, known: KnownEvent) -> bool:
    return known.branch is None and kept_branch(event.branch) is not None


def _with_commit(event: Event) -> Event:
    """A task starts from whatever is checked out when the person asks for it."""
    if event.role is Role.HUMAN and event.cwd and not event.commit:
        return replace(event, commit=head_commit(event.cwd))
    return event


def _with_next(events: Iterable[Event]) -> Iterator[tuple[Event, Event | None]]:
    current, ahead = tee(events)
    return zip_longest(current, islice(ahead, 1, None))


def _batches(events: Iterable[Event]) -> Iterator[list[Event]]:
    batch: list[Event] = []
    size = 0
    for event in events:
        batch.append(event)
        size += len(event.text) + sum(map(len, event.files))
        if len(batch) >= BATCH or size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
