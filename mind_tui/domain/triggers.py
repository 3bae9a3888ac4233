"""A tool call that has just happened, and the conditions on one that bring a memory to mind."""

from enum import StrEnum
from typing import NamedTuple


class ToolCall(NamedTuple):
    """Paths are from the top of the project. A tool that is no shell has only those."""

    command: str = ""
    output: str = ""
    exit_code: int | None = None
    read: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    """What it reached for and did not find."""
    is_astray: bool = False
    """It gave a path from the top while the shell was in a subfolder."""


class TriggerKind(StrEnum):
    TOUCH = "touch"
    """A file in `paths` is read or changed."""
    EDIT = "edit"
    MISSING = "missing"
    """One of `paths` is not found."""
    ASTRAY = "astray"
    RUN = "run"
    """`command`, or any command for `job`, is run."""
    FAILURE = "failure"
    """That fails, or prints `message` on failing. With a message, no command need be named."""
    LINT_RULE = "lint rule"
    """A linter reports the rule that `message` names."""

    @property
    def is_failure(self) -> bool:
        return self not in (TriggerKind.TOUCH, TriggerKind.EDIT, TriggerKind.RUN)


class Trigger(NamedTuple):
    kind: TriggerKind
    paths: tuple[str, ...] = ()
    """Patterns, read together as a scope's are."""
    command: str = ""
    without: str = ""
    """An option or setting that the command must lack."""
    job: str = ""
    """`test`, `lint` or `build`."""
    message: str = ""
    """`…` stands for anything."""
    kline: int = 0
    """The K-line whose symbol it is, if it does not come from the item itself."""


class ItemTrigger(NamedTuple):
    """A trigger, and the belief or skill that it brings."""

    memory: str
    revision: int
    scope: int
    """The project in which it holds, or 0 for all."""
    weight: float
    """1, or less for a K-line that Mind learned."""
    trigger: Trigger
    is_on_trial: bool = False
    """It is a candidate skill's, in a live trial."""
