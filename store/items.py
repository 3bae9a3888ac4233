"""Reading beliefs and skills. They are written through the journal."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from peewee import JOIN

from mind_tui.domain.items import Flag, Item, Kind, Revision, Status, Tie
from mind_tui.store import standing
from mind_tui.store.database import Query, Store
from mind_tui.store.models.items import ItemRow, ItemTombstoneRow, LinkRow, RevisionRow
from mind_tui.store.models.work import ProjectRow
from mind_tui.store.statements import Expr, among, param, prepared


class Items:
    """Where a method takes a project, it means that project and global scope."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def find(self, number: int) -> Item | None:
        return next(iter(self._decoded(self._store.rows(_one(), number=number))), None)

    def by_uuid(self, uuid: str) -> Item | None:
        return next(iter(self.matching(_with_uuid(), uuid=uuid)), None)

    def many(self, numbers: Iterable[int]) -> list[Item]:
        """In the order given, less those that do not exist."""
        wanted = list(numbers)
        rows = self._store.rows(_many(), numbers=wanted) if wanted else []
        found = {item.number: item for item in self._decoded(rows)}
        return [found[number] for number in wanted if number in found]

    def matching(self, numbers: Query, /, **params: Any) -> list[Item]:
        """For the store's other modules: the items whose ids a query selects."""
        with self._store.reading():
            return self.many(self._store.scalars(numbers, **params))

    def in_scope(
        self, project_id: int | None, status: Status, kinds: Sequence[Kind] = ()
    ) -> list[Item]:
        return self.matching(_in_scope(status, tuple(kinds)), project=project_id)

    def in_conflict(self, items: Sequence[Item]) -> set[str]:
        """The ids of those that have an open conflict."""
        ids = {item.number: item.id for item in items}
        return {ids[number] for number in self._store.scalars(_in_conflict(), numbers=list(ids))}

    def overridden(self, project_id: int | None) -> dict[int, int]:
        """Each global belief that does not hold in this project, with the one that does."""
        links = self._store.rows(_overrides(), project=project_id, now=time.time())
        return {link.other_id: link.item_id for link in links}

    def revisions(self, number: int) -> list[Revision]:
        return self._store.build(Revision, _revisions(), item=number)

    def require_readable(self) -> None:
        """Raises `ValueError` if a kind, a status or a list of paths cannot be decoded."""
        self._store.rows(ItemRow.select(ItemRow.kind, ItemRow.status, ItemRow.paths).distinct())

    def set_worth(self, worths: Iterable[tuple[int, float]]) -> None:
        """Not journalled: it only orders the queue."""
        with self._store.writing():
            each = ({"item": item, "worth": worth} for item, worth in worths)
            self._store.execute_many(_set_worth(), each)

    def ended(self, now: float) -> list[int]:
        """Those that are past their end, and still accepted."""
        ended = (ItemRow.status == Status.ACCEPTED) & (ItemRow.ends_at <= now)
        return self._store.scalars(ItemRow.select(ItemRow.id).where(ended))

    def undated(self, limit: int) -> list[int]:
        """Those from an earlier format whose words have not been read for dates."""
        return self._store.scalars(ItemRow.select(ItemRow.id).where(ItemRow.undated).limit(limit))

    def set_dates(self, number: int, said_at: float | None, ends_at: float | None) -> None:
        """Not journalled: it only writes down what the words have always said."""
        dated = ItemRow.update(said_at=said_at, ends_at=ends_at, undated=False)
        self._store.execute(dated.where(ItemRow.id == number, ItemRow.undated))

    def buried_at(self, fingerprint: str) -> float | None:
        """When the text with this fingerprint, or the item with this UUID, was forgotten."""
        at: float | None = self._store.scalar(_buried_at(), fingerprint=fingerprint)
        return at

    def bury(self, fingerprints: Iterable[str], now: float) -> None:
        for fingerprint in fingerprints:
            self._store.execute(ItemTombstoneRow.replace(fingerprint=fingerprint, time=now))

    def _decoded(self, rows: list[Any]) -> list[Item]:
        # Disputes are rare, and asking for them doubles what a hook spends on compiling.
        doubtful = [row.id for row in rows if row.has_rival]
        disputed = set(self._store.scalars(_disputed(), numbers=doubtful) if doubtful else ())
        now = time.time()
        return [_item(row, frozenset(_flags(row, row.id in disputed, now))) for row in rows]


def _with_standing() -> Expr:
    project_name = ProjectRow.select(ProjectRow.name).where(ProjectRow.id == ItemRow.project_id)
    return ItemRow.select(
        ItemRow,
        project_name.alias("project_name"),
        standing.supports().alias("supports"),
        standing.proofs().alias("proofs"),
        standing.contradictions().alias("contradictions"),
        standing.raised_at().alias("raised_at"),
        standing.is_contested().alias("contested"),
        standing.has_rival().alias("has_rival"),
    )


@prepared
def _one() -> Expr:
    return _with_standing().where(ItemRow.id == param("number"))


@prepared
def _many() -> Expr:
    return _with_standing().where(among(ItemRow.id, param("numbers")))


@prepared
def _disputed() -> Expr:
    wanted = among(ItemRow.id, param("numbers"))
    return ItemRow.select(ItemRow.id).where(wanted, standing.is_disputed())


@prepared
def _with_uuid() -> Expr:
    return ItemRow.select(ItemRow.id).where(ItemRow.uuid == param("uuid"))


@prepared
def _in_scope(status: Status, kinds: tuple[Kind, ...]) -> Expr:
    wanted = ItemRow.status == status
    if kinds:
        wanted &= ItemRow.kind.in_(kinds)
    # Said for each scope, so that each is one range of the index.
    own, shared = ItemRow.project_id == param("project"), ItemRow.project_id.is_null()
    return ItemRow.select(ItemRow.id).where((own & wanted) | (shared & wanted)).order_by(ItemRow.id)


@prepared
def _in_conflict() -> Expr:
    wanted = among(ItemRow.id, param("numbers"))
    return ItemRow.select(ItemRow.id).where(wanted, standing.is_in_conflict())


@prepared
def _overrides() -> Expr:
    overridden = ItemRow.alias()
    is_global = overridden.select(overridden.project_id.is_null()).where(
        overridden.id == LinkRow.other_id
    )
    return (
        LinkRow.select(LinkRow.other_id, LinkRow.item_id)
        .join(ItemRow, JOIN.CROSS)
        .where(ItemRow.id == LinkRow.item_id, LinkRow.tie == Tie.OVERRIDES)
        .where(ItemRow.status == Status.ACCEPTED, ItemRow.project_id == param("project"), is_global)
        .where(ItemRow.ends_at.is_null() | (ItemRow.ends_at > param("now")))
    )


@prepared
def _revisions() -> Expr:
    row = RevisionRow
    return (
        row.select(row.number, row.text, row.body, row.kind, row.project_id, row.paths)
        .select_extend(row.actor, row.time, row.reason)
        .where(row.item_id == param("item"))
        .order_by(row.number)
    )


@prepared
def _set_worth() -> Expr:
    worth = param("worth")
    return ItemRow.update(worth=worth).where(ItemRow.id == param("item"), ItemRow.worth != worth)


@prepared
def _buried_at() -> Expr:
    row = ItemTombstoneRow
    return row.select(row.time).where(row.fingerprint == param("fingerprint"))


def _item(row: Any, flags: frozenset[Flag]) -> Item:
    return Item(
        number=row.id,
        uuid=row.uuid,
        kind=row.kind,
        status=row.status,
        flags=flags,
        text=row.text,
        body=row.body,
        project_id=row.project_id,
        project_name=row.project_name,
        paths=row.paths,
        revision=row.revision,
        proposer=row.proposer,
        channel=row.channel,
        origin=row.origin,
        batch=row.batch,
        episode=row.episode_id,
        created_at=row.created_at,
        updated_at=row.updated_at,
        revalidated_at=row.revalidated_at,
        stale_reason=row.stale,
        snoozed_until=row.snoozed_until,
        confidence=row.confidence,
        worth=row.worth,
        supports=row.supports,
        proofs=row.proofs,
        contradictions=row.contradictions,
        worded_by=row.worded_by,
        raised_at=row.raised_at,
        said_at=row.said_at,
        ends_at=row.ends_at,
        undated=row.undated,
    )


def _flags(row: Any, is_disputed: bool, now: float) -> Iterator[Flag]:
    if row.pinned:
        yield Flag.PINNED
    if row.weak:
        yield Flag.WEAK
    if row.expired:
        yield Flag.EXPIRED
    if row.contested:
        yield Flag.CONTESTED
    if is_disputed:
        yield Flag.DISPUTED
    if row.stale:
        yield Flag.STALE
    if row.snoozed_until is not None and row.snoozed_until > now:
        yield Flag.SNOOZED
    if row.ends_at is not None and row.ends_at <= now:
        yield Flag.ENDED
    if row.status is Status.ACCEPTED and (
        (row.kind is Kind.HYPOTHESIS and (not row.proofs or row.contradictions))
        or (row.kind is Kind.OBSERVATION and not row.proofs)
    ):
        yield Flag.UNVERIFIED
