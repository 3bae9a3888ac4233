"""Rounds of competition fill a budget. Pure: the same offers and situation give the same choice."""

from collections.abc import Mapping, Sequence

from mind_tui.domain.society import Bid, Entrant, Placing, Round, Selection, Signals, Vote
from mind_tui.society.coalitions import SETTLES_FOR, form_coalitions
from mind_tui.society.definition import Society
from mind_tui.society.opinions import Opinion, Situation
from mind_tui.society.purse import HANDOFF, Purse
from mind_tui.society.support import Support

GROWTH = 1.0
"""What an agency gains for each round that it loses in a row."""
MOST_GROWTH = 5
URGENCY = 3.0
"""What an agency that has won nothing gains when its item would take most of what is left."""
SHORTLIST = 4


def compete(
    society: Society, offers: Sequence[Signals], space: int, situation: Situation
) -> Selection:
    """Choose among `offers` for `space` bytes. Of equals, the earlier offer wins."""
    if not offers:
        return Selection((), {}, (), (), space, (), ())
    return _Contest(society, offers, space, situation).run()


def grow(waits: Mapping[str, int], played: Round) -> dict[str, int]:
    """Losers grow stronger, up to a cap; winners start again."""
    after = dict(waits)
    for bid in played.bids:
        if bid.item == played.winner:
            after.pop(bid.agency, None)
        elif bid.base > 0:
            after[bid.agency] = min(MOST_GROWTH, after.get(bid.agency, 0) + 1)
    return after


class _Contest:
    def __init__(
        self, society: Society, offers: Sequence[Signals], space: int, situation: Situation
    ) -> None:
        self._offers = offers
        self._space = space
        self._support = Support(society, offers, situation)
        self._purse = Purse(offers, space, situation.episode_share)
        self._waits = dict(situation.waits)
        self._open = set(range(len(offers)))
        self._episodes = {at for at, offer in enumerate(offers) if offer.type == "episode"}
        self._like: dict[int, int] = {}
        self._has_won: set[str] = set()
        self._sway: dict[str, list[tuple[float, Opinion]]] = {}
        self._queues: dict[str, list[tuple[float, int]]] = {}
        self._placings: dict[str, Placing] = {}
        self._chosen: list[str] = []
        self._rounds: list[Round] = []
        self._shut_out: list[int] = []
        self._bearing: set[int] = set()
        self._held_back: set[int] = set()

    def run(self) -> Selection:
        offers, purse = self._offers, self._purse
        for at, offer in enumerate(offers):
            if offer.pinned and purse.affords(at):
                self._seat(at, Placing(True, "It is pinned, so it goes in before any round."))
        rules = [at for at in sorted(self._open) if offers[at].standing]
        self._hand_over(sum(offers[at].size for at in rules))
        purse.promise(rules, self._support.facts["bearing"])
        if len(purse.promised) < len(rules):
            self._bearing = {at for at in rules if offers[at].bears}
            self._held_back = set(rules) - self._bearing
        self._line_up()
        while self._play():
            pass
        # A society can be written that ignores standing rules; they are owed their place anyway.
        for at in sorted(rules, key=lambda at: not offers[at].bears):
            if offers[at].id not in self._placings and purse.affords(at):
                self._seat(
                    at, Placing(True, "It won no round, but a standing rule that fits goes in.")
                )
        for at, offer in enumerate(offers):
            if offer.id not in self._placings:
                self._placings[offer.id] = self._left_out(at)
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

    def _hand_over(self, for_rules: int) -> None:
        """A handoff's lines are parts of one account, and no rivals. Rules keep half the space."""
        left = max(self._purse.free // 2, self._purse.free - for_rules)
        for at, offer in enumerate(self._offers):
            if offer.kind == HANDOFF and offer.size <= left and self._purse.affords(at):
                left -= offer.size
                reason = "It tells where work stopped, so it goes in before any round."
                self._seat(at, Placing(True, reason))

    def _line_up(self) -> None:
        """Each agency's offers, its favourite last. What the censors outweigh drops out."""
        backing = self._support.backing
        kept: dict[int, float] = {}
        for at, against in self._support.opposition.items():
            total = sum([opinion.get(at, 0.0) for opinion in backing.values()])
            if total > against:
                kept[at] = 1 - against / total
            elif at in self._open:
                self._open.remove(at)
                self._shut_out.append(at)
        contenders = self._open - self._held_back
        self._queues = {
            agency: sorted(
                [
                    (liking * kept.get(at, 1.0), -at)
                    for at, liking in opinion.items()
                    if at in contenders
                ]
            )
            for agency, opinion in backing.items()
        }

    def _play(self) -> bool:
        if self._held_back and not any(map(self._is_open, self._bearing)):
            self._held_back = set()  # every rule that bears on the action has had its turn
            self._line_up()
        bidders = [agency for agency, queue in self._queues.items() if queue]
        most = SHORTLIST if len(bidders) > 1 else 1  # alone, an agency need not settle for less
        shortlists = {agency: own for agency in bidders if (own := self._shortlist(agency, most))}
        if not shortlists:
            return False
        coalitions = form_coalitions(shortlists, self._support.opposition)
        bids = [self._bid(agency, at) for at, allies in coalitions for agency in allies]
        for agency, opinion in self._support.against.items():
            opposed = [*(at for at, _ in coalitions), *self._shut_out[:SHORTLIST]]
            bids += (
                Bid(agency, self._offers[at].id, -opinion[at]) for at in opposed if at in opinion
            )
        self._shut_out.clear()
        winner, allies = coalitions[0]
        played = Round(self._purse.free, self._offers[winner].id, tuple(bids))
        self._rounds.append(played)
        votes = self._support.votes(winner, allies)
        self._sway = self._support.sway(votes)
        for bid in bids[: len(allies)]:
            if bid.wait or bid.urgency or bid.sway:
                votes += _bonuses(bid)
        self._waits = grow(self._waits, played)
        self._has_won.update(allies)
        reason = f"It won round {len(self._rounds)}, backed by {_listed(allies)}"
        if len(coalitions) > 1:
            reason += f", ahead of {self._offers[coalitions[1][0]].id}"
        self._seat(winner, Placing(True, reason + ".", tuple(votes), len(self._rounds)))
        if winner in self._episodes:
            rivals = [at for at in self._episodes if self._is_open(at)]
            if alike := self._support.notice(winner, rivals):
                self._like = dict.fromkeys(alike, winner) | self._like
                self._line_up()
        return True

    def _is_open(self, at: int) -> bool:
        return at in self._open and self._purse.affords(at)

    def _shortlist(self, agency: str, most: int) -> dict[int, float]:
        queue = self._queues[agency]
        shortlist: dict[int, float] = {}
        least = 0.0
        for place in range(len(queue) - 1, -1, -1):
            liking, at = queue[place]
            if liking < least or len(shortlist) == most:
                break
            if self._is_open(-at):
                least = least or liking * SETTLES_FOR
                shortlist[-at] = sum(self._parts(agency, -at))
            else:
                del queue[place]
        return shortlist

    def _parts(self, agency: str, at: int) -> tuple[float, float, float, float]:
        last_chance = agency not in self._has_won and 2 * self._offers[at].size > self._purse.free
        sway = 0.0
        for share, opinion in self._sway.get(agency, ()):
            sway += share * opinion.get(at, 0.0)
        return (
            self._support.backing[agency][at],
            GROWTH * self._waits.get(agency, 0),
            URGENCY if last_chance else 0.0,
            sway,
        )

    def _bid(self, agency: str, at: int) -> Bid:
        return Bid(agency, self._offers[at].id, *self._parts(agency, at))

    def _seat(self, at: int, placing: Placing) -> None:
        self._purse.spend(at)
        self._open.discard(at)
        self._chosen.append(self._offers[at].id)
        self._placings[self._offers[at].id] = placing

    def _left_out(self, at: int) -> Placing:
        offer = self._offers[at]
        backers = [agency for agency, opinion in self._support.backing.items() if at in opinion]
        votes = tuple(self._support.votes(at, backers))
        if offer.standing or offer.pinned:
            return Placing(False, f"The standing rules overflowed. {self._purse.excuse(at)}", votes)
        if not backers:
            return Placing(False, "No agent that was awake backed it.", votes, suppressed=True)
        if at not in self._open:
            censor = min(votes, key=lambda vote: vote.strength).agent
            reason = f"The agent {censor} outweighed its backers."
            if at in self._like and censor == "repetition-censor":
                reason = f"It says much the same as {self._offers[self._like[at]].id}. {reason}"
            return Placing(False, reason, votes, suppressed=True)
        capped = offer.size <= self._purse.free
        return Placing(False, self._purse.excuse(at), votes, suppressed=capped)


def _bonuses(bid: Bid) -> list[Vote]:
    named = (
        ("waiting", bid.wait),
        ("urgency", bid.urgency),
        ("amplified" if bid.sway > 0 else "suppressed", bid.sway),
    )
    return [Vote(f"{bid.agency} ({name})", bid.agency, gain) for name, gain in named if gain]


def _listed(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
