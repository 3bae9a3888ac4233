"""Skills, the tasks that try them, and what a trial found."""

from dataclasses import dataclass
from enum import StrEnum

from mind_tui.domain.ids import Prefix


@dataclass(frozen=True, slots=True)
class BundledFile:
    path: str
    """Relative to the skill's folder, with forward slashes."""
    data: bytes
    executable: bool = False


@dataclass(frozen=True, slots=True)
class SkillContent:
    """All that a client would read. A trial is bound to the hash of this."""

    name: str
    trigger: str
    """When it applies: the `description` of SKILL.md."""
    steps: str
    """Markdown."""
    files: tuple[BundledFile, ...] = ()
    settings: str = ""
    """The other frontmatter fields, as YAML."""


@dataclass(frozen=True, slots=True)
class Task:
    name: str
    prompt: str
    check: str
    commit: str | None = None
    setup: str | None = None
    episode: str | None = None
    """The recorded episode that it was drafted from."""
    needs: tuple[str, ...] = ()
    """In a pilot, the memories that hold its specification."""
    held_out: bool = True
    """False when the skill was learned from this very task."""


class Arm(StrEnum):
    BEFORE = "before"
    """The check alone, with no runner."""
    WITHOUT = "without"
    WITH = "with"
    FILE = "file"
    """A pilot's curated instruction file."""


class RunEnding(StrEnum):
    """How the runner ended. Only the check says whether the task was done."""

    FINISHED = "finished"
    FAILED = "runner failed"
    MISSING = "runner not found"
    TIMED_OUT = "timed out"
    SETUP_FAILED = "setup failed"
    CHECK_MISSING = "check not found"
    """The runner finished, but the shell could not run the check."""


@dataclass(frozen=True, slots=True)
class TrialRun:
    task: str
    arm: Arm
    passed: bool
    ending: RunEnding
    seconds: float
    log: str
    base: str
    """Identifies the files that it started from."""
    cost: float | None = None
    """In US dollars, where the runner reports it."""
    tokens: int | None = None


class TrialVerdict(StrEnum):
    HELPS = "helps"
    HARMS = "harms"
    INCONCLUSIVE = "inconclusive"
    INVALID = "invalid"


@dataclass(frozen=True, slots=True)
class TrialSpec:
    """All that is needed to run a trial, or to resume it."""

    root: str
    tasks: tuple[Task, ...]
    runner: str
    timeout: float
    """Seconds for each setup, runner and check."""
    seed: int


@dataclass(frozen=True, slots=True)
class Trial:
    number: int
    skill: int
    revision: int
    content_hash: str
    spec: TrialSpec
    runs: tuple[TrialRun, ...]
    started_at: float
    finished_at: float | None

    @property
    def id(self) -> str:
        return Prefix.TRIAL.of(self.number)


@dataclass(frozen=True, slots=True)
class Approval:
    trial: int
    line: str
    """The context line that the person approved with the trial's content."""
    reason: str
    time: float


class Use(StrEnum):
    FOLLOWED = "followed"
    OPENED = "opened"
    OFFERED = "offered"


@dataclass(frozen=True, slots=True)
class SkillUse:
    """An episode in which an active skill played a part."""

    episode: int
    session: int
    how: Use
    succeeded: bool | None
    """None unless a program's output showed the outcome."""
    time: float


@dataclass(frozen=True, slots=True)
class WrittenFile:
    skill: int
    content_hash: str
    root: str
    path: str
    digest: str
    """Empty for a folder."""
