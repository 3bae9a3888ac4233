"""Agents score each offer from only the fields that they know, and agencies combine the scores.

Fields are kept by column, one list each, so that all of an agent's scores are a few passes over
lists, and so that handing an agent its fields means handing it only those lists.
"""

import operator
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from mind_tui.domain.durations import DAY
from mind_tui.domain.society import Signals, Vote
from mind_tui.language.tokens import terms
from mind_tui.society.definition import SKILL_AGENT, Agency, Agent, Society

HALF_LIFE_DAYS = 3.0
LONGEST_WAIT = 4
"""After being left out of this many requests a rule gains no more."""
LEAST_RELEVANCE = 0.05
"""The relevance of something that bears on the action but that no signal measures."""
SWAY = 0.25
"""The share by which a winner amplifies or suppresses an agent for the next round."""
LEAST_OVERLAP = 0.3
"""The share of their terms that two episodes must have in common to overlap at all."""

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda value, allowed: value in allowed,
    "has": lambda found, wanted: not found.isdisjoint(wanted),
}

Scores = dict[int, float]
"""An agent's strength for each offer that it backs, by the offer's position."""


class Situation(NamedTuple):
    """All that the competition is told beyond the offers themselves."""

    now: float
    strengths: Mapping[str, float]
    """Each agent's strength for this request."""
    room: str = ""
    client: str = ""
    action: frozenset[str] = frozenset()
    pulls: Mapping[str, float] = {}
    """From 0 to 1, for each memory that a K-line woke."""
    waits: Mapping[str, int] = {}
    """By agency, the rounds lost in a row earlier in the session."""
    passed_over: Mapping[str, int] = {}
    """By standing rule, the requests of this session that left it out."""
    adjustments: Mapping[str, float] = {}
    episode_share: float = 1.0


class FieldColumns(dict[str, list[Any]]):
    """A column for each field, worked out when an agent first needs it."""

    def __init__(self, offers: Sequence[Signals], situation: Situation) -> None:
        super().__init__(zip(Signals._fields, map(list, zip(*offers, strict=True)), strict=False))
        self.pop("text", None)  # agents know a text as its terms
        self._offers = offers
        self._situation = situation
        self._terms: dict[int, frozenset[str]] = {}

    def terms_of(self, at: int) -> frozenset[str]:
        if at not in self._terms:
            self._terms[at] = frozenset(terms(self._offers[at].text[:400]))
        return self._terms[at]

    def __missing__(self, field: str) -> list[Any]:
        self[field] = column = self._column(field)
        return column

    def _column(self, field: str) -> list[Any]:
        offers, situation = self._offers, self._situation
        match field:
            case "text":
                return [self.terms_of(at) for at in range(len(offers))]
            case "pull":
                return [situation.pulls.get(offer.id, 0.0) for offer in offers]
            case "relevance":
                return [
                    max(_combined_match(offer), pull, LEAST_RELEVANCE) if offer.bears else 0.0
                    for offer, pull in zip(offers, self["pull"], strict=True)
                ]
            case "bearing":
                return self._bearing()
            case "age":
                return [max(0.0, situation.now - offer.time) / DAY for offer in offers]
            case "freshness":
                return [0.5 ** (days / HALF_LIFE_DAYS) for days in self["age"]]
            case "waited":
                counts = (situation.passed_over.get(offer.id, 0) for offer in offers)
                return [min(count, LONGEST_WAIT) / LONGEST_WAIT for count in counts]
            case "overlap":
                return [0.0] * len(offers)
            case "room" | "client" | "action":
                return [getattr(situation, field)] * len(offers)
        return []

    def _bearing(self) -> list[float]:
        """A rule is measured against the other rules, so no flood of episodes can dwarf it.

        Search finds a word dull once hundreds of episodes use it, and that is the very word that
        names the task. So a word also counts by how few rules share it.
        """
        rules = [offer if offer.standing and offer.bears else None for offer in self._offers]
        shared = Counter(word for rule in rules if rule for word in rule.matched)
        words = [sum(1 / shared[word] for word in rule.matched) if rule else 0.0 for rule in rules]
        found = [each if rule else 0.0 for rule, each in zip(rules, self["relevance"], strict=True)]
        most, best = max(words) or 1.0, max(found) or 1.0
        # The square keeps a rule with one stray word well behind the one that governs.
        return [
            (max(own / most, each / best) * 0.8 + each / best * 0.2) ** 2
            for own, each in zip(words, found, strict=True)
        ]


def score(agent: Agent, strength: float, columns: FieldColumns, among: Sequence[int]) -> Scores:
    """One agent's scores. It is handed the fields in `knows` and nothing else."""
    if strength <= 0:
        return {}
    known = {field: columns[field] for field in agent.knows}
    for field, sign, value in agent.activates_when:
        column, test = known[field], COMPARISONS[sign]
        among = [at for at in among if test(column[at], value)]
    scores = dict.fromkeys(among, strength)
    for field in agent.scales_with:
        column = known[field]
        scores = {at: share * column[at] for at, share in scores.items() if column[at] > 0}
    return scores


class Scoreboard:
    """Who backs and who opposes each offer, kept up to date as episodes are chosen."""

    def __init__(self, society: Society, offers: Sequence[Signals], situation: Situation) -> None:
        self._society = society
        self._offers = offers
        self._situation = situation
        self.columns = FieldColumns(offers, situation)
        self._scores: dict[str, dict[str, Scores]] = {}
        self.backing: dict[str, Scores] = {}
        """By agency. Opposing agencies are in `against` instead."""
        self.against: dict[str, Scores] = {}
        self.opposition: Scores = {}
        self._overlap_agencies = [
            agency
            for agency in society.agencies.values()
            if any("overlap" in society.agents[name].knows for name in agency.agents)
        ]
        self._score(society.agencies.values(), range(len(offers)))

    def record_episode(self, chosen: int, episodes: Collection[int]) -> list[int]:
        """Tell the agents that an episode went in. Returns those that are like this one."""
        overlap, said = self.columns["overlap"], self.columns.terms_of(chosen)
        outcome, time = self._offers[chosen].outcome, self._offers[chosen].time
        similar = []
        for at in episodes:
            if self._offers[at].time > time:
                continue  # it may be what replaced the chosen one, in much the same words
            other = self.columns.terms_of(at)
            shared = len(said & other)
            similarity = shared / (len(said) + len(other) - shared) if shared else 0.0
            if self._offers[at].outcome != outcome:
                similarity /= 3  # the same task with another ending is news
            if similarity >= LEAST_OVERLAP:
                overlap[at] += (1 - overlap[at]) * similarity  # each telling leaves less to tell
                similar.append(at)
        if similar:
            self._score(self._overlap_agencies, range(len(self._offers)))
        return similar

    def votes(self, at: int, agencies: Iterable[str]) -> list[Vote]:
        """The agents of these agencies whose strength counts for one offer, and its censors."""
        votes: list[Vote] = []
        for agency in agencies:
            own = [
                Vote(agent, agency, scores[at])
                for agent, scores in self._scores[agency].items()
                if at in scores
            ]
            if len(own) > 1 and self._society.agencies[agency].coordination == "strongest":
                own = [max(own, key=lambda vote: vote.strength)]
            votes += own
        if at in self.opposition:
            votes += (
                Vote(agent, agency, -scores[at])
                for agency in self.against
                for agent, scores in self._scores[agency].items()
                if at in scores
            )
        return votes

    def sway(self, winners: Iterable[Vote]) -> dict[str, list[tuple[float, Scores]]]:
        """By agency, the scores that these winners amplify or suppress in the next round."""
        shares: dict[str, float] = {}
        agents = self._society.agents
        for vote in winners:
            if vote.strength > 0:
                agent = agents.get(vote.agent) or agents[SKILL_AGENT]
                for name in agent.amplifies:
                    shares.setdefault(name, SWAY)
                for name in agent.suppresses:
                    shares[name] = -SWAY
        swayed: dict[str, list[tuple[float, Scores]]] = {}
        if shares:
            for agency in self.backing:
                for name, scores in self._scores[agency].items():
                    share = shares.get(name if name in agents else SKILL_AGENT)
                    if share:
                        swayed.setdefault(agency, []).append((share, scores))
        return swayed

    def _score(self, agencies: Iterable[Agency], among: Sequence[int]) -> None:
        for agency in agencies:
            by_agent = self._scores[agency.id] = {}
            for name in agency.agents:
                strength = self._situation.strengths.get(name, 0.0)
                scores = score(self._society.agents[name], strength, self.columns, among)
                if name == SKILL_AGENT:
                    by_agent.update(self._scores_by_skill(scores, strength))
                elif scores:
                    by_agent[name] = scores
            side = self.against if agency.coordination == "oppose" else self.backing
            side[agency.id] = _combine(by_agent.values(), agency.coordination == "strongest")
        self.opposition = _combine(self.against.values(), strongest=False)

    def _scores_by_skill(self, scores: Scores, strength: float) -> dict[str, Scores]:
        own = {}
        for at, share in scores.items():
            skill = self._offers[at].id
            adjusted = strength + self._situation.adjustments.get(skill, 0.0)
            if adjusted > 0:
                own[skill] = {at: share * adjusted / strength}
        return own


def _combine(by_agent: Iterable[Scores], strongest: bool) -> Scores:
    combined: Scores = {}
    for scores in by_agent:
        if not combined:
            combined = dict(scores)
        elif strongest:
            for at, strength in scores.items():
                combined[at] = max(strength, combined.get(at, 0.0))
        else:
            for at, strength in scores.items():
                combined[at] = strength + combined.get(at, 0.0)
    return combined


def _combined_match(offer: Signals) -> float:
    """Either signal is enough, and the two together are better than one."""
    return 1 - (1 - offer.wording) * (1 - offer.meaning)
