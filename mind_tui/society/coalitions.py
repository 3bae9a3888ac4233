"""One round: agencies with different favourites find the item on which the most strength agrees."""

from collections.abc import Mapping

SETTLES_FOR = 0.5
"""An agency lends its strength to any item that it likes at least this much of its favourite."""

Coalition = tuple[int, list[str]]


def form_coalitions(
    shortlists: Mapping[str, Mapping[int, float]], opposition: Mapping[int, float]
) -> list[Coalition]:
    """Each agency's side, the winning coalition first.

    A shortlist is an agency's strength for each item that it would settle for. Allies add their
    strengths, and the opposition to an item is taken off. The agencies that the winner leaves
    over then form the next coalition, and so on. A tie goes to the lower item.
    """
    coalitions: list[Coalition] = []
    free = dict(shortlists)
    while free:
        totals: dict[int, float] = {}
        for shortlist in free.values():
            for item, strength in shortlist.items():
                totals[item] = totals.get(item, 0.0) + strength
        if not totals:
            break
        best, most = -1, 0.0
        for item, total in totals.items():
            total -= opposition.get(item, 0.0)
            if best < 0 or total > most + 1e-9 or (total > most - 1e-9 and item < best):
                best, most = item, total
        allies = [agency for agency, shortlist in free.items() if best in shortlist]
        coalitions.append((best, allies))
        for agency in allies:
            del free[agency]
    return coalitions
