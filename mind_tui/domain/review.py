"""What passes through review: proposals, evidence, cards, and the journal's entries."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, TypeVar

from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import Item, Kind, Source, Status, left_the_code

if TYPE_CHECKING:
    from mind_tui.domain.guards import Guard
    from mind_tui.domain.names import Lookup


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
    guards: tuple["Guard", ...] = ()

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
        return Card(self.item, *sides, *ties, self.warning, names=names, guards=self.guards)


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
