"""The B-brain. It reads records of rounds and verdicts, never the work, and says what it sees."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from mind_tui.domain.durations import DAY
from mind_tui.domain.ids import Prefix
from mind_tui.domain.reflections import Concern, Finding, SelfReport
from mind_tui.domain.society import Contest, Round, TuningChange
from mind_tui.language.display import count
from mind_tui.society import tuning as tunings
from mind_tui.society.tuning import Tuning

WINDOW = 12
"""How many of a project's latest requests are watched."""
PATTERN = 3
"""How often something must happen before it is a pattern."""
STREAK = 12
STALE_DAYS = 14
MOST_CITED = 8
CLOCK_SKEW = 5.0
"""A prompt's request and its event are timed by different clocks."""
_CAPS = (0.5, 0.25, tunings.SMALLEST_SHARE)


@dataclass(frozen=True, slots=True)
class RecentHistory:
    """One project's recent past, the oldest first."""

    contests: Sequence[Contest]
    claims: Sequence[SelfReport]
    waiting: Mapping[str, float]
    """When each candidate was raised that waits in the inbox, and has been said again since."""
    tuning: Tuning
    now: float


def watch(records: RecentHistory) -> list[Finding]:
    return [*_monopoly(records), *_crowding(records), *_hearsay(records), *_backlog(records)]


def episode_share(contest: Contest) -> float:
    return sum(episode.size for episode in contest.episodes if episode.sent) / max(1, contest.space)


def contested(contest: Contest) -> list[Round]:
    """The rounds in which some agency wanted another item."""
    return [
        played
        for played in contest.rounds
        if any(bid.item != played.winner and bid.base > 0 for bid in played.bids)
    ]


def winners(played: Round) -> set[str]:
    return {bid.agency for bid in played.bids if bid.item == played.winner and bid.base > 0}


def _monopoly(records: RecentHistory) -> Iterator[Finding]:
    contests = [contest for contest in records.contests if contested(contest)]
    rounds = [played for contest in contests for played in contested(contest)]
    if len(contests) < PATTERN or len(rounds) < STREAK:
        return
    wins = Counter(agency for played in rounds for agency in winners(played))
    # Losing does harm only when the loser's item never got in.
    starved = Counter(
        bid.agency
        for contest in contests
        for bid in contested(contest)[-1].bids
        if bid.base > 0 and bid.item not in {played.winner for played in contest.rounds}
    )
    losers = [name for name, times in starved.most_common() if times >= PATTERN and not wins[name]]
    always = sorted(agency for agency, won in wins.items() if won == len(rounds))
    if always and losers:
        agency, proposal = always[0], None
        leaders = Counter(contest.leaders.get(agency, "") for contest in contests)
        if agent := leaders.most_common(1)[0][0]:
            lowered = records.tuning.adjustments.get(agent, 0.0) - 3
            if lowered >= -tunings.LARGEST_ADJUSTMENT:
                proposal = TuningChange(tunings.STRENGTH, agent, lowered)
        text = (
            f"The agency {agency} won all {len(rounds)} contested rounds of the last "
            f"{len(contests)} requests, and {losers[0]} won none."
        )
        yield Finding(Concern.MONOPOLY, agency, text, _requests(contests), proposal)


def _crowding(records: RecentHistory) -> Iterator[Finding]:
    sent = {played.winner for contest in records.contests for played in contest.rounds}
    crowded = [contest for contest in records.contests if episode_share(contest) >= 0.25]
    misses = Counter(rule for contest in crowded for rule in contest.overflow if rule not in sent)
    rules = [rule for rule, times in misses.most_common() if times >= PATTERN]
    if rules:
        contests = [contest for contest in crowded if rules[0] in contest.overflow]
        share = sum(map(episode_share, contests)) / len(contests)
        others = f" and {len(rules) - 1} more" if len(rules) > 1 else ""
        text = (
            f"The standing rule {rules[0]}{others} stayed out of {len(contests)} requests "
            f"in which episodes took {share:.0%} of the budget."
        )
        cites = (*rules[:PATTERN], *_requests(contests))
        yield Finding(Concern.CROWDING, "", text, cites, _cap(share, records.tuning))


def _hearsay(records: RecentHistory) -> Iterator[Finding]:
    for client in sorted({claim.client for claim in records.claims}):
        claims = [claim for claim in records.claims if claim.client == client][-10:]
        failed = tuple(claim.id for claim in claims if claim.failed)
        if len(failed) >= PATTERN:
            text = (
                f"{len(failed)} of the last {len(claims)} successes that {client} reported "
                "were contradicted by a program."
            )
            awake = "hearsay" in records.tuning.awake
            proposal = None if awake else TuningChange(tunings.AWAKE, "hearsay", 1)
            yield Finding(Concern.HEARSAY, client, text, failed[-MOST_CITED:], proposal)


def _backlog(records: RecentHistory) -> Iterator[Finding]:
    days = {card: (records.now - since) / DAY for card, since in records.waiting.items()}
    stale = sorted((card for card in days if days[card] >= STALE_DAYS), key=lambda c: -days[c])
    if stale:
        text = (
            f"You have had to repeat {count(len(stale), 'card')} that no client is sent, "
            f"for want of a verdict; {stale[0]} has waited {days[stale[0]]:.0f} days."
        )
        yield Finding(Concern.BACKLOG, "", text, tuple(stale[:MOST_CITED]))


def _cap(share: float, tuning: Tuning) -> TuningChange | None:
    """The loosest cap that would have made a clear difference."""
    cap = next((cap for cap in _CAPS if cap < min(share - 0.1, tuning.episode_share)), None)
    return TuningChange(tunings.EPISODE_SHARE, "", cap) if cap else None


def _requests(contests: Sequence[Contest]) -> tuple[str, ...]:
    return tuple(Prefix.REQUEST.of(contest.request) for contest in contests[-MOST_CITED:])
