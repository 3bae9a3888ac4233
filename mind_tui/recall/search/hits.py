"""Matches as search results, each with its standing."""

from collections.abc import Mapping

from mind_tui.beliefs.freshness import date_labels
from mind_tui.domain.context import Hit, MemoryType
from mind_tui.domain.ids import Prefix
from mind_tui.domain.index import MemoryTable
from mind_tui.domain.items import Flag, Item, Kind, Status
from mind_tui.domain.work import Episode, Role, StoredEvent
from mind_tui.recall.search.indexing import event_text
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Sessions
from mind_tui.store.items import Items
from mind_tui.store.memories import Memories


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
