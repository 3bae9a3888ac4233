"""The few sentences of a message that speak of what was asked."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from mind_tui.recall.context.relevance import terms_of

NEARBY = 0.6
"""What a term is worth in the sentence before or after."""
FOLLOWS = 0.8
"""What follows a match usually explains it, so it takes this much of its weight."""
LONGEST_SENTENCE = 320


class Excerpt(NamedTuple):
    text: str
    cover: float
    """From 0 to 1: how much of the question's weight is said in one place."""


def passage(
    among: Sequence[str], weights: Mapping[str, float], room: int, allowed: Callable[[str], bool]
) -> Excerpt:
    """Whole sentences in their order: those that match best and their neighbours, or the first."""
    held, weighed = _weighed(among, weights)
    scores = [
        max(own, FOLLOWS * weighed[at - 1] if at and held[at - 1] else 0)
        for at, own in enumerate(weighed)
    ]
    chosen: dict[int, str] = {}
    is_tight = sum(len(sentence) + 3 for sentence in among) > room
    for at in sorted(range(len(among)), key=lambda at: -scores[at]):
        told = trimmed(among[at], room if not chosen else LONGEST_SENTENCE)
        if len(told) > room and not scores[at]:
            break
        # "Done." and "Here is the plan:" take room and say nothing.
        is_empty = len(terms_of(told)) < 3 or (told.endswith(":") and at + 1 not in chosen)
        if is_tight and is_empty and not held[at]:
            continue
        if len(told) <= room and allowed(among[at]):
            chosen[at] = told
            room -= len(told) + 3
    first = min(chosen, default=0)
    parts = (
        f"… {chosen[at]}" if at != first and at - 1 not in chosen else chosen[at]
        for at in sorted(chosen)
    )
    best = max((weighed[at] for at in chosen if held[at]), default=0.0)
    return Excerpt(" ".join(parts), best / (sum(weights.values()) or 1))


def cover(among: Sequence[str], weights: Mapping[str, float]) -> float:
    """As of a passage, without choosing one."""
    return max(_weighed(among, weights)[1], default=0.0) / (sum(weights.values()) or 1)


def _weighed(
    among: Sequence[str], weights: Mapping[str, float]
) -> tuple[list[frozenset[str]], list[float]]:
    held = [terms_of(sentence).intersection(weights) for sentence in among]

    def weight(at: int) -> float:
        around = frozenset().union(*held[max(0, at - 1) : at + 2]) - held[at]
        return sum(map(weights.__getitem__, held[at])) + NEARBY * sum(weights[t] for t in around)

    return held, [weight(at) for at in range(len(among))]


def trimmed(text: str, room: int) -> str:
    return text if len(text) <= room else f"{text[: room - 1].rstrip()}…"
