"""Reading which sessions had a rule, and its lapses in them.

A lapse is no row of its own. It is worked out on reading, from evidence, incidents, firings and
breaches, so that an undo, a merge or removing evidence cannot leave a count wrong.
"""

import json
from typing import Any, NamedTuple

from peewee import JOIN, SQL, Case, Value, fn

from mind_tui.domain.adherence import Lapse, LapseKind, RuleDelivery
from mind_tui.domain.guards import GuardKind
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import Kind, Source, Status
from mind_tui.store.database import Store
from mind_tui.store.incidents import PITFALL
from mind_tui.store.models.deliveries import BreachRow, DeliveryRow, RecipientRow
from mind_tui.store.models.guards import FiringRow, GuardRow
from mind_tui.store.models.items import EvidenceRow, ItemRow, LearnedCardRow
from mind_tui.store.models.learning import IncidentRow
from mind_tui.store.models.work import EpisodeRow, EventRow, ProjectRow, SessionRow
from mind_tui.store.statements import Expr, literal, param, prepared


class Recipient(NamedTuple):
    client: str
    session: str
    time: float


class SessionWork(NamedTuple):
    session_id: int
    project_id: int
    time: float
    files: frozenset[str]
    """Those that it changed."""


class AdherenceRows:
    """Every list has the oldest first."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def deliveries(self, item: int) -> list[RuleDelivery]:
        return list(map(RuleDelivery._make, self._store.rows(_deliveries(), item=item)))

    def lapses(self, item: int) -> list[Lapse]:
        return _distinct(self._store.rows(_lapses(of_item=True), item=item, since=0))

    def all_lapses(self, since: float) -> list[Lapse]:
        return _distinct(self._store.rows(_lapses(of_item=False), since=since))

    def sees_breaking(self, item: int) -> bool:
        """It has a guard, or is a learned pitfall."""
        return bool(self._store.scalar(_guarded_or_pitfall(), item=item))

    def recipients(self, project_id: int | None, span: float) -> list[Recipient]:
        """The recorded ones of a project, or of all, within `span` seconds of their latest."""
        found = self._store.rows(_recipients(), project=project_id, span=span)
        return list(map(Recipient._make, found))

    def latest_session(self) -> int:
        return int(self._store.scalar(_latest_session()) or 0)

    def sessions_since(self, since: float) -> list[SessionWork]:
        """The recorded sessions that began after a time, of every project."""
        return [
            SessionWork(row.session_id, row.project_id, row.time, _joined(row.files))
            for row in self._store.rows(_sessions_since(), since=since)
        ]

    def limited_to_paths(self, before: float) -> list[int]:
        """The accepted beliefs of projects that hold only for some paths, and date from then."""
        return self._store.scalars(_limited_to_paths(), before=before)

    def widely_sent(self, sessions: int, before: float) -> list[int]:
        """The accepted beliefs that Mind has sent to so many sessions, the first by then."""
        return self._store.scalars(_widely_sent(), sessions=sessions, before=before)


def _distinct(rows: list[Any]) -> list[Lapse]:
    """Two pieces of evidence may quote one message, and two guards match one action."""
    lapses = (Lapse(row.item, LapseKind(row.kind), *row[2:]) for row in rows)
    return list({(each.item, each.kind, each.source): each for each in lapses}.values())


def _joined(lists: str) -> frozenset[str]:
    return frozenset(name for each in json.loads(lists) for name in json.loads(each))


def is_its_session() -> Expr:
    """Joins recipients and sessions."""
    return (SessionRow.client == RecipientRow.client) & (SessionRow.name == RecipientRow.session)


def _project() -> Expr:
    """A session keeps the id of a project that has been merged into another."""
    return fn.coalesce(ProjectRow.merged_into, ProjectRow.id)


@prepared
def _deliveries() -> Expr:
    row, to = DeliveryRow, RecipientRow
    return (
        row.select(to.client, to.session, row.time, row.loaded, SessionRow.id, _project())
        .join(to)
        .left_outer_join(SessionRow, on=is_its_session())
        .left_outer_join(ProjectRow)
        .where(row.item_id == param("item"))
        .order_by(row.time)
    )


@prepared
def _recipients() -> Expr:
    to = RecipientRow
    ours = (
        to.select(to.client, to.session, to.time)
        .join(SessionRow, JOIN.CROSS)
        .join(ProjectRow, JOIN.CROSS)
        .where(is_its_session(), ProjectRow.id == SessionRow.project_id)
        .where(_project() == fn.coalesce(param("project"), _project()))
    )
    start = ours.select(to.time - param("span")).order_by(to.time.desc()).limit(1)
    return ours.where(to.time > start).order_by(to.time)


@prepared
def _latest_session() -> Expr:
    return SessionRow.select(fn.max(SessionRow.id))


@prepared
def _sessions_since() -> Expr:
    row = EpisodeRow
    began = fn.min(row.started_at)
    active = row.select(row.session_id).where(row.ended_at > param("since"))
    return (
        row.select(row.session_id, row.project_id, began.alias("time"))
        .select_extend(fn.json_group_array(row.files).alias("files"))
        .where(row.session_id.in_(active))
        .group_by(row.session_id)
        .having(began > param("since"))
        .order_by(began)
    )


@prepared
def _limited_to_paths() -> Expr:
    row = ItemRow
    scoped = row.project_id.is_null(False) & (row.paths != literal("[]")) & (row.kind != Kind.SKILL)
    return row.select(row.id).where(
        scoped, row.status == Status.ACCEPTED, row.created_at < param("before")
    )


@prepared
def _widely_sent() -> Expr:
    row = DeliveryRow
    sent = row.select(row.item_id).where(~row.loaded).group_by(row.item_id)
    widely = sent.having(
        fn.count(SQL("*")) >= param("sessions"), fn.min(row.time) < param("before")
    )
    return ItemRow.select(ItemRow.id).where(
        ItemRow.id.in_(widely), ItemRow.status == Status.ACCEPTED
    )


@prepared
def _guarded_or_pitfall() -> Expr:
    card = LearnedCardRow
    pitfall = card.select(card.id).where(card.item_id == param("item"), card.family == PITFALL)
    return pitfall + GuardRow.select(GuardRow.id).where(GuardRow.item_id == param("item"))


def _after_delivery(
    query: Expr, kind: LapseKind, item: Expr, time: Expr, source: Expr, quote: Expr
) -> Expr:
    """Of a query that has joined recipients, the rows whose session had the item by then."""
    to, had = RecipientRow, DeliveryRow
    return (
        query.select(item.alias("item"), Value(kind).alias("kind"), to.client, to.session)
        .select_extend(time.alias("time"), source, quote)
        .join(had, JOIN.CROSS)
        .where(had.item_id == item, had.recipient_id == to.id)
        .where(had.time < time, time >= param("since"))
    )


def _at_event(query: Expr, kind: LapseKind, row: Any, item: Expr, quote: Expr) -> Expr:
    """`row` is the model whose `event_id` says when it happened."""
    joined = (
        query.join(EventRow, JOIN.CROSS)
        .join(SessionRow, JOIN.CROSS)
        .join(RecipientRow, JOIN.CROSS)
        .where(EventRow.id == row.event_id, SessionRow.id == EventRow.session_id, is_its_session())
    )
    source = Value(Prefix.EVENT).concat(EventRow.id)
    return _after_delivery(joined, kind, item, EventRow.time, source, quote)


def _repeated() -> Expr:
    piece = EvidenceRow
    # Some transcripts have no times, so the words that taught a rule are also known by their task.
    taught = ItemRow.select(ItemRow.id).where(
        ItemRow.id == piece.item_id, ItemRow.episode_id == EventRow.episode_id
    )
    said = piece.select().where(piece.event_id.is_null(False), piece.time >= param("since"))
    said = said.where(piece.supports, ~piece.removed, piece.source == Source.HUMAN)
    return _at_event(
        said.where(~fn.EXISTS(taught)), LapseKind.REPEATED, piece, piece.item_id, piece.quote
    )


def _recurred() -> Expr:
    card, incident = LearnedCardRow, IncidentRow
    cards = card.select().where(card.family == literal(PITFALL), card.family != literal(""))
    met = cards.join(incident, JOIN.CROSS).where(incident.subject == card.subject)
    # A pitfall may arrive with its failure. While that is being put right, nothing has recurred.
    first, seen = IncidentRow.alias(), EventRow.alias()
    under_way = (
        first.select(first.id)
        .join(seen, JOIN.CROSS)
        .where(first.subject == card.subject, first.time <= DeliveryRow.time)
        .where(seen.id == first.event_id, seen.episode_id == EventRow.episode_id)
    )
    found = _at_event(met, LapseKind.RECURRED, incident, card.item_id, incident.target)
    return found.where(~fn.EXISTS(under_way))


def _breached() -> Expr:
    breach, guard = BreachRow, GuardRow
    undone = Value("finished without ").concat(guard.pattern)
    done = fn.coalesce(EventRow.command, fn.json_extract(EventRow.files, "$[0]"), "")
    action = Case(guard.kind, [(GuardKind.BEFORE_FINISH, undone)], done)
    matched = breach.select().join(guard, JOIN.CROSS).where(guard.id == breach.guard)
    return _at_event(matched, LapseKind.BREACHED, breach, breach.item_id, action)


def _stopped() -> Expr:
    firing, to = FiringRow, RecipientRow
    fired = firing.select().join(to, JOIN.CROSS)
    fired = fired.where(to.client == firing.client, to.session == firing.session)
    pattern = GuardRow.select(GuardRow.pattern).where(GuardRow.id == firing.guard)
    source, quote = Value(Prefix.REQUEST).concat(firing.request), fn.coalesce(pattern, firing.kind)
    return _after_delivery(fired, LapseKind.STOPPED, firing.item_id, firing.time, source, quote)


@prepared
def _lapses(*, of_item: bool) -> Expr:
    sources = (
        (_repeated(), EvidenceRow.item_id),
        (_recurred(), LearnedCardRow.item_id),
        (_breached(), BreachRow.item_id),
        (_stopped(), FiringRow.item_id),
    )
    first, *others = (
        query.where(item == param("item")) if of_item else query for query, item in sources
    )
    return sum(others, first).order_by(SQL("time"))
