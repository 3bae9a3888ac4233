"""Keep the word index and the vectors in step with the store."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mind_tui.domain.index import Document, IndexKind, MemoryTable
from mind_tui.domain.items import Kind, Status
from mind_tui.domain.meaning import Embedder
from mind_tui.domain.work import Basis, Episode, Outcome, Role, StoredEvent
from mind_tui.language.mentions import errors
from mind_tui.language.tokens import index_terms, terms
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.memories import ItemText, Memories
from mind_tui.store.vectors import VectorLog
from mind_tui.store.word_index import IndexBacklog, WordIndex
from mind_tui.store.write_lock import writing_within

BATCH = 250
"""Rows to a transaction: the write lock is held for about a tenth of a second."""
PATIENT = 3600.0
"""As long as the store's own timeout allows."""

# Far apart in subject, so their cosines show what a model gives to texts with nothing in common.
_UNRELATED = (
    "Add an index to the orders table.",
    "My sister bakes bread on Sundays.",
    "Why is the login button grey in Safari?",
    "The train to the coast leaves at noon.",
    "Rotate the certificates before they expire.",
    "Prefer short commit subjects.",
)


class IndexEntry(NamedTuple):
    document: Document
    meaning: str
    """The text to embed."""


class Indexer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._backlog, self._index, self._log = (
            IndexBacklog(store),
            WordIndex(store),
            VectorLog(store),
        )
        self._memories, self._episodes = Memories(store), Episodes(store)

    def index(self, source: MemoryTable, limit: int, wait: float = PATIENT) -> int:
        """Take in up to `limit` changes. The write lock is left alone when there are none."""
        done = 0
        while done < limit and self._backlog.next(source, 1):
            with writing_within(self._store, wait):
                if numbers := self._backlog.next(source, min(BATCH, limit - done)):
                    new = [entry.document for entry in self._entries(source, numbers)]
                    self._log.follow(self._index.replace(map(source.key, numbers), new), new)
                    self._backlog.done(source, numbers)
            done += len(numbers)
        return done

    def unindexed(self, limit: int) -> list[Document]:
        """Items that are waiting, for a query that could not get the write lock."""
        numbers = self._backlog.next(MemoryTable.ITEM, limit)
        return (
            [entry.document for entry in self._entries(MemoryTable.ITEM, numbers)]
            if numbers
            else []
        )

    def embed(
        self,
        embedder: Embedder,
        limit: int,
        up_to: IndexKind = IndexKind.EVENT,
        wait: float = PATIENT,
    ) -> int:
        """Make missing vectors. The model runs outside the write lock."""
        if not (keys := self._log.waiting(limit, up_to)):
            return 0
        from mind_tui.recall.search.vectors import pack

        edition = self._log.edition()
        entries = [
            entry for source in MemoryTable for entry in self._entries(source, source.numbers(keys))
        ]
        texts = list(dict.fromkeys(entry.meaning for entry in entries))
        if (vectors := embedder.embed(texts or [""])) is None:
            return 0
        packed = dict(zip(texts, pack(vectors), strict=False))
        with writing_within(self._store, wait):
            if self._log.edition() != edition or edition.model != embedder.name:
                return 0
            held = {document.key: document for document in self._index.documents(keys)}
            # A memory that changed meanwhile is queued again when the change is indexed.
            made = [
                (held[new.key], packed[meaning])
                for new, meaning in entries
                if new.key in held and held[new.key].terms == new.terms
            ]
            self._log.put(keys, made)
        return len(keys)

    def adopt(self, embedder: Embedder, wait: float = PATIENT) -> bool:
        """Make this model the store's. Another model's vectors are dropped and queued again."""
        if self._log.edition().model == embedder.name:
            return True
        if (vectors := embedder.embed(_UNRELATED)) is None:
            return False
        count = len(_UNRELATED)
        baseline = (float((vectors @ vectors.T).sum()) - count) / (count * (count - 1))
        with writing_within(self._store, wait):
            if self._log.edition().model != embedder.name:
                self._log.start_over(embedder.name, baseline)
        return True

    def _entries(self, source: MemoryTable, numbers: Sequence[int]) -> list[IndexEntry]:
        if not numbers:
            return []
        if source is MemoryTable.ITEM:
            return [_of_item(item) for item in self._memories.item_texts(numbers)]
        if source is MemoryTable.EPISODE:
            episodes = self._episodes.many(numbers)
            outputs = self._memories.failures(episodes)
            return [_of_episode(episode, outputs) for episode in episodes]
        return [_of_event(event) for event in self._memories.events(numbers)]


def event_text(event: StoredEvent) -> str:
    return f"$ {event.command}\n{event.text}".rstrip() if event.command else event.text


def _gist(episode: Episode) -> str:
    """Its ending, then the terms of its goal. Numbers are what differ between repeats."""
    words = [term for term in terms(episode.goal[:400]) if not any(map(str.isdigit, term))]
    return " ".join([f"{episode.outcome}/{episode.basis}", *dict.fromkeys(words)])


def _document(key: int, partition: int, text: str) -> Document:
    terms = index_terms(text)
    return Document(key, partition, len(terms), f" {' '.join(terms)} ")


def _of_item(item: ItemText) -> IndexEntry:
    if item.kind is Kind.SKILL:
        sort = IndexKind.SKILL if item.status is Status.ACCEPTED else IndexKind.DRAFT
    else:
        sort = IndexKind.BELIEF if item.status is Status.ACCEPTED else IndexKind.CLAIM
    key, partition = MemoryTable.ITEM.key(item.number), sort.partition(item.project_id)
    return IndexEntry(_document(key, partition, item.text), item.text)


def _of_episode(episode: Episode, outputs: Mapping[int, str]) -> IndexEntry:
    """Commands that only looked around would match every action, so they are left to the events."""
    runs = (run for run in episode.commands if run.exit_code or run.event == episode.proof)
    commands = list(dict.fromkeys(run.command[:200] for run in runs))[-5:]
    failed = "\n".join(outputs.get(run.event, "") for run in episode.commands)
    shown = [*commands, *episode.files[:20], *errors(failed)]
    text = "\n".join([episode.goal[:3000], episode.report[:3000], *shown])
    went_wrong = episode.outcome is Outcome.FAILURE or episode.basis is Basis.CONTRADICTED
    sort = IndexKind.FAILURE if went_wrong else IndexKind.EPISODE
    key, partition = MemoryTable.EPISODE.key(episode.number), sort.partition(episode.project_id)
    document = _document(key, partition, text)._replace(gist=_gist(episode))
    return IndexEntry(document, f"{episode.goal[:300]}\n{episode.report[:200]}".strip() or text)


def _of_event(event: StoredEvent) -> IndexEntry:
    """Most of a store is routine tool output, found by its words. Only failures are embedded."""
    text = event_text(event)
    key, partition = (
        MemoryTable.EVENT.key(event.number),
        IndexKind.EVENT.partition(event.project_id),
    )
    document = _document(key, partition, "\n".join([text, *event.files]))._replace(
        session_id=event.session_id,
        asks=event.role is not Role.TOOL and text.rstrip().endswith(("?", "？")),
        embeddable=event.role is not Role.TOOL
        or bool(event.exit_code)
        or not (event.tool or event.command),
    )
    return IndexEntry(document, text)
