"""The questions that recall asks of beliefs, episodes and events."""

import json
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from peewee import fn

from mind_tui.domain.items import Kind, Status
from mind_tui.domain.work import ANSWER, CHOICE, Episode, Role, StoredEvent
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from mind_tui.store.learning import READ_UP_TO
from mind_tui.store.models.work import EpisodeRow, EventRow

_FAILURES = 3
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
_OPEN = (
    "(i.status = 'candidate' AND NOT EXISTS (SELECT 1 FROM evidence x WHERE x.item_id = i.id "
    "AND NOT x.supports AND NOT x.removed)), i.weak OR i.expired"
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
    is_open: bool = False
    """It waits for a verdict, and nothing speaks against it."""
    is_weak: bool = False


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

    def unbelieved(self, project_id: int | None, each: int) -> list[Claim]:
        """The latest beliefs in scope of each status but accepted."""
        latest = (
            "SELECT * FROM (SELECT id FROM items WHERE project_id IS ? AND status = ? AND kind = ? "
            "ORDER BY id DESC LIMIT ?)"
        )
        partitions = [
            (scope, status, kind, each)
            for scope in {project_id, None}
            for status in Status
            for kind in Kind
            if status is not Status.ACCEPTED and kind is not Kind.SKILL
        ]
        among = f"({' UNION ALL '.join([latest] * len(partitions))})"
        return self._unbelieved(among, [value for partition in partitions for value in partition])

    def claims(self, numbers: Collection[int]) -> list[Claim]:
        """Those of these beliefs that are not accepted."""
        return self._unbelieved(_EACH, [_list(numbers)]) if numbers else []

    def _unbelieved(self, among: str, params: Sequence[object]) -> list[Claim]:
        rows = self._store.rows(
            f"SELECT i.id, i.status, i.text, {_SUCCESSOR}, 0, {_OPEN} FROM items i "
            f"WHERE i.id IN {among} AND +i.status != 'accepted' AND NOT {_LIVES_ON}",
            params,
        )
        return [Claim(number, Status(status), *rest) for number, status, *rest in rows]

    def quotes(self, episodes: Sequence[int]) -> list[Quote]:
        rows = self._store.rows(
            f"SELECT v.episode_id, n.quote, i.id, i.status, i.text, {_LIVES_ON} OR (i.status = "
            "'accepted' AND i.text = (SELECT text FROM revisions r WHERE r.item_id = i.id "
            "AND r.number = n.revision)), "
            f"{_OPEN} "
            "FROM events v CROSS JOIN evidence n ON n.event_id = v.id "
            f"CROSS JOIN items i ON i.id = n.item_id WHERE v.episode_id IN {_EACH} "
            "AND n.supports AND n.source IN ('human', 'self-report') AND i.kind != 'skill'",
            (_list(episodes),),
        )
        return [
            Quote(
                episode,
                words,
                None if believed else Claim(n, Status(status), text, "", False, *rest),
            )
            for episode, words, n, status, text, believed, *rest in rows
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

    def asides(self, episodes: Sequence[int]) -> dict[int, list[str]]:
        """What the person answered or picked when the client asked, in the course of each."""
        query = EventRow.select(EventRow.episode_id, EventRow.text).where(
            EventRow.episode_id.in_(episodes),
            EventRow.tool.in_((ANSWER, CHOICE)),
            EventRow.role != Role.TOOL.value,
        )
        found: dict[int, list[str]] = {}
        for episode, text in self._store.fetch(query):
            found.setdefault(episode, []).append(text)
        return found

    def on_the_web(self, episodes: Sequence[int]) -> set[int]:
        """Those in which the client read what strangers wrote."""
        query = EventRow.select(EventRow.episode_id).where(
            EventRow.episode_id.in_(episodes),
            EventRow.tool.contains("web") | EventRow.tool.contains("fetch"),
        )
        return {episode for (episode,) in self._store.fetch(query)}

    def failures(self, episodes: Iterable[Episode]) -> dict[int, str]:
        """The output of the last few commands that failed in each, by their events."""
        failed = ([run.event for run in each.commands if run.exit_code] for each in episodes)
        wanted = [number for numbers in failed for number in numbers[-_FAILURES:]]
        query = EventRow.select(EventRow.id, EventRow.text).where(EventRow.id.in_(wanted))
        return dict(self._store.fetch(query)) if wanted else {}

    def following(self, episodes: Sequence[Episode], limit: int) -> dict[Episode, list[Episode]]:
        """For each of these, which are of one project, the next tasks of its session."""
        if not episodes:
            return {}
        task = EpisodeRow
        query = task.select(task.session_id, task.id).where(
            task.session_id.in_([each.session_id for each in episodes]),
            task.project_id + 0 == episodes[0].project_id,
        )
        order: dict[int, list[int]] = {}
        for session, number in self._store.fetch(query.order_by(task.started_at, task.first_event)):
            order.setdefault(session, []).append(number)
        after = {}
        for each in episodes:
            start = order[each.session_id].index(each.number) + 1
            after[each] = order[each.session_id][start : start + limit]
        found = {each.number: each for each in Episodes(self._store).many(chain(*after.values()))}
        return {each: [found[number] for number in numbers] for each, numbers in after.items()}

    def last_on_branches(self, project_id: int | None, names: Sequence[str]) -> list[Episode]:
        """For each of these that is a branch, its last task that changed or showed a thing."""
        task = EpisodeRow
        query = (
            task.select(task.id, fn.max(task.ended_at))
            .where(task.project_id == project_id, task.branch.in_(names))
            .where((task.files != "[]") | task.proof.is_null(False))
            .group_by(task.branch)
        )
        return Episodes(self._store).many(number for number, _ in self._store.fetch(query))

    def session(self, client: str, name: str) -> tuple[int | None, list[str], bool]:
        """A session's number, the files that it changed of late, and whether the client acted."""
        sql = "SELECT id FROM sessions WHERE client = ? AND name = ?"
        number = self._store.value(sql, (client, name))
        rows = self._store.rows(
            "SELECT files, role = 'human' OR tool IS 'request' FROM events WHERE session_id = ? "
            "ORDER BY time DESC LIMIT 60",
            (number,),
        )
        changed = [file for files, _ in rows if files for file in json.loads(files)]
        return number, changed, not all(is_request for _, is_request in rows)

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
