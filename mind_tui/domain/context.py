"""What recall hands out: search hits, context, and the trace that explains a context."""

from dataclasses import dataclass
from enum import StrEnum

from mind_tui.domain.fates import AFTER_TOOL as AFTER_TOOL
from mind_tui.domain.fates import GUARDING as GUARDING
from mind_tui.domain.fates import UNPROMPTED as UNPROMPTED
from mind_tui.domain.fates import Fate as Fate
from mind_tui.domain.ids import Prefix

WRAPPER = "mind-context"
PREFACE = "Notes from Mind, the user's memory. Each is labelled with its id and standing.\n"
"""The tag around every context. Capture uses it to know Mind's own words when they come back."""


class MemoryType(StrEnum):
    BELIEF = "belief"
    SKILL = "skill"
    EPISODE = "episode"
    EVENT = "event"


@dataclass(frozen=True, slots=True)
class Hit:
    """One search result."""

    id: str
    type: MemoryType
    text: str
    source: str | None
    """For an event, the id that it had in its transcript or event log."""
    standing: str
    """How far to trust it: `accepted directive`, `rejected hypothesis`, `said by the agent`."""
    score: float
    """Comparable within one search only."""
    time: float
    project_id: int | None
    session: str | None = None
    """For an episode or event, the client's id for its session."""
    branch: str | None = None
    """An event's is that of its episode."""
    episode: str | None = None
    """The id of the episode that it is, or is part of."""
    role: str | None = None
    """For an event: `human`, `agent` or `tool`."""
    is_past: bool = False
    """Rejected, superseded, retired or expired."""

    @property
    def is_believed(self) -> bool:
        return self.standing.startswith(("accepted", "active"))


@dataclass(frozen=True, slots=True)
class Part:
    """One named share of a score."""

    name: str
    points: float


@dataclass(frozen=True, slots=True)
class Decision:
    """Why one memory went into a context, or stayed out."""

    id: str
    fate: Fate
    reason: str
    """A plain sentence."""
    line: str = ""
    """Exactly what was sent; for a memory that stayed out, the start of its text."""
    size: int = 0
    """The bytes that it took, or would have taken."""
    revision: int = 0
    parts: tuple[Part, ...] = ()

    @property
    def included(self) -> bool:
        return self.fate is Fate.SENT

    @property
    def words(self) -> str:
        """Its text without the label that a sent line starts with."""
        return (self.line.partition("] ")[2] if self.included else "") or self.line

    @property
    def score(self) -> float | None:
        return sum(part.points for part in self.parts) if self.parts else None


@dataclass(frozen=True, slots=True)
class Request:
    """The head of a trace."""

    number: int
    """0 for a request that was not saved."""
    time: float
    project_id: int | None
    client: str
    session: str | None
    action: str
    """Empty when only the standing rules were asked for."""
    budget: int
    used: int
    sent: int
    overflow: int
    """How many standing rules did not fit."""
    mode: str
    """For a prompt, how it was searched: `hybrid`, or `text` and the reason."""

    @property
    def is_for_prompt(self) -> bool:
        """Or for a session's start or a question: anything but a tool call or a finish."""
        return self.mode not in UNPROMPTED

    @property
    def occasion(self) -> str:
        """What set it off, if no prompt did."""
        return {AFTER_TOOL: "after a tool call", GUARDING: "by a guard"}.get(self.mode, "")

    @property
    def id(self) -> str:
        return Prefix.REQUEST.of(self.number)


@dataclass(frozen=True, slots=True)
class Trace:
    request: Request
    text: str
    decisions: tuple[Decision, ...]
    """What went in, in order; then what stayed out."""


@dataclass(frozen=True, slots=True)
class Context:
    """What a client is given for one action."""

    request: str | None
    """The id of its trace; None when none was kept."""
    text: str
    """Empty when nothing bears on the action and there are no standing rules."""
    notice: str | None
    """For the person, not the model: standing rules did not fit."""
    mode: str
    trace: Trace


@dataclass(frozen=True, slots=True)
class Delivery:
    """One time that a memory was sent."""

    id: str
    revision: int
    request: Request
