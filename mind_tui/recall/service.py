"""Recall's one entrance: search, context, and the upkeep of the index."""

import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from mind_tui.config import Config
from mind_tui.domain.context import Context, Hit, MemoryType, Request
from mind_tui.domain.durations import DAY
from mind_tui.domain.ids import Prefix
from mind_tui.domain.meaning import Embedder
from mind_tui.domain.shelves import Document, Sort, Source
from mind_tui.domain.work import Project
from mind_tui.errors import MindError, StoreError
from mind_tui.language.redaction import redact
from mind_tui.language.tokens import query_terms, terms
from mind_tui.recall.admission import Admission, Occasion
from mind_tui.recall.gathering import DEPTHS, FLOOD_DEPTHS, is_flooded
from mind_tui.recall.hits import Hits
from mind_tui.recall.indexing import BATCH, Indexer
from mind_tui.recall.matching import Effort, Matcher, Meaning
from mind_tui.recall.searching import Searcher, shelves_of
from mind_tui.recall.vagueness import Vagueness
from mind_tui.store.backlog import Backlog
from mind_tui.store.database import Store
from mind_tui.store.index import Index
from mind_tui.store.traces import Traces
from mind_tui.store.vectors import VectorLog

if TYPE_CHECKING:  # a hook pays for neither numpy nor the Why screen's reader
    from mind_tui.recall.composing import Composer
    from mind_tui.recall.explaining import Explanations
    from mind_tui.recall.vectors import Vector

HYBRID = "hybrid"
MOST_HITS = 1000
MOST_BUDGET = 1_000_000
LONGEST_ACTION = 2000
"""In characters. Of a longer one, the start and the end are read."""
EMBEDDED_AT_ONCE = 64

_ADMISSIBLE = (Sort.BELIEF, Sort.SKILL, Sort.EPISODE, Sort.FAILURE)
# How much a query takes in before it answers. A hook can spare less time than a person.
_IN_SESSION = {Source.ITEM: 150, Source.EPISODE: 20}
_OTHERWISE = {Source.ITEM: 20_000, Source.EPISODE: 2000, Source.EVENT: 20_000}


class Recall:
    def __init__(
        self,
        store: Store,
        config: Config,
        embedder: Embedder | None = None,
        effort: Effort | None = None,
    ) -> None:
        self._store, self._config, self._embedder = store, config, embedder
        self._indexer, self._matcher = Indexer(store), Matcher(store, effort)
        self._backlog, self._log = Backlog(store), VectorLog(store)
        self._admission = Admission(store, config)
        self._vagueness = Vagueness()
        self._searcher = Searcher(store, self._matcher, self._admission)
        self.served = "text"
        """The mode in which the latest query was answered: `hybrid`, or `text` and the reason."""

    def search(
        self,
        query: str,
        project: Project | None,
        limit: int = 10,
        *,
        types: Collection[MemoryType] | None = None,
        admissible: bool = False,
        everywhere: bool = False,
        prefix: bool = False,
    ) -> list[Hit]:
        """The best matches in a project and global scope, whatever their standing.

        `admissible` keeps to what a context may hold. `everywhere` is every project, and only for
        the person. `prefix` takes the last word as unfinished, and hardly waits for the store.
        """
        if not 1 <= limit <= MOST_HITS:
            raise MindError(f"The limit must be from 1 to {MOST_HITS:,}, not {limit}.")
        query, types = _bounded(query), types or tuple(MemoryType)
        sorts = [sort for sort in (_ADMISSIBLE if admissible else Sort) if sort.type in types]
        if not query.strip() or not sorts:
            return []
        unindexed, _ = self._catch_up(max(sorts), hurried=prefix)
        meaning = self._meaning(query, project, max(sorts), hurried=prefix, sharpen=True)
        project_id = project.id if project else None
        with self._store.reading():
            scopes = self._searcher.scopes(project_id, everywhere and not admissible)
            words = query_terms(query)
            if not words:
                literal = query.strip()
                return [] if admissible else self._searcher.literal(literal, types, scopes, limit)
            if prefix:
                words |= self._searcher.completed(query, shelves_of(sorts, scopes))
            occasion = Occasion(project, time.time(), words)
            return self._searcher.search(
                occasion, meaning, sorts, scopes, limit, unindexed, admissible
            )

    def context(
        self,
        action: str,
        project: Project | None,
        budget: int | None = None,
        client: str = "cli",
        session: str | None = None,
        *,
        keep: bool = True,
        private: bool = False,
        now: float | None = None,
    ) -> Context:
        """What bears on an action, within a budget. An empty action asks for the standing rules.

        A `session` is not sent what it already has. `keep=False` stores no trace, and `private`
        stores one without the action's words.
        """
        if budget is None:
            budget = self._config.for_project(project).budget
        action = _bounded(redact(action[:100_000].encode(errors="replace").decode())).strip()
        moment = time.time() if now is None else now
        project_id = project.id if project else None
        request = Request(
            0, moment, project_id, client, session or None, action, budget, 0, 0, 0, ""
        )
        return self._answer(request, project, keep, private)

    def readable(self, memory_id: str, project: Project | None) -> str | None:
        """The line that a context would show for a memory here; None if none may hold it."""
        return Hits(self._store, self._admission).readable(
            memory_id, Occasion(project, time.time())
        )

    def retry(self, request: Request, project: Project | None, budget: int) -> Context:
        """An earlier request at another budget, on today's memory. Nothing is saved."""
        return self._answer(replace(request, budget=budget), project, keep=False, private=False)

    def reset_session(self, client: str, session: str) -> None:
        """The session no longer has what it was sent: it was compacted, or the reply was lost."""
        self._composer.release(client, session, wait=0.1)

    @cached_property
    def why(self) -> "Explanations":
        from mind_tui.recall.explaining import Explanations

        return Explanations(self._store)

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

    def unindexed(self) -> int:
        return self._backlog.size()

    def pending(self) -> int:
        """How much `work` has left to do. Vectors count only while the model can make them."""
        waiting = self._backlog.size() + Traces(self._store).has_expired(self._expiry())
        if self._embedder is None or self._embedder.state != "ready":
            return waiting
        changed = self._log.edition().model not in ("", self._embedder.name)
        return waiting + self._log.backlog() + changed

    def work(self, vectors: bool = True) -> int:
        """One short step of indexing or embedding. Returns how much it did, or 0."""
        for source in Source:
            if done := self._indexer.index(source, BATCH):
                return done
        if (traces := Traces(self._store)).has_expired(self._expiry()):
            with self._store.writing():
                return traces.expire(self._expiry(), BATCH)
        embedder = self._embedder if vectors else None
        if embedder is None or embedder.state != "ready" or not self._indexer.adopt(embedder):
            return 0
        return self._indexer.embed(embedder, EMBEDDED_AT_ONCE)

    def forget(self, ids: Sequence[str]) -> None:
        """Follows the erasing or scrubbing of memories: no byte stays in recall's tables."""
        with self._store.writing():
            # A trace holds an episode in excerpts, which no search for the whole text would find.
            scrubbed = map(Prefix.EPISODE.of, self._backlog.next(Source.EPISODE, -1))
            Traces(self._store).erase([*scrubbed], "quoted something forgotten")
            Traces(self._store).erase(ids)
            for source in Source:
                while self._backlog.has_changes(source):
                    self._indexer.index(source, BATCH)
            Index(self._store).compact()

    def is_sound(self) -> bool:
        try:
            with self._store.writing():
                return Index(self._store).is_sound()
        except StoreError as error:
            if "damaged" not in str(error) and "index_" not in str(error):
                raise
            return False

    def rebuild(self) -> int:
        """Index every memory afresh, and return how many. Vectors follow in the background."""
        with self._store.writing():
            Index(self._store).clear()
            self._log.start_over("", 0.0)
            self._backlog.start_over()
        return sum(self._indexer.index(source, 1 << 62) for source in Source)

    @cached_property
    def _composer(self) -> "Composer":
        from mind_tui.recall.composing import Composer

        return Composer(self._store, self._config, self._admission)

    def _answer(
        self, request: Request, project: Project | None, keep: bool, private: bool
    ) -> Context:
        if not 0 <= request.budget <= MOST_BUDGET:
            raise MindError(f"A budget is from 0 to {MOST_BUDGET:,} bytes, not {request.budget:,}.")
        hurried = request.session is not None or not keep
        unindexed, writable = self._catch_up(Sort.EPISODE, hurried)
        # "ok, thanks" is about nothing, in words or in meaning.
        words = query_terms(request.action) if terms(request.action) else {}
        matches = []
        self.served = self.mode(project)
        if words:
            meaning = self._meaning(request.action, project, Sort.DRAFT, hurried or not writable)
            shelves = shelves_of(DEPTHS, {None, request.project_id})
            scale = max(1, request.budget // 4096)
            depths = {**DEPTHS, Sort.BELIEF: min(MOST_HITS, DEPTHS[Sort.BELIEF] * scale)}
            with self._store.reading():
                matches = self._matcher.match(words, meaning, shelves, depths, unindexed)
                if is_flooded(matches, words):
                    depths |= FLOOD_DEPTHS
                    matches = self._matcher.match(words, meaning, shelves, depths, unindexed)
        wait = 0.0 if not writable else 0.15 if hurried else 5.0
        return self._composer.compose(
            replace(request, mode=self.served),
            Occasion(project, request.time, words),
            matches,
            wait=wait if keep else None,
            private=private,
        )

    def _catch_up(self, up_to: Sort, hurried: bool) -> tuple[list[Document], bool]:
        """Returns the items that still wait, and whether the store could be written to."""
        last = Source.EVENT if up_to is Sort.EVENT else Source(up_to >= Sort.EPISODE)
        try:
            for source, limit in (_IN_SESSION if hurried else _OTHERWISE).items():
                if source <= last:
                    self._indexer.index(source, limit, wait=0.05 if hurried else 2.0)
        except StoreError:
            return self._indexer.unindexed(_IN_SESSION[Source.ITEM]), False
        return [], True

    def _meaning(
        self, text: str, project: Project | None, up_to: Sort, hurried: bool, sharpen: bool = False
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
                    up_to = Sort.SKILL
                self._indexer.embed(embedder, 4 if hurried else EMBEDDED_AT_ONCE, up_to, wait)

        def arrived() -> "Vector | None":
            if (vectors := coming.result()) is None:
                self.served = "text (the model did not answer)"
                return None
            return self._vagueness.removed(vectors[0], text, embedder) if sharpen else vectors[0]

        return arrived

    def _expiry(self) -> float:
        return time.time() - self._config.trace_days * DAY


def _bounded(text: str) -> str:
    text = text.encode(errors="replace").decode().replace("\0", " ")
    if len(text) <= LONGEST_ACTION:
        return text
    return f"{text[: LONGEST_ACTION * 2 // 3]} … {text[-(LONGEST_ACTION // 3 - 3) :]}"
