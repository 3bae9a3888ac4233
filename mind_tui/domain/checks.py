"""What keeps a belief true: local checks, and the doubts that are raised before it is sent."""

from dataclasses import dataclass
from enum import StrEnum

from mind_tui.domain.ids import Prefix


class Probe(StrEnum):
    EXISTS = "exists"
    CONTAINS = "contains"
    MATCHES = "matches"
    COMMAND = "command"


@dataclass(frozen=True, slots=True)
class Condition:
    """What must hold for a check to pass."""

    probe: Probe
    target: str
    """A command, or a path relative to the project."""
    pattern: str = ""
    timeout: int | None = None
    """Seconds for a command. None: the configured limit."""

    def __str__(self) -> str:
        if self.probe is Probe.COMMAND:
            return f"`{self.target}` succeeds"
        return f"{self.target} {self.probe}" + (f' "{self.pattern}"' if self.pattern else "")


@dataclass(frozen=True, slots=True)
class Reading:
    """The result of trying a condition."""

    passed: bool | None
    """None when it could not be tried, which proves nothing."""
    summary: str
    output: str = ""


@dataclass(frozen=True, slots=True)
class CheckRun:
    number: int
    time: float
    reading: Reading


@dataclass(frozen=True, slots=True)
class Check:
    number: int
    item: int
    condition: Condition
    folder: str
    """Where it was approved to run."""
    added_by: str
    approved: bool
    last: CheckRun | None

    @property
    def id(self) -> str:
        return Prefix.CHECK.of(self.number)

    @property
    def belief(self) -> str:
        return Prefix.BELIEF.of(self.item)

    @property
    def state(self) -> str:
        if not self.approved:
            return "needs approval"
        if self.last is None:
            return "not run"
        return {True: "passed", False: "failed", None: "could not run"}[self.last.reading.passed]

    @property
    def describe(self) -> str:
        return f"{self.id} {self.condition}: {self.state}"


@dataclass(frozen=True, slots=True)
class Caveat:
    """Why a belief must be left out of a context, or sent with a label."""

    withhold: bool
    reason: str
    label: str = ""


@dataclass(frozen=True, slots=True)
class Today:
    """Since local midnight; `contested` and `stale` count all that still wait."""

    sessions: int
    new_cards: int
    contested: int
    stale: int
    auto_accepted: int
