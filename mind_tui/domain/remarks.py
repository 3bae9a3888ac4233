"""One clause of what a person typed, and where it stands in their work."""

from dataclasses import dataclass
from enum import StrEnum


class Mood(StrEnum):
    ORDER = "order"
    """Such as "Can you add a test?" or "Don't mock the database"."""
    NORM = "norm"
    """Such as "Each test needs its own folder" or "I want to avoid mocks"."""
    QUESTION = "question"
    REPORT = "report"


class Follows(StrEnum):
    """What the client had done since the person's message before."""

    NOTHING = "nothing"
    """The remark opens its session."""
    REPLY = "reply"
    EDITS = "edits"


@dataclass(frozen=True, slots=True)
class Remark:
    start: int
    end: int
    wording: str
    """A request as a plain order: "add a test", for "ok, can we also add a test?"."""
    mood: Mood


@dataclass(frozen=True, slots=True)
class StoredRemark:
    """A remark in its place."""

    remark: Remark
    event: int
    session: int
    project: int
    time: float
    follows: Follows
    complains: bool
    """It says that something fails."""
    practice: float
    """The chance that it is about how work is done."""
    vector: bytes | None = None
    """One signed byte a dimension. None: not made yet. Empty: never to be made."""
