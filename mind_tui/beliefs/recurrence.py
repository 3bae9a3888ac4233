"""In how many sessions what a card says has come up."""

from dataclasses import dataclass

from mind_tui.domain.items import Card, Source

_TOLD = {
    Source.PROGRAM: "Seen in program output",
    Source.HUMAN: "You said this",
    Source.SELF_REPORT: "An agent reported this",
}


@dataclass(frozen=True, slots=True)
class Recurrence:
    source: Source
    sessions: int
    first: float
    last: float
    sentence: str


def recurrence(card: Card) -> Recurrence | None:
    """Of the strongest source that spans sessions; for a rule, that is the person's word."""
    asked = [(Source.HUMAN, "You asked for this")] if card.item.kind.is_personal else []
    for source, told in (*asked, *_TOLD.items()):
        pieces = [piece for piece in card.supporting if piece.source is source and piece.session]
        if (sessions := len({piece.session for piece in pieces})) > 1:
            times = [piece.time for piece in pieces]
            sentence = f"{told} in {sessions:,} sessions"
            return Recurrence(source, sessions, min(times), max(times), sentence)
    return None
