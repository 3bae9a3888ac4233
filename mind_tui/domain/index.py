"""How the search index is divided: one partition for each sort of memory in each project.

A query names its partitions, so it never reads another project's entries, and a flood of episodes
cannot push a belief out of the running.
"""

from collections.abc import Collection
from enum import IntEnum
from typing import NamedTuple

from mind_tui.domain.context import MemoryType
from mind_tui.domain.ids import Prefix


class IndexKind(IntEnum):
    """In the order in which they are embedded."""

    BELIEF = 0
    SKILL = 1
    CLAIM = 2
    """A belief that is not accepted."""
    DRAFT = 3
    """A skill that is not active."""
    EPISODE = 4
    FAILURE = 5
    """An episode that went wrong. Kept apart, so that many like successes cannot hide it."""
    EVENT = 6

    @property
    def type(self) -> MemoryType:
        if self <= IndexKind.DRAFT:
            return MemoryType.SKILL if self % 2 else MemoryType.BELIEF
        return MemoryType.EVENT if self is IndexKind.EVENT else MemoryType.EPISODE

    def partition(self, project_id: int | None) -> int:
        return (project_id or 0) * 8 + self


def partitions_of(sorts: Collection[IndexKind], scopes: Collection[int | None]) -> list[int]:
    return [sort.partition(scope) for scope in scopes for sort in sorts]


def sort_of(partition: int) -> IndexKind:
    return _SORTS[partition % 8]


class MemoryTable(IntEnum):
    """The table that a memory lives in. With its row number, that makes the memory's key."""

    ITEM = 0
    EPISODE = 1
    EVENT = 2

    def key(self, number: int) -> int:
        return number * 4 + self

    def numbers(self, keys: list[int]) -> list[int]:
        return [key // 4 for key in keys if key % 4 == self]


class Document(NamedTuple):
    """A memory as the index holds it. A tuple, because a query builds hundreds."""

    key: int
    partition: int
    length: int
    terms: str
    """Every term in order, with a space on each side."""
    gist: str = ""
    """For an episode, what like episodes share: its outcome, then the terms of its goal."""
    session_id: int | None = None
    position: int = 0
    """For an event, its place in its session."""
    asks: bool = False
    """Whether it is a question, which the next event probably answers."""
    embeddable: bool = True

    @property
    def number(self) -> int:
        return self.key // 4

    @property
    def sort(self) -> IndexKind:
        return _SORTS[self.partition % 8]

    @property
    def is_episode(self) -> bool:
        return self.key % 4 == MemoryTable.EPISODE

    @property
    def id(self) -> str:
        return _PREFIXES[self.partition % 8].of(self.key // 4)


LENGTH_CLASSES = (4, 6, 9, 13, 18, 25, 35, 50, 70, 100, 150, 220, 330, 500, 900, 2000)
"""A posting is `key * 16 + class`, so a first ranking can weigh length without reading a row."""

_SORTS = tuple(IndexKind)
_PREFIXES = (
    Prefix.BELIEF,
    Prefix.SKILL,
    Prefix.BELIEF,
    Prefix.SKILL,
    Prefix.EPISODE,
    Prefix.EPISODE,
    Prefix.EVENT,
)
