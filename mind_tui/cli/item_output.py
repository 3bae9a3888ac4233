"""Items and their cards, for people and as JSON."""

import time
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from mind_tui.beliefs import rules
from mind_tui.beliefs.adherence import summary
from mind_tui.beliefs.card_details import Exchange, exchange, opening, recurrence, wordings
from mind_tui.beliefs.freshness import date_labels, passing_state
from mind_tui.cli.terminal import iso, item_json, note, safe, say, table
from mind_tui.domain.adherence import Adherence, LapseKind
from mind_tui.domain.guards import Guard
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import Flag, Item, Status
from mind_tui.domain.names import Lookup
from mind_tui.domain.review import Card, Evidence, JournalEntry
from mind_tui.language.display import one_line
from mind_tui.redaction import redact
from mind_tui.store.database import Store

_STYLES = {Status.ACCEPTED: "green", Status.CANDIDATE: "yellow"}
_EVIDENCE_ROWS = 8


def standing(item: Item) -> str:
    return ", ".join([item.status, *sorted(item.flags), *date_labels(item)[-1:]])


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


def out_of_time(item: Item) -> str:
    """Why its age keeps it from being sent, and the remedy. Empty when it does not."""
    if Flag.ENDED in item.flags and item.status.is_live:
        return (
            f"It {rules.ending(item)}, so it waits in review. Renew it with `mind accept {item.id} "
            f"--until DATE` or `--until never`, or drop it with `mind retire {item.id}`."
        )
    caveat = passing_state(item, time.time()) if item.status is Status.ACCEPTED else None
    if caveat and caveat.withhold:
        return f"{caveat.reason} If it still holds, say so with `mind revalidate {item.id}`."
    return ""


def note_redaction(typed: str | None) -> None:
    if typed and (kept := redact(typed)) != typed:
        note(
            f"Part of that looks like a secret or is marked private, so Mind keeps: {kept[:300]}\n"
            "If it is no secret, say it in other words."
        )


def note_out_of_time(item: Item) -> None:
    if why := out_of_time(item):
        note(f"{item.id} is not sent. {why}")


def print_card(card: Card, store: Store, adherence: Adherence | None) -> None:
    item, offered = card.item, wordings(card)
    state = safe(standing(item), _STYLES.get(item.status, "dim"))
    say(safe(item.id, "bold cyan"), item.kind, state, safe(f"revision {item.revision}", "dim"))
    say(safe(item.text, "bold"))
    if repeated := recurrence(card):
        first, last = (local(moment).split()[0] for moment in (repeated.first, repeated.last))
        say(f"{repeated.sentence}, " + (f"on {last}." if first == last else f"{first} to {last}."))
    say()
    when = local(item.revalidated_at) if item.revalidated_at else "never"
    answers = {
        "Proposed by": _proposer(item),
        "Worded by": {"mind": "Mind"}.get(item.worded_by, item.worded_by),
        "Supports": _evidence_lines(card.supporting) or "nothing",
        "Contradicts": _evidence_lines(card.contradicting) or card.departure or "nothing",
        "In the code": "\n".join(map(str, card.names)),
        "Scope": scope(item),
        "Replaces": _named(card.supersedes) or "nothing",
        "Revalidated": when,
        "Did it work?": _adherence_lines(adherence) if adherence else "",
        "Dated": ", ".join(date_labels(item)),
        "Guards": "\n".join(f"{one.id} {one.condition}: {one.standing}" for one in card.guards),
        "Overrides": _named(card.overrides),
        "Replaced by": _named(card.superseded_by),
        "Conflicts with": _named(card.conflicts),
        "Stale because": item.stale_reason,
        "Not sent": out_of_time(item),
        "Warning": card.warning if item.status.is_live else "",
        "Exchange": _exchange_lines(exchange(store, offered[0].evidence)),
        "Wordings": _wording_lines(item, [each.text for each in offered]),
    }
    grid = table("", "")
    grid.columns[0].no_wrap = True
    for question, answer in answers.items():
        if answer:
            grid.add_row(safe(question, "dim"), safe(answer))
    say(grid)


def print_entries(entries: Sequence[JournalEntry]) -> None:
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


def card_json(card: Card, store: Store, adherence: Adherence | None) -> dict[str, Any]:
    item, offered, repeated = card.item, wordings(card), recurrence(card)
    around = exchange(store, offered[0].evidence)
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
        "names": [_lookup_json(lookup) for lookup in card.names],
        "guards": [guard_json(guard) for guard in card.guards],
        "warning": card.warning or None,
        "recurrence": repeated
        and {
            "source": repeated.source,
            "sessions": repeated.sessions,
            "first": iso(repeated.first),
            "last": iso(repeated.last),
        },
        "adherence": adherence and _adherence_json(adherence),
        "exchange": around and {**asdict(around), "evidence": around.evidence.id},
        "wordings": [
            {"number": number, "text": each.text, "evidence": each.evidence and each.evidence.id}
            for number, each in enumerate(offered, 1)
        ],
    }


def guard_json(guard: Guard) -> dict[str, Any]:
    return {
        "id": guard.id,
        **asdict(guard.condition),
        "always": guard.always,
        "state": guard.state,
        "firings": guard.firings,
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


def entry_json(entry: JournalEntry) -> dict[str, Any]:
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


def _adherence_json(found: Adherence) -> dict[str, Any]:
    return {
        "sent": found.sent,
        "loaded": found.loaded,
        "recorded": found.recorded,
        "repeated": found.repeated,
        "broken": found.broken if found.sees_breaking or found.broken else None,
        "stopped": found.sessions_with(LapseKind.STOPPED),
        "lapses": [
            {
                "kind": lapse.kind,
                "client": lapse.client,
                "session": lapse.session,
                "time": iso(lapse.time),
                "source": lapse.source,
                "quote": lapse.quote,
            }
            for lapse in found.lapses
        ],
    }


def _adherence_lines(found: Adherence) -> str:
    lapses = (
        f'{each.source} {local(each.time)} {each.kind.label}: "{opening(each.quote)}"'
        for each in reversed(found.lapses[-_EVIDENCE_ROWS:])
    )
    return "\n".join([summary(found), *lapses])


def _lookup_json(lookup: Lookup) -> dict[str, Any]:
    name, found = lookup.mention.name, lookup.finding
    return {
        "name": name.text,
        "sort": name.sort,
        "needed": lookup.mention.needed,
        "presence": found.presence,
        "files": found.files,
        "last_commit": found.commit or None,
        "last_seen": iso(found.seen_at),
        "text": str(lookup),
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


def _exchange_lines(around: Exchange | None) -> str:
    if around is None:
        return ""
    said = f"{around.lead}«{around.quote}»{around.trail}"
    turns = ((around.client, around.before), ("you", said), (around.client, around.reply))
    return "\n".join(one_line(f"{speaker}: {words}") for speaker, words in turns if words)


def _wording_lines(item: Item, texts: Sequence[str]) -> str:
    if len(texts) < 2:
        return ""
    numbered = (f"{number:>2}. {one_line(text)}" for number, text in enumerate(texts, 1))
    return "\n".join([*numbered, f"Choose one: mind accept {item.id} --wording N"])


def _named(items: Sequence[Item]) -> str:
    return "\n".join(f'{item.id} ({item.status}) "{one_line(item.text)}"' for item in items)
