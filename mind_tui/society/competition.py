"""Rounds of competition fill a budget. Pure: the same offers and situation give the same choice."""

from collections.abc import Mapping, Sequence

from mind_tui.domain.society import Bid, Entrant, Placing, Round, Selection, Signals, Vote
from mind_tui.society.budget import HANDOFF, Budget
from mind_tui.society.definition import Society
from mind_tui.society.scoring import Scoreboard, Scores, Situation

GROWTH = 1.0
"""What an agency gains for each round that it loses in a row."""
MOST_GROWTH = 5
URGENCY = 3.0
"""What an agency that has won nothing gains when its item would take most of what is left."""
SHORTLIST = 4
SETTLES_FOR = 0.5
"""An agency lends its strength to any item that it likes at least this much of its favourite."""

Coalition = tuple[int, list[str]]


def compete(
    society: Society, offers: Sequence[Signals], space: int, situation: Situation
) -> Selection:
    """Choose among `offers` for `space` bytes. Of equals, the earlier offer wins."""
    if not offers:
        return Selection((), {}, (), (), space, (), ())
    return _Competition(society, offers, space, situation).run()


def waits_after(waits: Mapping[str, int], played: Round) -> dict[str, int]:
    """Losers waits_after stronger, up to a cap; winners start again."""
    after = dict(waits)
    for bid in played.bids:
        if bid.item == played.winner:
            after.pop(bid.agency, None)
        elif bid.base > 0:
            after[bid.agency] = min(MOST_GROWTH, after.get(bid.agency, 0) + 1)
    return after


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


class _Competition:
    def __init__(
        self, society: Society, offers: Sequence[Signals], space: int, situation: Situation
    ) -> None:
        self._offers = offers
        self._space = space
        self._scoreboard = Scoreboard(society, offers, situation)
        self._budget = Budget(offers, space, situation.episode_share)
        self._waits = dict(situation.waits)
        self._open = set(range(len(offers)))
        self._episodes = {at for at, offer in enumerate(offers) if offer.type == "episode"}
        self._similar_to: dict[int, int] = {}
        self._has_won: set[str] = set()
        self._sway: dict[str, list[tuple[float, Scores]]] = {}
        self._queues: dict[str, list[tuple[float, int]]] = {}
        self._placings: dict[str, Placing] = {}
        self._chosen: list[str] = []
        self._rounds: list[Round] = []
        self._censored: list[int] = []
        self._bearing: set[int] = set()
        self._held_back: set[int] = set()

    def run(self) -> Selection:
        offers, budget = self._offers, self._budget
        for at, offer in enumerate(offers):
            if offer.pinned and budget.fits(at):
                self._include(at, Placing(True, "It is pinned, so it goes in before any round."))
        rules = [at for at in sorted(self._open) if offers[at].standing]
        self._include_handoff(sum(offers[at].size for at in rules))
        budget.reserve(rules, self._scoreboard.columns["bearing"])
        if len(budget.reserved) < len(rules):
            self._bearing = {at for at in rules if offers[at].bears}
            self._held_back = set(rules) - self._bearing
        self._rank_offers()
        while self._play_round():
            pass
        # A society can be written that ignores standing rules; they are owed their place anyway.
        for at in sorted(rules, key=lambda at: not offers[at].bears):
            if offers[at].id not in self._placings and budget.fits(at):
                self._include(
                    at, Placing(True, "It won no round, but a standing rule that fits goes in.")
                )
        for at, offer in enumerate(offers):
            if offer.id not in self._placings:
                self._placings[offer.id] = self._placing_of_loser(at)
        overflow = tuple(
            offer.id
            for offer in offers
            if (offer.standing or offer.pinned) and not self._placings[offer.id].included
        )
        episodes = tuple(
            Entrant(each.id, each.size, each.repeats, each.basis, self._placings[each.id].included)
            for each in offers
            if each.type == "episode"
        )
        chosen, rounds = tuple(self._chosen), tuple(self._rounds)
        items = {offer.id for offer in offers if offer.bears and offer.type != "episode"}
        bearing = tuple(id for id in chosen if id in items)
        return Selection(chosen, self._placings, rounds, overflow, self._space, episodes, bearing)

    def _include_handoff(self, for_rules: int) -> None:
        """A handoff's lines are parts of one account, and no rivals. Rules keep half the space."""
        left = max(self._budget.free // 2, self._budget.free - for_rules)
        for at, offer in enumerate(self._offers):
            if offer.kind == HANDOFF and offer.size <= left and self._budget.fits(at):
                left -= offer.size
                reason = "It tells where work stopped, so it goes in before any round."
                self._include(at, Placing(True, reason))

    def _rank_offers(self) -> None:
        """Each agency's offers, its favourite last. What the censors outweigh drops out."""
        backing = self._scoreboard.backing
        kept: dict[int, float] = {}
        for at, against in self._scoreboard.opposition.items():
            total = sum([scores.get(at, 0.0) for scores in backing.values()])
            if total > against:
                kept[at] = 1 - against / total
            elif at in self._open:
                self._open.remove(at)
                self._censored.append(at)
        contenders = self._open - self._held_back
        self._queues = {
            agency: sorted(
                [
                    (score * kept.get(at, 1.0), -at)
                    for at, score in scores.items()
                    if at in contenders
                ]
            )
            for agency, scores in backing.items()
        }

    def _play_round(self) -> bool:
        if self._held_back and not any(map(self._is_open, self._bearing)):
            self._held_back = set()  # every rule that bears on the action has had its turn
            self._rank_offers()
        bidders = [agency for agency, queue in self._queues.items() if queue]
        most = SHORTLIST if len(bidders) > 1 else 1  # alone, an agency need not settle for less
        shortlists = {agency: own for agency in bidders if (own := self._shortlist(agency, most))}
        if not shortlists:
            return False
        coalitions = form_coalitions(shortlists, self._scoreboard.opposition)
        bids = [self._bid(agency, at) for at, allies in coalitions for agency in allies]
        for agency, scores in self._scoreboard.against.items():
            opposed = [*(at for at, _ in coalitions), *self._censored[:SHORTLIST]]
            bids += (
                Bid(agency, self._offers[at].id, -scores[at]) for at in opposed if at in scores
            )
        self._censored.clear()
        winner, allies = coalitions[0]
        played = Round(self._budget.free, self._offers[winner].id, tuple(bids))
        self._rounds.append(played)
        votes = self._scoreboard.votes(winner, allies)
        self._sway = self._scoreboard.sway(votes)
        for bid in bids[: len(allies)]:
            if bid.wait or bid.urgency or bid.sway:
                votes += _bonuses(bid)
        self._waits = waits_after(self._waits, played)
        self._has_won.update(allies)
        reason = f"It won round {len(self._rounds)}, backed by {_listed(allies)}"
        if len(coalitions) > 1:
            reason += f", ahead of {self._offers[coalitions[1][0]].id}"
        self._include(winner, Placing(True, reason + ".", tuple(votes), len(self._rounds)))
        if winner in self._episodes:
            rivals = [at for at in self._episodes if self._is_open(at)]
            if similar := self._scoreboard.record_episode(winner, rivals):
                self._similar_to = dict.fromkeys(similar, winner) | self._similar_to
                self._rank_offers()
        return True

    def _is_open(self, at: int) -> bool:
        return at in self._open and self._budget.fits(at)

    def _shortlist(self, agency: str, most: int) -> dict[int, float]:
        queue = self._queues[agency]
        shortlist: dict[int, float] = {}
        least = 0.0
        for place in range(len(queue) - 1, -1, -1):
            score, at = queue[place]
            if score < least or len(shortlist) == most:
                break
            if self._is_open(-at):
                least = least or score * SETTLES_FOR
                shortlist[-at] = sum(self._bid_parts(agency, -at))
            else:
                del queue[place]
        return shortlist

    def _bid_parts(self, agency: str, at: int) -> tuple[float, float, float, float]:
        last_chance = agency not in self._has_won and 2 * self._offers[at].size > self._budget.free
        sway = 0.0
        for share, scores in self._sway.get(agency, ()):
            sway += share * scores.get(at, 0.0)
        return (
            self._scoreboard.backing[agency][at],
            GROWTH * self._waits.get(agency, 0),
            URGENCY if last_chance else 0.0,
            sway,
        )

    def _bid(self, agency: str, at: int) -> Bid:
        return Bid(agency, self._offers[at].id, *self._bid_parts(agency, at))

    def _include(self, at: int, placing: Placing) -> None:
        self._budget.spend(at)
        self._open.discard(at)
        self._chosen.append(self._offers[at].id)
        self._placings[self._offers[at].id] = placing

    def _placing_of_loser(self, at: int) -> Placing:
        offer = self._offers[at]
        backers = [agency for agency, scores in self._scoreboard.backing.items() if at in scores]
        votes = tuple(self._scoreboard.votes(at, backers))
        if offer.standing or offer.pinned:
            return Placing(
                False,
                f"The standing rules overflowed. {self._budget.why_it_does_not_fit(at)}",
                votes,
            )
        if not backers:
            return Placing(False, "No agent that was awake backed it.", votes, suppressed=True)
        if at not in self._open:
            censor = min(votes, key=lambda vote: vote.strength).agent
            reason = f"The agent {censor} outweighed its backers."
            if at in self._similar_to and censor == "repetition-censor":
                reason = (
                    f"It says much the same as {self._offers[self._similar_to[at]].id}. {reason}"
                )
            return Placing(False, reason, votes, suppressed=True)
        capped = offer.size <= self._budget.free
        return Placing(False, self._budget.why_it_does_not_fit(at), votes, suppressed=capped)


def _bonuses(bid: Bid) -> list[Vote]:
    named = (
        ("waiting", bid.wait),
        ("urgency", bid.urgency),
        ("amplified" if bid.sway > 0 else "suppressed", bid.sway),
    )
    return [Vote(f"{bid.agency} ({name})", bid.agency, gain) for name, gain in named if gain]


def _listed(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
