"""Have the models compare each new wording with its nearest neighbours.

Plain repeats and conflicts are found as a belief is proposed. This pass finds those that share few
words or none: a paraphrase, an implied contradiction, another language.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from filelock import FileLock

from mind_tui.beliefs.comparing import in_place
from mind_tui.beliefs.rules import are_wish_and_guess
from mind_tui.beliefs.service import Beliefs
from mind_tui.config import Config
from mind_tui.domain.index import IndexKind, MemoryTable
from mind_tui.domain.items import MIND, Flag, Item, Status, under_heading
from mind_tui.domain.meaning import Embedder, Relation
from mind_tui.errors import MindError
from mind_tui.language.comparison.judge import judge_pairs
from mind_tui.store.database import Store
from mind_tui.store.items import Items
from mind_tui.store.learning import ComparisonQueue
from mind_tui.store.links import Links
from mind_tui.store.projects import Projects
from mind_tui.store.review_queue import ReviewQueue
from mind_tui.store.vectors import VectorLog

if TYPE_CHECKING:
    from mind_tui.recall.search.vectors import Vector

_AT_ONCE = 300
_SHORTLIST = 32
_NEIGHBOURS = 3
"""Of the accepted beliefs, and as many of the candidates."""
_NEWEST = 200
"""Recall may not have embedded these yet."""
_RESCORED = 500


class ModelsUnavailable(MindError):
    """The wordings stay in line, to be compared later."""


class Comparisons:
    def __init__(self, store: Store, config: Config, embedder: Embedder) -> None:
        from mind_tui.recall.search.vectors import VectorCache  # numpy

        self._store, self._config, self._embedder = store, config, embedder
        self._items = Items(store)
        self._judged = ComparisonQueue(store)
        self._log = VectorLog(store)
        self._cache = VectorCache(self._log)

    def work(self, now: float) -> int:
        # The cross-encoder takes a gigabyte. A second process waits here, and takes what is left.
        with FileLock(self._store.home / "comparisons.lock", mode=0o600):
            return self._compare(now)

    def _compare(self, now: float) -> int:
        fresh = self._items.many(self._judged.waiting(_AT_ONCE))
        pairs: dict[tuple[int, int], tuple[Item, Item]] = {}
        for project_id in {item.project_id for item in fresh}:
            project = Projects(self._store).get(project_id) if project_id else None
            if self._config.for_project(project).semantic:
                own = [item for item in fresh if item.project_id == project_id and _is_open(item)]
                for pair in self._near(own, project_id):
                    older, newer = sorted(pair, key=lambda item: (item.created_at, item.number))
                    pairs[older.number, newer.number] = older, newer
        texts = [(under_heading(a.text)[1], under_heading(b.text)[1]) for a, b in pairs.values()]
        judgement = judge_pairs(texts, self._embedder, self._config.nli_model)
        with self._store.writing():
            for (older, newer), judged in zip(pairs.values(), judgement.relations, strict=True):
                relation = in_place(self._store, newer, older, judged)
                if relation is not Relation.UNRELATED:
                    self._apply(older, newer, relation, now)
            if judgement.problem is None:
                self._judged.finish(fresh)
        if judgement.problem:
            raise ModelsUnavailable(judgement.problem)
        return len(fresh)

    def _near(self, items: Sequence[Item], project_id: int | None) -> list[tuple[Item, Item]]:
        if not items:
            return []
        vectors = self._embed(items)
        model = self._log.edition().model
        partitions = [
            sort.partition(scope)
            for sort in (IndexKind.BELIEF, IndexKind.CLAIM)
            for scope in {project_id, None}
            if model == self._embedder.name
        ]
        width = len(vectors[items[0].number])
        self._cache.refresh(partitions, width)
        newest = ReviewQueue(self._store).newest_live(project_id, _NEWEST)
        keys = [MemoryTable.ITEM.key(item.number) for item in newest]
        any_vector = vectors[items[0].number]
        held = {
            key
            for partition in partitions
            for key in self._cache.cosines(any_vector, partition, keys)
        }
        vectors |= self._embed(
            [
                i
                for i in newest
                if MemoryTable.ITEM.key(i.number) not in held and i.number not in vectors
            ]
        )
        pairs = []
        for item in items:
            own = vectors[item.number]
            cosines = {number: float(own @ other) for number, other in vectors.items()}
            for cosine, key in self._cache.nearest(own, partitions, _SHORTLIST, _RESCORED):
                cosines.update(dict.fromkeys(MemoryTable.ITEM.numbers([key]), cosine))
            del cosines[item.number]
            closest = sorted(cosines, key=lambda number: -cosines[number])[:_SHORTLIST]
            others = [other for other in self._items.many(closest) if _worth_asking(item, other)]
            others.sort(key=lambda other: -cosines[other.number])
            for status in (Status.ACCEPTED, Status.CANDIDATE):
                pairs += [(item, other) for other in others if other.status is status][:_NEIGHBOURS]
        return pairs

    def _embed(self, items: Sequence[Item]) -> "dict[int, Vector]":
        vectors = self._embedder.embed([item.text for item in items]) if items else ()
        if vectors is None:
            raise ModelsUnavailable(f"Conflicts were not compared: {self._embedder.state}.")
        return {item.number: vector for item, vector in zip(items, vectors, strict=True)}

    def _apply(self, older: Item, newer: Item, relation: Relation, now: float) -> None:
        current = self._items.many([older.number, newer.number])
        seen = {(item.number, item.revision) for item in (older, newer)}
        if {(item.number, item.revision) for item in current if _is_open(item)} != seen:
            return
        upkeep = Beliefs(self._store).upkeep
        if relation is Relation.CONFLICT:
            upkeep.flag_conflict(newer.id, older.id, now=now)
            return
        spare, kept = (newer, older) if newer.status is Status.CANDIDATE else (older, newer)
        untouched = spare.status is Status.CANDIDATE and spare.revision == 1
        # A correction is never dropped, nor is a rule folded into a mere fact.
        alike = (spare.project_id, spare.kind.is_personal) == (
            kept.project_id,
            kept.kind.is_personal,
        )
        if untouched and alike and not self._corrects(spare, kept):
            upkeep.fold_repeat(spare.id, kept.id, now=now)

    def _corrects(self, spare: Item, kept: Item) -> bool:
        """Whether it disputes something that its would-be survivor does not."""
        conflicts = Links(self._store).open_conflicts
        return not set(conflicts(spare.number)) <= set(conflicts(kept.number))


def _worth_asking(item: Item, other: Item) -> bool:
    """A pair costs the cross-encoder a tenth of a second, and an import can bring thousands."""
    return _is_open(other) and not (
        (item.batch and item.batch == other.batch)  # two rules of one instruction file
        or (_is_provisional(item) and _is_provisional(other))
        or are_wish_and_guess(item, other)
        or item.proposer == other.proposer == MIND.name  # told apart by subject, not by wording
    )


def _is_provisional(item: Item) -> bool:
    """Weak, or in Mind's words, whose frames make any two cards read alike.

    A habit's opposite is found among the person's remarks, and needs no cross-encoder.
    """
    return Flag.WEAK in item.flags or item.worded_by == MIND.name


def _is_open(item: Item) -> bool:
    return item.status.is_live and Flag.EXPIRED not in item.flags
