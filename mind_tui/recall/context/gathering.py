"""Everything that one request considers: the offers, and what was turned away before them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from mind_tui.domain.context import Decision, Fate
from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.shelves import Sort
from mind_tui.domain.work import Episode
from mind_tui.recall.context import relevance
from mind_tui.recall.context.admission import Admission, Occasion, left_out
from mind_tui.recall.context.folding import fold, setbacks
from mind_tui.recall.context.offers import Offer
from mind_tui.recall.search.matching import Match
from mind_tui.store.database import Store
from mind_tui.store.episodes import Episodes
from mind_tui.store.memories import Memories

DEPTHS = {
    Sort.BELIEF: 64,
    Sort.SKILL: 12,
    Sort.CLAIM: 24,
    Sort.DRAFT: 4,
    Sort.EPISODE: 32,
    Sort.FAILURE: 16,
}
FLOOD_DEPTHS = {Sort.EPISODE: 256, Sort.FAILURE: 64}
"""When most of the first episodes bear on the action, more are fetched, to be counted."""
BEARING_ITEMS = 40
"""At the default budget; a larger one considers more."""
CLAIMS_EXPLAINED = 8
NEAR_MISSES = 5
NEAR_RULES = 8
GROUPS, EPISODE_LINES = 30, 8
RULES_LISTED = 600
"""Standing rules beyond these are counted in a trace, but not named."""
_RULES_AT_ONCE = 48
_NOT_REACHED = "The standing rules do not all fit, and its turn has not come."


@dataclass(frozen=True)
class SessionState:
    """What the asking session already has."""

    held: Mapping[str, tuple[int, str]] = field(default_factory=dict)
    session_id: int | None = None
    compacted_at: float = 0.0
    turn: int = 0


@dataclass
class Gathered:
    offers: list[Offer] = field(default_factory=list)
    refused: list[Decision] = field(default_factory=list)
    unreached: int = 0
    """Standing rules that were not even offered, because enough were to fill the space."""


class Gatherer:
    def __init__(self, store: Store, admission: Admission) -> None:
        self._memories, self._episodes = Memories(store), Episodes(store)
        self._admission = admission

    def gather(
        self,
        occasion: Occasion,
        matches: Sequence[Match],
        woken: Iterable[str],
        state: SessionState,
        space: int,
    ) -> Gathered:
        breadth = relevance.breadth(occasion.words)
        bearing: list[Match] = []
        misses: list[Match] = []
        for match in matches:
            (bearing if _bears(match, breadth) else misses).append(match)
        called = [parse(short_id) for short_id in woken]
        wanted: dict[int, Match | None] = {n: None for p, n in called if p is not Prefix.EPISODE}
        for sorts, most in (
            ((Sort.BELIEF, Sort.SKILL), max(BEARING_ITEMS, space // 100)),
            ((Sort.CLAIM, Sort.DRAFT), CLAIMS_EXPLAINED),
        ):
            chosen = [match for match in bearing if match.document.sort in sorts][:most]
            wanted.update((match.document.number, match) for match in chosen)

        gathered = Gathered()
        first = list(dict.fromkeys([*self._memories.pinned(occasion.project_id), *wanted]))
        _take(gathered, self._admission.items(first, occasion, wanted), state)
        near = {
            match.document.number: match
            for match in misses
            if match.document.sort <= Sort.SKILL and match.document.number not in first
        }
        listed = self._add_rules(gathered, occasion, set(first), near, state, space)
        episodes = [match for match in bearing if match.document.is_episode]
        self._add_episodes(
            gathered,
            occasion,
            [*episodes, *setbacks(episodes, misses)],
            [number for prefix, number in called if prefix is Prefix.EPISODE],
            [match.document.number for match in matches if match.document.sort is Sort.CLAIM],
            state,
        )
        self._add_misses(gathered, occasion, {n: m for n, m in near.items() if n not in listed})
        return gathered

    def _add_rules(
        self,
        gathered: Gathered,
        occasion: Occasion,
        seen: set[int],
        near: Mapping[int, Match],
        state: SessionState,
        space: int,
    ) -> set[int]:
        """Offer standing rules until the space is more than full; name the rest."""
        limit = max(RULES_LISTED, space // 10) + len(state.held)
        numbers = self._memories.rules(occasion.project_id, state.turn, limit)
        waiting = [number for number in numbers if number not in seen]
        held = {int(short_id[1:]) for short_id in state.held if short_id[0] == Prefix.BELIEF}
        had = [number for number in waiting if number in held]
        # A rule that the session has is sent again only if its line has changed.
        _take(gathered, self._admission.items(had[:200], occasion, {}), state)
        waiting = [number for number in waiting if number not in held]
        # Rules that nearly bear on the action do not wait for their turn.
        closest = [number for number in near if number in waiting][:NEAR_RULES]
        waiting = list(dict.fromkeys([*closest, *waiting]))

        def offered() -> int:
            sizes = (offer.size for offer in gathered.offers if offer.standing)
            return sum(size for size in sizes if size <= space)

        for _ in range(limit // _RULES_AT_ONCE + 1):
            if not waiting or offered() > space:
                break
            batch, waiting = waiting[:_RULES_AT_ONCE], waiting[_RULES_AT_ONCE:]
            _take(gathered, self._admission.items(batch, occasion, {}, near), state)
        gathered.refused += [Decision(f"b{n}", Fate.NO_ROOM, _NOT_REACHED) for n in waiting]
        gathered.unreached = len(waiting)
        listed = set(numbers)
        if len(numbers) == limit:
            others = sum(
                int(o.id[1:]) not in listed for o in gathered.offers if o.standing and not o.pinned
            )
            beyond = self._memories.count_rules(occasion.project_id) - limit - others
            gathered.unreached += max(0, beyond)
        return listed

    def _add_episodes(
        self,
        gathered: Gathered,
        occasion: Occasion,
        matches: Sequence[Match],
        woken: Sequence[int],
        claims: Sequence[int],
        state: SessionState,
    ) -> None:
        groups = _in_turn(fold(matches, GROUPS))
        # The session's own episodes and unread ones are the newest, so they would lead often.
        leaders = [match.document.number for group in groups for match in group[:4]]
        if not leaders and not woken:
            return
        episodes = {episode.number: episode for episode in self._episodes.many([*leaders, *woken])}
        unread = self._memories.unread(list(episodes))
        own = {
            number
            for number, episode in episodes.items()
            if episode.session_id == state.session_id and episode.started_at > state.compacted_at
        }
        grouped = {match.document.number for group in groups for match in group}
        judging: list[tuple[int, Match | None, list[str]]] = [
            (number, None, []) for number in woken if number in episodes and number not in grouped
        ]
        for group in groups:
            if known := [match for match in group if match.document.number in episodes]:
                lead = min(
                    known, key=lambda m: (m.document.number in own, m.document.number in unread)
                )
                others = [match.document.id for match in group if match is not lead]
                judging.append((lead.document.number, lead, others))
        fresh: list[tuple[Episode, Match | None, list[str]]] = []
        for number, match, others in judging:
            episode = episodes[number]
            if sent := next((id for id in (episode.id, *others) if id in state.held), None):
                refusal = Fate.ALREADY_SENT, _already(state.held[sent][0])
            elif number in own:
                refusal = Fate.ALREADY_LOADED, "It happened in this session, which still has it."
            elif len(fresh) >= EPISODE_LINES:
                refusal = Fate.NO_ROOM, f"{EPISODE_LINES} other episodes were offered before it."
            else:
                fresh.append((episode, match, others))
                continue
            gathered.refused.append(left_out(episode.id, episode.goal, *refusal))
        _take(gathered, self._admission.episodes(fresh, occasion, claims), state)
        for number, _, others in judging:
            reason = f"It is like {Prefix.EPISODE.of(number)}, which stands for both."
            gathered.refused += [Decision(other, Fate.FOLDED, reason) for other in others]

    def _add_misses(
        self, gathered: Gathered, occasion: Occasion, near: Mapping[int, Match]
    ) -> None:
        """The accepted items that came closest to bearing on the action."""
        for item in self._memories.item_texts(list(near)[:NEAR_MISSES]):
            match = near[item.number]
            if item.project_id in (None, occasion.project_id) and not item.kind.is_personal:
                words = ", ".join(f'"{occasion.words[term]}"' for term in match.matched)
                shares = f"shares only {words} with" if words else "shares no word with"
                far = "" if match.cosine is None else ", and is not close to it in meaning"
                reason = f"It {shares} the action{far}."
                decision = left_out(match.document.id, item.text, Fate.IRRELEVANT, reason)
                gathered.refused.append(decision)


def is_flooded(matches: Sequence[Match], words: Mapping[str, str]) -> bool:
    breadth = relevance.breadth(words)
    bearing = Counter(
        m.document.sort for m in matches if m.document.is_episode and _bears(m, breadth)
    )
    return any(count >= 0.9 * DEPTHS[sort] for sort, count in bearing.items())


def _bears(match: Match, breadth: float) -> bool:
    document = match.document
    return relevance.bears(match.matched, breadth, document.length, match.cosine) and (
        not document.is_episode
        or relevance.episode_bears(match.matched, breadth, document.gist.split()[1:], match.cosine)
    )


def _in_turn(groups: list[list[Match]]) -> list[list[Match]]:
    """Half of the lines go to the best matches, and half to failures and to what is rare."""
    half = EPISODE_LINES // 2
    rest = sorted(groups[half:], key=lambda g: (g[0].document.sort is not Sort.FAILURE, len(g)))
    return [*groups[:half], *rest][: EPISODE_LINES + half]


def _already(request: int) -> str:
    where = f", in {Prefix.REQUEST.of(request)}" if request else ""
    return f"This session already has it{where}."


def _take(gathered: Gathered, judged: Iterable[Offer | Decision], state: SessionState) -> None:
    for each in judged:
        if isinstance(each, Decision):
            gathered.refused.append(each)
        elif each.id in state.held and state.held[each.id][1] == each.line:
            reason = _already(state.held[each.id][0])
            decision = left_out(each.id, each.text, Fate.ALREADY_SENT, reason, each.revision)
            gathered.refused.append(replace(decision, size=each.size))
        else:
            gathered.offers.append(each)
