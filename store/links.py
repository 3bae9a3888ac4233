"""Reading how items stand to one another."""

from peewee import JOIN

from mind_tui.domain.items import Tie
from mind_tui.store import standing
from mind_tui.store.database import Store
from mind_tui.store.models.items import ItemRow, LinkRow
from mind_tui.store.statements import Expr, param, prepared, unindexed


class Links:
    def __init__(self, store: Store) -> None:
        self._store = store

    def targets(self, item: int, *ties: Tie) -> list[int]:
        return self._store.scalars(_other_ends(ties, outgoing=True), item=item)

    def sources(self, item: int, *ties: Tie) -> list[int]:
        return self._store.scalars(_other_ends(ties, outgoing=False), item=item)

    def between(self, one: int, other: int) -> list[tuple[int, Tie]]:
        """The links in either direction, each with its row."""
        return [(link.id, link.tie) for link in self._store.rows(_between(), one=one, other=other)]

    def touching(self, item: int, tie: Tie) -> list[tuple[int, int]]:
        """Each link of that sort in either direction: its row, and the item at the other end."""
        return [(link.id, link.other_id) for link in self._store.rows(_touching(tie), item=item)]

    def open_conflicts(self, item: int) -> list[int]:
        return self._store.scalars(_open_conflicts(), item=item)

    def disputed_in(self, project_id: int | None) -> set[int]:
        """The global beliefs that a claim of this project disputes."""
        return set(self._store.scalars(_disputed_in(), project=project_id))


@prepared
def _other_ends(ties: tuple[Tie, ...], *, outgoing: bool) -> Expr:
    ends = (LinkRow.item_id, LinkRow.other_id)
    given, wanted = ends if outgoing else reversed(ends)
    query = LinkRow.select(wanted).distinct().order_by(LinkRow.id)
    return query.where(given == param("item"), unindexed(LinkRow.tie).in_(ties))


@prepared
def _between() -> Expr:
    pair = (param("one"), param("other"))
    query = LinkRow.select(LinkRow.id, LinkRow.tie)
    return query.where(LinkRow.item_id.in_(pair), LinkRow.other_id.in_(pair))


@prepared
def _touching(tie: Tie) -> Expr:
    link, is_tied = LinkRow, unindexed(LinkRow.tie) == tie
    outgoing = link.select(link.id, link.other_id).where(link.item_id == param("item"), is_tied)
    incoming = link.select(link.id, link.item_id).where(link.other_id == param("item"), is_tied)
    return outgoing | incoming


@prepared
def _open_conflicts() -> Expr:
    other = ItemRow.alias()
    return (
        ItemRow.select(other.id)
        .distinct()
        .join(LinkRow, JOIN.CROSS)
        .join(other, JOIN.CROSS)
        .where(ItemRow.id == param("item"))
        .where((LinkRow.item_id == ItemRow.id) | (LinkRow.other_id == ItemRow.id))
        .where(other.id == _far_end(ItemRow.id), standing.is_open_conflict(other, by_tie=False))
        .order_by(other.id)
    )


@prepared
def _disputed_in() -> Expr:
    claim = ItemRow.alias()
    return (
        LinkRow.select(ItemRow.id)
        .join(claim, JOIN.CROSS)
        .join(ItemRow, JOIN.CROSS)
        .where(claim.id.in_((LinkRow.item_id, LinkRow.other_id)), ItemRow.id == _far_end(claim.id))
        .where(claim.project_id == param("project"), ItemRow.project_id.is_null())
        .where(standing.is_open_conflict(claim), standing.may_dispute(claim))
    )


def _far_end(near: Expr) -> Expr:
    return LinkRow.item_id + LinkRow.other_id - near
