"""The questions that recall asks of beliefs, episodes and events."""

import json
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from peewee import JOIN, SQL, BaseQuery, ColumnBase, ModelSelect, Select, fn

from mind_tui.domain.items import Kind, Source, Status, Tie
from mind_tui.domain.work import ANSWER, CHOICE, REQUEST, Episode, Role, StoredEvent
from mind_tui.store.database import Store
from mind_tui.store.episodes import IN_ORDER, Episodes
from mind_tui.store.events import Events, select_events
from mind_tui.store.models.items import EvidenceRow, ItemRow, LinkRow, RevisionRow, SkillSourceRow
from mind_tui.store.models.meta import Cursor, CursorRow
from mind_tui.store.models.work import EpisodeRow, EventRow
from mind_tui.store.sessions import Sessions
from mind_tui.store.statements import among, indexed_by, param, prepared, same, unindexed

_FAILURES = 3
_RECENT_EVENTS = 60


class ItemText(NamedTuple):
    """An item as the index needs it."""

    number: int
    kind: Kind
    status: Status
    project_id: int | None
    text: str


class WithheldClaim(NamedTuple):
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


class EpisodeQuote(NamedTuple):
    """Words of an episode that became a belief."""

    episode: int
    words: str
    claim: WithheldClaim | None
    """None if the belief is accepted, and in the wording that was drawn from these words."""


class SessionActivity(NamedTuple):
    number: int | None
    """None for a session of which nothing is stored."""
    changed_files: list[str]
    """Of late."""
    client_acted: bool


class Memories:
    def __init__(self, store: Store) -> None:
        self._store = store

    def item_texts(self, numbers: Sequence[int]) -> list[ItemText]:
        return self._store.build(ItemText, _item_texts(), ids=list(numbers))

    def events(self, numbers: Sequence[int]) -> list[StoredEvent]:
        return Events(self._store).load(_events(), ids=list(numbers))

    def pinned(self, project_id: int | None) -> list[int]:
        return self._store.scalars(_pinned(), project=project_id)

    def rules(self, project_id: int | None, after: int, limit: int) -> list[int]:
        """Accepted directives and preferences in scope: from `after` on, and round again."""
        found: list[int] = []
        for query in (_rules(later=True), _rules(later=False)):
            room = limit - len(found)
            lists = [
                json.loads(self._store.scalar(query, scope=scope, id=after, limit=room))
                for scope in {project_id, None}
            ]
            found += sorted(chain(*lists))[:room]
        return found

    def count_rules(self, project_id: int | None) -> int:
        return sum(self._store.scalar(_count_rules(), scope=scope) for scope in {project_id, None})

    def unbelieved(self, project_id: int | None, each: int) -> list[WithheldClaim]:
        """The latest beliefs in scope of each kind, and of each status but accepted."""
        latest = (
            self._store.scalars(_latest(), scope=scope, status=status, kind=kind, limit=each)
            for scope in {project_id, None}
            for status in Status
            for kind in Kind
            if status is not Status.ACCEPTED and kind is not Kind.SKILL
        )
        return self.claims([*chain(*latest)])

    def claims(self, numbers: Collection[int]) -> list[WithheldClaim]:
        """Those of these beliefs that are not accepted."""
        return self._store.build(WithheldClaim, _claims(), ids=list(numbers)) if numbers else []

    def quotes(self, episodes: Sequence[int]) -> list[EpisodeQuote]:
        found = []
        for row in self._store.rows(_quotes(), episodes=list(episodes)):
            claim = WithheldClaim(
                row.number, row.status, row.text, is_open=row.is_open, is_weak=row.is_weak
            )
            found.append(EpisodeQuote(row.episode_id, row.quote, None if row.believed else claim))
        return found

    def lessons(self, episodes: Sequence[int]) -> list[WithheldClaim]:
        """What clients said that they learned in these episodes, unless it is an active skill."""
        rows = self._store.rows(_lessons(), episodes=list(episodes))
        return [WithheldClaim(row.id, row.status, row.quote, is_skill=True) for row in rows]

    def unread(self, episodes: Sequence[int]) -> set[int]:
        """Those in which nobody has yet looked for claims."""
        return set(self._store.scalars(_unread(), episodes=list(episodes)))

    def asides(self, episodes: Sequence[int]) -> dict[int, list[str]]:
        """What the person answered or picked when the client asked, in the course of each."""
        found: dict[int, list[str]] = {}
        for row in self._store.rows(_asides(), episodes=list(episodes)):
            found.setdefault(row.episode_id, []).append(row.text)
        return found

    def on_the_web(self, episodes: Sequence[int]) -> set[int]:
        """Those in which the client read what strangers wrote."""
        return set(self._store.scalars(_on_the_web(), episodes=list(episodes)))

    def failures(self, episodes: Iterable[Episode]) -> dict[int, str]:
        """The output of the last few commands that failed in each, by their events."""
        failed = ([run.event for run in each.commands if run.exit_code] for each in episodes)
        wanted = [number for numbers in failed for number in numbers[-_FAILURES:]]
        rows = self._store.rows(_outputs(), ids=wanted) if wanted else []
        return {row.id: row.text for row in rows}

    def following(self, episodes: Sequence[Episode], limit: int) -> dict[Episode, list[Episode]]:
        """For each of these, which are of one project, the next tasks of its session."""
        if not episodes:
            return {}
        sessions = [each.session_id for each in episodes]
        order: dict[int, list[int]] = {}
        for row in self._store.rows(_tasks(), sessions=sessions, project=episodes[0].project_id):
            order.setdefault(row.session_id, []).append(row.id)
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
        return Episodes(self._store).many(self._store.scalars(query))

    def session(self, client: str, name: str) -> SessionActivity:
        session = Sessions(self._store).find(client, name)
        rows = self._store.rows(_recent_events(), session=session.id) if session else []
        return SessionActivity(
            number=session.id if session else None,
            changed_files=[file for row in rows for file in row.files or ()],
            client_acted=any(row.role is not Role.HUMAN and row.tool != REQUEST for row in rows),
        )

    def containing(self, text: str, scopes: Sequence[int | None], limit: int) -> list[int]:
        """Items with this exact text in them, for a query such as `=>` that has no words."""
        in_scope = among(fn.ifnull(ItemRow.project_id, 0), [scope or 0 for scope in scopes])
        query = ItemRow.select(ItemRow.id).where(in_scope, fn.instr(ItemRow.text, text))
        return self._store.scalars(query.order_by(ItemRow.id.desc()).limit(limit))


# Beliefs


@prepared
def _item_texts() -> BaseQuery:
    item = ItemRow
    query = item.select(item.id.alias("number"), item.kind, item.status, item.project_id, item.text)
    return query.where(among(item.id, param("ids")))


@prepared
def _pinned() -> BaseQuery:
    item = ItemRow
    return (
        item.select(item.id)
        .from_(indexed_by(item, "items_pinned"))
        .where(item.pinned, item.status == Status.ACCEPTED)
        .where(item.project_id.is_null() | (item.project_id == param("project")))
        .order_by(item.id)
    )


def _select_rules(column: ColumnBase) -> "ModelSelect[ItemRow]":
    item = ItemRow
    return (
        item.select(column)
        .from_(indexed_by(item, "items_standing"))
        .where(same(item.project_id, param("scope")), item.status == Status.ACCEPTED)
        .where(item.kind.in_((Kind.DIRECTIVE, Kind.PREFERENCE)))
    )


@prepared
def _rules(*, later: bool) -> BaseQuery:
    """One JSON array is much cheaper than as many rows."""
    side = ItemRow.id > param("id") if later else ItemRow.id <= param("id")
    page = _select_rules(ItemRow.id).where(side).order_by(ItemRow.id).limit(param("limit"))
    return Select([page], [fn.json_group_array(page.c.id)])


@prepared
def _count_rules() -> BaseQuery:
    return _select_rules(fn.count(SQL("*")))


@prepared
def _latest() -> BaseQuery:
    item = ItemRow
    return (
        item.select(item.id)
        .where(same(item.project_id, param("scope")))
        .where(item.status == param("status"), item.kind == param("kind"))
        .order_by(item.id.desc())
        .limit(param("limit"))
    )


def _claim_columns() -> tuple[ColumnBase, ...]:
    item, against = ItemRow, EvidenceRow
    objections = against.select(SQL("1")).where(
        against.item_id == item.id, ~against.supports, ~against.removed
    )
    is_open = (item.status == Status.CANDIDATE) & ~fn.EXISTS(objections)
    flags = is_open.alias("is_open"), (item.weak | item.expired).alias("is_weak")
    return item.id.alias("number"), item.status, item.text, *flags


def _lives_on() -> ColumnBase:
    """Merged into another belief, or made global: the claim lives on under another id."""
    heir = ItemRow.alias()
    heirs = (
        LinkRow.select(SQL("1"))
        .join(heir, on=heir.id == LinkRow.item_id)
        .where(LinkRow.other_id == ItemRow.id, LinkRow.tie.in_((Tie.ABSORBS, Tie.PROMOTES)))
        .where(heir.status == Status.ACCEPTED)
    )
    return (ItemRow.status == Status.SUPERSEDED) & fn.EXISTS(heirs)


@prepared
def _claims() -> BaseQuery:
    item, newer = ItemRow, ItemRow.alias()
    successor = (
        LinkRow.select(newer.text)
        .join(newer, on=newer.id == LinkRow.item_id)
        .where(LinkRow.other_id == item.id, LinkRow.tie == Tie.SUPERSEDES)
        .where(item.status == Status.SUPERSEDED)
        .order_by(LinkRow.id.desc())
        .limit(1)
    )
    return item.select(*_claim_columns(), fn.ifnull(successor, "").alias("successor")).where(
        among(item.id, param("ids")), unindexed(item.status) != Status.ACCEPTED, ~_lives_on()
    )


@prepared
def _quotes() -> BaseQuery:
    event, evidence, item = EventRow, EvidenceRow, ItemRow
    wording_then = RevisionRow.select(RevisionRow.text).where(
        RevisionRow.item_id == item.id, RevisionRow.number == evidence.revision
    )
    believed = _lives_on() | ((item.status == Status.ACCEPTED) & (item.text == wording_then))
    return (
        event.select(event.episode_id, evidence.quote, believed.alias("believed"))
        .select_extend(*_claim_columns())
        .join(evidence, JOIN.CROSS)
        .join(item, JOIN.CROSS)
        .where(evidence.event_id == event.id, item.id == evidence.item_id)
        .where(among(event.episode_id, param("episodes")), item.kind != Kind.SKILL)
        .where(evidence.supports, evidence.source.in_((Source.HUMAN, Source.SELF_REPORT)))
    )


@prepared
def _lessons() -> BaseQuery:
    source, item, evidence = SkillSourceRow, ItemRow, EvidenceRow
    return (
        source.select(item.id, item.status, evidence.quote)
        .join(item, JOIN.CROSS)
        .join(evidence, JOIN.CROSS)
        .where(item.id == source.item_id, evidence.item_id == item.id)
        .where(among(source.episode_id, param("episodes")))
        .where(unindexed(item.status) != Status.ACCEPTED)
        .where(evidence.supports, evidence.source == Source.SELF_REPORT)
        .distinct()
    )


# Work


@prepared
def _events() -> BaseQuery:
    return select_events(among(EventRow.id, param("ids")))


@prepared
def _outputs() -> BaseQuery:
    return EventRow.select(EventRow.id, EventRow.text).where(among(EventRow.id, param("ids")))


def read_up_to() -> ColumnBase:
    """Episodes whose `change` is no higher have been read for claims."""
    position = CursorRow.select(CursorRow.position).where(CursorRow.name == Cursor.EPISODES)
    return fn.coalesce(position, 0)


@prepared
def _unread() -> BaseQuery:
    row = EpisodeRow
    is_unread = unindexed(row.change) > read_up_to()
    return row.select(row.id).where(among(row.id, param("episodes")), is_unread)


@prepared
def _asides() -> BaseQuery:
    return EventRow.select(EventRow.episode_id, EventRow.text).where(
        among(EventRow.episode_id, param("episodes")),
        EventRow.tool.in_((ANSWER, CHOICE)),
        EventRow.role != Role.TOOL,
    )


@prepared
def _on_the_web() -> BaseQuery:
    return EventRow.select(EventRow.episode_id).where(
        among(EventRow.episode_id, param("episodes")),
        EventRow.tool.contains("web") | EventRow.tool.contains("fetch"),
    )


@prepared
def _tasks() -> BaseQuery:
    task = EpisodeRow
    return (
        task.select(task.session_id, task.id)
        .where(among(task.session_id, param("sessions")))
        .where(unindexed(task.project_id) == param("project"))
        .order_by(*IN_ORDER)
    )


@prepared
def _recent_events() -> BaseQuery:
    row = EventRow
    query = row.select(row.files, row.role, row.tool).where(row.session_id == param("session"))
    return query.order_by(row.time.desc()).limit(_RECENT_EVENTS)
