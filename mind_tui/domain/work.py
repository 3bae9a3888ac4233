"""What happened: projects, sessions, events and the episodes made of them.

Times are seconds since the epoch, everywhere in Mind.
"""

from dataclasses import dataclass
from enum import StrEnum

from mind_tui.domain.ids import Prefix


@dataclass(frozen=True, slots=True)
class Project:
    id: int
    uuid: str
    name: str
    root: str
    """The working tree from which it was last seen. The folder may be gone."""


class Role(StrEnum):
    HUMAN = "human"
    """Only what the person typed."""
    AGENT = "agent"
    TOOL = "tool"


# The `tool` of a person's words that were not typed at the prompt.
REFUSAL = "refusal"
"""Typed while refusing a tool call or a plan."""
ANSWER = "answer"
"""Typed in answer to the client's question, or as a note on an option."""
INTERJECTION = "interjection"
"""Typed while the client was working."""

# The `tool` of the client's words around an answer.
QUESTION = "question"
CHOICE = "choice"
"""The options that the person picked: their decision, in the client's words."""

ASIDES = (REFUSAL, ANSWER, INTERJECTION, QUESTION, CHOICE)

REQUEST = "request"
"""The `tool` of an event that starts a task without being prose: a slash command or a plan."""

# The `tool` of a call that the person refused. It never ran, so only `text` holds its target.
REFUSED_COMMAND = "refused command"
REFUSED_EDIT = "refused edit"
REFUSED_CALLS = (REFUSED_COMMAND, REFUSED_EDIT)

TO_DO = "to-do"
"""The `tool` of the client's own to-do list. It is neither a claim nor a program's output."""


class Launch(StrEnum):
    """How a client was started. Only at a terminal or in an editor is a person sure to be there."""

    TERMINAL = "terminal"
    HEADLESS = "headless"
    UNRECORDED = "unrecorded"
    """Headless, and keeping no transcript."""


@dataclass(frozen=True, slots=True)
class Event:
    """One thing that happened in a session, in no client's format and not yet redacted."""

    client: str
    session: str
    source: str
    """Its id within the session, the same whichever way it arrives. Empty: named by content."""
    time: float
    role: Role
    text: str
    """The words, or a tool's output."""
    cwd: str | None = None
    tool: str | None = None
    """A tool's name. On words, one of ASIDES or None; only `role` tells the two apart."""
    command: str | None = None
    exit_code: int | None = None
    """None when unknown, which proves nothing."""
    files: tuple[str, ...] = ()
    """The files that it changed."""
    remote: str | None = None
    """The git remote, where the client records it."""
    commit: str | None = None
    """The commit that was checked out, where known."""
    branch: str | None = None
    """The branch that was checked out, where known."""
    turn: str | None = None
    """The client's id for the turn or call, which tells a repeat from a second sighting."""
    lineage: str | None = None
    """An id of the turn which its copy in a forked session keeps."""
    former: str = ""
    """What a hook or an earlier release took for its text, where a reader knows that."""
    launch: Launch = Launch.TERMINAL
    template_signs: int = 0
    """Of a headless prompt: how many things suggest that a program wrote it."""

    @property
    def is_from_person(self) -> bool:
        """Their words, or a command or plan that they sent."""
        return self.role is Role.HUMAN or self.tool == REQUEST

    @property
    def is_aside(self) -> bool:
        return self.role is not Role.TOOL and self.tool in ASIDES


@dataclass(frozen=True, slots=True)
class StoredEvent:
    number: int
    session_id: int
    project_id: int
    episode_id: int | None
    client: str
    source: str
    time: float
    role: Role
    text: str
    tool: str | None
    command: str | None
    exit_code: int | None
    files: tuple[str, ...]
    branch: str | None = None

    @property
    def id(self) -> str:
        return Prefix.EVENT.of(self.number)

    @property
    def is_prompt(self) -> bool:
        return self.tool == REQUEST or (self.role is Role.HUMAN and not self.tool)


REPORTED_TASK = "Task, as the client reports it: "
"""Opens a goal that no hook or transcript saw the person give."""


class Outcome(StrEnum):
    SUCCESS = "success"
    FAILURE = "failure"
    UNKNOWN = "unknown"


class Basis(StrEnum):
    """How an episode's outcome is known."""

    OBSERVED = "observed"
    SELF_REPORTED = "self-reported"
    CONTRADICTED = "contradicted"
    NONE = "unverified"


@dataclass(frozen=True, slots=True)
class CommandRun:
    event: int
    command: str
    exit_code: int | None
    """None when unknown or piped away."""


@dataclass(frozen=True, slots=True)
class Episode:
    """One task: from a person's request to the client's last word on it."""

    number: int
    session_id: int
    project_id: int
    client: str
    started_at: float
    ended_at: float
    goal: str
    report: str
    """The client's own account of how it went."""
    commands: tuple[CommandRun, ...]
    files: tuple[str, ...]
    outcome: Outcome
    basis: Basis
    proof: int | None
    """The event whose result shows, or contradicts, the outcome."""
    commit: str | None
    closed: bool
    branch: str | None = None
    """That of its last event with one: a task that creates a branch belongs to the new one."""

    @property
    def id(self) -> str:
        return Prefix.EPISODE.of(self.number)

    @property
    def did_work(self) -> bool:
        return bool(self.files or self.proof)

    @property
    def standing(self) -> str:
        if self.basis is Basis.CONTRADICTED:
            return "self-report contradicted by a failed command"
        if self.basis is Basis.NONE or self.outcome is Outcome.UNKNOWN:
            return "unverified"
        return f"{self.basis} {self.outcome}"


@dataclass(frozen=True, slots=True)
class SessionSummary:
    """A session's work; under a filter, the part of it that was asked for."""

    number: int
    """What an episode calls its `session_id`."""
    client: str
    name: str
    """The client's id for it."""
    project_id: int
    branch: str | None
    """The latest that is known."""
    started_at: float
    ended_at: float
    summary: str
    """One line, from what the person asked for. It holds none of the client's prose."""
    tasks: int
    outcome: str
    """The standing of the last task that ran or changed something. Empty if it only talked."""
