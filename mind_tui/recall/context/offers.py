"""What may go into a context, with all that the competition needs to rank it."""

from dataclasses import dataclass

from mind_tui.domain.context import Decision, MemoryType
from mind_tui.domain.work import Basis, Outcome


@dataclass(frozen=True, slots=True)
class Offer:
    """A memory that has passed every rule of standing and scope. Only rank and room remain."""

    id: str
    type: MemoryType
    text: str
    """Its own words: a belief's text, a skill's name and description, an episode's goal."""
    line: str
    """Exactly what would be sent."""
    revision: int
    time: float
    """When it was last stated, confirmed or seen."""
    labels: tuple[str, ...] = ()
    """Its standing, as the line shows it."""
    kind: str | None = None
    standing: bool = False
    pinned: bool = False
    bears: bool = False
    """Whether it has to do with the action. Only a standing rule is offered when it has not."""
    wording: float = 0.0
    """0 to 1: how well its words match the action's."""
    matched: tuple[str, ...] = ()
    meaning: float | None = None
    """The cosine with the action; None without a model or a vector."""
    supporting: int = 0
    contradicting: int = 0
    doubted: bool = False
    """Labelled contested, disputed, stale or unverified."""
    outcome: Outcome | None = None
    basis: Basis | None = None
    folded: tuple[str, ...] = ()
    """The like episodes for which this one line stands."""

    @property
    def size(self) -> int:
        return len(self.line.encode()) + 1


Judged = list[Offer | Decision]
"""Each memory that was considered: offered, or left out with the reason."""
