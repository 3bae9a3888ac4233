"""Names an event that came without an id, in the same way for a hook and for a transcript.

The name is a digest of what was said or done, then how often the session has seen that.
"""

import os
from hashlib import blake2b

from mind_tui.domain.work import INTERJECTION, Event
from mind_tui.store.events import Events, Sighting

_MOST_COUNTED = 200_000
_CLOCK_SLACK = 2.0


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


def live_source(events: Events, session: int, event: Event) -> str | Sighting:
    """The name of a new event, or the stored event of which this is a second sighting."""
    name = _digest(event)
    highest, earlier = events.namesakes(session, name)
    for other in earlier:
        if event.tool == INTERJECTION and other.time > event.time - _CLOCK_SLACK:
            return other  # a hook reports it when the model gets it, not when it was typed
        if event.turn and other.turn:
            if event.turn == other.turn and not _differ(event, other):
                return other
        elif other.time == event.time:
            return other
    for latest in earlier[:1]:
        told_apart = (event.turn and latest.turn) or _differ(event, latest)
        if not (told_apart or events.is_followed(session, latest, event.time)):
            return latest
    return f"{name}-{highest + 1}"


def latest_namesake(events: Events, session: int, event: Event) -> Sighting | None:
    return next(iter(events.namesakes(session, _digest(event))[1]), None)


def _differ(event: Event, other: Sighting) -> bool:
    return None not in (event.exit_code, other.exit_code) and event.exit_code != other.exit_code


def _digest(event: Event) -> str:
    """Of redacted text only, and of nothing that one route knows and the other does not."""
    names = " ".join(os.path.basename(path) for path in event.files)
    content = " ".join((event.role, *(event.command or names or event.text).split()))
    return blake2b(content.encode(), digest_size=8).hexdigest()
