"""Beliefs and skills: their kinds, their standing, and who acts on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from mind_tui.domain.ids import Prefix

_LEFT = " left the code"


def left_the_code(names: Sequence[str]) -> str:
    """The stale reason of a belief that needs these names. Empty for none."""
    listed = ", ".join(f"`{name}`" for name in names)
    return listed and f"{listed} {'have' if names[1:] else 'has'}{_LEFT}"


class Kind(StrEnum):
    DIRECTIVE = "directive"
    PREFERENCE = "preference"
    HYPOTHESIS = "hypothesis"
    OBSERVATION = "observation"
    SKILL = "skill"

    @property
    def is_personal(self) -> bool:
        """The person is its authority: it needs no evidence, and none can dispute it."""
        return self in (Kind.DIRECTIVE, Kind.PREFERENCE)

    @property
    def prefix(self) -> Prefix:
        """Of the short id of such an item."""
        return Prefix.SKILL if self is Kind.SKILL else Prefix.BELIEF


BELIEF_KINDS = (Kind.DIRECTIVE, Kind.PREFERENCE, Kind.HYPOTHESIS, Kind.OBSERVATION)


class Status(StrEnum):
    CANDIDATE = "candidate"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    SUPERSEDED = "superseded"
    RETIRED = "retired"

    @property
    def is_live(self) -> bool:
        return self in (Status.CANDIDATE, Status.ACCEPTED)


class Flag(StrEnum):
    CONTESTED = "contested"
    """Evidence stands against it that the person has not yet weighed."""
    DISPUTED = "disputed"
    """A conflicting claim waits for review."""
    STALE = "stale"
    SNOOZED = "snoozed"
    WEAK = "weak"
    EXPIRED = "expired"
    ENDED = "ended"
    """Its end date has passed."""
    PINNED = "pinned"
    UNVERIFIED = "unverified"
    """An accepted claim of fact with nothing but say-so behind it."""


@dataclass(frozen=True, slots=True)
class Actor:
    """Who acts: the person, a client by its name, or a part of Mind such as `check`."""

    name: str
    via: str = ""
    """For the person: the client in whose shell they claimed to be one with `MIND_ACTOR`."""

    @property
    def is_human(self) -> bool:
        return self.name == "human"

    def __str__(self) -> str:
        return f"{self.name} (MIND_ACTOR in {self.via})" if self.via else self.name


HUMAN = Actor("human")
MIND = Actor("mind")
CHECK = Actor("check")


@dataclass(frozen=True, slots=True)
class Item:
    number: int
    uuid: str
    kind: Kind
    status: Status
    flags: frozenset[Flag]
    text: str
    body: str
    """A skill's content, as JSON. Empty for a belief."""
    project_id: int | None
    """None when global."""
    project_name: str | None
    paths: tuple[str, ...]
    """Patterns within the project. Empty: all of it."""
    revision: int
    proposer: str
    """`human`, a client's name, or `mind` for what was derived from program output."""
    channel: str
    """How it arrived: the client of the session, `cli`, `console`, `mcp`, `file` or `team`."""
    origin: str
    """The file that it was imported from, as `path:line`. Usually empty."""
    batch: str
    """Names the candidates that arrived together and can take one verdict."""
    episode: int | None
    created_at: float
    updated_at: float
    revalidated_at: float | None
    stale_reason: str
    snoozed_until: float | None
    confidence: float
    worth: float
    supports: int
    """Pieces of evidence for it; repeats within a session count once."""
    proofs: int
    """Those of them that are checks or program output."""
    contradictions: int
    worded_by: str = ""
    """Who put it into words, if not its proposer: `mind`, a client, or an extractor by name."""
    raised_at: float = 0.0
    """When Mind made the card. For imported history that is long after `created_at`."""
    said_at: float | None = None
    """When its words were said, if they lean on that day: "tonight", "until Friday"."""
    ends_at: float | None = None
    """The first moment at which it no longer holds."""
    undated: bool = False
    """It comes from an earlier format, and its words have not yet been read for those two."""

    def has_ended(self, now: float) -> bool:
        return self.ends_at is not None and self.ends_at <= now

    @property
    def doubts(self) -> list[str]:
        doubting = (Flag.CONTESTED, Flag.DISPUTED, Flag.STALE, Flag.UNVERIFIED)
        return [str(flag) for flag in doubting if flag in self.flags]

    @property
    def is_outrun(self) -> bool:
        """Something that it names has left the code, and the person has not yet weighed that."""
        return self.stale_reason.endswith(_LEFT)

    @property
    def is_past(self) -> bool:
        expired = self.status is Status.CANDIDATE and Flag.EXPIRED in self.flags
        return expired or not self.status.is_live

    @property
    def aged_from(self) -> float:
        """A candidate has waited since it was raised, however old its words are."""
        return self.raised_at if self.status is Status.CANDIDATE else self.created_at

    @property
    def id(self) -> str:
        return self.kind.prefix.of(self.number)

    @property
    def needs_review(self) -> bool:
        doubted = bool(self.flags & {Flag.CONTESTED, Flag.STALE})
        return self.status is Status.CANDIDATE or (self.status is Status.ACCEPTED and doubted)


HEADING_MARK = " › "
"""Stands between the heading that a rule was found under and the rule."""

UNTIL_NEW_EVIDENCE = 32503680000.0
"""The `snoozed_until` of an item that waits for evidence: the year 3000."""

NO_END = float("inf")
"""Given as an end: it has none, whatever its words say."""


class Source(StrEnum):
    """Where evidence comes from, strongest first."""

    CHECK = "check"
    PROGRAM = "program"
    HUMAN = "human"
    SELF_REPORT = "self-report"

    @property
    def is_proof(self) -> bool:
        return self in (Source.CHECK, Source.PROGRAM)


class Tie(StrEnum):
    """How one item stands to another."""

    SUPERSEDES = "supersedes"
    """Replaces it on being accepted."""
    PROMOTES = "promotes"
    """A global belief that replaces this project belief on being accepted."""
    ABSORBS = "absorbs"
    """The other was merged into it."""
    OVERRIDES = "overrides"
    """Holds in its project in place of the other, a global belief."""
    CONFLICTS = "conflicts"
    COEXISTS = "coexists"
    """A conflict that the person settled by keeping both."""


@dataclass(frozen=True, slots=True)
class Revision:
    number: int
    text: str
    body: str
    kind: Kind
    project_id: int | None
    paths: tuple[str, ...]
    actor: str
    time: float
    reason: str


def under_heading(text: str) -> tuple[str, str]:
    """The heading that an imported rule was found under, if any, and the rule itself."""
    heading, _, rule = text.rpartition(HEADING_MARK)
    return heading, rule
