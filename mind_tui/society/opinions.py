"""What each agent thinks of each offer, from only the fields that it knows.

Facts are kept by column, one list a field, so that an agent's whole opinion is a few passes over
lists, and so that handing an agent its fields means handing it only those lists.
"""

import operator
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from mind_tui.domain.durations import DAY
from mind_tui.domain.society import Signals
from mind_tui.language.tokens import terms
from mind_tui.society.definition import Agent

HALF_LIFE_DAYS = 3.0
LONGEST_WAIT = 4
"""After being left out of this many requests a rule gains no more."""
FAINT = 0.05
"""The relevance of something that bears on the action but that no signal measures."""

TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda value, allowed: value in allowed,
    "has": lambda found, wanted: not found.isdisjoint(wanted),
}

Opinion = dict[int, float]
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


class Facts(dict[str, list[Any]]):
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
                    max(_match(offer), pull, FAINT) if offer.bears else 0.0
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


def opine(agent: Agent, strength: float, facts: Facts, among: Sequence[int]) -> Opinion:
    """Ask one agent. It is handed the fields in `knows` and nothing else."""
    if strength <= 0:
        return {}
    known = {field: facts[field] for field in agent.knows}
    for field, sign, value in agent.activates_when:
        column, test = known[field], TESTS[sign]
        among = [at for at in among if test(column[at], value)]
    opinion = dict.fromkeys(among, strength)
    for field in agent.scales_with:
        column = known[field]
        opinion = {at: share * column[at] for at, share in opinion.items() if column[at] > 0}
    return opinion


def _match(offer: Signals) -> float:
    """Either signal is enough, and the two together are better than one."""
    return 1 - (1 - offer.wording) * (1 - offer.meaning)
