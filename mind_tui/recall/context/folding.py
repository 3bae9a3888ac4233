"""Repeated episodes become one line with a count."""

from collections import Counter
from collections.abc import Sequence

from mind_tui.domain.shelves import Sort
from mind_tui.recall.context.relevance import telling
from mind_tui.recall.search.matching import Match

ALIKE = 0.5
"""The share of their terms that two goals must have in common."""
MANY = 5
SAME_ANGLE = 3
"""Episodes that meet the action in the same words and ended the same way get this many lines."""


def fold(matches: Sequence[Match], most: int) -> list[list[Match]]:
    """Groups of like episodes, the best first, each led by the newest that matches as well as any.

    A failure never folds into a success, nor a self-report into an observed result.
    """
    groups: list[tuple[str, set[str], list[Match]]] = []
    by_gist: dict[str, list[Match]] = {}
    by_angle: dict[tuple[str, ...], list[list[Match]]] = {}
    for match in matches:
        if (home := by_gist.get(match.document.gist)) is None:
            ending, *listed = match.document.gist.split()
            goal = set(listed)
            angle = by_angle.setdefault((ending, *match.matched), [])
            for other_ending, other, members in groups:
                if ending == other_ending and len(goal & other) >= ALIKE * len(goal | other):
                    home = members
                    break
            else:
                if match.matched and len(angle) >= SAME_ANGLE:
                    home = angle[-1]
                elif len(groups) < most:
                    groups.append((ending, goal, home := []))
                    angle.append(home)
                else:
                    continue
            by_gist[match.document.gist] = home
        home.append(match)
    return [_newest_first(members) for _, _, members in groups]


def _newest_first(members: list[Match]) -> list[Match]:
    best = members[0].matched
    return sorted(members, key=lambda match: (match.matched != best, -match.document.key))


def setbacks(bearing: Sequence[Match], others: Sequence[Match]) -> list[Match]:
    """Failures of another task on the same subject. Many like episodes show what the subject is."""
    counts = Counter(term for match in bearing for term in match.matched)
    subject = set(telling([term for term, count in counts.items() if count >= MANY]))
    failures = (match for match in others if match.document.sort is Sort.FAILURE)
    return [match for match in failures if subject & set(match.document.gist.split())][:2]
