"""What a search finds beyond the filter's own matches: past work, and items close in meaning."""

from dataclasses import dataclass, fields
from functools import partial
from typing import TYPE_CHECKING

from mind_tui.beliefs.filter_grammar import parse, unparse
from mind_tui.domain import ids
from mind_tui.domain.context import Hit, MemoryType
from mind_tui.domain.filters import WORK_FIELDS, Field, Filter, Order
from mind_tui.domain.items import Item
from mind_tui.domain.work import Episode, Project
from mind_tui.language.tokens import query_terms
from mind_tui.recall.search.queries import read_subject
from mind_tui.store.episodes import Episodes

if TYPE_CHECKING:
    from mind_tui.mind import Mind

STANDING = "is:live -is:expired"
_PAST = ("-is:live", "is:expired")
_MOST, _MOST_PAST = 100, 500
_ITEMS = (MemoryType.BELIEF, MemoryType.SKILL)
_WORK = (MemoryType.EPISODE, MemoryType.EVENT)


@dataclass(frozen=True, slots=True)
class FoundEpisode(Episode):
    hits: tuple[Hit, ...] = ()
    """What matched in it, the best first: its messages, or the episode as a whole."""
    terms: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class SearchQuery:
    """A filter, taken apart."""

    text: str
    words: str
    within: Filter
    """Its dates, session and branch."""
    of_items: Filter
    """What only a belief or a skill can meet."""

    @classmethod
    def of(cls, text: str) -> "SearchQuery":
        terms = parse(text)
        words = [term for term in terms if term.field is Field.TEXT and not term.negated]
        within = tuple(term for term in terms if term.field in WORK_FIELDS)
        rest = tuple(term for term in terms if term not in (*words, *within))
        return cls(text, " ".join(term.value for term in words), within, rest)


def find(
    mind: "Mind", query: SearchQuery, project: Project | None, *, typing: bool, items: bool
) -> list[Item | Episode]:
    """The best first. Items that hold all the words are left out: the list has them already."""
    if not query.words:
        return []
    search = partial(
        mind.recall.search,
        query.words,
        project,
        _MOST,
        everywhere=project is None,
        prefix=typing,
        within=query.within,
    )
    hits = search(types=(*(_ITEMS if items else ()), *(() if query.of_items else _WORK)))
    if len(hits) == _MOST and not query.of_items:  # one episode's events can take every place
        hits += search(types=[MemoryType.EPISODE])

    def passes(id: str, terms: str) -> list[Item]:
        return mind.beliefs.find(f"{id} {terms}", project, everywhere=project is None)

    episodes, conditions = _episodes(mind, query, hits), unparse(query.of_items)
    rows: list[Item | Episode] = []
    for hit in hits:
        if hit.type in _ITEMS and not passes(hit.id, query.text):
            rows += passes(hit.id, conditions)
        elif hit.episode in episodes:
            rows.append(episodes.pop(hit.episode))
    return rows


def past_items(mind: "Mind", query: SearchQuery, project: Project | None) -> list[Item]:
    """Those that hold all the words, and no longer stand."""
    return [
        item
        for state in _PAST
        for item in mind.beliefs.find(
            f"{state} {query.text}",
            project,
            everywhere=project is None,
            limit=_MOST_PAST,
            order=Order.NEWEST,
        )
    ]


def episodes_in_order(mind: "Mind", numbers: list[int]) -> list[Episode]:
    found = {episode.number: episode for episode in Episodes(mind.store).many(numbers)}
    return [found[number] for number in numbers if number in found]


def _episodes(mind: "Mind", query: SearchQuery, hits: list[Hit]) -> dict[str | None, FoundEpisode]:
    terms = tuple(query_terms(read_subject(query.words).words))
    numbers = {ids.parse(hit.episode)[1] for hit in hits if hit.episode}
    found: dict[str | None, FoundEpisode] = {}
    for episode in Episodes(mind.store).many(numbers):
        own = [hit for hit in hits if hit.episode == episode.id]
        messages = [hit for hit in own if hit.role]
        values = {field.name: getattr(episode, field.name) for field in fields(Episode)}
        found[episode.id] = FoundEpisode(**values, hits=tuple(messages or own[:1]), terms=terms)
    return found
