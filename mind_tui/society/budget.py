"""The bytes of one context, and what is reserved in them whatever a society says."""

from collections.abc import Sequence
from itertools import accumulate

from mind_tui.domain.society import Signals

GOVERNS = 0.5
"""The bearing from which a rule is taken to govern the action."""
HANDOFF = "handoff"
"""The kind of an episode's line that tells where work stopped."""


class Budget:
    """Says what still fits.

    When the standing rules fit, their bytes are reserved and nothing else can spend them. When
    they do not, bytes are reserved for the one that bears most on the action, and for others
    that bear nearly as much, up to half of the space.
    """

    def __init__(self, offers: Sequence[Signals], space: int, episode_share: float) -> None:
        self._offers = offers
        self._episode_share = episode_share
        self._for_episodes = int(space * episode_share) if episode_share < 1 else space
        self._reserved_bytes = 0
        self.free = space
        self.reserved: set[int] = set()

    def reserve(self, rules: Sequence[int], bearing: Sequence[float]) -> None:
        rules = [at for at in rules if self._offers[at].size <= self.free]
        if sum(self._offers[at].size for at in rules) > self.free:
            rules = self._governing(rules, bearing)
        self.reserved = set(rules)
        self._reserved_bytes = sum(self._offers[at].size for at in rules)

    def _governing(self, rules: Sequence[int], bearing: Sequence[float]) -> list[int]:
        ranked = sorted((at for at in rules if bearing[at] > 0), key=lambda at: -bearing[at])
        sizes = accumulate(self._offers[at].size for at in ranked)
        fitting = [at for at, size in zip(ranked, sizes, strict=True) if 2 * size <= self.free]
        return ranked[:1] + [at for at in fitting[1:] if bearing[at] >= GOVERNS]

    def fits(self, at: int) -> bool:
        """Once false for an offer, it stays false."""
        offer = self._offers[at]
        if offer.size > self.free - self._reserved_bytes:
            return at in self.reserved
        return offer.type != "episode" or offer.size <= self._for_episodes

    def spend(self, at: int) -> None:
        offer = self._offers[at]
        self.free -= offer.size
        if at in self.reserved:
            self.reserved.remove(at)
            self._reserved_bytes -= offer.size
        if offer.type == "episode":
            self._for_episodes -= offer.size

    def why_it_does_not_fit(self, at: int) -> str:
        """To be asked once every reserved rule has gone in."""
        size = self._offers[at].size
        if size <= self.free:
            return f"Episodes are capped at {self._episode_share:.0%} of the budget."
        return f"It needed {size} B and missed the budget by {size - self.free} B."
