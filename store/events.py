"""Reading and correcting events, and the tombstones of deleted ones. `ingestion` adds them."""

from typing import Any, NamedTuple

from peewee import JOIN, BaseQuery, ColumnBase, ModelSelect, Tuple, fn

from mind_tui.domain.work import REQUEST, Role, StoredEvent
from mind_tui.store.database import Query, Store
from mind_tui.store.ingestion import Position
from mind_tui.store.models.capture import EventTombstoneRow
from mind_tui.store.models.work import EpisodeRow, EventRow, SessionRow
from mind_tui.store.statements import param, prepared

IN_ORDER = (EventRow.time, EventRow.id)
NEWEST_FIRST = (EventRow.time.desc(), EventRow.id.desc())

_LOOK_BACK = 50
_HOOK_DELAY = 10.0


class PendingCommand(NamedTuple):
    """A command whose exit code is not known."""

    source: str
    command: str
    time: float


def select_events(*conditions: ColumnBase) -> "ModelSelect[EventRow]":
    """A query for `Events.load`. The cross join makes SQLite start from the events."""
    row = EventRow
    return (
        row.select(row.id, row.session_id, row.project_id, row.episode_id, SessionRow.client)
        .select_extend(row.source, row.time, row.role, row.text, row.tool, row.command)
        .select_extend(row.exit_code, row.files, row.branch)
        .join(SessionRow, JOIN.CROSS)
        .where(SessionRow.id == row.session_id, *conditions)
    )


class Events:
    def __init__(self, store: Store) -> None:
        self._store = store

    def load(self, query: Query, /, **params: object) -> list[StoredEvent]:
        """Run a query that was built on `select_events`."""
        return [_event(row) for row in self._store.rows(query, **params)]

    def where(self, *conditions: ColumnBase) -> list[StoredEvent]:
        """Oldest first."""
        return self.load(select_events(*conditions).order_by(*IN_ORDER))

    def find(self, number: int) -> StoredEvent | None:
        return next(iter(self.load(_by_id(), id=number)), None)

    def of_episode(self, episode: int) -> list[StoredEvent]:
        return self.load(_of_episode(), episode=episode)

    def prompts(self, session: int, limit: int) -> list[StoredEvent]:
        query = select_events(EventRow.session_id == session, EventRow.role == Role.HUMAN)
        return self.load(query.limit(limit))

    def containing(self, session: int, words: str) -> list[StoredEvent]:
        return self.load(_containing(), session=session, words=words)

    def count(self) -> int:
        return self._store.count(EventRow.select(EventRow.id))

    def starting_at(self, session: int, start: Position, limit: int) -> list[StoredEvent]:
        # Two ranges of the index; a row-value comparison would scan all events of equal time.
        tied = self.load(_tied(), session=session, time=start.time, id=start.event, limit=limit)
        return tied + self.load(_later(), session=session, time=start.time, limit=limit - len(tied))

    def message_before(self, event: StoredEvent) -> StoredEvent | None:
        """In its session, passing over tool calls."""
        return self._next_message(event, later=False)

    def message_after(self, event: StoredEvent) -> StoredEvent | None:
        return self._next_message(event, later=True)

    def pending_commands(self, client: str, session: str) -> list[PendingCommand]:
        """Among the latest events of a live session."""
        row = EventRow
        latest = (
            row.select(row.source, row.command, row.time, row.exit_code)
            .join(SessionRow)
            .where(SessionRow.client == client, SessionRow.name == session)
            .order_by(row.time.desc())
            .limit(_LOOK_BACK)
        )
        return [
            PendingCommand(source=each.source, command=each.command, time=each.time)
            for each in self._store.rows(latest)
            if each.command is not None and each.exit_code is None
        ]

    def has_prompt(self, client: str, session: str, turn: str | None, time: float) -> bool:
        """Whether the session holds a prompt of this turn; with no id, one from about that time."""
        row = EventRow
        is_then = row.time.between(time - _HOOK_DELAY, time + _HOOK_DELAY)
        return self._store.exists(
            row.select(row.id)
            .join(SessionRow)
            .where(SessionRow.client == client, SessionRow.name == session)
            .where((row.role == Role.HUMAN) | (row.tool == REQUEST))
            .where(is_then if turn is None else row.turn == turn)
        )

    # Tombstones

    def add_tombstone(self, session: int, source: str) -> None:
        insert = EventTombstoneRow.insert(session_id=session, source=source)
        self._store.execute(insert.on_conflict_ignore())

    def tombstones(self, session: int, prefix: str) -> list[str]:
        """The sources of the session's deleted events that begin so."""
        return self._store.scalars(_tombstones(), session=session, glob=f"{prefix}*", limit=-1)

    def has_gaps(self, session: int) -> bool:
        """Whether any of its events were pruned or forgotten."""
        return bool(self._store.scalars(_tombstones(), session=session, glob="*", limit=1))

    # Corrections

    def complete(self, number: int, exit_code: int, output: str) -> None:
        """Fill in a result that was missing when the event was stored."""
        self._store.execute(_set("exit_code"), id=number, value=exit_code)
        if output:
            self._store.execute(_set_missing_text(), id=number, text=output)

    def set_branch(self, number: int, branch: str) -> None:
        """Its episode follows at once. Nothing else in it changes, so it is not learned anew."""
        self._store.execute(_set("branch"), id=number, value=branch)
        self._store.execute(_set_branch_of_episode(), id=number, branch=branch)

    def redate(self, number: int, time: float) -> None:
        from mind_tui.store.models.items import EvidenceRow

        self._store.execute(_set("time"), id=number, value=time)
        self._store.execute(EvidenceRow.update(time=time).where(EvidenceRow.event_id == number))

    def rewrite(self, number: int, role: Role, tool: str | None, text: str) -> None:
        """Evidence follows its quote to its new place in the text."""
        from mind_tui.store.models.items import EvidenceRow

        update = EventRow.update(role=role, tool=tool, text=text)
        self._store.execute(update.where(EventRow.id == number))
        start = fn.nullif(fn.instr(text, EvidenceRow.quote), 0) - 1
        moved = EvidenceRow.update(span_start=start, span_end=start + fn.length(EvidenceRow.quote))
        self._store.execute(moved.where(EvidenceRow.event_id == number))

    def unsupported_candidates(self, number: int) -> list[int]:
        """Those that cite the event, and whose every quote is no longer in a person's words."""
        from mind_tui.domain.items import Source, Status
        from mind_tui.store.models.items import EvidenceRow, ItemRow

        other = EvidenceRow.alias()
        still_quoted = (EventRow.role == Role.HUMAN) & fn.instr(EventRow.text, other.quote)
        support = (
            other.select(other.id)
            .left_outer_join(EventRow, on=EventRow.id == other.event_id)
            .where(other.item_id == ItemRow.id, other.supports, ~other.removed)
            .where((other.source != Source.HUMAN) | EventRow.id.is_null() | still_quoted)
        )
        return self._store.scalars(
            EvidenceRow.select(ItemRow.id)
            .join(ItemRow)
            .where(EvidenceRow.event_id == number, ItemRow.status == Status.CANDIDATE)
            .where(~ItemRow.expired, ~fn.EXISTS(support))
            .distinct()
        )

    def _next_message(self, event: StoredEvent, *, later: bool) -> StoredEvent | None:
        query = _next_message(later)
        found = self.load(query, session=event.session_id, time=event.time, id=event.number)
        return next(iter(found), None)


def _event(row: Any) -> StoredEvent:
    return StoredEvent(
        number=row.id,
        session_id=row.session_id,
        project_id=row.project_id,
        episode_id=row.episode_id,
        client=row.client,
        source=row.source,
        time=row.time,
        role=row.role,
        text=row.text,
        tool=row.tool,
        command=row.command,
        exit_code=row.exit_code,
        files=row.files or (),
        branch=row.branch,
    )


_IS_IT = EventRow.id == param("id")
_IN_SESSION = EventRow.session_id == param("session")


@prepared
def _by_id() -> BaseQuery:
    return select_events(_IS_IT)


@prepared
def _of_episode() -> BaseQuery:
    return select_events(EventRow.episode_id == param("episode")).order_by(*IN_ORDER)


@prepared
def _containing() -> BaseQuery:
    holds = fn.instr(fn.ifnull(EventRow.command, EventRow.text), param("words"))
    return select_events(_IN_SESSION, holds).order_by(*IN_ORDER)


@prepared
def _tied() -> BaseQuery:
    query = select_events(_IN_SESSION, EventRow.time == param("time"), EventRow.id >= param("id"))
    return query.order_by(EventRow.id).limit(param("limit"))


@prepared
def _later() -> BaseQuery:
    query = select_events(_IN_SESSION, EventRow.time > param("time"))
    return query.order_by(*IN_ORDER).limit(param("limit"))


@prepared
def _next_message(later: bool) -> BaseQuery:
    place, time = Tuple(*IN_ORDER), param("time")
    given = Tuple(time, param("id"))
    query = select_events(_IN_SESSION, EventRow.role != Role.TOOL).limit(1)
    if later:
        return query.where(EventRow.time >= time, place > given).order_by(*IN_ORDER)
    return query.where(EventRow.time <= time, place < given).order_by(*NEWEST_FIRST)


@prepared
def _tombstones() -> BaseQuery:
    row = EventTombstoneRow
    wanted = (row.session_id == param("session")) & fn.glob(param("glob"), row.source)
    return row.select(row.source).where(wanted).limit(param("limit"))


@prepared
def _set(column: str) -> BaseQuery:
    return EventRow.update(**{column: param("value")}).where(_IS_IT)


@prepared
def _set_missing_text() -> BaseQuery:
    return EventRow.update(text=param("text")).where(_IS_IT, EventRow.text == "")


@prepared
def _set_branch_of_episode() -> BaseQuery:
    latest = (
        EventRow.select(EventRow.branch)
        .where(EventRow.episode_id == EpisodeRow.id, EventRow.branch.is_null(False))
        .order_by(*NEWEST_FIRST)
        .limit(1)
    )
    return EpisodeRow.update(branch=latest).where(
        EpisodeRow.id == EventRow.select(EventRow.episode_id).where(_IS_IT),
        EpisodeRow.branch.is_null() | (EpisodeRow.branch != param("branch")),
    )
