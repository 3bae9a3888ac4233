"""Which hits a person should see first."""

from collections.abc import Sequence
from dataclasses import replace

from mind_tui.domain.context import Hit, MemoryType
from mind_tui.domain.work import Role

OUTPUT_SHARE = 0.5
"""Of its score, for a tool's output in answer to a question: logs repeat every word."""
OUTPUTS = 2
"""No more than so many of them stand above any message."""
OWN_WORDS = 1.3
"""The person decides in a line, and a client discusses it in a page that holds more terms."""
HITS_TO_A_PAST_ONE = 10


def answers_first(hits: Sequence[Hit], is_shared: bool) -> list[Hit]:
    """For a question: what was said before what was printed, and the same words only once."""
    own = OWN_WORDS if is_shared else 1.0
    shares: dict[str | None, float] = {Role.TOOL: OUTPUT_SHARE, Role.HUMAN: own}
    weighed = [
        replace(hit, score=hit.score * (own if hit.is_believed else shares.get(hit.role, 1.0)))
        for hit in hits
    ]
    spoken_in = {hit.episode for hit in hits if hit.role in (Role.HUMAN, Role.AGENT)}
    distinct: dict[str, Hit] = {}
    for hit in sorted(weighed, key=lambda hit: -hit.score):
        if not (hit.type is MemoryType.EPISODE and hit.id in spoken_in):
            distinct.setdefault(hit.text if hit.role else hit.id, hit)
    surplus = set([hit.id for hit in distinct.values() if hit.role == Role.TOOL][OUTPUTS:])
    return sorted(distinct.values(), key=lambda hit: hit.id in surplus)


def standing_first(hits: Sequence[Hit], limit: int) -> list[Hit]:
    """What no longer stands comes last. The best of it keeps a place, so that it can be found."""
    standing = [hit for hit in hits if not hit.is_past]
    earned = sum(hit.is_past for hit in hits[:limit])
    kept = min(earned, limit // HITS_TO_A_PAST_ONE)
    return (standing[: limit - kept] + [hit for hit in hits if hit.is_past])[:limit]
