"""A belief's two dates: when it was said, if it has words like "today", and when it ends."""

from dataclasses import replace
from typing import TypedDict

from mind_tui.domain.items import NO_END, Item, Source
from mind_tui.language.time.end_dates import timing
from mind_tui.store.database import Store
from mind_tui.store.evidence import EvidenceRows
from mind_tui.store.items import Items


class Dates(TypedDict):
    said_at: float | None
    ends_at: float | None


def dates(text: str, said_at: float, ends_at: float | None = None) -> Dates:
    """An end that is given outweighs the one in the words."""
    found = timing(text, said_at)
    if ends_at is None and found:
        ends_at = found.end
    return Dates(said_at=said_at if found else None, ends_at=None if ends_at == NO_END else ends_at)


def reworded(item: Item, text: str, said_at: float) -> Dates:
    """Mending a typo does not move "next Monday", nor does any rewording drop a chosen end."""
    if name_the_same_times(item.text, text, said_at):
        return Dates(said_at=item.said_at, ends_at=item.ends_at)
    new = dates(text, said_at)
    return new if new["ends_at"] else dates(text, said_at, chosen_end(item))


def chosen_end(item: Item) -> float | None:
    """The end that a person gave it, or `NO_END`. None when it is simply what its words say."""
    worded = dates(item.text, item.said_at or item.created_at)["ends_at"]
    return None if item.ends_at == worded else item.ends_at or NO_END


def name_the_same_times(one: str, other: str, now: float) -> bool:
    first, second = (found.words if (found := timing(text, now)) else () for text in (one, other))
    return first == second


def with_dates(store: Store, item: Item) -> Item:
    """One from an earlier format, dated from when its times were last named."""
    if timing(item.text, item.created_at) is None:
        return item

    def names_them(text: str) -> bool:
        return name_the_same_times(text, item.text, item.created_at)

    written = next((r.time for r in Items(store).revisions(item.number) if names_them(r.text)), 0.0)
    repeated = [
        piece.time
        for piece in EvidenceRows(store).of_item(item.number)
        if piece.supports and piece.source is Source.HUMAN and names_them(piece.quote)
    ]
    return replace(item, **dates(item.text, max(item.created_at, written, *repeated)))
