"""What the B-brain and C-brain noticed, and what the committee advised."""

from dataclasses import dataclass
from enum import StrEnum

from mind_tui.domain.guards import GuardCondition, GuardKind
from mind_tui.domain.ids import Prefix
from mind_tui.domain.review import Scope
from mind_tui.domain.society import TuningChange


class Concern(StrEnum):
    MONOPOLY = "monopoly"
    CROWDING = "crowding"
    FLOOD = "flood"
    BULK = "bulk"
    """This and `FLOOD` are not raised, but older stores hold them."""
    HEARSAY = "hearsay"
    BACKLOG = "backlog"
    LAPSING = "lapsing"
    UNUSED = "unused"
    OFF_TOPIC = "off-topic"
    TOO_EARLY = "too-early"
    FOLLOW_UP = "follow-up"
    MUTING = "muting"

    @property
    def brain(self) -> str:
        return "C" if self in (Concern.TOO_EARLY, Concern.FOLLOW_UP, Concern.MUTING) else "B"


class StepKind(StrEnum):
    REWORD = "reword"
    SCOPE = "scope"
    GUARD = "guard"
    RETIRE = "retire"
    MUTE = "mute"


@dataclass(frozen=True, slots=True)
class NextStep:
    """What the person could do about the belief or the episode that a finding is about."""

    kind: StepKind
    revision: int = 0
    """Of the belief, when this was proposed."""
    detail: str = ""
    """New words, if Mind has any; a path, or nothing for the reflection's project; a condition."""

    @classmethod
    def guarding(cls, revision: int, condition: GuardCondition) -> "NextStep":
        return cls(StepKind.GUARD, revision, f"{condition.kind} {condition.pattern}")

    def scope(self, project_id: int | None) -> Scope:
        return Scope(project_id, (self.detail,) if self.detail else ())

    @property
    def condition(self) -> GuardCondition:
        kind, _, pattern = self.detail.partition(" ")
        return GuardCondition(GuardKind(kind), pattern)


class Answer(StrEnum):
    OPEN = "open"
    APPLIED = "applied"
    DISMISSED = "dismissed"


@dataclass(frozen=True, slots=True)
class SelfReport:
    """A success that a client reported, and whether a program contradicted it."""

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
    step: NextStep | None = None
    """It has this or a proposal for the society, never both."""
    about: str = ""
    """The id of the belief or episode that its text names, and with which it is forgotten."""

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
    words: str = ""
    """Of what it is about, as they were when it was raised. Its stored text holds only the id."""

    @property
    def id(self) -> str:
        return Prefix.REFLECTION.of(self.number)

    @property
    def awaits(self) -> bool:
        return self.answer is Answer.OPEN and self.passed_at is None

    @property
    def needs_decision(self) -> bool:
        return self.awaits and bool(self.finding.proposal or self.finding.step)

    @property
    def state(self) -> str:
        if self.answer is not Answer.OPEN:
            return self.answer.value
        if self.passed_at is not None:
            return "passed"
        return "awaiting you" if self.needs_decision else "noted"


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
