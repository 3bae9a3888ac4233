"""What the person said of what is sent: muted episodes, and memories that did not help."""

import json
from collections.abc import Iterable

from mind_tui.domain.ids import Prefix
from mind_tui.store.database import Store

_AMONG = "IN (SELECT value FROM json_each(?))"


class Feedback:
    """Read in every prompt hook, so in plain SQL. `store/marks.py` writes it."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def muted(self, episode_numbers: Iterable[int]) -> set[int]:
        rows = self._store.rows(
            f"SELECT p.id FROM episodes p WHERE EXISTS (SELECT 1 FROM mutes) AND p.id {_AMONG} "
            "AND (p.first_event IN (SELECT event FROM mutes) OR EXISTS (SELECT 1 FROM events v "
            "CROSS JOIN mutes m ON m.event = v.id WHERE v.episode_id = p.id))",
            (json.dumps([*episode_numbers]),),
        )
        return {number for (number,) in rows}

    def unhelpful(self, memory_ids: Iterable[str], project_id: int | None) -> dict[str, list[str]]:
        """For each of these that did not help in this project, the actions, oldest first."""
        named = {(id[0] == Prefix.EPISODE, int(id[1:])): id for id in memory_ids}
        items = [number for is_episode, number in named if not is_episode]
        episodes = [number for is_episode, number in named if is_episode]
        found: dict[str, list[str]] = {}
        for item, episode, action in self._store.rows(
            "SELECT item_id, episode_id, action FROM unhelpful "
            f"WHERE (item_id {_AMONG} OR episode_id {_AMONG}) AND project_id IS ? AND stands "
            "ORDER BY id",
            (json.dumps(items), json.dumps(episodes), project_id),
        ):
            found.setdefault(named[item is None, item or episode], []).append(action)
        return found
