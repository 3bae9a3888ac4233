"""The conversation around a card's quote."""

from textual.content import Content

from mind_tui.beliefs.card_details import Exchange, ending
from mind_tui.screens.text import BLANK, KEY, MUTED, STRONG, fit, text, wrap

_LONGEST_NAME = 12


def exchange_lines(exchange: Exchange, width: int) -> list[Content]:
    """At most eight lines. The quote stands in « », so that it shows without colour."""
    margin = max(3, fit(exchange.client, _LONGEST_NAME).rstrip().cell_length) + 1
    room = max(8, width - margin)
    said = text(
        ending(exchange.lead, room * 2 // 3),
        ("«", KEY),
        (exchange.quote, STRONG),
        ("»", KEY),
        exchange.trail,
    )
    turns = (
        (exchange.client, _last_lines(exchange.before, room)),
        ("you", wrap(said, room, limit=4)),
        (exchange.client, wrap((exchange.reply, MUTED), room, limit=2) if exchange.reply else []),
    )
    return [
        fit(BLANK if place else (speaker, MUTED), margin - 1) + " " + each
        for speaker, lines in turns
        for place, each in enumerate(lines)
    ]


def _last_lines(words: str, room: int) -> list[Content]:
    limit = 2 * room
    while len(lines := wrap((ending(words, limit), MUTED), room)) > 2:
        limit = limit * 7 // 8
    return lines if words else []
