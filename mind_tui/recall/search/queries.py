"""Preparing a query: its topic, its vector, and an index that has caught up."""

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from mind_tui.config import Config
from mind_tui.domain.index import Document, IndexKind, MemoryTable
from mind_tui.domain.meaning import Embedder
from mind_tui.domain.work import Project
from mind_tui.errors import StoreError
from mind_tui.language.intent import Intent, intent_of, subject_of
from mind_tui.language.tokens import terms, words
from mind_tui.recall.search.indexing import Indexer
from mind_tui.recall.search.matching import Meaning
from mind_tui.store.database import Store
from mind_tui.store.vectors import VectorLog

if TYPE_CHECKING:  # numpy costs a hook 100 ms
    from mind_tui.recall.search.vectors import Vector
if TYPE_CHECKING:
    from mind_tui.recall.search.vectors import Vector


SHORT = 3
"""In words. A longer query has little of it."""
_ORDINARY = "The nightly build fails when the package cache is cold."
_EVERYWHERE = 0.4
"""A model whose ordinary sentences are this close to the empty text would be left with nothing."""


HYBRID = "hybrid"
EMBEDDED_AT_ONCE = 64
LONGEST_ACTION = 2000
"""In characters. Of a longer one, the start and the end are read."""

# How much a query takes in before it answers. A hook can spare less time than a person.
_IN_SESSION = {MemoryTable.ITEM: 150, MemoryTable.EPISODE: 20}
_OTHERWISE = {MemoryTable.ITEM: 20_000, MemoryTable.EPISODE: 2000, MemoryTable.EVENT: 20_000}


class SearchTopic(NamedTuple):
    words: str
    is_asked: bool = False
    is_shared: bool = False
    """It asks what the person said, or settled with a client."""


def read_subject(query: str) -> SearchTopic:
    """A question about the past loses its frame, unless the frame is all that there is."""
    intent = intent_of(query)
    if intent is not Intent.PAST:
        return SearchTopic(query, intent is Intent.QUESTION)
    words = subject_of(query)
    return SearchTopic(words if terms(words) else query, is_asked=True, is_shared=True)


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


class Queries:
    def __init__(self, store: Store, config: Config, embedder: Embedder | None) -> None:
        self._config, self._embedder = config, embedder
        self._indexer, self._log = Indexer(store), VectorLog(store)
        self._vagueness = Vagueness()
        self.served = "text"
        """The mode in which the latest query was answered: `hybrid`, or `text` and the reason."""

    def mode(self, project: Project | None = None) -> str:
        """How a query would be answered now. Never waits."""
        if not self._config.for_project(project).semantic and not self._embedder:
            return "text (models are off)"
        if self._embedder is None:
            return "text (no model loaded)"
        if self._config.semantic and not self._config.for_project(project).semantic:
            return "text (models are off for this project)"
        if (state := self._embedder.state) != "ready":
            return f"text ({state})"
        if self._log.edition().model not in ("", self._embedder.name):
            return "text (the model changed; embedding again)"
        return HYBRID

    def catch_up(self, up_to: IndexKind, hurried: bool) -> tuple[list[Document], bool]:
        """Returns the items that still wait, and whether the store could be written to."""
        last = (
            MemoryTable.EVENT
            if up_to is IndexKind.EVENT
            else MemoryTable(up_to >= IndexKind.EPISODE)
        )
        try:
            for source, limit in (_IN_SESSION if hurried else _OTHERWISE).items():
                if source <= last:
                    self._indexer.index(source, limit, wait=0.05 if hurried else 2.0)
        except StoreError:
            return self._indexer.unindexed(_IN_SESSION[MemoryTable.ITEM]), False
        return [], True

    def meaning(
        self,
        text: str,
        project: Project | None,
        up_to: IndexKind,
        hurried: bool,
        sharpen: bool = False,
    ) -> Meaning:
        """Starts the model on the text, so that it works while the postings are read."""
        self.served = self.mode(project)
        if (embedder := self._embedder) is None or self.served != HYBRID:
            return lambda: None
        from concurrent.futures import ThreadPoolExecutor  # a hook with no model is spared it

        worker = ThreadPoolExecutor(1, "query")
        coming = worker.submit(embedder.embed, [text])
        worker.shutdown(wait=False)
        # What was remembered a moment ago should be found now, not after the next background pass.
        with suppress(StoreError):
            wait = 0.0 if hurried else 0.5
            if self._indexer.adopt(embedder, wait):
                if hurried or self._log.waiting(EMBEDDED_AT_ONCE + 1, up_to)[EMBEDDED_AT_ONCE:]:
                    up_to = IndexKind.SKILL
                self._indexer.embed(embedder, 4 if hurried else EMBEDDED_AT_ONCE, up_to, wait)

        def arrived() -> "Vector | None":
            if (vectors := coming.result()) is None:
                self.served = "text (the model did not answer)"
                return None
            return self._vagueness.removed(vectors[0], text, embedder) if sharpen else vectors[0]

        return arrived


def bounded(text: str) -> str:
    text = text.encode(errors="replace").decode().replace("\0", " ")
    if len(text) <= LONGEST_ACTION:
        return text
    return f"{text[: LONGEST_ACTION * 2 // 3]} … {text[-(LONGEST_ACTION // 3 - 3) :]}"
