"""Matches as search results, each with its standing."""

from collections.abc import Mapping

from mind_tui.domain.context import Hit, MemoryType
from mind_tui.domain.items import Item, Kind, Status
from mind_tui.domain.shelves import Source
from mind_tui.domain.work import Episode, Role, StoredEvent
from mind_tui.recall.search.indexing import event_text
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.items import Items
from mind_tui.store.memories import Memories


class Hits:
    """Reads each memory as it is now, so a stale index can lose a hit but not show a wrong one."""

    def __init__(self, store: Store) -> None:
        self._items, self._episodes, self._memories = Items(store), Episodes(store), Memories(store)

    def everything(self, scores: Mapping[int, float], with_events: bool) -> list[Hit]:
        keys = list(scores)
        found: dict[int, Hit] = {}
        if numbers := Source.ITEM.numbers(keys):
            for item in self._items.many(numbers):
                key = Source.ITEM.key(item.number)
                found[key] = _of_item(item, scores[key])
        if numbers := Source.EPISODE.numbers(keys):
            for episode in self._episodes.many(numbers):
                # One that only talked adds nothing to its events.
                if episode.commands or episode.files or not with_events:
                    key = Source.EPISODE.key(episode.number)
                    found[key] = _of_episode(episode, scores[key])
        if numbers := Source.EVENT.numbers(keys):
            for event in self._memories.events(numbers):
                key = Source.EVENT.key(event.number)
                found[key] = _of_event(event, scores[key])
        return [found[key] for key in keys if key in found]


def _of_item(item: Item, score: float) -> Hit:
    is_skill = item.kind is Kind.SKILL
    status = "active" if is_skill and item.status is Status.ACCEPTED else item.status
    return Hit(
        item.id,
        MemoryType.SKILL if is_skill else MemoryType.BELIEF,
        item.text,
        None,
        ", ".join([f"{status} {item.kind}", *(item.doubts if item.status.is_live else [])]),
        score,
        item.updated_at,
        item.project_id,
    )


def _of_episode(episode: Episode, score: float) -> Hit:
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
    )


def _of_event(event: StoredEvent, score: float) -> Hit:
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
    )
