"""What the society is told about a memory, and the record of how it chose.

These are named tuples because a hook builds hundreds of them and pays for every class it imports.
"""

from typing import NamedTuple

from mind_tui.domain.ids import Prefix

MOST_LEARNED = 3
"""How many memories learned links may bring into one request."""
WAKES_AT = 0.25
"""The weight from which a learned link wakes its memory."""


class Signals(NamedTuple):
    """One memory that scope and status allow into a context, as the agents may know it."""

    id: str
    type: str
    """belief, skill or episode."""
    size: int
    """The bytes that it would add."""
    text: str = ""
    kind: str = ""
    standing: bool = False
    pinned: bool = False
    bears: bool = False
    """Whether it has to do with the action."""
    wording: float = 0.0
    """From 0 to 1: how well its words match the action."""
    meaning: float = 0.0
    """From 0 to 1: how close it is in meaning. 0 without a model."""
    time: float = 0.0
    """When an episode ended, or an item last changed."""
    repeats: int = 1
    """How many episodes are folded into it."""
    outcome: str = ""
    basis: str = ""
    support: int = 0
    """Pieces of evidence for it that a program or a check produced."""
    doubted: bool = False
    """Contested, disputed, stale or unverified."""
    matched: tuple[str, ...] = ()
    """For a standing rule, the telling words that it shares with the action."""


class Vote(NamedTuple):
    """An agent's part in its agency's strength. A censor's is negative."""

    agent: str
    agency: str
    strength: float


class Bid(NamedTuple):
    """Where one agency stood in one round."""

    agency: str
    item: str
    base: float
    """What its agents gave the item."""
    wait: float = 0.0
    """Gained by losing earlier rounds."""
    urgency: float = 0.0
    """Gained because this was the last round in which the item could still fit."""
    sway: float = 0.0
    """Gained or lost because the last round's winners amplify or suppress its agents."""

    @property
    def strength(self) -> float:
        return self.base + self.wait + self.urgency + self.sway


class Round(NamedTuple):
    """One contest for the next part of the budget."""

    free: int
    """The bytes that were left."""
    winner: str
    bids: tuple[Bid, ...]

    def total(self, item: str) -> float:
        return sum(bid.strength for bid in self.bids if bid.item == item)


class Placing(NamedTuple):
    """How one memory fared."""

    included: bool
    reason: str
    """A plain sentence."""
    votes: tuple[Vote, ...] = ()
    """They add up to its score."""
    round: int | None = None
    """The round that it won, from 1."""
    suppressed: bool = False
    """It stayed out for a reason other than its size."""

    @property
    def score(self) -> float:
        return sum(vote.strength for vote in self.votes)


class Entrant(NamedTuple):
    """What the B-brain may know of an episode that competed."""

    id: str
    size: int
    repeats: int
    basis: str
    sent: bool


class Selection(NamedTuple):
    """The result of a competition."""

    chosen: tuple[str, ...]
    """Pinned items, then each round's winner."""
    placings: dict[str, Placing]
    """One for every offer."""
    rounds: tuple[Round, ...]
    overflow: tuple[str, ...]
    """The standing rules that were left out."""
    space: int
    episodes: tuple[Entrant, ...]
    bearing: tuple[str, ...]
    """The beliefs and skills that were chosen and bear on the action, in the order chosen."""


class TuningChange(NamedTuple):
    """One setting of a society's tuning, and the value to give it."""

    setting: str
    subject: str
    """The agent, room or concern that it is about, if any."""
    value: float


class Contest(NamedTuple):
    """The stored record of one request's competition."""

    request: int
    project_id: int | None
    time: float
    space: int
    room: str
    klines: tuple[str, ...]
    strengths: dict[str, float]
    """Each agent's strength in this request; 0 for one that slept."""
    rounds: tuple[Round, ...]
    overflow: tuple[str, ...]
    episodes: tuple[Entrant, ...]
    bearing: tuple[str, ...]
    leaders: dict[str, str]
    """By agency, the agent that gave the winners the most strength."""


class Carry(NamedTuple):
    """What the losers of one session carry into its next request."""

    waits: dict[str, int]
    """By agency, the rounds lost in a row."""
    passed_over: dict[str, int]
    """By standing rule, the requests that left it out."""


class StoredKLine(NamedTuple):
    """A symbol that the person wrote down, or that Mind learned, and what it wakes."""

    number: int
    project_id: int | None
    form: str
    symbol: str
    parts: tuple[str, ...]
    learned: bool
    agents: tuple[str, ...]
    links: dict[str, float]
    """From 0 to 1 for each memory."""

    @property
    def id(self) -> str:
        return Prefix.KLINE.of(self.number)
