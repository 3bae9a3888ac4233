"""A parsed filter. `beliefs.grammar` reads one from text and the store turns it into SQL."""

from dataclasses import dataclass
from enum import StrEnum


class Field(StrEnum):
    TEXT = "text"
    ID = "id"
    IS = "is"
    KIND = "kind"
    BY = "by"
    SCOPE = "scope"
    HAS = "has"
    FROM = "from"
    OLDER = "older"
    NEWER = "newer"
    SINCE = "since"
    """Its value is a time, as is that of UNTIL, which is the first moment left out."""
    UNTIL = "until"
    SESSION = "session"
    BRANCH = "branch"


WORK_FIELDS = (Field.SINCE, Field.UNTIL, Field.SESSION, Field.BRANCH)
"""These choose episodes and their events, and the items that have evidence there."""


@dataclass(frozen=True, slots=True)
class Term:
    field: Field
    value: str
    negated: bool = False


Filter = tuple[Term, ...]


class Order(StrEnum):
    WORTH = "worth"
    """What a decision is worth, most first."""
    NEWEST = "newest"
