"""The ways in which the person has put what a card says, for choosing among before accepting."""

from dataclasses import dataclass

from mind_tui.domain.items import Card, Evidence, Kind, Source, Status
from mind_tui.language.erasure import MARK as FORGOTTEN


@dataclass(frozen=True, slots=True)
class Wording:
    text: str
    evidence: Evidence | None
    """Where the person said it; for words that are not theirs, where they said the like."""


def wordings(card: Card) -> list[Wording]:
    """The card's own first. New evidence adds to the end, so a number keeps its meaning."""
    item = card.item
    said = [e for e in card.supporting if e.source is Source.HUMAN and FORGOTTEN not in e.quote]
    said.sort(key=lambda piece: piece.number)
    own = _letters(item.text)
    quoted = (piece for piece in said if piece.event and own in _letters(piece.quote))
    origin = (piece for piece in said if piece.event and piece.episode == item.episode)
    nearest = next(quoted, None) or next(origin, None) or next((e for e in said if e.event), None)
    found = {own: Wording(item.text, nearest)}
    if item.status is Status.CANDIDATE and item.kind is not Kind.SKILL and said:
        from mind_tui.language.remarks import tidied  # its word lists would delay a first frame

        for piece in said:
            if _letters(piece.quote) not in ("", own):
                text = tidied(piece.quote)
                found.setdefault(_letters(text), Wording(text, piece))
    return list(found.values())


def _letters(text: str) -> str:
    """Case, spacing and closing punctuation do not make another wording."""
    return " ".join(text.casefold().split()).strip(" .,;:!?。，；：、！？*")
