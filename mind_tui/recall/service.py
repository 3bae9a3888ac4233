"""Recall's one entrance: search, context, and the upkeep of the index."""

import time
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from mind_tui.config import Config
from mind_tui.domain.context import Context, Hit, MemoryType, Request
from mind_tui.domain.durations import DAY
from mind_tui.domain.index import IndexKind, MemoryTable, partitions_of
from mind_tui.domain.meaning import Embedder
from mind_tui.domain.work import Project
from mind_tui.errors import MindError, StatementFailed, StoreDamaged
from mind_tui.language.tokens import query_terms
from mind_tui.recall.search.indexing import BATCH, Indexer
from mind_tui.recall.search.matching import Effort, Matcher
from mind_tui.recall.search.queries import EMBEDDED_AT_ONCE, Queries, bounded, read_subject
from mind_tui.redaction import redact
from mind_tui.store.database import Store
from mind_tui.store.traces import Traces
from mind_tui.store.vectors import VectorLog
from mind_tui.store.word_index import IndexBacklog, WordIndex

if TYPE_CHECKING:  # a hook pays for neither numpy nor the Why screen's reader
    from mind_tui.clients.preloading import ClientEnvironment
    from mind_tui.domain.filters import Filter
    from mind_tui.domain.triggers import ItemTrigger, ToolCall
    from mind_tui.recall.context.after_tool import AfterToolPipeline
    from mind_tui.recall.context.lookups import Lookups
    from mind_tui.recall.context.pipeline import ContextPipeline
    from mind_tui.recall.context.trace import TraceLog
    from mind_tui.recall.context.why import Explanations
    from mind_tui.recall.search.searching import Searcher
    from mind_tui.store.triggers import TriggerIndex

MOST_HITS = 1000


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
        self._backlog, self._log = IndexBacklog(store), VectorLog(store)
        self._queries = Queries(store, config, embedder)

    def search(
        self,
        query: str,
        project: Project | None,
        limit: int = 10,
        *,
        types: Collection[MemoryType] | None = None,
        everywhere: bool = False,
        prefix: bool = False,
        within: "Filter" = (),
    ) -> list[Hit]:
        """The best matches in a project and global scope, whatever their standing.

        `everywhere` is every project, and only for the person. `prefix` takes the last word as
        unfinished, and hardly waits for the store. `within` holds dates, a session or a branch:
        unless `types` says otherwise, it leaves episodes and events; with no query, episodes.
        """
        if not 1 <= limit <= MOST_HITS:
            raise MindError(f"The limit must be from 1 to {MOST_HITS:,}, not {limit}.")
        subject = read_subject(bounded(query))
        query = subject.words
        work = [MemoryType.EPISODE, *[MemoryType.EVENT] * bool(query.strip())]
        types = types or (work if within else tuple(MemoryType))
        sorts = [sort for sort in IndexKind if sort.type in types]
        project_id = project.id if project else None
        place = None if everywhere else project_id
        if not sorts or not (query.strip() or within) or (within and not (everywhere or project)):
            return []
        if not query.strip():
            with self._store.reading():
                keys = self._searcher.within(within, types, place, newest=limit)
                return self._searcher.latest(keys, types, limit)
        unindexed, _ = self._queries.catch_up(max(sorts), hurried=prefix)
        meaning = self._queries.meaning(query, project, max(sorts), hurried=prefix, sharpen=True)
        with self._store.reading():
            scopes = self._searcher.scopes(project_id, everywhere)
            words = query_terms(query)
            if not words:
                return [] if within else self._searcher.literal(query.strip(), types, scopes, limit)
            if prefix:
                words |= self._searcher.completed(query, partitions_of(sorts, scopes))
            among = set(self._searcher.within(within, types, place)) if within else None
            return self._searcher.search(
                words, meaning, sorts, scopes, limit, unindexed, subject=subject, among=among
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
        environment: "ClientEnvironment | None" = None,
    ) -> Context:
        """What bears on an action, within a budget. An empty action asks for the standing rules.

        A `session` is not sent what it already has. `keep=False` stores no trace, and `private`
        stores one without the action's words.
        """
        from mind_tui.recall.context.request import ContextRequest

        if budget is None:
            budget = self._config.for_project(project).budget
        action = bounded(redact(action[:100_000].encode(errors="replace").decode())).strip()
        request = ContextRequest.of(
            action,
            project,
            time.time() if now is None else now,
            budget,
            client,
            self._traces.session(client, session or None, project),
            keep=keep,
            private=private,
            environment=environment,
        )
        return self._pipeline.answer(request)

    def after_tool(
        self,
        call: "ToolCall",
        met: "Sequence[ItemTrigger]",
        project: Project | None,
        budget: int,
        client: str,
        session: str,
        *,
        private: bool = False,
        now: float | None = None,
        environment: "ClientEnvironment | None" = None,
    ) -> Context | None:
        """What may be sent of the `reminders` that a tool call has met, if anything."""
        from mind_tui.recall.context.after_tool import action_of
        from mind_tui.recall.context.instruction_files import LoadedFiles
        from mind_tui.recall.context.request import ContextRequest

        request = ContextRequest(
            project,
            time.time() if now is None else now,
            action_of(call, met),
            budget=budget,
            client=client,
            session=self._traces.session(client, session, project),
            named_paths=(*call.changed, *call.read, *call.missing),
            loaded=LoadedFiles(client, project.root if project else None, environment),
            private=private,
        )
        return self._after_tool.answer(request, call, met)

    def readable(self, memory_id: str, project: Project | None) -> str | None:
        """The line that a context would show for a memory here; None if none may hold it."""
        return self.lookups.line(memory_id, project)

    def retry(self, earlier: Request, project: Project | None, budget: int) -> Context:
        """An earlier request at another budget, on today's memory. Nothing is saved."""
        from mind_tui.recall.context.request import ContextRequest

        self.why.require_prompt(earlier)
        client, before = earlier.client, earlier.number or None
        session = self._traces.session(client, earlier.session, project, before)
        return self._pipeline.answer(
            ContextRequest.of(
                earlier.action, project, earlier.time, budget, client, session, keep=False
            )
        )

    def reset_session(self, client: str, session: str) -> None:
        """The session no longer has what it was sent: it was compacted, or the reply was lost."""
        self._traces.release(client, session, wait=0.1)

    @cached_property
    def lookups(self) -> "Lookups":
        from mind_tui.recall.context.lookups import Lookups

        return Lookups(self._store, self._config, self._queries, self._matcher)

    @cached_property
    def why(self) -> "Explanations":
        from mind_tui.recall.context.why import Explanations

        return Explanations(self._store)

    def mode(self, project: Project | None = None) -> str:
        return self._queries.mode(project)

    @property
    def served(self) -> str:
        return self._queries.served

    def unindexed(self) -> int:
        return self._backlog.size()

    def pending(self) -> int:
        """How much `work` has left to do. Vectors count only while the model can make them."""
        waiting = self._backlog.size() + Traces(self._store).has_expired(self._expiry())
        waiting += self._triggers.backlog()
        if self._embedder is None or self._embedder.state != "ready":
            return waiting
        changed = self._log.edition().model not in ("", self._embedder.name)
        return waiting + self._log.backlog() + changed

    def work(self, vectors: bool = True) -> int:
        """One short step of indexing or embedding. Returns how much it did, or 0."""
        for source in MemoryTable:
            if done := self._indexer.index(source, BATCH):
                return done
        if self._triggers.backlog():
            from mind_tui.recall.trigger_indexing import index_some

            return index_some(self._store)
        if (traces := Traces(self._store)).has_expired(self._expiry()):
            with self._store.writing():
                return traces.expire(self._expiry(), BATCH)
        embedder = self._embedder if vectors else None
        if embedder is None or embedder.state != "ready" or not self._indexer.adopt(embedder):
            return 0
        return self._indexer.embed(embedder, EMBEDDED_AT_ONCE)

    def is_sound(self) -> bool:
        try:
            with self._store.writing():
                return WordIndex(self._store).is_sound()
        except (StoreDamaged, StatementFailed):
            return False

    def rebuild(self) -> int:
        """Index every memory afresh, and return how many. Vectors follow in the background."""
        with self._store.writing():
            WordIndex(self._store).clear()
            self._log.start_over("", 0.0)
            self._backlog.start_over()
            self._triggers.start_over()
        return sum(self._indexer.index(source, 1 << 62) for source in MemoryTable)

    @cached_property
    def _pipeline(self) -> "ContextPipeline":
        from mind_tui.recall.context.pipeline import ContextPipeline

        parts = self._queries, self._matcher, self._traces
        return ContextPipeline(self._store, self._config, *parts)

    @cached_property
    def _after_tool(self) -> "AfterToolPipeline":
        from mind_tui.recall.context.after_tool import AfterToolPipeline

        return AfterToolPipeline(self._store, self._config, self._traces)

    @cached_property
    def _traces(self) -> "TraceLog":
        from mind_tui.recall.context.trace import TraceLog

        return TraceLog(self._store, self._config)

    @cached_property
    def _triggers(self) -> "TriggerIndex":
        from mind_tui.store.triggers import TriggerIndex

        return TriggerIndex(self._store)

    @cached_property
    def _searcher(self) -> "Searcher":
        from mind_tui.recall.search.searching import Searcher

        return Searcher(self._store, self._matcher)

    def _expiry(self) -> float:
        return time.time() - self._config.trace_days * DAY
