"""Finding an item by the id that a person gave."""

from mind_tui.beliefs import rules
from mind_tui.domain import ids
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import Item, Tie
from mind_tui.domain.review import Seen
from mind_tui.errors import NotFound
from mind_tui.store.items import Items

Ref = str | Seen
"""An id, or an id with what the person saw of it."""

REPLACING = (Tie.SUPERSEDES, Tie.PROMOTES, Tie.ABSORBS)
_UUID_LENGTHS = (32, 36)


def get_item(items: Items, ref: Ref) -> Item:
    """The item with this short id or UUID, provided that it is as it was seen."""
    seen = Seen(ref) if isinstance(ref, str) else ref
    if len(seen.id) in _UUID_LENGTHS and (item := items.by_uuid(seen.id.lower())):
        return item
    prefix, number = ids.parse(seen.id, Prefix.BELIEF, Prefix.SKILL)
    item = items.find(number)
    if item is None or item.id != prefix.of(number):
        raise NotFound(f"There is no {prefix.name.lower()} {prefix.of(number)}.")
    rules.require_unchanged(item, seen)
    return item
