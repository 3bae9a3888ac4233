"""The recorded work that guards are tried on."""

from collections.abc import Iterator, Sequence

from peewee import ColumnBase, fn

from mind_tui.domain.work import Role, StoredEvent
from mind_tui.store.database import Store
from mind_tui.store.events import IN_ORDER, NEWEST_FIRST, Events, select_events
from mind_tui.store.models.items import EvidenceRow
from mind_tui.store.models.work import EventRow, SessionRow
from mind_tui.store.statements import Expr, param, prepared, unindexed


class RecordedActions:
    """`project_id` None is every project."""

    def __init__(self, store: Store) -> None:
        self._store, self._events = store, Events(store)

    def mentioning(
        self, project_id: int | None, choices: Sequence[Sequence[str]], since: float
    ) -> list[StoredEvent]:
        """Commands and edits whose line or files hold every piece of any one choice."""
        row = EventRow
        action = fn.ifnull(row.command, "").concat(fn.ifnull(row.files, ""))
        wanted: Expr = False
        for pieces in choices:
            holds: Expr = action != ""
            for piece in pieces:
                holds &= fn.instr(action, piece) > 0
            wanted |= holds
        return self._events.where(wanted, row.time >= since, *_in(project_id))

    def recent_commands(
        self, project_id: int | None, pieces: Sequence[str], limit: int
    ) -> list[StoredEvent]:
        """Those whose line holds every piece, the last recorded first."""
        holds = (fn.instr(EventRow.command, piece) > 0 for piece in pieces)
        query = select_events(EventRow.command.is_null(False), *holds, *_in(project_id))
        return self._events.load(query.order_by(EventRow.id.desc()).limit(limit))

    def sessions(self, project_id: int | None, since: float) -> Iterator[list[StoredEvent]]:
        """The events of each session that ran or changed anything."""
        row = EventRow
        acted = row.command.is_null(False) | row.files.is_null(False)
        query = row.select(row.session_id).where(acted, row.time >= since, *_in(project_id))
        for session in self._store.scalars(query.distinct()):
            yield self._events.where(row.session_id == session, *_in(project_id))

    def latest(self, client: str, session: str, limit: int) -> list[StoredEvent]:
        """Of a live session, the oldest first."""
        return self._events.load(_latest(), client=client, session=session, limit=limit)[::-1]

    def after(self, event: StoredEvent, limit: int) -> list[StoredEvent]:
        """What the person said next in its session."""
        return self._events.load(_after(), session=event.session_id, time=event.time, limit=limit)

    def acted_between(self, first: StoredEvent, last: StoredEvent) -> bool:
        row = EventRow
        between = (row.time > first.time) & (row.time < last.time) & (row.role == Role.TOOL)
        return self._store.exists(
            row.select(row.id).where(row.session_id == first.session_id, between)
        )

    def quotes_for(self, item: int) -> dict[int, str]:
        """The evidence for a belief, by the event that it quotes."""
        piece = EvidenceRow
        query = piece.select(piece.event_id, piece.quote).where(
            piece.item_id == item, piece.supports, ~piece.removed
        )
        return dict(self._store.rows(query))


def _in(project_id: int | None) -> list[ColumnBase]:
    return [] if project_id is None else [unindexed(EventRow.project_id) == project_id]


@prepared
def _latest() -> Expr:
    named = SessionRow.alias()
    session = named.select(named.id).where(
        named.client == param("client"), named.name == param("session")
    )
    query = select_events(EventRow.session_id == session)
    return query.order_by(*NEWEST_FIRST).limit(param("limit"))


@prepared
def _after() -> Expr:
    row = EventRow
    query = select_events(row.session_id == param("session"), row.time > param("time"))
    return query.where(row.role == Role.HUMAN).order_by(*IN_ORDER).limit(param("limit"))
