"""The review queue as a whole: what fills its main view, what is new, and what has grown old."""

from dataclasses import dataclass
from enum import StrEnum

from peewee import JOIN, SQL, fn

from mind_tui.domain.items import CHECK, Item, Kind, Status, Tie
from mind_tui.store import standing
from mind_tui.store.database import Store
from mind_tui.store.items import Items
from mind_tui.store.models.checks import CheckRow
from mind_tui.store.models.items import EvidenceRow, ItemRow, LearnedCardRow, LinkRow, RevisionRow
from mind_tui.store.models.journal import ChangeRow, JournalRow
from mind_tui.store.models.work import EpisodeRow, ProjectRow
from mind_tui.store.statements import Expr, param, prepared, same

_CANDIDATE = ItemRow.status == Status.CANDIDATE
_ACCEPTED = ItemRow.status == Status.ACCEPTED
_IN_MAIN_VIEW = _CANDIDATE & ~ItemRow.weak & ~ItemRow.expired
_PROJECT, _SINCE = param("project"), param("since")


class CardPlace(StrEnum):
    """Of a card that the learner raised."""

    AS_RAISED = ""
    HELD = "held"
    """It waits for room in the main view."""
    UNJUDGED = "unjudged"
    """Format 1 raised it, and it has not been held to the present rules."""


@dataclass(frozen=True, slots=True)
class DecidedCard:
    text: str
    kind: Kind
    proposer: str
    worded_by: str
    channel: str
    supports: int


class ReviewQueue:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._items = Items(store)

    def shown(self, project_id: int) -> list[int]:
        """The learner's cards in the project's main view."""
        return self._store.scalars(_shown(), project=project_id)

    def placed(self, placement: CardPlace, project_id: int | None, limit: int) -> list[int]:
        """Candidates, the best first. Without a project: of any."""
        query = _placed(placement, in_project=project_id is not None)
        return self._store.scalars(query, project=project_id, limit=limit)

    def place(self, item: int, placement: CardPlace) -> None:
        card = LearnedCardRow
        self._store.execute(card.update(place=placement).where(card.item_id == item))

    def first(self, limit: int) -> list[int]:
        """The top of the main view of all projects."""
        return self._store.scalars(_first(), limit=limit)

    def decided(self, status: Status, limit: int) -> list[DecidedCard]:
        """The newest cards that were raised by anything but the person's own hand."""
        return self._store.build(DecidedCard, _decided(status), limit=limit)

    def sessions_since(self, project_id: int | None, since: float) -> int:
        return int(self._store.scalar(_sessions_since(), project=project_id, since=since))

    def cards_since(self, project_id: int | None, since: float) -> int:
        """Cards in the main view that arrived since then."""
        return int(self._store.scalar(_cards_since(), project=project_id, since=since))

    def auto_accepted_since(self, project_id: int | None, since: float) -> int:
        return int(self._store.scalar(_auto_accepted_since(), project=project_id, since=since))

    def weak_and_quiet(self, project_id: int | None, since: float) -> list[Item]:
        """Weak cards of exactly this scope to which nothing has happened since then."""
        card, piece = LearnedCardRow, EvidenceRow
        fresh = (card.raised_at >= since) | (card.place == CardPlace.HELD)
        return self._where(
            same(ItemRow.project_id, project_id),
            _CANDIDATE & ItemRow.weak & ~ItemRow.expired & (ItemRow.updated_at < since),
            ~fn.EXISTS(card.select().where(card.item_id == ItemRow.id, fresh)),
            ~fn.EXISTS(piece.select().where(piece.item_id == ItemRow.id, piece.time >= since)),
        )

    def facts_unconfirmed(self, project_id: int | None, since: float) -> list[Item]:
        """Accepted facts of exactly this scope that nothing has vouched for since then."""
        return self._where(
            same(ItemRow.project_id, project_id),
            _ACCEPTED & ItemRow.kind.in_((Kind.HYPOTHESIS, Kind.OBSERVATION)),
            ItemRow.stale == "",
            fn.coalesce(ItemRow.revalidated_at, ItemRow.created_at) < since,
        )

    def accepted_in_projects(self, kind: Kind) -> list[Item]:
        """Those that hold in the whole of one project."""
        whole_project = ItemRow.project_id.is_null(False) & (ItemRow.paths == "[]")
        return self._where(_ACCEPTED, ItemRow.kind == kind, whole_project)

    def was_offered_promotion(self, item: int) -> bool:
        offers = LinkRow.select().where(LinkRow.other_id == item, LinkRow.tie == Tie.PROMOTES)
        return self._store.exists(offers)

    def newest_live(self, project_id: int | None, limit: int) -> list[Item]:
        """Beliefs that hold, or would hold, in the project."""
        return self._items.matching(_newest_live(), project=project_id, limit=limit)

    def _where(self, *conditions: Expr) -> list[Item]:
        return self._items.matching(ItemRow.select(ItemRow.id).where(*conditions))


def _learned() -> Expr:
    return ItemRow.select(ItemRow.id).join(LearnedCardRow)


def _in_project_or_any() -> Expr:
    return _PROJECT.is_null() | standing.holds_in(_PROJECT)


@prepared
def _shown() -> Expr:
    return _learned().where(_IN_MAIN_VIEW, ItemRow.project_id == _PROJECT)


@prepared
def _placed(placement: CardPlace, *, in_project: bool) -> Expr:
    place = LearnedCardRow.place
    query = _learned().where(place == placement, place != "", _CANDIDATE)
    if in_project:
        query = query.where(ItemRow.project_id == _PROJECT, ~ItemRow.expired)
    return query.order_by(ItemRow.worth.desc(), ItemRow.id).limit(param("limit"))


@prepared
def _first() -> Expr:
    query = ItemRow.select(ItemRow.id).where(_IN_MAIN_VIEW)
    return query.order_by(ItemRow.worth.desc()).limit(param("limit"))


@prepared
def _decided(status: Status) -> Expr:
    row, piece = ItemRow, EvidenceRow
    supports = piece.select(fn.count(piece.id)).where(piece.item_id == row.id, piece.supports)
    return (
        row.select(row.text, row.kind, row.proposer, row.worded_by, row.channel)
        .select_extend(supports.alias("supports"))
        .where(row.status == status, row.channel.not_in(("cli", "console")))
        .order_by(row.id.desc())
        .limit(param("limit"))
    )


@prepared
def _sessions_since() -> Expr:
    return (
        ProjectRow.select(fn.count(EpisodeRow.session_id.distinct()))
        .join(EpisodeRow, JOIN.CROSS)
        .where(EpisodeRow.project_id == ProjectRow.id, EpisodeRow.ended_at >= _SINCE)
        .where(_PROJECT.is_null() | (ProjectRow.id == _PROJECT))
    )


@prepared
def _cards_since() -> Expr:
    card, revision = LearnedCardRow, RevisionRow
    learned = card.select(card.item_id).where(card.raised_at >= _SINCE)
    read = revision.select(revision.item_id).where(revision.number == 1, revision.time >= _SINCE)
    is_new = (ItemRow.created_at >= _SINCE) | ItemRow.id.in_(learned + read)
    return ItemRow.select(fn.count(SQL("*"))).where(_in_project_or_any(), _IN_MAIN_VIEW, is_new)


@prepared
def _auto_accepted_since() -> Expr:
    return (
        CheckRow.select(fn.count(ItemRow.id.distinct()))
        .join(ItemRow, JOIN.CROSS)
        .join(ChangeRow, JOIN.CROSS)
        .join(JournalRow, JOIN.CROSS)
        .where(ItemRow.id == CheckRow.item_id, _ACCEPTED, _in_project_or_any())
        .where(ChangeRow.item_id == ItemRow.id, ChangeRow.table_name == ItemRow._meta.table_name)
        .where(fn.json_extract(ChangeRow.after, "$.status") == Status.ACCEPTED)
        .where(JournalRow.id == ChangeRow.entry_id, JournalRow.actor == CHECK.name)
        .where(JournalRow.time >= _SINCE, ~JournalRow.undone)
    )


@prepared
def _newest_live() -> Expr:
    return (
        ItemRow.select(ItemRow.id)
        .where(standing.holds_in(_PROJECT), ItemRow.kind != Kind.SKILL)
        .where(ItemRow.status.in_(standing.LIVE), ~ItemRow.expired)
        .order_by(ItemRow.id.desc())
        .limit(param("limit"))
    )
