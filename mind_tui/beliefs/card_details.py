"""What a card shows beside its evidence: the conversation, how often it came up, other wordings."""

from dataclasses import dataclass

from mind_tui.domain.items import Kind, Source, Status
from mind_tui.domain.review import Card, Evidence
from mind_tui.domain.work import Role, StoredEvent
from mind_tui.language.display import shortened
from mind_tui.language.erasure import MARK as FORGOTTEN
from mind_tui.store.database import Store
from mind_tui.store.events import Events

LONGEST_PART = 300


_TOLD = {
    Source.PROGRAM: "Seen in program output",
    Source.HUMAN: "You said this",
    Source.SELF_REPORT: "An agent reported this",
}


@dataclass(frozen=True, slots=True)
class Exchange:
    """Each part is on one line and bounded, and empty where there is none."""

    evidence: Evidence
    client: str
    before: str
    """The end of the client's message before."""
    lead: str
    quote: str
    trail: str
    """The person's message is these three."""
    reply: str


def exchange(store: Store, evidence: Evidence | None) -> Exchange | None:
    """None when the message is gone, or no longer holds the quote."""
    events = Events(store)
    message = events.find(evidence.event) if evidence and evidence.event else None
    if evidence is None or message is None or message.role is not Role.HUMAN:
        return None
    if (span := _place(evidence, message.text)) is None:
        return None
    earlier, later = events.message_before(message), events.message_after(message)
    # Pruning leaves a few cited messages, which were not said one after the other.
    before = "" if events.has_gaps(message.session_id) else _of_client(earlier, message)
    reply = _of_client(later, message) if later and later.episode_id == message.episode_id else ""
    said, (start, end) = message.text, span
    return Exchange(
        evidence,
        message.client,
        ending(before.strip()),
        ending(said[:start].lstrip()),
        opening(said[start:end]),
        opening(said[end:].rstrip()),
        opening(reply.strip()),
    )


def opening(words: str, limit: int = LONGEST_PART) -> str:
    return shortened(_flat(words), limit)


def ending(words: str, limit: int = LONGEST_PART) -> str:
    if len(flat := _flat(words)) <= limit:
        return flat
    kept = flat[len(flat) - limit + 1 :]
    return f"…{kept[kept.find(' ', 0, limit // 3) + 1 :]}"


def _flat(words: str) -> str:
    """White space at either end stays, as one space, so that the parts of a message still join."""
    return " ".join(f"|{words}|".split())[1:-1]


def _place(evidence: Evidence, said: str) -> tuple[int, int] | None:
    """Forgetting rewrites a message, so the stored span may have slipped."""
    quote = evidence.quote.strip()
    if evidence.span and quote.split() == said[slice(*evidence.span)].split():
        return evidence.span
    start = said.find(quote) if quote else -1
    return None if start < 0 else (start, start + len(quote))


def _of_client(event: StoredEvent | None, message: StoredEvent) -> str:
    """A session can move to another project, whose words do not belong with this evidence."""
    ours = event and event.role is Role.AGENT and event.project_id == message.project_id
    return event.text if event and ours else ""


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
        from mind_tui.language.sentences.remarks import (
            tidied,  # its word lists would delay a first frame
        )

        for piece in said:
            if _letters(piece.quote) not in ("", own):
                text = tidied(piece.quote)
                found.setdefault(_letters(text), Wording(text, piece))
    return list(found.values())


def _letters(text: str) -> str:
    """Case, spacing and closing punctuation do not make another wording."""
    return " ".join(text.casefold().split()).strip(" .,;:!?。，；：、！？*")
