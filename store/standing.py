"""An item's standing, as expressions on `ItemRow`. Derived on reading, so no undo leaves it wrong.

They are costly to compile: use them in `prepared` queries.
"""

from typing import Any

from peewee import SQL, Case, fn

from mind_tui.domain.items import HUMAN, Kind, Source, Status, Tie
from mind_tui.store.models.items import EvidenceRow, ItemRow, LearnedCardRow, LinkRow, RevisionRow
from mind_tui.store.statements import Expr, unindexed

LIVE = (Status.CANDIDATE, Status.ACCEPTED)

_ONE = SQL("1")


def supports() -> Expr:
    return _occasions(_evidence(ItemRow, supporting=True))


def proofs() -> Expr:
    """What a program showed proves the words that it was gathered for, not their replacement."""
    words_then = RevisionRow.select(RevisionRow.text).where(
        RevisionRow.item_id == ItemRow.id, RevisionRow.number == EvidenceRow.revision
    )
    return _occasions(
        _evidence(ItemRow, supporting=True).where(
            EvidenceRow.source.in_((Source.CHECK, Source.PROGRAM)),
            (ItemRow.revision == 1) | (ItemRow.text == words_then),
        )
    )


def contradictions() -> Expr:
    return _occasions(_evidence(ItemRow, supporting=False))


def raised_at() -> Expr:
    """A card from a file is as old as the file, but has waited only since it was read."""
    card = LearnedCardRow
    learned = card.select(card.raised_at).where(card.item_id == ItemRow.id)
    first = RevisionRow.select(RevisionRow.time).where(
        RevisionRow.item_id == ItemRow.id, RevisionRow.number == 1
    )
    read = Case(None, [(ItemRow.channel.in_(("file", "team")), first)])
    return fn.coalesce(learned, read, ItemRow.created_at)


def aged_from() -> Expr:
    return Case(ItemRow.status, [(Status.CANDIDATE, raised_at())], ItemRow.created_at)


def is_contested() -> Expr:
    unweighed = _evidence(ItemRow, supporting=False).where(EvidenceRow.id > ItemRow.weighed)
    return ItemRow.status.in_(LIVE) & fn.EXISTS(unweighed)


def is_open_conflict(other: Any, *, by_tie: bool = True) -> Expr:
    """For a `LinkRow` between the item and `other`, an alias of `ItemRow`.

    A conflict is open while both sides live and share a scope. Settling it changes the tie.
    Without `by_tie`, SQLite does not start from the index of ties.
    """
    return (
        ((LinkRow.tie if by_tie else unindexed(LinkRow.tie)) == Tie.CONFLICTS)
        & ItemRow.status.in_(LIVE)
        & other.status.in_(LIVE)
        & (
            other.project_id.is_null()
            | ItemRow.project_id.is_null()
            | (other.project_id == ItemRow.project_id)
        )
    )


def is_in_conflict() -> Expr:
    other = ItemRow.alias()
    return _is_linked(other, is_open_conflict(other))


def may_dispute(other: Any) -> Expr:
    """Only the person's own words dispute a directive or a preference."""
    now = fn.strftime("%s", "now").cast("INTEGER")
    persons_word = _evidence(other, supporting=True).where(EvidenceRow.source == Source.HUMAN)
    return (
        (ItemRow.status == Status.ACCEPTED)
        & ~other.expired
        & ((other.status == Status.CANDIDATE) | (other.id > ItemRow.id))
        & (other.ends_at.is_null() | (other.ends_at > now))
        & (
            (other.proposer == HUMAN.name)
            | ItemRow.kind.not_in((Kind.DIRECTIVE, Kind.PREFERENCE))
            | fn.EXISTS(persons_word)
        )
    )


def has_rival() -> Expr:
    """A quick test that every disputed item passes, and few others."""
    links = LinkRow.select(_ONE).where(LinkRow.tie.in_((Tie.CONFLICTS, Tie.SUPERSEDES)))
    return (ItemRow.status == Status.ACCEPTED) & (
        fn.EXISTS(links.where(LinkRow.item_id == ItemRow.id))
        | fn.EXISTS(links.where(LinkRow.other_id == ItemRow.id))
    )


def is_disputed() -> Expr:
    """A project's claim disputes a global belief in that project alone: see `Links.disputed_in`."""
    other = ItemRow.alias()
    holds_there = other.project_id.is_null() | (other.project_id == ItemRow.project_id)
    conflicted = _is_linked(other, is_open_conflict(other) & may_dispute(other) & holds_there)
    # A file's new wording disputes the rule that came from that same file.
    new_wording = (
        LinkRow.select(_ONE)
        .join(other, on=other.id == LinkRow.item_id)
        .where(LinkRow.other_id == ItemRow.id, LinkRow.tie == Tie.SUPERSEDES)
        .where(other.status == Status.CANDIDATE, ~other.expired, other.batch == ItemRow.batch)
    )
    from_file = (ItemRow.batch != "") & (ItemRow.status == Status.ACCEPTED)
    return conflicted | (from_file & fn.EXISTS(new_wording))


def holds_in(project: SQL | int | None) -> Expr:
    """The item is global, or of that project."""
    return ItemRow.project_id.is_null() | (ItemRow.project_id == project)


def _evidence(item: Any, *, supporting: bool) -> Any:
    # `removed = 0` is how the partial index of evidence against spells it.
    return EvidenceRow.select(_ONE).where(
        EvidenceRow.item_id == item.id,
        EvidenceRow.removed == SQL("0"),
        EvidenceRow.supports == supporting,
    )


def _occasions(evidence: Any) -> Expr:
    return evidence.select(fn.count(EvidenceRow.source.concat(EvidenceRow.occasion).distinct()))


def _is_linked(other: Any, condition: Expr) -> Expr:
    forward, backward = (
        fn.EXISTS(
            LinkRow.select(_ONE)
            .join(other, on=other.id == theirs)
            .where(ours == ItemRow.id, condition)
        )
        for ours, theirs in (
            (LinkRow.item_id, LinkRow.other_id),
            (LinkRow.other_id, LinkRow.item_id),
        )
    )
    return forward | backward
