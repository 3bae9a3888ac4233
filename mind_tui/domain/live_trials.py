"""A trial on real sessions: its design, the sessions in it, and how each of them went."""

from dataclasses import dataclass

from mind_tui.domain.ids import Prefix
from mind_tui.domain.skills import Arm
from mind_tui.domain.work import Outcome

MEASURE = "work done and corrections"
"""Stored with each trial. Another way of scoring needs another name, which stops those that run."""
TURNS = 5
"""How many of a session's turns are scored, from the one that met the trigger."""
QUIET = 3600.0
"""Seconds of silence after which a session is taken to be over."""
EDITING, TESTING = "edit", "test"
"""In a session's work: any change to a file, and tests that judged it."""


@dataclass(frozen=True, slots=True)
class Design:
    """All that is fixed before the first session."""

    sessions: int = 20
    alpha: float = 0.05
    measure: str = MEASURE


@dataclass(frozen=True, slots=True)
class SessionOutcome:
    """Worth three points: its work ended on a pass, took no retry, and was not corrected."""

    programs: Outcome
    """What they showed of the work as it was left. Without work there is no pass."""
    any_failed: bool
    """It ended on a failure or, in a routine that edits nothing, a step failed on the way."""
    corrected: bool
    work: tuple[str, ...] = (EDITING,)
    """`EDITING`, `TESTING`, and a digest of each command that does more than look or check."""
    proof: int | None = None
    """The event in which a program passed or failed."""
    correction: int | None = None

    @property
    def least(self) -> int:
        """Its points if all that is unknown went badly: idleness avoids every fault."""
        return self.most if self.programs is Outcome.SUCCESS else 0

    @property
    def most(self) -> int:
        """Its points if all that is unknown went well."""
        return (self.programs is not Outcome.FAILURE) + (not self.any_failed) + (not self.corrected)


@dataclass(frozen=True, slots=True)
class Enrolment:
    number: int
    trial: int
    client: str
    session: str
    time: float
    arm: Arm
    ticket: str
    """With this, a session that was offered the skill can fetch its steps and files."""
    outcome: SessionOutcome | None
    """None until it is judged."""


@dataclass(frozen=True, slots=True)
class LiveTrial:
    number: int
    skill: int
    revision: int
    content_hash: str
    design: Design
    enrolments: tuple[Enrolment, ...]
    started_at: float
    finished_at: float | None
    is_running: bool

    @property
    def id(self) -> str:
        return Prefix.TRIAL.of(self.number)

    @property
    def is_full(self) -> bool:
        return len(self.enrolments) >= self.design.sessions

    @property
    def judged(self) -> int:
        return sum(each.outcome is not None for each in self.enrolments)

    @property
    def state(self) -> str:
        return "finished" if self.finished_at else "running" if self.is_running else "stopped"

    def enrolment_of(self, client: str, session: str) -> Enrolment | None:
        found = (e for e in self.enrolments if (e.client, e.session) == (client, session))
        return next(found, None)


def whole_session(name: str) -> str:
    """A subagent, or a new context window, is in the arm of the session that it is part of."""
    return name.partition("/")[0]
