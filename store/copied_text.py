"""What a message may have been copied from: other prompts, Mind's context, a client's output."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from peewee import JOIN, SQL, BaseQuery, Select, fn

from mind_tui.domain.context import Fate
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import Status
from mind_tui.domain.work import Role, StoredEvent
from mind_tui.store.database import Store
from mind_tui.store.events import Events, select_events
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.learning import (
    PhraseRow,
)
from mind_tui.store.models.requests import DecisionRow, RequestRow
from mind_tui.store.models.work import EventRow, SessionRow
from mind_tui.store.statements import among, param, prepared

_RECENT_REQUESTS = 200
_RECENT_EVENTS = 60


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
