"""Erase a memory for good, from every byte that Mind keeps."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mind_tui.beliefs import rules
from mind_tui.beliefs.authority import require_person
from mind_tui.beliefs.provenance import Ref
from mind_tui.capture.spool import Spool
from mind_tui.domain import ids
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import Actor, Item, Kind, Tie
from mind_tui.domain.work import Episode, Role
from mind_tui.errors import MindError, NotFound
from mind_tui.language.erasure import Erasure, restatements
from mind_tui.language.tokens import terms, words
from mind_tui.mind import Mind
from mind_tui.skills.content import from_body
from mind_tui.store import erasing, prose, transfer
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events
from mind_tui.store.items import Items
from mind_tui.store.links import Links
from mind_tui.store.migrations.upgrade import BACKUPS, copy

_DISTINCTIVE = 20
"""A shorter quote, such as "yes, do that", is not the item's own: it would erase other talk."""


@dataclass(frozen=True, slots=True)
class Forgotten:
    id: str
    places: int
    """The other rows from which its words were erased."""
    also_in: tuple[str, ...]
    """Other items that hold the same words. They were left alone."""
    warnings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Target:
    texts: tuple[str, ...]
    uuids: tuple[str, ...] = ()
    episode: Episode | None = None


def describe(mind: Mind, short_id: str) -> tuple[str, str]:
    """The id and text of what would be forgotten."""
    found = _find(mind, short_id)
    return found.id, found.text if isinstance(found, Item) else found.goal


def forget(mind: Mind, ref: Ref, actor: Actor) -> Forgotten:
    require_person(actor, "forget a memory")
    Spool(mind.home).drain(mind.store, mind.config)
    found = _find(mind, ref)
    target = _of_item(mind, found) if isinstance(found, Item) else _of_episode(mind, found)
    places, spared = _erase(
        mind, target, lambda now: erasing.record(mind.store, str(actor), found.id, now)
    )
    warnings = mind.skills.sync_files()
    if not erasing.shred(mind.store):
        warnings.append(
            "Another process is reading the store, so old pages stay in its log until the last "
            "Mind process closes. `mind daemon stop` may do it."
        )
    for backup in sorted((mind.home / BACKUPS).glob("*.db")):
        warnings += _erase_from_backup(mind, backup, target)
    return Forgotten(found.id, places, tuple(item.id for item in spared), tuple(warnings))


def _find(mind: Mind, ref: Ref) -> Item | Episode:
    if not (isinstance(ref, str) and len(ref) < 20 and ref.strip("[ ")[:1].lower() == "e"):
        return mind.beliefs.get(ref)
    if (episode := Episodes(mind.store).find(ids.parse(ref, Prefix.EPISODE)[1])) is None:
        raise NotFound(f"There is no episode {ref}.")
    return episode


def _of_item(mind: Mind, item: Item) -> _Target:
    """What was merged or promoted into the item is the same claim, and goes with it."""
    rows, family = Items(mind.store), [item]
    for member in family:
        merged = rows.many(Links(mind.store).targets(member.number, Tie.ABSORBS, Tie.PROMOTES))
        family += [one for one in merged if one not in family and not one.status.is_live]
    revisions = [revision for one in family for revision in rows.revisions(one.number)]
    quotes = erasing.voiced_in(mind.store, [one.number for one in family])
    quotes += restatements(
        item.text, erasing.replies_to(mind.store, [one.number for one in family])
    )
    if item.kind is Kind.SKILL:
        contents = [from_body(revision.body) for revision in revisions]
        quotes += [text for content in contents for text in (content.trigger, content.steps)]
    texts = [revision.text for revision in revisions]
    texts += [quote for quote in quotes if len(quote.encode()) >= _DISTINCTIVE]
    return _Target(tuple(texts), uuids=tuple(one.uuid for one in family))


def _of_episode(mind: Mind, episode: Episode) -> _Target:
    said = [
        e.text for e in Events(mind.store).of_episode(episode.number) if e.role is not Role.TOOL
    ]
    texts = (episode.goal, episode.report, *said)
    return _Target(tuple(t for t in texts if len(t.encode()) >= _DISTINCTIVE), episode=episode)


def _erase(
    mind: Mind, target: _Target, finish: Callable[[float], None] = lambda _: None
) -> tuple[int, list[Item]]:
    store, rows, now = mind.store, Items(mind.store), time.time()
    erasure = Erasure(target.texts)
    with store.writing():
        items = [item for uuid in target.uuids if (item := rows.by_uuid(uuid))]
        gone = [item.id for item in items]
        numbers, own_words = [item.number for item in items], Erasure(target.texts, anywhere=True)
        for episode in erasing.voiced_during(store, numbers):
            erasing.erase_within(store, episode, own_words.apply)
        erasing.erase_items(store, numbers)
        if items:
            marks = (rules.tombstone(text, i.project_id) for text in target.texts for i in items)
            rows.bury([*target.uuids, *marks], now)
        if target.episode:
            erasing.erase_episode(store, target.episode.number)
            gone.append(target.episode.id)
        spared = erasing.items_holding(store, erasure.finds)
        erasing.erase_actions(store, lambda action: erasure.apply(action) != action)
        places = prose.rewrite_all(store, erasure.apply, sparing=set(spared))
        erasing.erase_symbols(
            store, {w for text in target.texts for w in (*terms(text), *words(text))}
        )
        mind.recall.forget(gone)
        finish(now)
    return places, rows.many(spared)


def _erase_from_backup(mind: Mind, backup: Path, target: _Target) -> list[str]:
    try:
        with transfer.staged_copy(mind.home, backup) as store:
            _erase(Mind(store, mind.config), target)
            erasing.shred(store)
            copy(store.path, backup)
    except MindError:
        return [f"{backup} cannot be opened, and may hold the text. Delete it if you can spare it."]
    return []
