"""What a search finds beyond the filter's own matches: episodes, and items close in meaning."""

from typing import TYPE_CHECKING

from mind_tui.beliefs.grammar import parse, unparse
from mind_tui.domain import ids
from mind_tui.domain.context import MemoryType
from mind_tui.domain.filters import Field
from mind_tui.domain.items import Item
from mind_tui.domain.work import Episode, Project
from mind_tui.store.episodes import Episodes

if TYPE_CHECKING:
    from mind_tui.mind import Mind

_MOST = 50


def words_in(query: str) -> str:
    return " ".join(t.value for t in parse(query) if t.field is Field.TEXT and not t.negated)


def fields_in(query: str) -> str:
    return unparse(tuple(t for t in parse(query) if t.field is not Field.TEXT or t.negated))


def found_episodes(
    mind: "Mind", query: str, project: Project | None, typing: bool
) -> list[Episode]:
    hits = _search(mind, query, project, typing, MemoryType.EPISODE)
    found = {episode.number: episode for episode in Episodes(mind.store).many(map(_number, hits))}
    return [found[number] for number in map(_number, hits) if number in found]


def related_items(mind: "Mind", query: str, project: Project | None, typing: bool) -> list[Item]:
    """Items that pass the filter's fields and bear on its words, without holding them all."""

    def passes(id: str, terms: str) -> list[Item]:
        return mind.beliefs.find(f"{id} {terms}", project, everywhere=project is None)

    hits = _search(mind, query, project, typing, MemoryType.BELIEF, MemoryType.SKILL)
    fields = fields_in(query)
    return [item for id in hits if not passes(id, query) for item in passes(id, fields)]


def _search(
    mind: "Mind", query: str, project: Project | None, typing: bool, *types: MemoryType
) -> list[str]:
    hits = mind.recall.search(
        words_in(query), project, _MOST, types=types, everywhere=project is None, prefix=typing
    )
    return [hit.id for hit in hits]


def _number(id: str) -> int:
    return ids.parse(id)[1]
