"""Beliefs and skills, with what stands for and against them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, TypeVar

from mind_tui.domain.ids import Prefix

if TYPE_CHECKING:  # a hook makes no card
    from mind_tui.domain.names import Lookup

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


@dataclass(frozen=True, slots=True)
class Scope:
    project_id: int | None
    paths: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Seen:
    """What the person was looking at. A verdict on anything else is refused."""

    id: str
    revision: int | None = None
    status: Status | None = None
    contradictions: int | None = None

    @classmethod
    def of(cls, item: Item) -> "Seen":
        return cls(item.id, item.revision, item.status, item.contradictions)


class Source(StrEnum):
    """Where evidence comes from, strongest first."""

    CHECK = "check"
    PROGRAM = "program"
    HUMAN = "human"
    SELF_REPORT = "self-report"

    @property
    def is_proof(self) -> bool:
        return self in (Source.CHECK, Source.PROGRAM)


@dataclass(frozen=True, slots=True)
class Testimony:
    """Evidence that is not yet stored."""

    source: Source
    quote: str
    supports: bool = True
    event: int | None = None
    span: tuple[int, int] | None = None
    """Where the quote lies in the event's text."""
    check_run: int | None = None
    occasion: str = ""
    """Repeats on one occasion count once. Default: the event's session, else the actor's day."""
    project_id: int | None = None
    """Where it was given, when there is no event to say so."""
    time: float | None = None
    """Likewise when. Default: now."""


@dataclass(frozen=True, slots=True)
class Evidence:
    number: int
    item: int
    source: Source
    supports: bool
    quote: str
    actor: str
    time: float
    revision: int
    """The wording for which it was gathered."""
    event: int | None
    episode: int | None
    project_id: int | None
    """The project of its event. A client is never shown evidence from another."""
    check_run: int | None
    session: int | None = None
    span: tuple[int, int] | None = None

    @property
    def id(self) -> str:
        return Prefix.EVIDENCE.of(self.number)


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


class Resolution(StrEnum):
    """What accepting a belief does to those that it conflicts with."""

    SUPERSEDE = "supersede"
    KEEP_BOTH = "keep-both"
    OVERRIDE = "override"


@dataclass(frozen=True, slots=True)
class Proposal:
    text: str
    project_id: int | None
    kind: Kind | None = None
    """None: inferred from the text."""
    paths: tuple[str, ...] = ()
    body: str = ""
    channel: str = "cli"
    origin: str = ""
    batch: str = ""
    episode: int | None = None
    weak: bool = False
    confidence: float = 1.0
    evidence: tuple[Testimony, ...] = ()
    supersedes: tuple[str, ...] = ()
    promotes: tuple[str, ...] = ()
    worded_by: str = ""
    said_at: float | None = None
    """For words that are older than their proposal, as a file's are."""
    ends_at: float | None = None
    """None: whenever its words say."""


@dataclass(frozen=True, slots=True)
class Proposed:
    item: Item
    is_new: bool
    """False when the proposal repeated this item and became support for it."""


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


_Scoped = TypeVar("_Scoped", Item, Evidence)


@dataclass(frozen=True, slots=True)
class Card:
    """An item with the answers to the six questions."""

    item: Item
    supporting: tuple[Evidence, ...]
    contradicting: tuple[Evidence, ...]
    supersedes: tuple[Item, ...]
    """What it replaced or, while it is a candidate, would replace."""
    superseded_by: tuple[Item, ...]
    overrides: tuple[Item, ...]
    conflicts: tuple[Item, ...]
    """Open conflicts: nobody has decided between them."""
    warning: str
    """Why accepting it takes a reason. Empty when it does not."""
    turned_down: int = 0
    """How many cards like it the person has rejected, if several and most."""
    names: tuple["Lookup", ...] = ()
    """What its repository says of the things that it names."""

    @property
    def departure(self) -> str:
        """What the repository has against it. No program's word is evidence against a rule."""
        return left_the_code([one.mention.name.text for one in self.names if one.has_left])

    def within(self, project_id: int | None) -> "Card":
        """As a client in that project may see it: with nothing from another."""

        def ours(found: tuple[_Scoped, ...]) -> tuple[_Scoped, ...]:
            return tuple(one for one in found if one.project_id in (None, project_id))

        sides = (ours(self.supporting), ours(self.contradicting))
        tied = (self.supersedes, self.superseded_by, self.overrides, self.conflicts)
        replaced, replacing, overridden, conflicts = (ours(items) for items in tied)
        ties = (replaced, replacing, overridden, conflicts)
        names = self.names if self.item.project_id == project_id else ()
        return Card(self.item, *sides, *ties, self.warning, names=names)


@dataclass(frozen=True, slots=True)
class JournalEntry:
    """One action in the journal."""

    number: int
    actor: str
    time: float
    verb: str
    summary: str
    reason: str
    undone: bool
    items: tuple[str, ...]
    """The ids of the items that it touched."""

    @property
    def id(self) -> str:
        return Prefix.JOURNAL.of(self.number)


@dataclass(frozen=True, slots=True)
class BulkResult:
    done: tuple[Item, ...]
    skipped: tuple[tuple[str, str], ...]
    """Each id with the reason."""
