"""Check a model's quote against what was really said."""

from collections.abc import Iterable

from mind_tui.beliefs.rewriting import Quotation
from mind_tui.domain.work import StoredEvent
from mind_tui.language.quotes import find_quote
from mind_tui.learning.copied_text import CopiedText
from mind_tui.store.database import Store


def verify(store: Store, quote: str, events: Iterable[StoredEvent]) -> Quotation | None:
    """The first of the events in which these are the speaker's own words."""
    for event in events:
        if (span := find_quote(quote, event.text)) and _is_own(
            store, said := Quotation(event, *span)
        ):
            return said
    return None


def _is_own(store: Store, said: Quotation) -> bool:
    """Not a template's words, nor Mind's."""
    copied, span = CopiedText(store, said.event), (said.start, said.end)
    return not (copied.is_template(*span) or copied.is_echo(*span))
