"""The text of one call: instructions, the cards that exist, then the dialogue.

Scripts written for earlier releases take every JSON object in it for a message with `from` and
`text`, so nothing before the dialogue is one.
"""

import json
from dataclasses import dataclass
from importlib.resources import files

from mind_tui.beliefs.rewriting import Rewriting
from mind_tui.domain.items import BELIEF_KINDS, MIND, Flag, Item, Kind, Status
from mind_tui.learning.extractor.batches import Batch
from mind_tui.store.database import Store
from mind_tui.store.evidence import EvidenceRows
from mind_tui.store.items import Items

_LONGEST_CARD = 400


@dataclass(frozen=True, slots=True)
class ExtractorRequest:
    text: str
    cards: frozenset[str]
    """The ids that it shows. A reply may name no others."""


def compose(store: Store, batch: Batch, room: int, *, more_follows: bool) -> ExtractorRequest:
    """`room` is for the cards, in characters."""
    rewriting = Rewriting(store)
    shown: dict[str, str] = {}
    until = max(turn.event.time for turn in batch.turns)
    for item in _cards(store, batch.project_id):
        is_open = rewriting.is_open(item)
        # A card is judged better in the call that holds its dialogue.
        if is_open and more_follows and _first_said(store, item) > until:
            continue
        line = _line(item, is_open)
        if (room := room - len(line)) < 0:
            break
        shown[item.id] = line
    instructions = files(__package__).joinpath("data/request.txt").read_text(encoding="utf-8")
    cards = "\n".join(shown.values()) or "None yet."
    dialogue = "\n".join(batch.lines())
    heading = "DIALOGUE, one JSON object a line. […] marks a cut."
    return ExtractorRequest(
        f"{instructions}\nCARDS\n{cards}\n\n{heading}\n\n{dialogue}\n", frozenset(shown)
    )


def _cards(store: Store, project_id: int) -> list[Item]:
    """Those that matter most come first, since not all may fit."""
    found = [
        item
        for status in (Status.CANDIDATE, Status.ACCEPTED, Status.REJECTED)
        for item in Items(store).in_scope(project_id, status, BELIEF_KINDS)
        if Flag.EXPIRED not in item.flags or _is_by_a_model(item)
    ]

    def rank(item: Item) -> tuple[int, int]:
        if item.status is Status.CANDIDATE and _is_weak(item):
            return 3 if _is_by_a_model(item) else 5, -item.number
        if item.status is Status.CANDIDATE:
            return 4 if item.origin else 0, -item.number
        return 1 if item.status is Status.ACCEPTED else 2, -item.number

    return sorted(found, key=rank)


def _line(item: Item, is_open: bool) -> str:
    waiting = "weak" if _is_weak(item) else "main view"
    marks = [waiting if item.status is Status.CANDIDATE else item.status.value]
    marks.append("fact" if item.kind is Kind.OBSERVATION else item.kind.value)
    if is_open:
        marks.append("open" if _is_by_a_model(item) else "open, raw")
    if item.supports > 1:
        marks.append(f"seen {item.supports} times")
    text = json.dumps(item.text[:_LONGEST_CARD], ensure_ascii=False)
    return f"{item.id} ({', '.join(marks)}) {text}"


def _is_weak(item: Item) -> bool:
    return bool(item.flags & {Flag.WEAK, Flag.EXPIRED})


def _is_by_a_model(item: Item) -> bool:
    return item.worded_by not in ("", MIND.name)


def _first_said(store: Store, item: Item) -> float:
    return min((piece.time for piece in EvidenceRows(store).of_item(item.number)), default=0)
