"""Guards: conditions on beliefs that stop a client, and what they match in recorded work."""

from dataclasses import dataclass
from enum import StrEnum

from mind_tui.domain.ids import Prefix


class GuardKind(StrEnum):
    COMMAND = "command"
    PATH = "path"
    BEFORE_FINISH = "before-finish"

    @property
    def action(self) -> str:
        """What it stops."""
        return {self.COMMAND: "command", self.PATH: "edit"}.get(self, "finish")


class GuardState(StrEnum):
    ARMED = "armed"
    DISARMED = "not armed"
    """It was restored from elsewhere, or its belief has changed since it was armed."""
    ENDED = "ended"
    """Its belief is not in force."""


@dataclass(frozen=True, slots=True)
class GuardCondition:
    kind: GuardKind
    pattern: str

    def __str__(self) -> str:
        command, *excepted = self.pattern.split(" !")
        apart = f", not counting edits to `{'`, `'.join(excepted)}`" if excepted else ""
        return {
            GuardKind.COMMAND: f"stops `{self.pattern}`",
            GuardKind.PATH: f"stops edits to `{self.pattern}`",
            GuardKind.BEFORE_FINISH: f"stops a finish until `{command}` has passed{apart}",
        }[self.kind]

    @property
    def as_option(self) -> str:
        """For `mind guard add`."""
        import shlex

        return f"--{self.kind} {shlex.quote(self.pattern)}"


@dataclass(frozen=True, slots=True)
class Guard:
    number: int
    item: int
    condition: GuardCondition
    always: bool
    """Otherwise it stops a session once."""
    state: GuardState
    firings: int = 0

    @property
    def id(self) -> str:
        return Prefix.GUARD.of(self.number)

    @property
    def belief(self) -> str:
        return Prefix.BELIEF.of(self.item)

    @property
    def how_often(self) -> str:
        return "always" if self.always else "once a session"

    @property
    def record(self) -> str:
        """Such as "always, fired 3 times"."""
        fired = {0: "never fired", 1: "fired once"}.get(self.firings)
        return f"{self.how_often}, {fired or f'fired {self.firings:,} times'}"

    @property
    def standing(self) -> str:
        return f"{self.state}, {self.record}"


@dataclass(frozen=True, slots=True)
class Firing:
    """One time that a guard held a client up."""

    guard: int
    item: int
    kind: GuardKind
    client: str
    session: str
    turn: str | None
    time: float
    request: int
    """Its trace, which may have expired."""


@dataclass(frozen=True, slots=True)
class Breach:
    """A recorded action that a condition matches."""

    kind: GuardKind
    event: int
    """For a finish, the last event of the turn."""
    session_id: int
    episode: int | None
    time: float
    action: str
    """The command, the path, or what was left undone."""
    correction: str = ""
    """What the person went on to say against it, if anything."""
    task: str = ""
    """For a finish, what the person had asked for."""
