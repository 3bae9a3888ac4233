"""What a belief names in its repository, and what was found on looking there."""

import time
from dataclasses import dataclass
from enum import StrEnum

UNCOUNTED = "/"
"""The place of a name that was found by a search cut short. No file has this path."""


class NameKind(StrEnum):
    IDENTIFIER = "identifier"
    PATH = "path"
    BRANCH = "branch"
    TASK = "task"
    """Written as it is run: `make test`."""


class Presence(StrEnum):
    FOUND = "found"
    ELSEWHERE = "elsewhere"
    """Not in this working tree, but on another live branch."""
    GONE = "gone"
    NEVER = "never"
    """A library's, a concept, or something yet to be built."""
    UNKNOWN = "unknown"


_ABSENT = {
    NameKind.IDENTIFIER: "in no file",
    NameKind.PATH: "no such path",
    NameKind.BRANCH: "no such branch",
    NameKind.TASK: "defined in no file",
}


@dataclass(frozen=True, slots=True, order=True)
class Name:
    sort: NameKind
    text: str


@dataclass(frozen=True, slots=True)
class NameMention:
    name: Name
    needed: bool
    """False when the belief forbids or replaces it, and so holds without it."""
    sure: bool
    """False for what may be a mere word, such as `Node.js`: only finding it can tell."""


@dataclass(frozen=True, slots=True)
class NameFinding:
    presence: Presence
    files: int = 0
    place: str = ""
    """The file if there is only one, the other branch, or why the answer is unknown."""
    document: str = ""
    """A document that still speaks of what is not in the code."""
    commit: str = ""
    """The last that held it."""
    seen_at: float | None = None
    """The time of that commit, or else of Mind's last sight of it."""


@dataclass(frozen=True, slots=True)
class Lookup:
    mention: NameMention
    finding: NameFinding

    @property
    def has_left(self) -> bool:
        return self.mention.needed and self.finding.presence is Presence.GONE

    @property
    def is_worth_showing(self) -> bool:
        return self.mention.sure or self.finding.presence not in (Presence.NEVER, Presence.UNKNOWN)

    def __str__(self) -> str:
        return f"`{self.mention.name.text}`: {self.answer}"

    @property
    def answer(self) -> str:
        found, sort = self.finding, self.mention.name.sort
        absent = _ABSENT[sort] + (f" but {found.document}" if found.document else "")
        match found.presence:
            case Presence.FOUND:
                return self._whereabouts()
            case Presence.ELSEWHERE:
                return f"not on this branch, but on {found.place}"
            case Presence.NEVER:
                return f"{absent}; no sign that it ever was"
            case Presence.UNKNOWN:
                return found.place
        day = time.strftime("%Y-%m-%d", time.localtime(found.seen_at)) if found.seen_at else ""
        if found.commit:
            absent += f"; last seen in commit {found.commit[:7]} ({day})"
        else:
            absent += f"; last seen on {day}" if day else "; it was there before"
        return absent if self.mention.needed else f"{absent}; the belief holds without it"

    def _whereabouts(self) -> str:
        found, name = self.finding, self.mention.name
        if found.place == UNCOUNTED:
            return f"in {found.files:,} or more files"
        if name.sort is NameKind.BRANCH or (name.sort is NameKind.PATH and not found.files):
            return "a branch"
        if name.sort is NameKind.PATH:
            if found.files > 1:
                return f"in {found.files:,} places"
            return "exists" if found.place == name.text else f"at {found.place}"
        if name.sort is NameKind.TASK and found.place:
            return f"defined in {found.place}"
        return f"in 1 file, {found.place}" if found.place else f"in {found.files:,} files"
