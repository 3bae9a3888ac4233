"""Check a model's quote against what was really said."""

from collections.abc import Iterable

from mind_tui.beliefs.rewriting import Said
from mind_tui.domain.items import Kind
from mind_tui.domain.work import StoredEvent
from mind_tui.language.quotes import find_quote
from mind_tui.language.statements import Statement
from mind_tui.learning import boilerplate
from mind_tui.learning.echoes import is_echo
from mind_tui.store.database import Store
from mind_tui.store.learning import Phrases, lines_sent


def verify(store: Store, quote: str, events: Iterable[StoredEvent]) -> Said | None:
    """The first of the events in which these are the speaker's own words."""
    for event in events:
        if (span := find_quote(quote, event.text)) and _is_own(store, said := Said(event, *span)):
            return said
    return None


def _is_own(store: Store, said: Said) -> bool:
    """Not a template's words, nor Mind's."""
    event = said.event
    phrases = boilerplate.phrases(event.text)
    sessions = Phrases(store).sessions([phrase.fingerprint for phrase in phrases])
    stock = boilerplate.recurring(phrases, sessions)
    if any(phrase.start < said.end and said.start < phrase.end for phrase in stock):
        return False
    words = Statement(said.words, said.words, said.start, said.end, Kind.DIRECTIVE, 1, weak=False)
    return not is_echo(words, event.text, lines_sent(store, event.project_id, event.session_id))
