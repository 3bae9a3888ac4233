"""The conversation around a quote: what the client had said, and how it answered."""

from dataclasses import dataclass

from mind_tui.domain.items import Evidence
from mind_tui.domain.work import Role, StoredEvent
from mind_tui.store.database import Store
from mind_tui.store.events import Events

LONGEST_PART = 300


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
    earlier, later = events.neighbours(message)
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
    flat = _flat(words)
    return flat if len(flat) <= limit else f"{flat[: limit - 1]}…"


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
