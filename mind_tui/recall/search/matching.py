"""Scores memories against a query, by words and by meaning together."""

import math
import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from mind_tui.domain.context import MemoryType
from mind_tui.domain.index import Document, IndexKind, sort_of
from mind_tui.recall.search.bm25 import BM25
from mind_tui.store.database import Store
from mind_tui.store.vectors import VectorLog
from mind_tui.store.word_index import WordIndex

if TYPE_CHECKING:  # numpy costs a hook 100 ms
    from mind_tui.recall.search.vectors import Vector, VectorCache

MEANING_SHARE = 0.35
NOISE = 0.2
"""A cosine that unrelated texts reach. In a large store the 200th best stands in for it."""
NOISE_RANK = 200
LEAST_SPREAD = 0.25
"""Keeps the best of a bad lot from being scaled up into a perfect match."""

REACH = 2
_STEPS = tuple(step for step in range(-REACH, REACH + 1) if step)
NEIGHBOUR = 0.25
QUESTION = 0.4
"""An answer rarely repeats its question's words, so it takes this much more of their score."""
SESSION = 0.7
ALONE = 1 + SESSION
"""What an event's own score is multiplied by when it is its session's best and has no help."""
WEIGHTS = {
    IndexKind.BELIEF: ALONE
    + 2 * REACH * NEIGHBOUR,  # as if its neighbours matched as well as it does
    IndexKind.SKILL: ALONE + 2 * REACH * NEIGHBOUR,
    IndexKind.CLAIM: ALONE,
    IndexKind.DRAFT: ALONE,
    IndexKind.EPISODE: ALONE,
    IndexKind.FAILURE: ALONE,
}
EPISODE_EFFORT = 0.3
"""There is one episode to many events, and the recent ones matter most."""

FULL_EFFORT = 100_000

Meaning = Callable[[], "Vector | None"]
"""Waits for the query's vector, which is None without a model."""


class Effort(NamedTuple):
    """How much of each sort is looked at. These bounds keep a query's cost flat."""

    postings: float = 12_000
    rescored: int = 2000
    """Vectors whose true cosine is taken, after a scan of signs."""


@dataclass(slots=True)
class Match:
    document: Document
    wording: float
    """From 0 to 1, against the best match of this query."""
    matched: tuple[str, ...]
    cosine: float | None = None
    own: float = 0.0
    """Words and meaning together."""
    score: float = 0.0
    """With its neighbours' help, or the weight of its sort."""


class Matcher:
    def __init__(self, store: Store, effort: Effort | None = None) -> None:
        self._index, self._log = WordIndex(store), VectorLog(store)
        self._effort = effort or Effort()
        self._cache: VectorCache | None = None
        self._caching = threading.Lock()

    def match(
        self,
        terms: Iterable[str],
        meaning: Meaning,
        partitions: Sequence[int],
        depths: Mapping[IndexKind, int],
        unindexed: Sequence[Document] = (),
        *,
        among: Collection[int] | None = None,
    ) -> list[Match]:
        """The best of each sort to its depth, the best first.

        `unindexed` documents stand in for what the index holds under their keys. With `among`,
        only those keys compete, and none of them is passed over to save effort.
        """
        fresh = {document.key: document for document in unindexed}
        wording = BM25(self._index, terms, partitions, unindexed, among)
        filled = [partition for partition in partitions if partition in wording.sizes]
        on_partitions = set(partitions)

        def scored(documents: Iterable[Document]) -> list[Match]:
            wanted = (d for d in documents if among is None or d.key in among)
            return [Match(d, *wording.score(d)) for d in wanted if d.partition in on_partitions]

        held = {*self._by_words(wording, filled, depths), *fresh}
        matches = scored([*self._index.documents(held - fresh.keys()), *fresh.values()])
        vector, noise = meaning(), NOISE
        with self._caching:
            if vector is not None:
                keys, noise = self._by_meaning(vector, wording, filled, depths)
                matches += scored(self._index.documents(set(keys) - held))
                held.update(keys)
                self._add_cosines(matches, wording, vector)
            scale = _fuse(matches, noise)
            _lift(matches)
            events = sorted((m for m in matches if m.document.session_id), key=lambda m: -m.score)
            seeds = events[: depths.get(IndexKind.EVENT, 0) // 3]
            if seeds:
                near = self._index.neighbours((m.document.key for m in seeds), REACH, held)
                around = scored(near)
                if vector is not None:
                    self._add_cosines(around, wording, vector)
                scale.apply(around)
                matches += around
                _lift(matches)
        return sorted(matches, key=lambda match: (-match.score, -match.document.key))

    def _by_words(
        self, wording: BM25, partitions: Sequence[int], depths: Mapping[IndexKind, int]
    ) -> list[int]:
        keys: list[int] = []
        for sort, depth in depths.items():
            if own := [partition for partition in partitions if sort_of(partition) is sort]:
                varied = sort.type is MemoryType.EPISODE and IndexKind.EVENT not in depths
                keys += wording.likeliest(own, depth, self._effort.postings * _share(sort), varied)
        return keys

    def _by_meaning(
        self,
        vector: "Vector",
        wording: BM25,
        partitions: Sequence[int],
        depths: Mapping[IndexKind, int],
    ) -> tuple[list[int], float]:
        """The nearest keys, and the cosine that counts as noise."""
        self._vectors().refresh(partitions, len(vector))
        keys: list[int] = []
        cosines: list[float] = []
        for sort, depth in depths.items():
            if own := [partition for partition in partitions if sort_of(partition) is sort]:
                count = max(depth, NOISE_RANK)
                share = _share(sort) * effort_for(
                    sum(wording.sizes[partition] for partition in own)
                )
                rescored = max(int(self._effort.rescored * share), 2 * count)
                nearest = self._vectors().nearest(vector, own, count, rescored)
                cosines += [cosine for cosine, _ in nearest]
                if wording.among is not None:
                    each = (
                        self._vectors().cosines(vector, partition, wording.among)
                        for partition in own
                    )
                    pairs = ((cosine, key) for found in each for key, cosine in found.items())
                    nearest = sorted(pairs, reverse=True)
                keys += [key for cosine, key in nearest[:depth] if cosine > NOISE]
        cosines.sort(reverse=True)
        return keys, max([NOISE, *cosines[NOISE_RANK - 1 : NOISE_RANK]])

    def _add_cosines(self, matches: Sequence[Match], wording: BM25, vector: "Vector") -> None:
        for partition in {match.document.partition for match in matches} & wording.sizes.keys():
            own = {m.document.key: m for m in matches if m.document.partition == partition}
            for key, cosine in self._vectors().cosines(vector, partition, own).items():
                own[key].cosine = cosine

    def _vectors(self) -> "VectorCache":
        if self._cache is None:
            from mind_tui.recall.search.vectors import VectorCache

            self._cache = VectorCache(self._log)
        return self._cache


def effort_for(documents: int) -> float:
    """The share of the full effort that so many need: the fewer, the sooner the best turn up."""
    return min(1.0, max(0.4, math.sqrt(documents / FULL_EFFORT)))


def _share(sort: IndexKind) -> float:
    return EPISODE_EFFORT if sort.type is MemoryType.EPISODE else 1.0


class _Scale(NamedTuple):
    """Puts BM25 and cosines on one range, from nothing special to this query's best."""

    best_words: float
    noise: float
    spread: float

    def apply(self, matches: Iterable[Match]) -> None:
        for match in matches:
            match.own = match.wording = min(1.0, match.wording / self.best_words)
            if match.cosine is not None:
                meaning = min(1.0, max(0.0, match.cosine - self.noise) / self.spread)
                match.own += MEANING_SHARE * (meaning - match.wording)


def _fuse(matches: Sequence[Match], noise: float) -> _Scale:
    best_words = max((match.wording for match in matches), default=0.0) or 1.0
    closest = max((match.cosine or 0.0 for match in matches), default=0.0)
    # When hundreds of memories are all very close, being one of them is not noise.
    floor = max(NOISE, min(noise, closest - LEAST_SPREAD / 2))
    scale = _Scale(best_words, floor, max(closest - floor, LEAST_SPREAD))
    scale.apply(matches)
    return scale


def _lift(matches: Sequence[Match]) -> None:
    sessions: dict[int, dict[int, Match]] = {}
    for match in matches:
        if (session := match.document.session_id) is None:
            match.score = match.own * WEIGHTS[match.document.sort]
        else:
            sessions.setdefault(session, {})[match.document.position] = match
    for places in sessions.values():
        best = max(match.own for match in places.values())
        for match in places.values():
            match.score = match.own + SESSION * best
        if len(places) == 1:  # most are, in a large store
            continue
        for place, match in places.items():
            for step in _STEPS:
                if near := places.get(place + step):
                    answers = step == -1 and near.document.asks
                    match.score += near.own * (NEIGHBOUR + QUESTION * answers)
