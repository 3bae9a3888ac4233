"""A session as its owner remembers it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Sitting:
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
