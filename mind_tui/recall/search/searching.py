"""A person's search: which matches are worth showing, in what order, and with what standing."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from mind_tui.beliefs.freshness import date_labels
from mind_tui.domain.context import Hit, MemoryType
from mind_tui.domain.filters import Filter, Order
from mind_tui.domain.ids import Prefix
from mind_tui.domain.index import Document, IndexKind, MemoryTable, partitions_of
from mind_tui.domain.items import Flag, Item, Kind, Status
from mind_tui.domain.work import Episode, Role, StoredEvent
from mind_tui.language.tokens import stem, words
from mind_tui.recall.search.indexing import event_text
from mind_tui.recall.search.matching import Match, Matcher, Meaning, effort_for
from mind_tui.recall.search.queries import SearchTopic
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.items import Items
from mind_tui.store.memories import Memories
from mind_tui.store.sessions import Sessions
from mind_tui.store.word_index import WordIndex

EVENT_DEPTH, OTHER_DEPTH = 150, 50
CLAIM_DEPTH = 200
"""Candidates share a partition with all that was rejected, which must not take their places."""
ANSWERS = 60
"""At least this many hits are weighed for a question."""
COMPLETIONS = 12
LEAST_SHARE = 0.08
"""A match that scores less than this share of the best is noise, unless it has every term."""


OUTPUT_SHARE = 0.5
"""Of its score, for a tool's output in answer to a question: logs repeat every word."""
OUTPUTS = 2
"""No more than so many of them stand above any message."""
OWN_WORDS = 1.3
"""The person decides in a line, and a client discusses it in a page that holds more terms."""
HITS_TO_A_PAST_ONE = 10


class Searcher:
    def __init__(self, store: Store, matcher: Matcher) -> None:
        self._store = store
        self._index, self._memories = WordIndex(store), Memories(store)
        self._matcher, self._hits = matcher, Hits(store)

    def scopes(self, project_id: int | None, everywhere: bool) -> list[int | None]:
        if everywhere:
            return list({None, *(partition // 8 or None for partition in self._index.sizes())})
        return list({None, project_id})

    def completed(self, query: str, partitions: Sequence[int]) -> dict[str, str]:
        """The terms that a last word, still being typed, may turn out to be."""
        if query[-1:].isspace() or not (typed := words(query)):
            return {}
        last = typed[-1]
        is_known = bool(self._index.frequencies(partitions, [stem(last)]))
        if is_known and len(typed) > 1:
            return {}  # a dozen rare names that begin with "tests" would outweigh the other words
        found = self._index.completions(partitions, last, COMPLETIONS)
        if not found and not is_known:
            # `migrati` is already longer than the stem that is indexed, `migrat`.
            found = [last[:end] for end in range(max(4, len(last) - 5), len(last))]
        return dict.fromkeys(found, last)

    def search(
        self,
        words: Mapping[str, str],
        meaning: Meaning,
        sorts: Collection[IndexKind],
        scopes: Sequence[int | None],
        limit: int,
        unindexed: Sequence[Document],
        *,
        subject: SearchTopic,
        among: Collection[int] | None = None,
    ) -> list[Hit]:
        events = self._index.sizes(partitions_of([IndexKind.EVENT], scopes)).values()
        event_depth = int(EVENT_DEPTH * effort_for(sum(size.documents for size in events)))
        deeper = {IndexKind.EVENT: event_depth, IndexKind.CLAIM: CLAIM_DEPTH}
        depths = {sort: max(2 * limit, deeper.get(sort, OTHER_DEPTH)) for sort in sorted(sorts)}
        partitions = partitions_of(sorts, scopes)
        found = self._matcher.match(words, meaning, partitions, depths, unindexed, among=among)
        matches = _worth_showing(found, words)
        hits: list[Hit] = []
        ranked: list[Hit] = []
        step = max(limit + 5, ANSWERS * subject.is_asked)
        for start in range(0, len(matches), step):
            page = matches[start : start + step]
            scores = {match.document.key: match.score for match in page}
            # Logs can fill the events' depth. Then an episode stands in for its messages.
            with_events = IndexKind.EVENT in sorts and not subject.is_shared
            shown = self._hits.everything(scores, with_events)
            hits += [hit for hit in shown if hit.project_id in scopes]
            ranked = answers_first(hits, subject.is_shared) if subject.is_asked else hits
            lesser = (hit.is_past or (subject.is_asked and hit.role == Role.TOOL) for hit in ranked)
            if len(ranked) - sum(lesser) >= limit:
                break
        return standing_first(ranked, limit)

    def within(
        self,
        terms: Filter,
        types: Collection[MemoryType],
        project_id: int | None,
        newest: int | None = None,
    ) -> list[int]:
        """The keys that a filter leaves, in a project or in all; or the newest of each source."""
        from mind_tui.store.filters import FilteredItems
        from mind_tui.store.work_filter import WorkFilter

        work, keys = WorkFilter(self._store, terms, project_id), list[int]()
        if MemoryType.EPISODE in types:
            keys += map(MemoryTable.EPISODE.key, work.episodes(limit=newest))
        if MemoryType.EVENT in types:
            keys += map(MemoryTable.EVENT.key, work.events(newest))
        if MemoryType.BELIEF in types or MemoryType.SKILL in types:
            matches = FilteredItems(self._store, terms, project_id, everywhere=not project_id)
            items = matches.numbers(Order.NEWEST)
            keys += map(MemoryTable.ITEM.key, items)
        return keys

    def latest(self, keys: Sequence[int], types: Collection[MemoryType], limit: int) -> list[Hit]:
        """With no words to rank by, the newest come first."""
        hits = self._hits.everything(dict.fromkeys(keys, 0.0), with_events=False)
        wanted = [hit for hit in hits if hit.type in types]
        return standing_first(sorted(wanted, key=lambda hit: -hit.time), limit)

    def literal(
        self, text: str, types: Collection[MemoryType], scopes: Sequence[int | None], limit: int
    ) -> list[Hit]:
        """A query with no word in it, such as `=>`, is looked for as it stands in beliefs."""
        keys = map(MemoryTable.ITEM.key, self._memories.containing(text, scopes, limit))
        hits = self._hits.everything(dict.fromkeys(keys, 1.0), with_events=False)
        return standing_first([hit for hit in hits if hit.type in types], limit)


def _worth_showing(matches: Sequence[Match], terms: Mapping[str, str]) -> list[Match]:
    """Someone who looks up a word or two that exist wants where they occur, not what was nearby."""
    least = LEAST_SHARE * matches[0].score if matches else 0.0
    kept = [match for match in matches if match.score > least or len(match.matched) == len(terms)]
    if terms and len(terms) <= 3 and any(len(match.matched) == len(terms) for match in kept):
        is_one_name = len(terms) == 1 or not next(iter(terms)).isalpha()
        if is_one_name or len(terms) == 2:
            kept = [match for match in kept if match.own > 0]
            kept.sort(key=lambda match: len(match.matched) < len(terms))
    return kept


class Hits:
    """Reads each memory as it is now, so a stale index can lose a hit but not show a wrong one."""

    def __init__(self, store: Store) -> None:
        self._items, self._episodes, self._memories = Items(store), Episodes(store), Memories(store)
        self._sessions = Sessions(store)

    def everything(self, scores: Mapping[int, float], with_events: bool) -> list[Hit]:
        keys = list(scores)
        found: dict[int, Hit] = {}
        if numbers := MemoryTable.ITEM.numbers(keys):
            for item in self._items.many(numbers):
                key = MemoryTable.ITEM.key(item.number)
                found[key] = _of_item(item, scores[key])
        if numbers := MemoryTable.EPISODE.numbers(keys):
            episodes = self._episodes.many(numbers)
            names = self._sessions.names(episode.session_id for episode in episodes)
            for episode in episodes:
                # One that only talked adds nothing to its events.
                if episode.commands or episode.files or not with_events:
                    key = MemoryTable.EPISODE.key(episode.number)
                    found[key] = _of_episode(episode, scores[key], names[episode.session_id])
        if numbers := MemoryTable.EVENT.numbers(keys):
            events = self._memories.events(numbers)
            names = self._sessions.names(event.session_id for event in events)
            branches = self._episodes.branches(event.episode_id or 0 for event in events)
            for event in events:
                branch = branches.get(event.episode_id or 0, event.branch)
                key = MemoryTable.EVENT.key(event.number)
                found[key] = _of_event(event, scores[key], names[event.session_id], branch)
        return [found[key] for key in keys if key in found]


def _of_item(item: Item, score: float) -> Hit:
    is_skill = item.kind is Kind.SKILL
    status = "active" if is_skill and item.status is Status.ACCEPTED else item.status
    doubts = [] if not item.status.is_live else [Flag.EXPIRED] if item.is_past else item.doubts
    return Hit(
        item.id,
        MemoryType.SKILL if is_skill else MemoryType.BELIEF,
        item.text,
        None,
        ", ".join([f"{status} {item.kind}", *doubts, *date_labels(item)]),
        score,
        item.updated_at,
        item.project_id,
        is_past=item.is_past,
    )


def _of_episode(episode: Episode, score: float, session: str) -> Hit:
    text = "\n".join(filter(None, [episode.goal, episode.report]))
    return Hit(
        episode.id,
        MemoryType.EPISODE,
        text or "\n".join(f"$ {run.command}" for run in episode.commands[-3:]),
        None,
        episode.standing,
        score,
        episode.ended_at,
        episode.project_id,
        session,
        episode.branch,
        episode.id,
    )


def _of_event(event: StoredEvent, score: float, session: str, branch: str | None) -> Hit:
    if event.role is Role.TOOL:
        standing = "tool output" + ("" if event.exit_code is None else f", exit {event.exit_code}")
    else:
        standing = "said by you" if event.role is Role.HUMAN else "said by the client"
    return Hit(
        event.id,
        MemoryType.EVENT,
        event_text(event) or ", ".join(event.files),
        event.source,
        standing,
        score,
        event.time,
        event.project_id,
        session,
        branch,
        Prefix.EPISODE.of(event.episode_id) if event.episode_id else None,
        event.role,
    )


def answers_first(hits: Sequence[Hit], is_shared: bool) -> list[Hit]:
    """For a question: what was said before what was printed, and the same words only once."""
    own = OWN_WORDS if is_shared else 1.0
    shares: dict[str | None, float] = {Role.TOOL: OUTPUT_SHARE, Role.HUMAN: own}
    weighed = [
        replace(hit, score=hit.score * (own if hit.is_believed else shares.get(hit.role, 1.0)))
        for hit in hits
    ]
    spoken_in = {hit.episode for hit in hits if hit.role in (Role.HUMAN, Role.AGENT)}
    distinct: dict[str, Hit] = {}
    for hit in sorted(weighed, key=lambda hit: -hit.score):
        if not (hit.type is MemoryType.EPISODE and hit.id in spoken_in):
            distinct.setdefault(hit.text if hit.role else hit.id, hit)
    surplus = set([hit.id for hit in distinct.values() if hit.role == Role.TOOL][OUTPUTS:])
    return sorted(distinct.values(), key=lambda hit: hit.id in surplus)


def standing_first(hits: Sequence[Hit], limit: int) -> list[Hit]:
    """What no longer stands comes last. The best of it keeps a place, so that it can be found."""
    standing = [hit for hit in hits if not hit.is_past]
    earned = sum(hit.is_past for hit in hits[:limit])
    kept = min(earned, limit // HITS_TO_A_PAST_ONE)
    return (standing[: limit - kept] + [hit for hit in hits if hit.is_past])[:limit]
