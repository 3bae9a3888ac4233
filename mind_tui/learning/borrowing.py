"""Which words of a message its writer did not come up with."""

from functools import cached_property

from mind_tui.domain.work import Role, StoredEvent
from mind_tui.learning import boilerplate
from mind_tui.learning.echoes import is_echo, plain
from mind_tui.store.database import Store
from mind_tui.store.learning import Phrases, SentLine, lines_sent, said_before

_DISTINCTIVE = 30
"""Bytes. Two speakers can hit on a shorter sentence by themselves."""


class Borrowing:
    """Each method takes a span of the message."""

    def __init__(self, store: Store, message: StoredEvent) -> None:
        self._store, self._message = store, message

    def is_template(self, start: int, end: int) -> bool:
        return any(phrase.start < end and start < phrase.end for phrase in self._stock)

    def is_echo(self, start: int, end: int) -> bool:
        """Whether Mind's own context is coming back."""
        text = self._message.text
        return bool(self._sent) and is_echo(text[start:end], text, self._sent)

    def is_quotation(self, start: int, end: int) -> bool:
        """Whether the person pastes back a client's or a tool's sentence, perhaps to object."""
        said = plain(self._message.text[start:end]).strip(".!?:;, ")
        is_long = len(said.encode()) >= _DISTINCTIVE
        return is_long and self._message.role is Role.HUMAN and said in self._earlier

    @cached_property
    def _stock(self) -> list[boilerplate.Phrase]:
        phrases = boilerplate.phrases(self._message.text)
        sessions = Phrases(self._store).sessions([phrase.fingerprint for phrase in phrases])
        return boilerplate.recurring(phrases, sessions)

    @cached_property
    def _sent(self) -> list[SentLine]:
        return lines_sent(self._store, self._message.project_id, self._message.session_id)

    @cached_property
    def _earlier(self) -> str:
        return plain(" ".join(said_before(self._store, self._message)))
