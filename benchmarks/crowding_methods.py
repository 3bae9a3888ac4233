"""Ways of filling a budget, for benchmarks/crowding.py: the society, and what it must beat."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from mind_tui.domain.work import Episode
from mind_tui.recall.context.choose import Attention, Focus
from mind_tui.recall.context.offers import Offer
from mind_tui.recall.context.relevance import terms_of

ALIKE = 0.5
"""The share of their terms from which top-k takes two goals for one."""

Sized = tuple[str, int]


@dataclass(frozen=True)
class Asked:
    """One real request, and what each method is given to choose from."""

    governing: str
    useful: str
    chosen: tuple[str, ...]
    focus: Focus
    offers: Sequence[Offer]
    space: int
    ranked: Sequence[Sized]
    """Search results, folded and the best first, whether or not Mind would offer them."""
    scores: Mapping[str, float]
    """Of the rules that search found."""
    rules_fit: bool


Method = Callable[[Asked], Sequence[str]]


def fold(episodes: Iterable[Episode]) -> list[Episode]:
    """The first of each group of like goals that ended the same way."""
    kept: list[Episode] = []
    for episode in episodes:
        goal = terms_of(episode.goal)
        others = (terms_of(each.goal) for each in kept if each.standing == episode.standing)
        if not any(len(goal & other) >= ALIKE * len(goal | other) for other in others):
            kept.append(episode)
    return kept


def top_k(asked: Asked) -> list[str]:
    return _fill(asked.ranked, asked.space)


def rules_first(asked: Asked) -> list[str]:
    return _fill(_sized([*_rules(asked), *_episodes(asked)]), asked.space)


def best_rule_first(asked: Asked) -> list[str]:
    return _around_episodes(asked, _rules(asked)[:1])


def half_for_rules(asked: Asked) -> list[str]:
    """The best rule goes in even if it takes more than half."""
    matching = [rule for rule in _rules(asked) if rule.bears or asked.scores.get(rule.id)]
    first = _fill(_sized(matching), asked.space // 2)
    return _around_episodes(asked, [r for at, r in enumerate(matching) if not at or r.id in first])


def without(attention: Attention, *agents: str) -> Method:
    def choose(asked: Asked) -> Sequence[str]:
        situation = asked.focus.situation
        silenced = situation._replace(strengths={**situation.strengths, **dict.fromkeys(agents, 0)})
        focus = asked.focus._replace(situation=silenced)
        return attention.choose(focus, asked.offers, asked.space).chosen

    return choose


def _around_episodes(asked: Asked, first: Sequence[Offer]) -> list[str]:
    """Like the society, it sends every rule when they all fit."""
    if asked.rules_fit:
        return rules_first(asked)
    return _fill(_sized([*first, *_episodes(asked), *_rules(asked)]), asked.space)


def _rules(asked: Asked) -> list[Offer]:
    rules = (offer for offer in asked.offers if offer.standing)
    return sorted(rules, key=lambda offer: -asked.scores.get(offer.id, 0.0))


def _episodes(asked: Asked) -> list[Offer]:
    """They come folded, and an answer's `wording` is how well it answers."""
    episodes = (offer for offer in asked.offers if not offer.standing)
    return sorted(episodes, key=lambda offer: -offer.wording)


def _sized(offers: Iterable[Offer]) -> list[Sized]:
    return [(offer.id, offer.size) for offer in offers]


def _fill(candidates: Iterable[Sized], space: int) -> list[str]:
    """Take each in turn, passing over what does not fit."""
    chosen = []
    for id, size in candidates:
        if size <= space and id not in chosen:
            chosen.append(id)
            space -= size
    return chosen
