"""What the B-brain and C-brain noticed, and what the committee advised."""

from dataclasses import dataclass
from enum import StrEnum

from mind_tui.domain.ids import Prefix
from mind_tui.domain.society import TuningChange


class Concern(StrEnum):
    MONOPOLY = "monopoly"
    CROWDING = "crowding"
    FLOOD = "flood"
    """No longer raised, but older stores hold it."""
    BULK = "bulk"
    HEARSAY = "hearsay"
    BACKLOG = "backlog"
    FOLLOW_UP = "follow-up"
    MUTING = "muting"

    @property
    def brain(self) -> str:
        return "C" if self in (Concern.FOLLOW_UP, Concern.MUTING) else "B"


class Answer(StrEnum):
    OPEN = "open"
    APPLIED = "applied"
    DISMISSED = "dismissed"


@dataclass(frozen=True, slots=True)
class SelfReport:
    """A client's own word, and whether it was then contradicted or rejected."""

    id: str
    client: str
    failed: bool


@dataclass(frozen=True, slots=True)
class Finding:
    concern: Concern
    subject: str
    text: str
    cites: tuple[str, ...]
    """The ids of the rows behind it."""
    proposal: TuningChange | None = None

    @property
    def key(self) -> tuple[Concern, str]:
        """What makes two findings the same one."""
        return self.concern, self.subject


@dataclass(frozen=True, slots=True)
class Reflection:
    number: int
    project_id: int | None
    finding: Finding
    raised_at: float
    answer: Answer
    answered_at: float | None
    passed_at: float | None
    """When the B-brain saw that it no longer held."""
    replaced: float | None
    """The value that applying its proposal replaced."""

    @property
    def id(self) -> str:
        return Prefix.REFLECTION.of(self.number)

    @property
    def awaits(self) -> bool:
        return self.answer is Answer.OPEN and self.passed_at is None

    @property
    def state(self) -> str:
        if self.answer is not Answer.OPEN:
            return self.answer.value
        if self.passed_at is not None:
            return "passed"
        return "awaiting you" if self.finding.proposal else "noted"


class Advice(StrEnum):
    ACCEPT = "accept"
    WAIT = "wait"
    REJECT = "reject"


@dataclass(frozen=True, slots=True)
class Voice:
    member: str
    question: str
    vote: Advice
    reason: str


@dataclass(frozen=True, slots=True)
class Debate:
    motion: str
    voices: tuple[Voice, ...]
    advice: Advice
    line: str
    """The advice with its tally and its chief reason, for the card."""
