"""The bytes of one context, and the promises that no society may break."""

from collections.abc import Sequence
from itertools import accumulate

from mind_tui.domain.society import Signals

GOVERNS = 0.5
"""The bearing from which a rule is taken to govern the action."""
HANDOFF = "handoff"
"""The kind of an episode's line that tells where work stopped."""


class Purse:
    """Says what can still be afforded.

    When the standing rules fit, their bytes are set aside and nothing else can spend them. When
    they do not, bytes are set aside for the one that bears most on the action, and for others
    that bear nearly as much, up to half of the space.
    """

    def __init__(self, offers: Sequence[Signals], space: int, episode_share: float) -> None:
        self._offers = offers
        self._episode_share = episode_share
        self._for_episodes = int(space * episode_share) if episode_share < 1 else space
        self._set_aside = 0
        self.free = space
        self.promised: set[int] = set()

    def promise(self, rules: Sequence[int], bearing: Sequence[float]) -> None:
        rules = [at for at in rules if self._offers[at].size <= self.free]
        if sum(self._offers[at].size for at in rules) > self.free:
            rules = self._governing(rules, bearing)
        self.promised = set(rules)
        self._set_aside = sum(self._offers[at].size for at in rules)

    def _governing(self, rules: Sequence[int], bearing: Sequence[float]) -> list[int]:
        ranked = sorted((at for at in rules if bearing[at] > 0), key=lambda at: -bearing[at])
        sizes = accumulate(self._offers[at].size for at in ranked)
        fitting = [at for at, size in zip(ranked, sizes, strict=True) if 2 * size <= self.free]
        return ranked[:1] + [at for at in fitting[1:] if bearing[at] >= GOVERNS]

    def affords(self, at: int) -> bool:
        """Once false for an offer, it stays false."""
        offer = self._offers[at]
        if offer.size > self.free - self._set_aside:
            return at in self.promised
        return offer.type != "episode" or offer.size <= self._for_episodes

    def spend(self, at: int) -> None:
        offer = self._offers[at]
        self.free -= offer.size
        if at in self.promised:
            self.promised.remove(at)
            self._set_aside -= offer.size
        if offer.type == "episode":
            self._for_episodes -= offer.size

    def excuse(self, at: int) -> str:
        """Why an offer cannot be afforded, once every promise has been kept."""
        size = self._offers[at].size
        if size <= self.free:
            return f"Episodes are capped at {self._episode_share:.0%} of the budget."
        return f"It needed {size} B and missed the budget by {size - self.free} B."
