"""The one door to beliefs for the floors above."""

from functools import cached_property

from mind_tui.beliefs.editing import Editing
from mind_tui.beliefs.upkeep import Upkeep
from mind_tui.beliefs.verdicts import Verdicts


class Beliefs(Verdicts, Editing):
    """Reading, proposing, deciding and editing. What Mind does unasked is apart, in `upkeep`."""

    @cached_property
    def upkeep(self) -> Upkeep:
        return Upkeep(self._store)
