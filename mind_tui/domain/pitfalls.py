"""One occurrence of something that may turn out to recur in a project's sessions."""

from dataclasses import dataclass
from enum import StrEnum


class IncidentKind(StrEnum):
    RULE = "rule"
    """A linter or type checker named one of its rules."""
    FILE = "file"
    FOLDER = "folder"
    DIRECTORY = "directory"
    """The shell was still where an earlier `cd` had taken it."""
    ADDITION = "addition"
    """The command worked with one more flag or setting."""
    COMMAND = "command"
    """Another command, or another form of it, worked."""
    PREPARATION = "preparation"
    """The command worked after another had run."""
    ROUTINE = "routine"
    """No mistake: a command that tested, linted, formatted or built the whole project."""


@dataclass(frozen=True, slots=True)
class Incident:
    sort: IncidentKind
    subject: str
    """A digest that is the same for every occurrence that belongs on one card."""
    event: int
    session: int
    time: float
    tried: str
    """The path or command that the client tried, or the rule that it broke."""
    worked: str = ""
    """The path or command that then worked. Empty if nothing was seen to."""
    said: str = ""
    """What the program said, if that is fit to quote."""
    detail: str = ""
    """What else the card may give: a flag, a job, how a rule was cleared."""
    example: str = ""
    """The line of code that broke a rule."""
    premise: str = ""
    """A digest of what later work can disprove, such as that a path is missing."""
    disproved: bool = False
