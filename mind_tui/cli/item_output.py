"""Items and their cards, for people and as JSON."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from mind_tui.cli.shell import iso, item_json, safe, say, table
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import Card, Entry, Evidence, Item, Status
from mind_tui.language.display import one_line

_STYLES = {Status.ACCEPTED: "green", Status.CANDIDATE: "yellow"}
_EVIDENCE_ROWS = 8


def standing(item: Item) -> str:
    return ", ".join([item.status, *sorted(item.flags)])


def scope(item: Item) -> str:
    place = f"project {item.project_name}" if item.project_name else "global"
    return f"{place}, in {', '.join(item.paths)}" if item.paths else place


def local(moment: float) -> str:
    return datetime.fromtimestamp(moment).strftime("%Y-%m-%d %H:%M")


def print_items(items: Sequence[Item], *, with_project: bool) -> None:
    listing = table("Id", "Kind", "Standing", "Project" if with_project else "Scope", "Text")
    for column in listing.columns[:2]:
        column.no_wrap = True
    for item in items:
        listing.add_row(
            safe(item.id, "cyan"),
            safe(item.kind),
            safe(standing(item), _STYLES.get(item.status, "dim")),
            safe(item.project_name or "global", "dim"),
            safe(one_line(item.text)),
        )
    say(listing)


def print_item(verb: str, item: Item) -> None:
    say(verb, safe(item.id, "cyan"), f"({item.kind}, {standing(item)}):", one_line(item.text))


def print_card(card: Card) -> None:
    item = card.item
    state = safe(standing(item), _STYLES.get(item.status, "dim"))
    say(safe(item.id, "bold cyan"), item.kind, state, safe(f"revision {item.revision}", "dim"))
    say(safe(item.text, "bold"))
    say()
    when = local(item.revalidated_at) if item.revalidated_at else "never"
    answers = {
        "Proposed by": _proposer(item),
        "Supports": _evidence_lines(card.supporting) or "nothing",
        "Contradicts": _evidence_lines(card.contradicting) or "nothing",
        "Scope": scope(item),
        "Replaces": _named(card.supersedes) or "nothing",
        "Revalidated": when,
        "Overrides": _named(card.overrides),
        "Replaced by": _named(card.superseded_by),
        "Conflicts with": _named(card.conflicts),
        "Stale because": item.stale_reason,
        "Warning": card.warning if item.status.is_live else "",
    }
    grid = table("", "")
    grid.columns[0].no_wrap = True
    for question, answer in answers.items():
        if answer:
            grid.add_row(safe(question, "dim"), safe(answer))
    say(grid)


def print_entries(entries: Sequence[Entry]) -> None:
    listing = table("Entry", "When", "Who", "What")
    for entry in entries:
        what = (
            f"{entry.verb} of {entry.summary}" if entry.verb in ("undo", "redo") else entry.summary
        )
        what += f" (reason: {entry.reason})" * bool(entry.reason) + " [undone]" * entry.undone
        style = "dim" if entry.undone else ""
        cells = (safe(local(entry.time)), safe(entry.actor), safe(one_line(what), style))
        listing.add_row(safe(entry.id, "cyan"), *cells)
    say(listing)


def card_json(card: Card) -> dict[str, Any]:
    item = card.item
    return {
        **item_json(item),
        "provenance": {
            "proposed_by": item.proposer,
            "channel": item.channel,
            "episode": Prefix.EPISODE.of(item.episode) if item.episode else None,
            "origin": item.origin or None,
            "supporting": [evidence_json(piece) for piece in card.supporting],
            "contradicting": [evidence_json(piece) for piece in card.contradicting],
            "scope": scope(item),
            "supersedes": [old.id for old in card.supersedes],
            "revalidated_at": iso(item.revalidated_at),
        },
        "conflicts": [other.id for other in card.conflicts],
        "overrides": [other.id for other in card.overrides],
        "superseded_by": [other.id for other in card.superseded_by],
        "stale_reason": item.stale_reason or None,
        "warning": card.warning or None,
    }


def evidence_json(piece: Evidence) -> dict[str, Any]:
    return {
        "id": piece.id,
        "source": piece.source,
        "quote": piece.quote,
        "actor": piece.actor,
        "time": iso(piece.time),
        "event": Prefix.EVENT.of(piece.event) if piece.event else None,
        "episode": Prefix.EPISODE.of(piece.episode) if piece.episode else None,
        "revision": piece.revision,
    }


def entry_json(entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.id,
        "time": iso(entry.time),
        "actor": entry.actor,
        "action": entry.verb,
        "summary": entry.summary,
        "reason": entry.reason,
        "undone": entry.undone,
        "items": entry.items,
    }


def _proposer(item: Item) -> str:
    who = {"human": "you", "mind": "Mind, from program output"}.get(item.proposer, item.proposer)
    where = item.origin or (f"episode {Prefix.EPISODE.of(item.episode)}" if item.episode else "")
    channel = f"via {item.channel}" if item.channel != item.proposer else ""
    return ", ".join(filter(None, (who, channel, local(item.created_at), where)))


def _evidence_lines(pieces: Sequence[Evidence]) -> str:
    lines = [
        f'{piece.id} {piece.source}: "{one_line(piece.quote)}"'
        + (f" ({Prefix.EPISODE.of(piece.episode)})" if piece.episode else "")
        for piece in pieces[:_EVIDENCE_ROWS]
    ]
    more = len(pieces) - _EVIDENCE_ROWS
    return "\n".join(lines + ([f"and {more} more"] if more > 0 else []))


def _named(items: Sequence[Item]) -> str:
    return "\n".join(f'{item.id} ({item.status}) "{one_line(item.text)}"' for item in items)
