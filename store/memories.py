"""The questions that recall asks of beliefs, episodes and events."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mind_tui.domain.items import Kind, Status
from mind_tui.domain.work import StoredEvent
from mind_tui.store.database import Store
from mind_tui.store.events import Events
from mind_tui.store.learning import READ_UP_TO

_EACH = "(SELECT value FROM json_each(?))"
_STANDING = (
    "items INDEXED BY items_standing WHERE project_id IS ? "
    "AND status = 'accepted' AND kind IN ('directive', 'preference')"
)
_SUCCESSOR = (
    "ifnull((SELECT n.text FROM links l JOIN items n ON n.id = l.item_id WHERE l.other_id = i.id "
    "AND l.tie = 'supersedes' AND i.status = 'superseded' ORDER BY l.id DESC LIMIT 1), '')"
)
# Merged into another belief, or made global: the claim lives on under another id.
_LIVES_ON = (
    "(i.status = 'superseded' AND EXISTS (SELECT 1 FROM links l JOIN items n ON n.id = l.item_id "
    "WHERE l.other_id = i.id AND l.tie IN ('absorbs', 'promotes') AND n.status = 'accepted'))"
)


class ItemText(NamedTuple):
    """An item as the index needs it."""

    number: int
    kind: Kind
    status: Status
    project_id: int | None
    text: str


class Claim(NamedTuple):
    """A belief that context must not hold."""

    number: int
    status: Status
    text: str
    successor: str = ""
    """The text that replaced it, if a different claim did."""
    is_skill: bool = False


class Quote(NamedTuple):
    """Words of an episode that became a belief."""

    episode: int
    words: str
    claim: Claim | None
    """None if the belief is accepted, and in the wording that was drawn from these words."""


class Memories:
    def __init__(self, store: Store) -> None:
        self._store = store

    def item_texts(self, numbers: Sequence[int]) -> list[ItemText]:
        sql = f"SELECT id, kind, status, project_id, text FROM items WHERE id IN {_EACH}"
        return [
            ItemText(number, Kind(kind), Status(status), project_id, text)
            for number, kind, status, project_id, text in self._store.rows(sql, (_list(numbers),))
        ]

    def events(self, numbers: Sequence[int]) -> list[StoredEvent]:
        return Events(self._store).where(f"e.id IN {_EACH}", (_list(numbers),))

    def pinned(self, project_id: int | None) -> list[int]:
        rows = self._store.rows(
            "SELECT id FROM items INDEXED BY items_pinned WHERE pinned AND status = 'accepted' "
            "AND (project_id IS NULL OR project_id = ?) ORDER BY id",
            (project_id,),
        )
        return [number for (number,) in rows]

    def rules(self, project_id: int | None, after: int, limit: int) -> list[int]:
        """Accepted directives and preferences in scope: from `after` on, and round again."""
        found: list[int] = []
        for part in ("id > ?", "id <= ?"):
            sql = (
                f"SELECT json_group_array(id) FROM (SELECT id FROM {_STANDING} AND {part} "
                "ORDER BY id LIMIT ?)"
            )
            room = limit - len(found)
            lists = [self._store.value(sql, (scope, after, room)) for scope in {project_id, None}]
            found += sorted(number for each in lists for number in json.loads(each))[:room]
        return found

    def count_rules(self, project_id: int | None) -> int:
        sql = f"SELECT count(*) FROM {_STANDING}"
        return sum(self._store.value(sql, (scope,)) for scope in {project_id, None})

    def unbelieved(self, project_id: int | None, each: int, also: Iterable[int]) -> list[Claim]:
        """The latest beliefs in scope of each status but accepted, and those in `also`."""
        latest = (
            "SELECT * FROM (SELECT id FROM items WHERE project_id IS ? AND status = ? AND kind = ? "
            "ORDER BY id DESC LIMIT ?)"
        )
        shelves = [
            (scope, status, kind, each)
            for scope in {project_id, None}
            for status in Status
            for kind in Kind
            if status is not Status.ACCEPTED and kind is not Kind.SKILL
        ]
        rows = self._store.rows(
            f"SELECT i.id, i.status, i.text, {_SUCCESSOR} FROM items i WHERE i.id IN "
            f"({' UNION ALL '.join([latest] * len(shelves))} UNION ALL SELECT * FROM {_EACH}) "
            f"AND +i.status != 'accepted' AND NOT {_LIVES_ON}",
            (*(value for shelf in shelves for value in shelf), _list(also)),
        )
        return [Claim(number, Status(status), *texts) for number, status, *texts in rows]

    def quotes(self, episodes: Sequence[int]) -> list[Quote]:
        rows = self._store.rows(
            f"SELECT v.episode_id, n.quote, i.id, i.status, i.text, {_LIVES_ON} OR (i.status = "
            "'accepted' AND i.text = (SELECT text FROM revisions r WHERE r.item_id = i.id "
            "AND r.number = n.revision)) "
            "FROM events v CROSS JOIN evidence n ON n.event_id = v.id "
            f"CROSS JOIN items i ON i.id = n.item_id WHERE v.episode_id IN {_EACH} "
            "AND n.supports AND n.source IN ('human', 'self-report') AND i.kind != 'skill'",
            (_list(episodes),),
        )
        return [
            Quote(episode, words, None if believed else Claim(number, Status(status), text))
            for episode, words, number, status, text, believed in rows
        ]

    def lessons(self, episodes: Sequence[int]) -> list[Claim]:
        """What clients said that they learned in these episodes, unless it is an active skill."""
        rows = self._store.rows(
            "SELECT DISTINCT i.id, i.status, n.quote FROM skill_sources s "
            "CROSS JOIN items i ON i.id = s.item_id CROSS JOIN evidence n ON n.item_id = i.id "
            f"WHERE s.episode_id IN {_EACH} AND +i.status != 'accepted' "
            "AND n.supports AND n.source = 'self-report'",
            (_list(episodes),),
        )
        return [Claim(number, Status(status), text, is_skill=True) for number, status, text in rows]

    def unread(self, episodes: Sequence[int]) -> set[int]:
        """Those in which nobody has yet looked for claims."""
        sql = f"SELECT id FROM episodes WHERE id IN {_EACH} AND +change > {READ_UP_TO}"
        rows = self._store.rows(sql, (_list(episodes),))
        return {number for (number,) in rows}

    def session(self, client: str, name: str) -> tuple[int | None, list[str]]:
        """A session's number, and the files that it changed of late."""
        sql = "SELECT id FROM sessions WHERE client = ? AND name = ?"
        number = self._store.value(sql, (client, name))
        sql = "SELECT files FROM events WHERE session_id = ? ORDER BY time DESC LIMIT 60"
        rows = self._store.rows(sql, (number,))
        return number, [file for (files,) in rows if files for file in json.loads(files)]

    def holding(self, text: str, scopes: Sequence[int | None], limit: int) -> list[int]:
        """Items with this exact text in them, for a query such as `=>` that has no words."""
        rows = self._store.rows(
            f"SELECT id FROM items WHERE ifnull(project_id, 0) IN {_EACH} AND instr(text, ?) "
            "ORDER BY id DESC LIMIT ?",
            (_list(scope or 0 for scope in scopes), text, limit),
        )
        return [number for (number,) in rows]


def _list(numbers: Iterable[int]) -> str:
    return json.dumps(list(numbers))
