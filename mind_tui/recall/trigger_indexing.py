"""Reading accepted items for their triggers, and filing those for tool calls to find."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from mind_tui.domain.items import MIND, Item, Kind, Status
from mind_tui.domain.society import MOST_LEARNED, WAKES_AT, StoredKLine
from mind_tui.domain.triggers import ItemTrigger, Trigger, TriggerKind
from mind_tui.errors import MindError, StoreError
from mind_tui.language.globs import at_any_depth
from mind_tui.store.database import Store
from mind_tui.store.items import Items
from mind_tui.store.klines import KLines
from mind_tui.store.triggers import TriggerIndex
from mind_tui.store.write_lock import BRIEF, writing_within
from mind_tui.triggers.keywords import ALWAYS, needed_by
from mind_tui.triggers.reading import failures_in, occasions_in

_BATCH = 200


def catch_up(store: Store) -> list[ItemTrigger]:
    """As much as a hook has time for. If the store cannot be written, returns what it read."""
    deadline = time.monotonic() + 2 * BRIEF
    try:
        with writing_within(store, BRIEF):
            while index_some(store) and time.monotonic() < deadline:
                pass
    except StoreError:
        return list(_triggers(store, TriggerIndex(store).due(_BATCH)))
    return []


def index_some(store: Store) -> int:
    """Each trigger goes under its rarest word, so that no word leads to many. Returns the items."""
    index = TriggerIndex(store)
    with store.writing():
        due = index.due(_BATCH)
        for each in _triggers(store, due):
            ways = (sorted(words, key=len, reverse=True)[:8] for words in needed_by(each.trigger))
            for keyword in {min(words, key=index.count, default=ALWAYS) for words in ways}:
                index.add(keyword, each)
        index.settle(due)
    return len(due)


def _triggers(store: Store, numbers: Sequence[int]) -> Iterator[ItemTrigger]:
    items = Items(store)
    accepted = {item.id: item for item in items.many(numbers) if item.status is Status.ACCEPTED}
    for item in accepted.values():
        for trigger in _own_triggers(items, item):
            yield ItemTrigger(item.id, item.revision, item.project_id or 0, 1.0, trigger)
    for kline in KLines(store).linking(numbers, WAKES_AT):
        if kline.form == "word" or (kline.learned and len(kline.links) > MOST_LEARNED):
            continue
        for item in filter(None, map(accepted.get, kline.links)):
            scope, weight = kline.project_id or item.project_id or 0, kline.links[item.id]
            yield ItemTrigger(item.id, item.revision, scope, weight, _of_kline(kline))


def _own_triggers(items: Items, item: Item) -> list[Trigger]:
    found = []
    if item.kind is Kind.SKILL:
        from mind_tui.skills.content import from_body

        with suppress(MindError):
            found = occasions_in(from_body(item.body).trigger)
    else:
        found = failures_in(item.text)
        if not found and item.proposer == MIND.name and item.revision > 1:
            # In the person's own words, a learned pitfall still explains the same failure.
            earlier = sorted(items.revisions(item.number), key=lambda revision: -revision.number)
            found = next(filter(None, (failures_in(revision.text) for revision in earlier)), [])
    # For a fact or a skill that names its own occasion, paths only set a limit.
    if item.paths and (item.kind.is_personal or not found):
        found.append(Trigger(TriggerKind.TOUCH, item.paths))
    return found


def _of_kline(kline: StoredKLine) -> Trigger:
    if kline.form == "command":
        return Trigger(TriggerKind.RUN, command=kline.symbol, kline=kline.number)
    return Trigger(TriggerKind.TOUCH, (at_any_depth(kline.parts[0]),), kline=kline.number)
