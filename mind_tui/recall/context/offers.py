"""What may go into a context, with all that the competition needs to rank it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from mind_tui.domain.context import Decision, Fate, MemoryType
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import Status
from mind_tui.domain.work import Basis, Outcome
from mind_tui.language.display import shortened
from mind_tui.recall.context.request import SessionState

PREVIEW = 120
"""How much of a memory that stayed out is kept in the trace."""

STATUSES = {
    Status.CANDIDATE: "is a candidate: nobody has accepted it yet",
    Status.REJECTED: "was rejected",
    Status.SUPERSEDED: "was superseded",
    Status.RETIRED: "was retired",
    Status.ACCEPTED: "has since been reworded",
}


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


@dataclass
class Shortlist:
    """All that one request has considered so far."""

    offers: list[Offer] = field(default_factory=list)
    refused: list[Decision] = field(default_factory=list)
    unreached: int = 0
    """Standing rules that were not even offered, because enough were to fill the space."""

    def add(self, judged: Iterable[Offer | Decision], session: SessionState) -> None:
        """The first judgement of a memory stands. What the session has is not offered again."""
        seen: set[str] = set()
        for each in judged:
            if each.id in seen:
                continue
            seen.add(each.id)
            had = session.held.get(each.id)
            if isinstance(each, Decision):
                self.refused.append(each)
            elif had and had.line == each.line:
                where = f", in {Prefix.REQUEST.of(had.request)}" if had.request else ""
                reason = f"This session already has it{where}."
                decision = left_out(each.id, each.text, Fate.ALREADY_SENT, reason, each.revision)
                self.refused.append(replace(decision, size=each.size))
            else:
                self.offers.append(each)


def not_accepted(status: Status) -> str:
    return f"It {STATUSES[status]}."


def left_out(short_id: str, text: str, fate: Fate, reason: str, revision: int = 0) -> Decision:
    return Decision(short_id, fate, reason, shortened(text, PREVIEW) or "…", revision=revision)
