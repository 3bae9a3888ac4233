"""Keeps an old secret out of a context while the store waits to be redacted again."""

from dataclasses import replace

from mind_tui.domain.context import MemoryType
from mind_tui.domain.ids import parse
from mind_tui.recall.context.offers import Offer, Shortlist
from mind_tui.redaction import redact
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.items import Items


def hide_old_secrets(store: Store, shortlist: Shortlist) -> None:
    """What stays out is stored in the trace, so it keeps none of its words."""
    safe = (_safe(store, offer) for offer in shortlist.offers)
    shortlist.offers[:] = [offer for offer in safe if offer]
    shortlist.refused[:] = [replace(decision, line="") for decision in shortlist.refused]


def _safe(store: Store, offer: Offer) -> Offer | None:
    """An excerpt may have lost the label that gives a secret away. Such a memory waits."""
    line, number = redact(offer.line), parse(offer.id)[1]
    if offer.type is MemoryType.EPISODE:
        episodes = Episodes(store).many([number])
        told = [text for episode in episodes for text in (episode.goal, episode.report)]
        told += [run.command for episode in episodes for run in episode.commands]
        told = [text for text in told if text not in offer.line]
    else:
        told = [item.text for item in Items(store).many([number]) if line == offer.line]
    if any(redact(text) != text for text in told):
        return None
    return replace(offer, line=line, text=redact(offer.text))
