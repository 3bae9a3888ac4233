"""Corrects who said a stored turn, when a later reading of its transcript knows better."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from mind_tui.capture.excerpts import kept_text
from mind_tui.clients.authorship import own_words, request_in, without_attachments
from mind_tui.domain.ids import Prefix
from mind_tui.domain.work import REQUEST, Event, Role
from mind_tui.store.database import Store
from mind_tui.store.events import Events
from mind_tui.store.ingestion import Position

_MOST_TAGS = 8


def former_readings(event: Event) -> Iterator[Event]:
    """What a hook or an earlier release may have stored for this turn. Its name follows from that.

    Earlier releases kept each block or section that they did not know, so this tries likely sets.
    """
    if event.former:
        role = Role.TOOL if event.is_aside else Role.HUMAN
        yield replace(event, role=role, text=kept_text(event.former, role))
    if event.role is not Role.HUMAN or not ("</" in event.text or "## My request" in event.text):
        return
    from mind_tui.clients import markup

    blocks = list(markup.elements(event.text))
    tags = list(dict.fromkeys(block.name for block in blocks))[:_MOST_TAGS]
    choices = (kept for size in (len(tags), 2, 1, 0) for kept in combinations(tags, size))
    for kept in dict.fromkeys(choices):
        turn = markup.without(event.text, (block for block in blocks if block.name not in kept))
        for words in dict.fromkeys((request_in(turn), turn)):
            if text := kept_text(without_attachments(words), Role.HUMAN):
                yield replace(event, text=text)


def correct(store: Store, number: int, reading: Event) -> Position | None:
    """Inside a transaction. Returns the event's position if it has changed."""
    stored = Events(store).find(number)
    if stored is None:
        return None
    role, tool, text = reading.role, reading.tool or stored.tool, reading.text
    if role is stored.role:
        # From what is stored, so that words which were forgotten since do not come back.
        text = own_words(stored.text) if role is Role.HUMAN else stored.text
    if not text:
        role, tool, text = Role.TOOL, REQUEST, stored.text
    if (role, tool, text) == (stored.role, stored.tool, stored.text):
        return None
    _rewrite(store, number, role, tool, text)
    return Position(stored.time, number)


def disown(store: Store, session: int) -> Position | None:
    """Inside a transaction: the session's one prompt was a program's."""
    if not (prompts := Events(store).prompts(session, limit=1)):
        return None
    _rewrite(store, prompts[0].number, Role.TOOL, REQUEST, prompts[0].text)
    return Position(prompts[0].time, prompts[0].number)


def _rewrite(store: Store, number: int, role: Role, tool: str | None, text: str) -> None:
    events = Events(store)
    events.rewrite(number, role, tool, text)
    if groundless := events.unsupported_candidates(number):
        from mind_tui.beliefs.service import Beliefs

        for item in groundless:
            Beliefs(store).upkeep.expire(Prefix.BELIEF.of(item), "a program wrote its quote")
