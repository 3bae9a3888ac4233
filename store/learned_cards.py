"""The cards that the learner raised, and the commands that beliefs speak of."""

from collections.abc import Collection

from peewee import JOIN, BaseQuery, ColumnBase, ModelSelect, Tuple, fn

from mind_tui.domain.items import MIND, Kind, Source, Status
from mind_tui.domain.work import StoredEvent
from mind_tui.store.database import Store
from mind_tui.store.events import IN_ORDER
from mind_tui.store.models.items import EvidenceRow, ItemRow, LearnedCardRow
from mind_tui.store.models.learning import (
    CommandMentionRow,
)
from mind_tui.store.models.work import EventRow
from mind_tui.store.statements import among, inserting, literal, param, prepared


class LearnedCards:
    """The cards that the learner raised."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, item: int, now: float, subject: str = "", family: str = "") -> None:
        self._store.add(LearnedCardRow, item_id=item, raised_at=now, subject=subject, family=family)

    def about(self, subject: str, project_id: int) -> list[int]:
        return self._store.scalars(_cards_about(), subject=subject, project=project_id)

    def subject(self, item: int) -> str | None:
        row = LearnedCardRow
        found: str | None = self._store.scalar(row.select(row.subject).where(row.item_id == item))
        return found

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
