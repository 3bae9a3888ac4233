"""A client's own to-do list, written alike for every client, and read back.

An event holds the whole list, under a heading, or a change to numbered items of it. Only open items
keep their words.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mind_tui.clients.events import Origin
from mind_tui.clients.fields import Record, mappings, string
from mind_tui.domain.work import TO_DO, Event

MOST_ITEMS = 12
LONGEST_ITEM = 200

_HEADING = "To-do list"
_CLOSED = ("completed", "cancelled", "canceled", "deleted")
_WORDS = ("content", "step", "description", "subject")
_ITEM = re.compile(r"^\[([ x])\](?: #([\w.-]+):)? ?(.*)$", re.M)


class ToDo(NamedTuple):
    episode: int
    """The one in which it was worded."""
    words: str


def listed(origin: Origin, call: str, items: object, *, merge: bool = False) -> Event | None:
    if not isinstance(items, list):
        return None
    given = mappings(items)
    if merge:
        return origin.used(call, TO_DO, "\n".join(map(_line, given[: 2 * MOST_ITEMS])))
    left = [item for item in given if item.get("status") not in _CLOSED]
    heading = f"{_HEADING}: {len(given) - len(left)} of {len(given)} done"
    return origin.used(call, TO_DO, "\n".join([heading, *map(_line, left[:MOST_ITEMS])]))


def changed(origin: Origin, call: str, name: object, subject: str, status: str) -> Event | None:
    """One item is added, reworded or given another status."""
    item = {"id": name, "subject": subject, "status": status}
    return listed(origin, call, [item], merge=True) if name and (subject or status) else None


def still_open(events: Iterable[tuple[int, str]]) -> Sequence[ToDo]:
    """From one session's events in order, each an episode's number and a text."""
    items: dict[object, ToDo] = {}
    closed: set[object] = set()
    for episode, text in events:
        if text.startswith(_HEADING):
            items, closed = {}, set()
        for mark, name, words in _ITEM.findall(text):
            key = name or words
            (closed.add if mark == "x" else closed.discard)(key)
            if words:
                items[key] = ToDo(episode, words)
    return [item for key, item in items.items() if key not in closed]


def _line(item: Record) -> str:
    name = item.get("id")
    name = re.sub(r"[^\w.-]", "-", str(name))[:60] if isinstance(name, str | int) else ""
    number = f" #{name}:" if name else ""
    if item.get("status") in _CLOSED:
        return f"[x]{number}"
    words = next(filter(None, (string(item.get(key)) for key in _WORDS)), "")
    return f"[ ]{number} {_bounded(words)}".rstrip()


def _bounded(words: str) -> str:
    """Secrets go first: one that is cut in two is no longer recognised."""
    if len(words) > LONGEST_ITEM:
        from mind_tui.redaction import redact

        words = redact(words[: 20 * LONGEST_ITEM])[:LONGEST_ITEM]
    return " ".join(words.split())
