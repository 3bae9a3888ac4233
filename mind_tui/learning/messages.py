"""Turn what a person or a client said into candidates, each with its quote."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mind_tui.beliefs.service import Beliefs
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import HUMAN, MIND, Actor, Source
from mind_tui.domain.review import Proposal, Testimony
from mind_tui.domain.work import REFUSAL, Basis, Episode, Role, StoredEvent
from mind_tui.errors import Refused
from mind_tui.language.sentences.claims import find_claims
from mind_tui.language.sentences.statements import Statement, find_statements
from mind_tui.learning import copied_text
from mind_tui.learning.copied_text import CopiedText
from mind_tui.learning.inbox_limit import InboxLimit
from mind_tui.redaction import MARK
from mind_tui.store.copied_text import Phrases, SeenPhrase
from mind_tui.store.database import Store
from mind_tui.store.learned_cards import LearnedCards
from mind_tui.store.learning import LearningProgress
from mind_tui.store.models.meta import Cursor

_PROMPTS_AT_ONCE = 500
_QUOTED_COMMAND = 200


@dataclass(frozen=True, slots=True)
class MessageReading:
    event: StoredEvent
    statements: tuple[Statement, ...]
    boilerplate: tuple[Statement, ...] = ()
    refutation: Testimony | None = None
    """The failure that followed the work which a client's explanation belongs to."""


class Messages:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._beliefs = Beliefs(store)
        self._progress = LearningProgress(store)
        self._phrases = Phrases(store)
        self._cards = LearnedCards(store)
        self._inbox_limit = InboxLimit(store)

    def count_phrases(self) -> bool:
        """Count some new prompts' sentences. True when none are left to count.

        This runs ahead of extraction, so that an import's boilerplate raises no card at all.
        """
        start = self._progress.position(Cursor.PHRASES)
        prompts, end = self._phrases.prompts_after(start, _PROMPTS_AT_ONCE)
        seen = [
            SeenPhrase(phrase.fingerprint, prompt.session_id)
            for prompt in prompts
            for phrase in copied_text.find_phrases(prompt.text)
        ]
        if end != start:
            with self._store.writing():
                if self._progress.advance(Cursor.PHRASES, start, end):
                    self._phrases.add(seen, copied_text.ENOUGH_SESSIONS)
        return len(prompts) < _PROMPTS_AT_ONCE

    def read(self, episode: Episode, events: Sequence[StoredEvent]) -> list[MessageReading]:
        """The episode's unread prompts, and the client's last word. Writes nothing."""
        messages = [event for event in events if event.role is Role.HUMAN]
        if episode.closed and events and events[-1].role is Role.AGENT:
            messages.append(events[-1])
        read = self._progress.read_among([message.number for message in messages])
        heard = []
        for message in messages:
            if message.number in read:
                continue
            if message.role is Role.HUMAN:
                found = find_statements(message.text, objecting=message.tool == REFUSAL)
                heard.append(self._sift(message, found))
            else:
                claims = self._sift(message, find_claims(message.text)).statements
                heard.append(
                    MessageReading(message, claims, refutation=_refutation(episode, events))
                )
        return heard

    def _sift(self, event: StoredEvent, statements: Sequence[Statement]) -> MessageReading:
        """Leave out what the speaker did not come up with: templates and Mind's own words."""
        copied = CopiedText(self._store, event)
        templated = tuple(s for s in statements if copied.is_template(s.start, s.end))
        own = (
            replace(s, weak=True) if copied.is_quotation(s.start, s.end) else s
            for s in statements
            if s not in templated and not copied.is_echo(s.start, s.end)
        )
        return MessageReading(event, tuple(own), templated)

    def raise_cards(self, heard: MessageReading, now: float) -> None:
        """Inside a transaction."""
        event = heard.event
        for statement in heard.boilerplate:
            # Its first few arrivals looked like a person repeating themselves.
            for number in self._cards.quoting(event.project_id, statement.quote):
                self._beliefs.upkeep.expire(Prefix.BELIEF.of(number), now=now)
        by_person = event.role is Role.HUMAN
        for statement in heard.statements:
            said = Testimony(
                Source.HUMAN if by_person else Source.SELF_REPORT,
                statement.quote,
                event=event.number,
                span=(statement.start, statement.end),
            )
            proposal = Proposal(
                statement.text,
                event.project_id,
                statement.kind,
                channel=event.client,
                episode=event.episode_id,
                weak=statement.weak or MARK in statement.text,  # its point was the secret
                confidence=statement.confidence,
                evidence=(said,),
            )
            try:
                proposed = self._beliefs.proposals.propose(
                    proposal, HUMAN if by_person else Actor(event.client), now=event.time
                )
            except Refused:  # forgotten, or too long to be a belief
                continue
            if proposed.is_new:
                self._cards.add(proposed.item.number, now)
            if by_person:
                self._inbox_limit.prefer_later(proposed.item, now)
            if heard.refutation and proposed.item.status.is_live:
                self._beliefs.proposals.add_evidence(
                    proposed.item.id, heard.refutation, MIND, now=event.time
                )


def _refutation(episode: Episode, events: Sequence[StoredEvent]) -> Testimony | None:
    """A pass would not prove an explanation right, but a failure after its fix speaks against."""
    failure = next((event for event in events if event.number == episode.proof), None)
    if episode.basis is not Basis.CONTRADICTED or failure is None:
        return None
    command = (failure.command or "")[:_QUOTED_COMMAND]
    quote = f"`{command}` exited {failure.exit_code} after the last edit"
    return Testimony(Source.PROGRAM, quote, supports=False, event=failure.number)
