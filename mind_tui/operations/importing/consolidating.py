"""An import's share of the background work: the cards, while it reads, and then the word index."""

import time
from collections.abc import Callable

from mind_tui.learning.boilerplate import ENOUGH_SESSIONS
from mind_tui.mind import Mind
from mind_tui.operations.background import step
from mind_tui.operations.importing.model import is_moments_away
from mind_tui.store.pacing import Pacer
from mind_tui.store.vectors import VectorLog

FEW_VECTORS = 200
"""So many take a second or two, and are not worth leaving to anyone."""
_EARLY_PATIENCE = 4.0
"""Seconds from the start in which the first cards may wait for the model."""
_LAST_PATIENCE = 20.0


class Consolidation:
    """`tick` is called between steps, and may raise to stop."""

    def __init__(self, mind: Mind) -> None:
        self._mind = mind
        self._started = time.monotonic()
        self._sessions = 0
        # A template in every session is known by then, and so raises no card.
        self._next_round = ENOUGH_SESSIONS

    def after_session(self, tick: Callable[[], None]) -> None:
        """Learn whenever what has been read has doubled, so passes over all of it stay few."""
        self._sessions += 1
        if self._sessions == self._next_round:
            self._next_round *= 2
            self._learn(self._started + _EARLY_PATIENCE, tick)

    def finish(self, tick: Callable[[], None]) -> None:
        mind = self._mind
        self._learn(time.monotonic() + _LAST_PATIENCE, tick)
        _repeat(lambda: step(mind, vectors=False, comparisons=False), tick)
        vectors = VectorLog(mind.store)
        _repeat(lambda: vectors.backlog() <= FEW_VECTORS and mind.recall.work(), tick)

    def _learn(self, model_deadline: float, tick: Callable[[], None]) -> None:
        mind = self._mind
        while is_moments_away(mind.embedder, mind.config) and time.monotonic() < model_deadline:
            tick()
            time.sleep(0.1)
        _repeat(lambda: mind.learner.pending() and mind.learner.work(), tick)


def _repeat(work: Callable[[], int], tick: Callable[[], None]) -> None:
    pacer = Pacer()
    tick()
    while work():
        pacer.give_way()
        tick()
