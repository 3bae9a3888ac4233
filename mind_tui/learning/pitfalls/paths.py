"""Paths that a client reached for and that were not there, and the ones that were."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice

from mind_tui.clients.missing_paths import missing_path
from mind_tui.domain.pitfalls import Incident, IncidentKind
from mind_tui.domain.work import TO_DO, Role, StoredEvent
from mind_tui.learning.pitfalls.incidents import (
    Disproof,
    Lesson,
    by_sessions,
    digest,
    listed,
    occurrence,
    sessions,
)
from mind_tui.shell import commands
from mind_tui.shell.commands import Purpose
from mind_tui.shell.programs import operands
from mind_tui.shell.reads import PATH, not_found

_SOON = 8
"""How many paths later the right one may come."""
_ALIKE = 0.75
_PATH = re.compile(PATH)


@dataclass(frozen=True, slots=True)
class _Use:
    event: StoredEvent
    path: str
    """From the top of the project."""
    there: bool

    @property
    def is_file(self) -> bool:
        name = posixpath.basename(self.path)
        return "." in name or name.endswith("file") or bool(self.event.files)


def wrong_paths(events: Sequence[StoredEvent], root: str) -> Iterator[Incident | Disproof]:
    uses = list(_uses(events, _top(events, root)))
    there = {folder: use for use in uses if use.there for folder in _lineage(use.path)}
    for path, use in there.items():
        yield Disproof(digest("path", path), use.event, f"`{path}` exists")
    for at, miss in enumerate(uses):
        if miss.there:
            continue
        if folder := _stayed_in(miss, events):
            yield occurrence(IncidentKind.DIRECTORY, "", miss.event, miss.path, worked=folder)
        elif miss.path not in there:
            later = (use for use in uses[at:] if use.there and use.is_file)
            yield from _corrections(miss, [use.path for use in islice(later, _SOON)], there)


def file_lesson(incidents: Sequence[Incident]) -> Lesson | None:
    right, wrong = incidents[0].worked, by_sessions(incidents, lambda incident: incident.tried)
    if sessions(incidents) < (2 if sessions(wrong[0]) > 1 and wrong[0][0].detail else 3):
        return None
    names, folder = [group[0].tried for group in wrong[:3]], posixpath.dirname(right)
    if folder and all(posixpath.dirname(name) == folder for name in names):
        absent = listed(map(posixpath.basename, names), "or")
        text = f"`{folder}/` has no {absent}: the file to read is `{posixpath.basename(right)}`."
    else:
        text = f"There is no {listed(names[:2], 'or')}: the file is `{right}`."
    return Lesson(text, tuple(incidents))


def folder_lesson(incidents: Sequence[Incident]) -> Lesson | None:
    places = by_sessions(incidents, lambda incident: incident.worked)
    if not places or sessions(places[0]) < 2:
        return None
    wrong, right = incidents[0].tried, places[0][0].worked
    where = f"directly in `{right}/`" if wrong.startswith(f"{right}/") else f"in `{right}/`"
    return Lesson(
        f"`{wrong}/` does not exist. The files looked for there are {where}.", (*incidents,)
    )


def directory_lesson(incidents: Sequence[Incident]) -> Lesson | None:
    text = (
        "The shell stays in a subfolder after `cd`, so later paths from the repository root are "
        "not found. Stay at the root and pass paths, or `cd` by absolute path."
    )
    return Lesson(text, tuple(incidents)) if sessions(incidents) >= 3 else None


def _corrections(miss: _Use, later: Sequence[str], there: dict[str, _Use]) -> Iterator[Incident]:
    folder, name = posixpath.split(miss.path)
    right = ""
    if miss.is_file:
        beside = [path for path in later if posixpath.dirname(path) == folder]
        namesakes = [path for path in later if posixpath.basename(path) == name]
        alike = namesakes or [path for path in beside if _are_alike(name, posixpath.basename(path))]
        # The next file of the folder is a fair guess, if several sessions agree on it.
        same_type = [path for path in beside if folder and _suffix(path) == _suffix(name)]
        if right := next(iter(alike or same_type), ""):
            found = {"worked": right, "detail": "alike" if alike else ""}
            premise = digest("path", miss.path)
            yield occurrence(
                IncidentKind.FILE, right, miss.event, miss.path, premise=premise, **found
            )
    else:
        folder = miss.path
    if folder and folder not in there:
        parent, leaf = posixpath.split(folder)
        folders = [posixpath.dirname(path) for path in later]
        above = [up for one in folders for up in _lineage(one)]
        moved = [up for up in above if _are_alike(leaf, posixpath.basename(up))]
        near = [one for one in folders if parent and parent in _lineage(one)]
        place = posixpath.dirname(right) or min(moved or near, key=len, default="")
        premise = digest("path", folder)
        yield occurrence(
            IncidentKind.FOLDER, folder, miss.event, folder, worked=place, premise=premise
        )


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1]


def _are_alike(name: str, other: str) -> bool:
    stem, other_stem = posixpath.splitext(name)[0], posixpath.splitext(other)[0]
    return SequenceMatcher(None, stem, other_stem).ratio() >= _ALIKE


def _lineage(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:length]) for length in range(len(parts), 0, -1)]


def _stayed_in(miss: _Use, events: Sequence[StoredEvent]) -> str:
    """The folder in which the shell was, if that is why a path from the top was not found."""
    if not miss.event.command or f"/{miss.path}" in miss.event.command.replace("./", ""):
        return ""
    at = events.index(miss.event)
    entered = [s.folder for e in events[:at] for s in commands.steps(e.command or "")[-1:]]
    places = [next(filter(None, reversed(entered)), "")]
    places += [event.text for event in events[at : at + _SOON] if event.command == "pwd"]
    inside = (up for up in _lineage(miss.path) for at in places if f"/{at}".endswith(f"/{up}"))
    return next(inside, "")


def _top(events: Sequence[StoredEvent], root: str) -> str:
    """Another clone or worktree shows its top in a file that was read and then edited."""
    edited = {path for event in events for path in event.files if "/" in path[1:]}
    read = (event.text for event in events if _is_look(event) and event.text.startswith("/"))
    tops = (text.removesuffix(f"/{p}") for text in read for p in edited if text.endswith(f"/{p}"))
    return next(tops, root)


def _is_look(event: StoredEvent) -> bool:
    is_call = event.role is Role.TOOL and event.tool != TO_DO
    return is_call and not event.command and "\n" not in event.text


def _uses(events: Sequence[StoredEvent], root: str) -> Iterator[_Use]:
    for event in events:
        for given, there in _paths_of(event, root):
            path = posixpath.normpath(given.removeprefix(f"{root}/"))
            if _PATH.fullmatch(path) and not path.startswith(("/", "..")):
                yield _Use(event, path, there)


def _paths_of(event: StoredEvent, root: str) -> Iterator[tuple[str, bool]]:
    if event.files:
        yield from ((path, True) for path in event.files)
    elif event.command:
        yield from _named_by_command(event)
    elif _is_look(event):
        if missed := missing_path(event.text):
            yield missed, False
        elif (start := event.text.find(f"{root}/")) >= 0:
            yield event.text[start:], True
        elif "/" in (last := event.text.rpartition(" ")[2]) or last == event.text:
            yield last, True


def _named_by_command(event: StoredEvent) -> Iterator[tuple[str, bool]]:
    complaints = not_found(event.text)
    if not complaints and (
        event.exit_code or not event.text or "/dev/null" in (event.command or "")
    ):
        return
    for step in commands.steps(event.command or ""):
        enters = step.program == "cd"
        if not enters and step.purpose in (Purpose.SHELL, Purpose.EDIT):
            continue
        for word in operands(step.core):
            name = word.removeprefix("./").rstrip("/")
            if not (_PATH.fullmatch(name) and (enters or "/" in word or "." in name)):
                continue
            absent = name in complaints
            if absent or not complaints:
                yield posixpath.join(step.folder, name), not absent
