"""Agencies make one strength for each offer out of their agents' opinions."""

from collections.abc import Collection, Iterable, Sequence

from mind_tui.domain.society import Signals, Vote
from mind_tui.society.definition import SKILL_AGENT, Agency, Society
from mind_tui.society.opinions import Facts, Opinion, Situation, opine

SWAY = 0.25
"""The share of its strength that an agent gains or loses for a round by a winner's say."""
ALIKE = 0.3
"""The share of their terms that two episodes must have in common to overlap at all."""


class Support:
    """Who backs and who opposes each offer, kept up to date as episodes are chosen."""

    def __init__(self, society: Society, offers: Sequence[Signals], situation: Situation) -> None:
        self._society = society
        self._offers = offers
        self._situation = situation
        self.facts = Facts(offers, situation)
        self._opinions: dict[str, dict[str, Opinion]] = {}
        self.backing: dict[str, Opinion] = {}
        """By agency. Opposing agencies are in `against` instead."""
        self.against: dict[str, Opinion] = {}
        self.opposition: Opinion = {}
        self._watchful = [
            agency
            for agency in society.agencies.values()
            if any("overlap" in society.agents[name].knows for name in agency.agents)
        ]
        self._ask(society.agencies.values(), range(len(offers)))

    def notice(self, chosen: int, episodes: Collection[int]) -> list[int]:
        """Tell the agents that an episode went in. Returns those that are like this one."""
        overlap, said = self.facts["overlap"], self.facts.terms_of(chosen)
        outcome, time = self._offers[chosen].outcome, self._offers[chosen].time
        alike = []
        for at in episodes:
            if self._offers[at].time > time:
                continue  # it may be what replaced the chosen one, in much the same words
            other = self.facts.terms_of(at)
            shared = len(said & other)
            likeness = shared / (len(said) + len(other) - shared) if shared else 0.0
            if self._offers[at].outcome != outcome:
                likeness /= 3  # the same task with another ending is news
            if likeness >= ALIKE:
                overlap[at] += (1 - overlap[at]) * likeness  # each telling leaves less to tell
                alike.append(at)
        if alike:
            self._ask(self._watchful, range(len(self._offers)))
        return alike

    def votes(self, at: int, agencies: Iterable[str]) -> list[Vote]:
        """The agents of these agencies whose strength counts for one offer, and its censors."""
        votes: list[Vote] = []
        for agency in agencies:
            own = [
                Vote(agent, agency, opinion[at])
                for agent, opinion in self._opinions[agency].items()
                if at in opinion
            ]
            if len(own) > 1 and self._society.agencies[agency].coordination == "strongest":
                own = [max(own, key=lambda vote: vote.strength)]
            votes += own
        if at in self.opposition:
            votes += (
                Vote(agent, agency, -opinion[at])
                for agency in self.against
                for agent, opinion in self._opinions[agency].items()
                if at in opinion
            )
        return votes

    def sway(self, winners: Iterable[Vote]) -> dict[str, list[tuple[float, Opinion]]]:
        """By agency, the opinions that these winners amplify or suppress in the next round."""
        shares: dict[str, float] = {}
        agents = self._society.agents
        for vote in winners:
            if vote.strength > 0:
                agent = agents.get(vote.agent) or agents[SKILL_AGENT]
                for name in agent.amplifies:
                    shares.setdefault(name, SWAY)
                for name in agent.suppresses:
                    shares[name] = -SWAY
        swayed: dict[str, list[tuple[float, Opinion]]] = {}
        if shares:
            for agency in self.backing:
                for name, opinion in self._opinions[agency].items():
                    share = shares.get(name if name in agents else SKILL_AGENT)
                    if share:
                        swayed.setdefault(agency, []).append((share, opinion))
        return swayed

    def _ask(self, agencies: Iterable[Agency], among: Sequence[int]) -> None:
        for agency in agencies:
            opinions = self._opinions[agency.id] = {}
            for name in agency.agents:
                strength = self._situation.strengths.get(name, 0.0)
                opinion = opine(self._society.agents[name], strength, self.facts, among)
                if name == SKILL_AGENT:
                    opinions.update(self._skills(opinion, strength))
                elif opinion:
                    opinions[name] = opinion
            side = self.against if agency.coordination == "oppose" else self.backing
            side[agency.id] = _combine(opinions.values(), agency.coordination == "strongest")
        self.opposition = _combine(self.against.values(), strongest=False)

    def _skills(self, opinion: Opinion, strength: float) -> dict[str, Opinion]:
        own = {}
        for at, share in opinion.items():
            skill = self._offers[at].id
            adjusted = strength + self._situation.adjustments.get(skill, 0.0)
            if adjusted > 0:
                own[skill] = {at: share * adjusted / strength}
        return own


def _combine(opinions: Iterable[Opinion], strongest: bool) -> Opinion:
    combined: Opinion = {}
    for opinion in opinions:
        if not combined:
            combined = dict(opinion)
        elif strongest:
            for at, strength in opinion.items():
                combined[at] = max(strength, combined.get(at, 0.0))
        else:
            for at, strength in opinion.items():
                combined[at] = strength + combined.get(at, 0.0)
    return combined
