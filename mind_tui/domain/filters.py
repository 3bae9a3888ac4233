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
