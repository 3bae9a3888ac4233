"""The exact sign test, and the interval that agrees with it."""

from math import comb

LEVEL = 0.05


def sign_test(won: int, lost: int) -> float:
    """Two-sided: how often a fair coin splits at least this unevenly. Ties say nothing."""
    pairs = won + lost
    tail = sum(comb(pairs, count) for count in range(min(won, lost) + 1))
    return min(1.0, 2 * tail / (1 << pairs))


def win_interval(won: int, lost: int) -> tuple[float, float]:
    """The exact (Clopper-Pearson) 95% interval for the share of differing pairs that are wins.

    It leaves out one half exactly when the sign test is significant, so the two never disagree.
    """
    return _lower_bound(won, won + lost), 1 - _lower_bound(lost, won + lost)


def tasks_to_settle(won: int, lost: int) -> int:
    """The fewest further tasks that could give a verdict, if all went the leading way."""
    more = 0
    while sign_test(max(won, lost) + more, min(won, lost)) > LEVEL:
        more += 1
    return more


def _lower_bound(hits: int, pairs: int) -> float:
    if hits == 0:
        return 0.0
    ways = [(count, comb(pairs, count)) for count in range(hits, pairs + 1)]
    low, high = 0.0, 1.0
    for _ in range(30):
        share = (low + high) / 2
        tail = sum(n * share**count * (1 - share) ** (pairs - count) for count, n in ways)
        low, high = (share, high) if tail < LEVEL / 2 else (low, share)
    return low
