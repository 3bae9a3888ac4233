"""The one door to beliefs for the floors above."""

from functools import cached_property

from mind_tui.beliefs.changes import describe
from mind_tui.beliefs.editing import Editing
from mind_tui.beliefs.provenance import Ref
from mind_tui.beliefs.upkeep import Upkeep
from mind_tui.beliefs.verdicts import Verdicts
from mind_tui.domain.items import Actor, Item, Resolution


class Beliefs(Verdicts, Editing):
    """Reading, proposing, deciding and editing. What Mind does unasked is apart, in `upkeep`."""

    @cached_property
    def upkeep(self) -> Upkeep:
        return Upkeep(self._store)

    def accept_as(
        self,
        ref: Ref,
        text: str | None,
        actor: Actor,
        anyway: str = "",
        resolution: Resolution | None = None,
        ends_at: float | None = None,
    ) -> Item:
        """Accept it in these words and with this end, if given, as one entry and so one undo."""
        if text is None and ends_at is None:
            return self.accept(ref, actor, anyway, resolution)
        with self._verdict(ref, actor, "accept", anyway, None) as (entry, item):
            if ends_at is not None:
                self.edit(item.id, actor, ends_at=ends_at)
            # In this order, the resolution settles the conflicts that the person was shown.
            item = self.accept(item.id, actor, anyway, resolution)
            if text is not None:
                # Another wording is one that was said then, not now.
                said_at = item.said_at or item.created_at
                item = self.edit(item.id, actor, text=text, ends_at=ends_at, said_at=said_at)
            entry.summary = describe("accept", item.id, item.text)
        return item
