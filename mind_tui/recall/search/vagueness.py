"""Take out of a short query what it shares with every text that says little.

A word that the model hardly knows lands near the vector of the empty text, as do "ok" and "go on",
so they would all seem close in meaning.
"""

from typing import TYPE_CHECKING

from mind_tui.domain.meaning import Embedder
from mind_tui.language.tokens import words

if TYPE_CHECKING:
    from mind_tui.recall.search.vectors import Vector

SHORT = 3
"""In words. A longer query has little of it."""
_ORDINARY = "The nightly build fails when the package cache is cold."
_EVERYWHERE = 0.4
"""A model whose ordinary sentences are this close to the empty text would be left with nothing."""


class Vagueness:
    def __init__(self) -> None:
        self._by_model: dict[str, Vector | None] = {}

    def removed(self, vector: "Vector", query: str, embedder: Embedder) -> "Vector":
        """Shorter than a unit vector by as much as the query is vague."""
        if len(words(query)) > SHORT:
            return vector
        if embedder.name not in self._by_model:
            if (probes := embedder.embed(["", _ORDINARY])) is None:
                return vector
            is_distinct = probes[0] @ probes[1] < _EVERYWHERE
            self._by_model[embedder.name] = probes[0] if is_distinct else None
        empty = self._by_model[embedder.name]
        return vector if empty is None else vector - (vector @ empty) * empty
