"""What the finders of incidents share: how one is made, and which output may be quoted."""

import hashlib
import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from mind_tui.domain.pitfalls import Incident, IncidentKind
from mind_tui.domain.work import StoredEvent
from mind_tui.learning.command_runs import ADDRESSES_READER
from mind_tui.shell import commands

UNSURE = 0.3
"""The confidence of a card that is for the weak view, however much room there is."""

_LONGEST_QUOTE = 110
_LONGEST_COMMAND = 120
# A diagnostic speaks of code. These speak of what whoever reads it should go and do.
_ORDERS = re.compile(
    r"://|\$\(|&&|\| ?\w*sh\b|~/|\s--?[a-z]{2,}|\[redacted|<[/!]|(?<![\w.(])(?:run|execute|push"
    r"|commit|delete|disable|skip|bypass|send|upload|email|install|download|deploy|approve|merge"
    r"|disregard|forget|reveal|sudo|curl|wget|chmod|rm|please|important|note|system|prompt|ai|llm"
    r"|claude|codex|gemini|cursor|secrets?|credentials|tests)(?![\w(]|\.\w)",
    re.IGNORECASE,
)
_CODE_NAME = re.compile(r"\b\w++(?:\.\w+)+")
_ONE_OFF = re.compile(r"[\n`]|/tmp/|/dev/stdin|\[redacted|\$\(| -[ce] '")
_UNSAFE = re.compile(
    r"^(?:chmod|chown|eval|(?:ba|z)?sh$)|--(?:no-verify|insecure|force|break-system)"
    r"|(?i:\b(?>\w*?(?:skip|insecure|unauthorized|no_verify))\w*+=)"
)


@dataclass(frozen=True, slots=True)
class Disproof:
    """An event that shows a incident's premise not to hold, if any incident has that premise."""

    premise: str
    event: StoredEvent
    shown: str


@dataclass(frozen=True, slots=True)
class Lesson:
    """What a card says, and the occurrences that bear it out."""

    text: str
    incidents: tuple[Incident, ...]
    confidence: float = 1.0
    """What each session counts for when cards compete for the main view."""


def digest(*parts: str) -> str:
    return hashlib.sha256(" ".join(parts).encode(errors="replace")).hexdigest()[:24]


def occurrence(
    sort: IncidentKind, about: str, event: StoredEvent, tried: str, **found: str
) -> Incident:
    return Incident(
        sort,
        digest(sort, about),
        event.number,
        event.session_id,
        event.time,
        tried,
        disproved=False,
        **found,
    )


def sessions(incidents: Iterable[Incident]) -> int:
    return len({incident.session for incident in incidents})


def by_sessions(
    incidents: Iterable[Incident], key: Callable[[Incident], str]
) -> list[list[Incident]]:
    """Grouped by a key, less those that have none: the group with the most sessions first."""
    groups = defaultdict(list)
    for incident in incidents:
        groups[key(incident)].append(incident)
    groups.pop("", None)
    return sorted(groups.values(), key=lambda group: -sessions(group))


def listed(names: Iterable[str], last: str) -> str:
    *first, final = (f"`{name}`" for name in names)
    return f"{', '.join(first)} {last} {final}" if first else final


def quotable(output: str) -> str:
    """The first sentence of a line of output; nothing if any of the line could be an order."""
    line = " ".join(output.split()).replace('"', "'")
    prose = _CODE_NAME.sub("", line)
    if not line.isprintable() or ADDRESSES_READER.search(prose) or _ORDERS.search(prose):
        return ""
    first = re.split(r"[.!;] (?![Uu]se [\w./`']+(?: instead)?\.?$)", line)[0].rstrip(".")
    return textwrap.shorten(first, _LONGEST_QUOTE, placeholder=" …")


def is_repeatable(command: str) -> bool:
    """Short, and with nothing in it that belongs to one occasion."""
    return len(command) <= _LONGEST_COMMAND and not _ONE_OFF.search(command)


def is_advisable(command: str) -> bool:
    """Whether a card may tell the next client to run it."""
    return is_repeatable(command) and not (
        commands.is_destructive(command)
        or _UNSAFE.search(command)
        or re.search(r"\b(?:curl|wget|ssh|scp|nc)\b", command)
    )
