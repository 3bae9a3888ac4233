"""Search: which shelves to read, which matches are worth showing, and in what words."""

from collections.abc import Collection, Mapping, Sequence

from mind_tui.domain.context import Hit, MemoryType
from mind_tui.domain.shelves import Document, Sort, Source
from mind_tui.language.tokens import stem, words
from mind_tui.recall.search.hits import Hits
from mind_tui.recall.search.matching import Match, Matcher, Meaning, effort_for
from mind_tui.store.database import Store
from mind_tui.store.index import Index
from mind_tui.store.memories import Memories

EVENT_DEPTH, OTHER_DEPTH = 150, 50
COMPLETIONS = 12
LEAST_SHARE = 0.08
"""A match that scores less than this share of the best is noise."""


def shelves_of(sorts: Collection[Sort], scopes: Collection[int | None]) -> list[int]:
    return [sort.shelf(scope) for scope in scopes for sort in sorts]


class Searcher:
    def __init__(self, store: Store, matcher: Matcher) -> None:
        self._index, self._memories = Index(store), Memories(store)
        self._matcher, self._hits = matcher, Hits(store)

    def scopes(self, project_id: int | None, everywhere: bool) -> list[int | None]:
        if everywhere:
            return list({None, *(shelf // 8 or None for shelf in self._index.sizes())})
        return list({None, project_id})

    def completed(self, query: str, shelves: Sequence[int]) -> dict[str, str]:
        """The terms that a last word, still being typed, may turn out to be."""
        if query[-1:].isspace() or not (typed := words(query)):
            return {}
        last = typed[-1]
        found = self._index.completions(shelves, last, COMPLETIONS)
        if not found and not self._index.frequencies(shelves, [stem(last)]):
            # `migrati` is already longer than the stem that is indexed, `migrat`.
            found = [last[:end] for end in range(max(4, len(last) - 5), len(last))]
        return dict.fromkeys(found, last)

    def search(
        self,
        words: Mapping[str, str],
        meaning: Meaning,
        sorts: Collection[Sort],
        scopes: Sequence[int | None],
        limit: int,
        unindexed: Sequence[Document],
    ) -> list[Hit]:
        events = self._index.sizes(shelves_of([Sort.EVENT], scopes)).values()
        event_depth = int(EVENT_DEPTH * effort_for(sum(count for count, _ in events)))
        depths = {
            sort: max(2 * limit, event_depth if sort is Sort.EVENT else OTHER_DEPTH)
            for sort in sorted(sorts)
        }
        found = self._matcher.match(words, meaning, shelves_of(sorts, scopes), depths, unindexed)
        matches = _worth_showing(found, words)
        hits: list[Hit] = []
        step = limit + 5
        for start in range(0, len(matches), step):
            page = matches[start : start + step]
            scores = {match.document.key: match.score for match in page}
            shown = self._hits.everything(scores, with_events=Sort.EVENT in sorts)
            hits += [hit for hit in shown if hit.project_id in scopes]
            if len(hits) >= limit:
                break
        return hits[:limit]

    def literal(
        self, text: str, types: Collection[MemoryType], scopes: Sequence[int | None], limit: int
    ) -> list[Hit]:
        """A query with no word in it, such as `=>`, is looked for as it stands in beliefs."""
        keys = map(Source.ITEM.key, self._memories.holding(text, scopes, limit))
        hits = self._hits.everything(dict.fromkeys(keys, 1.0), with_events=False)
        return [hit for hit in hits if hit.type in types]


def _worth_showing(matches: Sequence[Match], terms: Mapping[str, str]) -> list[Match]:
    """Someone who looks up a word or two that exist wants where they occur, not what was nearby."""
    least = LEAST_SHARE * matches[0].score if matches else 0.0
    kept = [match for match in matches if match.score > least]
    if terms and len(terms) <= 3 and any(len(match.matched) == len(terms) for match in kept):
        is_one_name = len(terms) == 1 or not next(iter(terms)).isalpha()
        if is_one_name or len(terms) == 2:
            kept = [match for match in kept if match.own > 0]
            kept.sort(key=lambda match: len(match.matched) < len(terms))
    return kept
