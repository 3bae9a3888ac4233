"""BM25 over the index, at a cost that does not grow with the store.

FTS5 supplies the postings. Its own `bm25()` is not used: that reads every posting of every term,
takes its statistics from all projects at once, and scores everything zero in a small store.
"""

import heapq
import math
from collections.abc import Collection, Iterable, Sequence

from mind_tui.domain.index import LENGTH_CLASSES, Document
from mind_tui.store.word_index import WordIndex

SATURATION = 0.9
LENGTH_WEIGHT = 0.4
VARIETY = 32
MOST_TERMS = 32
"""Of a long query, only this many of the rarest terms are used."""


class BM25:
    """One query's terms, weighed by how rare they are on the partitions being searched."""

    def __init__(
        self,
        index: WordIndex,
        terms: Iterable[str],
        partitions: Sequence[int],
        unindexed: Sequence[Document] = (),
        among: Collection[int] | None = None,
    ) -> None:
        self._index, self.among = index, among
        terms = list(terms)
        self._counts = index.frequencies(partitions, terms)
        sizes = index.sizes(partitions)
        self.sizes = {partition: size.documents for partition, size in sizes.items()}
        """The number of documents on each partition that has any."""
        documents = sum(self.sizes.values())
        length = sum(size.length for size in sizes.values())
        self._mean_length = max(1.0, length / (documents or 1))
        holding: dict[str, int] = {}
        for (_, term), count in self._counts.items():
            holding[term] = holding.get(term, 0) + count
        for document in unindexed:
            for term in set(document.terms.split()).intersection(terms):
                holding[term] = holding.get(term, 0) + 1
        self._rarity = {
            term: math.log(1 + (max(documents - holding[term], 0) + 0.5) / (holding[term] + 0.5))
            for term in sorted(holding, key=lambda term: (holding[term], term))[:MOST_TERMS]
        }
        self._needles = [(term, f" {term} ", rarity) for term, rarity in self._rarity.items()]

    def likeliest(
        self, partitions: Sequence[int], count: int, postings: float, varied: bool = False
    ) -> list[int]:
        """The keys most worth scoring in full, after reading about that many postings.

        Rare terms are read whole. Common ones share what is left, newest memories first.
        `varied` adds some for each different set of terms, which repeats would otherwise bury.
        """
        lists = sorted(
            (self._counts[partition, term], partition, term)
            for partition in partitions
            for term in self._rarity
            if (partition, term) in self._counts
        )
        sums: dict[int, float] = {}
        for place, (length, partition, term) in enumerate(lists):
            if length > postings * 0.7 and self.among is None:
                length = max(count, int(postings / (len(lists) - place)))
            postings = max(0, postings - length)
            found = self._index.postings(partition, term, length)
            if self.among is not None:
                found = [posting for posting in found if posting >> 4 in self.among]
            # Most postings are in one list only, so the bulk of this runs in C.
            added = dict.fromkeys(found, self._rarity[term])
            for posting in added.keys() & sums.keys():
                added[posting] += sums[posting]
            sums.update(added)
        once = [self._share(1, length) for length in LENGTH_CLASSES]
        scores = [total * once[posting & 15] for posting, total in sums.items()]
        best = [posting for _, posting in heapq.nlargest(count, zip(scores, sums, strict=True))]
        if varied and len(sums) > count:
            # One for each sum and length; postings come newest first, and the last write stays.
            kinds = {(total, at & 15): at for at, total in reversed(sums.items())}
            best += [kinds[kind] for kind in heapq.nlargest(VARIETY, kinds)]
        return [posting >> 4 for posting in best]

    def score(self, document: Document) -> tuple[float, tuple[str, ...]]:
        """The document's BM25 score, and the query's terms that it holds."""
        total, matched = 0.0, []
        for term, needle, rarity in self._needles:
            if needle in document.terms:
                total += rarity * self._share(document.terms.count(needle), document.length)
                matched.append(term)
        return total, tuple(matched)

    def _share(self, times: int, length: int) -> float:
        damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length / self._mean_length)
        return times * (SATURATION + 1) / (times + damping)
