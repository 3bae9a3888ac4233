"""Ids for events that came without one, the same from a hook and from a transcript.

The name is a digest of what was said or done, then how often the session has seen that.
"""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import blake2b
from itertools import combinations

from mind_tui.capture.excerpts import TEXT_LIMITS, clean, identifier
from mind_tui.clients.authorship import own_words
from mind_tui.domain.work import INTERJECTION, Event, Role, StoredEvent
from mind_tui.redaction import MARK
from mind_tui.store.database import Store
from mind_tui.store.events import Events
from mind_tui.store.ingestion import EventIngestion, KnownEvent

_MOST_COUNTED = 200_000
_MOST_SECRETS = 4
_CLOCK_SLACK = 2.0
_TELLING = 10
"""Characters that must remain beside the marks, unless the time is the same."""
_AT = "at:"
_GAPS = re.compile(r"\[redacted\]|\[forgotten\]|\[…\]")


class Occurrences:
    """Counts repeats in a transcript that is read from its start."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}
        self._seen = 0

    def upcoming(self, event: Event) -> str:
        """What `source` would give, without counting the event."""
        name = _digest(event)
        return f"{name}-{self._counts.get(hash((event.session, name)), 0) + 1}"

    def source(self, event: Event) -> str:
        name = _digest(event)
        key = hash((event.session, name))
        self._seen += 1
        if key not in self._counts and len(self._counts) >= _MOST_COUNTED:
            return f"{name}-{self._seen}"  # as stable from one reading to the next, in no memory
        self._counts[key] = self._counts.get(key, 0) + 1
        return f"{name}-{self._counts[key]}"


def live_source(events: EventIngestion, session: int, event: Event) -> str | KnownEvent:
    """The name of a new event, or the stored event of which this is a second report."""
    name = _digest(event)
    repeats = events.repeats(session, name)
    for other in repeats.latest:
        if event.tool == INTERJECTION and other.time > event.time - _CLOCK_SLACK:
            return other  # a hook reports it when the model gets it, not when it was typed
        if event.turn and other.turn:
            if event.turn == other.turn and not _differ(event, other):
                return other
        elif other.time == event.time:
            return other
    for latest in repeats.latest[:1]:
        told_apart = (event.turn and latest.turn) or _differ(event, latest)
        if not (told_apart or events.is_followed(session, latest, event.time)):
            return latest
    return f"{name}-{repeats.highest + 1}"


def latest_repeat(events: EventIngestion, session: int, event: Event) -> KnownEvent | None:
    return next(iter(events.repeats(session, _digest(event)).latest), None)


def _differ(event: Event, other: KnownEvent) -> bool:
    return None not in (event.exit_code, other.exit_code) and event.exit_code != other.exit_code


def _digest(event: Event) -> str:
    """Of redacted text only, and of nothing that one route knows and the other does not."""
    names = " ".join(os.path.basename(path) for path in event.files)
    content = " ".join((event.role, *(event.command or names or event.text).split()))
    return blake2b(content.encode(), digest_size=8).hexdigest()


class EarlierIds:
    """For one session of a transcript that is read from its start."""

    def __init__(self, store: Store, session: int, counts: Occurrences) -> None:
        self._events, self._session, self._counts = EventIngestion(store), session, counts
        events = Events(store)
        self._marked = {event.source: event for event in events.containing(session, MARK)}
        self._buried_at = events.tombstones(session, _AT)
        self._has_gaps = events.has_gaps(session)

    def source(self, event: Event, cleaned: Event, following: Event | None) -> str:
        """Its name: an earlier one if it has any. `following` is the transcript's next event."""
        known = (one for one in _less_redacted(event, cleaned) if self._is_known(one))
        reading = next(known, cleaned)
        is_known, source = self._is_known(reading), self._counts.source(reading)
        if not is_known:
            earlier = self._buried_then(cleaned) or self._fitting(event, cleaned)
            source = earlier or self._buried_work(cleaned, following) or source
        self._marked.pop(source, None)
        return source

    def _is_known(self, reading: Event) -> bool:
        place = self._session, self._counts.upcoming(reading)
        return bool(self._events.known(*place)) or self._events.has_tombstone(*place)

    def _fitting(self, event: Event, cleaned: Event) -> str | None:
        """A stored event that reads the same, but for what was taken out of it."""
        whole = " ".join(_unredacted(event).split()) if self._marked else ""
        for stored in self._marked.values():
            pieces = [" ".join(one.split()) for one in _GAPS.split(stored.command or stored.text)]
            is_telling = sum(map(len, pieces)) >= _TELLING or _is_then(stored.time, cleaned)
            if stored.role is cleaned.role and is_telling and _fits(pieces, whole):
                return stored.source
        return None

    def _buried_then(self, cleaned: Event) -> str | None:
        for source in self._buried_at:
            moment = re.fullmatch(rf"{_AT}{cleaned.role}:(\d+\.\d+)", source)
            if moment and _is_then(float(moment[1]), cleaned):
                return source
        return None

    def _buried_work(self, cleaned: Event, following: Event | None) -> str | None:
        """For a prompt, the tombstone of the work that it began."""
        if not (self._has_gaps and cleaned.is_from_person and following):
            return None
        if following.is_from_person or not (work := clean(following)):
            return None
        readings = (*_less_redacted(following, work), work)
        names = [identifier(work.source)] if work.source else map(self._counts.upcoming, readings)
        return next(
            (name for name in names if self._events.has_tombstone(self._session, name)), None
        )


def bury_by_time(events: Events, forgotten: Iterable[StoredEvent]) -> None:
    """Without its text, the name of an event that rules have touched may be past inferring."""
    for event in forgotten:
        if MARK in (event.command or event.text):
            events.add_tombstone(event.session_id, f"{_AT}{event.role}:{event.time:.3f}")


def _less_redacted(event: Event, cleaned: Event) -> Iterator[Event]:
    """The event as rules would have left it that found none, or only some, of its secrets."""
    whole, kept = _unredacted(event), cleaned.command or cleaned.text
    if len(whole) > TEXT_LIMITS[Role.HUMAN] or whole.split() == kept.split():
        return
    from mind_tui.language.text_diff import differences, patched  # only an import comes here

    changes = differences(whole, kept)
    for size in range(len(changes) if len(changes) <= _MOST_SECRETS else 1):
        for found in combinations(changes, size):
            text = patched(whole, found)
            yield replace(cleaned, command=text) if cleaned.command else replace(cleaned, text=text)


def _unredacted(event: Event) -> str:
    text = own_words(event.text) if event.role is Role.HUMAN else event.text
    return (event.command or unicodedata.normalize("NFC", text)).encode(errors="replace").decode()


def _fits(pieces: list[str], whole: str) -> bool:
    at = 0
    for piece in pieces:
        if (at := whole.find(piece, at)) < 0:
            return False
        at += len(piece)
    return len(pieces) > 1 and whole.startswith(pieces[0]) and whole.endswith(pieces[-1])


def _is_then(time: float, event: Event) -> bool:
    return abs(time - event.time) <= _CLOCK_SLACK
