"""What the learner has read, and the indexes that keep its cost independent of the store's size."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from peewee import EXCLUDED, JOIN, SQL, BaseQuery, ColumnBase, ModelSelect, Select, Tuple, fn

from mind_tui.domain.context import Fate
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import MIND, Item, Kind, Source, Status
from mind_tui.domain.work import Role, StoredEvent
from mind_tui.store.database import Store
from mind_tui.store.events import IN_ORDER, Events, select_events
from mind_tui.store.memories import read_up_to
from mind_tui.store.models.items import EvidenceRow, ItemRow, LearnedCardRow
from mind_tui.store.models.learning import (
    CommandMentionRow,
    JudgedRow,
    LearnedMessageRow,
    PhraseRow,
)
from mind_tui.store.models.meta import Cursor, CursorRow, IndexCursorRow, MetaRow
from mind_tui.store.models.requests import DecisionRow, RequestRow
from mind_tui.store.models.work import EpisodeRow, EventRow, SessionRow
from mind_tui.store.statements import among, inserting, literal, param, prepared

_BACKLOG_COUNTED = 10_000
_RECENT_REQUESTS = 200
_RECENT_EVENTS = 60
_PROBLEM = "learning.problem."


class LearningProgress:
    def __init__(self, store: Store) -> None:
        self._store = store

    def position(self, cursor: Cursor) -> int:
        return int(self._store.scalar(_position(cursor)) or 0)

    def advance(self, cursor: Cursor, old: int, new: int) -> bool:
        """Inside a transaction. False if another process has moved it: the work is then theirs."""
        if self.position(cursor) != old:
            return False
        self._store.execute(_set_position(cursor), position=new)
        return True

    def unread_episodes(self) -> int:
        return int(self._store.scalar(_count_unread()))

    def read_among(self, events: Sequence[int]) -> set[int]:
        return set(self._store.scalars(_read_among(), ids=list(events)))

    def mark_read(self, event: int, *, awaits_extractor: bool) -> None:
        self._store.execute(_mark_read(), id=event, awaits_extractor=awaits_extractor)

    def are_intact(self, events: Sequence[StoredEvent]) -> bool:
        """Whether the events still have the words, episode and project that they were read with."""
        rows = self._store.rows(_as_read(), ids=[event.number for event in events])
        stored = {(row.id, row.project_id, row.episode_id, row.text) for row in rows}
        return stored == {(e.number, e.project_id, e.episode_id, e.text) for e in events}

    def problems(self) -> dict[str, str]:
        rows = self._store.rows(_problems())
        return {row.key.removeprefix(_PROBLEM): row.value for row in rows if row.value}

    def set_problem(self, part: str, problem: str) -> None:
        if self.problems().get(part, "") != problem:
            self._store.set_meta(_PROBLEM + part, problem)


def _table(cursor: Cursor) -> type[CursorRow | IndexCursorRow]:
    """Only the pass over episodes stores what an export holds."""
    return CursorRow if cursor is Cursor.EPISODES else IndexCursorRow


@prepared
def _position(cursor: Cursor) -> BaseQuery:
    row = _table(cursor)
    return row.select(row.position).where(row.name == cursor)


@prepared
def _set_position(cursor: Cursor) -> BaseQuery:
    row = _table(cursor)
    insert = row.insert(name=cursor, position=param("position"))
    return insert.on_conflict(conflict_target=[row.name], preserve=[row.position])


@prepared
def _count_unread() -> BaseQuery:
    unread = EpisodeRow.select(SQL("1")).where(EpisodeRow.change > read_up_to())
    return Select([unread.limit(_BACKLOG_COUNTED)], [fn.count(SQL("*"))])


@prepared
def _read_among() -> BaseQuery:
    row = LearnedMessageRow
    return row.select(row.id).where(among(row.id, param("ids")))


@prepared
def _mark_read() -> BaseQuery:
    """Nothing is written for an event that has been deleted meanwhile."""
    row = LearnedMessageRow
    event = EventRow.select(EventRow.id, param("awaits_extractor"))
    insert = row.insert_from(
        event.where(EventRow.id == param("id")), [row.id, row.awaits_extractor]
    )
    return insert.on_conflict_replace()


@prepared
def _as_read() -> BaseQuery:
    row = EventRow
    query = row.select(row.id, row.project_id, row.episode_id, row.text)
    return query.where(among(row.id, param("ids")))


@prepared
def _problems() -> BaseQuery:
    return MetaRow.select().where(fn.glob(f"{_PROBLEM}*", MetaRow.key))


class PromptPage(NamedTuple):
    prompts: list[StoredEvent]
    end: int
    """The event up to which there are no other prompts."""


class SeenPhrase(NamedTuple):
    fingerprint: int
    session_id: int


class Phrases:
    """In how many sessions each sentence was seen, which tells boilerplate from what was meant."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def prompts_after(self, event: int, limit: int) -> PromptPage:
        latest = int(self._store.scalar(_latest_event()) or 0)
        prompts = Events(self._store).load(_prompts(), after=event, up_to=latest, limit=limit)
        end = prompts[-1].number if len(prompts) == limit else max(latest, event)
        return PromptPage(prompts, end)

    def add(self, phrases: Iterable[SeenPhrase], enough: int) -> None:
        """Each is noted unless that many sessions already have it."""
        each = [{**phrase._asdict(), "enough": enough} for phrase in phrases]
        self._store.execute_many(_insert_phrase(), each)

    def sessions(self, fingerprints: Sequence[int]) -> dict[int, int]:
        rows = self._store.rows(_phrase_counts(), fingerprints=list(fingerprints))
        return {row.fingerprint: row.sessions for row in rows}


@prepared
def _latest_event() -> BaseQuery:
    return EventRow.select(fn.max(EventRow.id))


@prepared
def _prompts() -> BaseQuery:
    row = EventRow
    query = select_events(row.id > param("after"), row.id <= param("up_to"), row.role == Role.HUMAN)
    return query.order_by(row.id).limit(param("limit"))


@prepared
def _insert_phrase() -> BaseQuery:
    row = PhraseRow
    seen = row.select(fn.count(SQL("*"))).where(row.fingerprint == param("fingerprint"))
    new = Select(columns=[param("fingerprint"), param("session_id")]).where(param("enough") > seen)
    return row.insert_from(new, [row.fingerprint, row.session_id]).on_conflict_ignore()


@prepared
def _phrase_counts() -> BaseQuery:
    row = PhraseRow
    query = row.select(row.fingerprint, fn.count(SQL("*")).alias("sessions"))
    return query.where(among(row.fingerprint, param("fingerprints"))).group_by(row.fingerprint)


class SentLine(NamedTuple):
    line: str
    in_session: bool
    withdrawn: bool
    """Its belief has since been replaced or retired."""


def lines_sent(store: Store, project_id: int, session_id: int) -> list[SentLine]:
    """What Mind told this session, and what it has lately told any session of the project."""
    return [
        SentLine(row.line, in_session=bool(row.in_session), withdrawn=bool(row.withdrawn))
        for row in store.rows(_lines_sent(), project=project_id, session=session_id)
    ]


def output_before(store: Store, event: StoredEvent) -> list[str]:
    """What the client and its tools had lately written in the session when this event came."""
    query = _output_before()
    return store.scalars(query, session=event.session_id, time=event.time, id=event.number)


@prepared
def _lines_sent() -> BaseQuery:
    request, decision = RequestRow, DecisionRow
    here = (
        SessionRow.select(request.id, SQL("1").alias("here"))
        .join(request, JOIN.CROSS)
        .where(request.client == SessionRow.client, request.session == SessionRow.name)
        .where(SessionRow.id == param("session"))
    )
    lately = request.select(request.id).where(request.project_id == param("project"))
    lately = lately.order_by(request.id.desc()).limit(_RECENT_REQUESTS)
    asked = here.union_all(Select([lately], [lately.c.id, SQL("0")]))
    accepted = ItemRow.select(ItemRow.id).where(
        ItemRow.id == fn.substr(decision.memory, 2), ItemRow.status == Status.ACCEPTED
    )
    withdrawn = fn.glob(f"{Prefix.BELIEF}*", decision.memory) & ~fn.EXISTS(accepted)
    columns = [
        decision.line,
        fn.max(asked.c.here).alias("in_session"),
        withdrawn.alias("withdrawn"),
    ]
    return (
        Select([asked], columns)
        .join(decision, JOIN.CROSS)
        .where(decision.request_id == asked.c.id, decision.fate == Fate.SENT)
        .group_by(decision.line)
    )


@prepared
def _output_before() -> BaseQuery:
    row = EventRow
    latest = (
        row.select(row.role, row.text)
        .where(row.session_id == param("session"), row.time <= param("time"), row.id != param("id"))
        .order_by(row.time.desc())
        .limit(_RECENT_EVENTS)
    )
    return Select([latest], [latest.c.text]).where(latest.c.role != Role.HUMAN)


class LearnedCards:
    """The cards that the learner raised."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, item: int, now: float, subject: str = "", family: str = "") -> None:
        self._store.add(LearnedCardRow, item_id=item, raised_at=now, subject=subject, family=family)

    def about(self, subject: str, project_id: int) -> list[int]:
        return self._store.scalars(_cards_about(), subject=subject, project=project_id)

    def set_family(self, item: int, family: str) -> None:
        row = LearnedCardRow
        self._store.execute(row.update(family=family).where(row.item_id == item))

    def waiting(self, family: str, project_id: int | None = None) -> list[int]:
        """The cards of a family that have no verdict, in one project or in all."""
        card = LearnedCardRow
        query = _select_cards(card.family == family, card.family != literal(""))
        if project_id is not None:
            query = query.where(ItemRow.project_id == project_id)
        return self._store.scalars(query.where(ItemRow.status == Status.CANDIDATE))

    def weak_observations(self, project_id: int) -> int:
        item = ItemRow
        return self._store.count(
            item.select(item.id)
            .where(item.project_id == project_id, item.status == Status.CANDIDATE)
            .where(item.kind == Kind.OBSERVATION, item.weak, ~item.expired)
            .where(item.proposer == str(MIND))
        )

    def quoting(self, project_id: int, quote: str) -> list[int]:
        """Waiting cards of the project that rest on these very words and on nothing else."""
        item = ItemRow
        card = LearnedCardRow.select(LearnedCardRow.id).where(LearnedCardRow.item_id == item.id)
        all_alike = EvidenceRow.select(fn.min(EvidenceRow.quote == quote))
        return self._store.scalars(
            item.select(item.id)
            .where(item.project_id == project_id, item.status == Status.CANDIDATE)
            .where(~item.expired, item.revision == 1, fn.EXISTS(card))
            .where(all_alike.where(EvidenceRow.item_id == item.id))
        )


def _select_cards(*conditions: ColumnBase) -> "ModelSelect[LearnedCardRow]":
    query = LearnedCardRow.select(ItemRow.id).join(ItemRow, JOIN.CROSS)
    return query.where(ItemRow.id == LearnedCardRow.item_id, *conditions)


@prepared
def _cards_about() -> BaseQuery:
    subject = LearnedCardRow.subject
    in_project = ItemRow.project_id == param("project")
    return _select_cards(subject == param("subject"), subject != "", in_project)


class CommandMentions:
    """Which beliefs speak of which commands, and what results they already have."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def replace(self, item: int, keys: Collection[str]) -> None:
        self._store.execute(_delete_mentions(), item=item)
        insert = inserting(CommandMentionRow, "key", "item_id")
        self._store.execute_many(insert, [{"key": k, "item_id": item} for k in keys])

    def items(self, keys: Collection[str], project_id: int) -> list[int]:
        return self._store.scalars(_mentioning(), keys=list(keys), project=project_id)

    def last_proven(self, item: int) -> float:
        return float(self._store.scalar(_last_proven(), item=item) or 0)

    def objections(self, item: int, run: StoredEvent) -> list[int]:
        """The evidence against the item that Mind drew from earlier in this event's session."""
        return self._store.scalars(
            _objections(), item=item, session=run.session_id, time=run.time, id=run.number
        )


@prepared
def _delete_mentions() -> BaseQuery:
    return CommandMentionRow.delete().where(CommandMentionRow.item_id == param("item"))


@prepared
def _mentioning() -> BaseQuery:
    mention = CommandMentionRow
    return (
        mention.select(ItemRow.id)
        .join(ItemRow, JOIN.CROSS)
        .where(ItemRow.id == mention.item_id, among(mention.key, param("keys")))
        .where((ItemRow.project_id == param("project")) | ItemRow.project_id.is_null())
        .distinct()
    )


def _is_evidence(*, supports: bool) -> ColumnBase:
    """As equalities, which the indexes on evidence can use."""
    row = EvidenceRow
    return (row.item_id == param("item")) & (row.supports == supports) & (row.removed == 0)


@prepared
def _last_proven() -> BaseQuery:
    is_proof = EvidenceRow.source.in_((Source.CHECK, Source.PROGRAM))
    return EvidenceRow.select(fn.max(EvidenceRow.time)).where(_is_evidence(supports=True), is_proof)


@prepared
def _objections() -> BaseQuery:
    return (
        EvidenceRow.select(EvidenceRow.id)
        .join(EventRow, JOIN.CROSS)
        .where(EventRow.id == EvidenceRow.event_id, _is_evidence(supports=False))
        .where(EvidenceRow.actor == str(MIND), EventRow.session_id == param("session"))
        .where(Tuple(*IN_ORDER) < Tuple(param("time"), param("id")))
    )


class ComparisonQueue:
    """Which wordings still await the models' comparison with their neighbours."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def enlist(self, item: int, revision: int) -> None:
        self._store.execute(_enlist(), item=item, revision=revision)

    def drop(self, item: int) -> None:
        self._store.execute(_drop_unjudged(), item=item)

    def waiting(self, limit: int) -> list[int]:
        return self._store.scalars(_unjudged(), limit=limit)

    def finish(self, items: Iterable[Item]) -> None:
        """One that was reworded meanwhile stays in the queue."""
        each = [{"item": item.number, "revision": item.revision} for item in items]
        self._store.execute_many(_mark_judged(), each)


@prepared
def _enlist() -> BaseQuery:
    row = JudgedRow
    return row.insert(item_id=param("item"), revision=param("revision")).on_conflict(
        conflict_target=[row.item_id],
        update={row.revision: EXCLUDED.revision, row.judged: False},
        where=row.revision != EXCLUDED.revision,
    )


@prepared
def _drop_unjudged() -> BaseQuery:
    return JudgedRow.delete().where(JudgedRow.item_id == param("item"), ~JudgedRow.judged)


@prepared
def _unjudged() -> BaseQuery:
    query = JudgedRow.select(JudgedRow.item_id).where(~JudgedRow.judged)
    return query.order_by(JudgedRow.item_id).limit(param("limit"))


@prepared
def _mark_judged() -> BaseQuery:
    row = JudgedRow
    is_it = (row.item_id == param("item")) & (row.revision == param("revision"))
    return row.update(judged=True).where(is_it)
