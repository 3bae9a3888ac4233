"""Step 1 of a request: the beliefs and skills to consider, by search, by pin and by turn."""

from collections.abc import Iterable, Mapping, Sequence

from mind_tui.config import Config
from mind_tui.domain.context import Decision, Fate
from mind_tui.domain.ids import Prefix, parse
from mind_tui.domain.index import Document, IndexKind, partitions_of
from mind_tui.recall.context import relevance
from mind_tui.recall.context.admit import Admission
from mind_tui.recall.context.offers import Shortlist, left_out
from mind_tui.recall.context.request import ContextRequest
from mind_tui.recall.search.matching import Match, Matcher, Meaning
from mind_tui.store.database import Store
from mind_tui.store.memories import Memories

DEPTHS = {IndexKind.BELIEF: 64, IndexKind.SKILL: 12, IndexKind.CLAIM: 24, IndexKind.DRAFT: 4}
BEARING_ITEMS = 40
"""At the default budget; a larger one considers more."""
CLAIMS_EXPLAINED = 8
NEAR_MISSES = 5
NEAR_RULES = 8
RULES_LISTED = 600
"""Standing rules beyond these are counted in a trace, but not named."""
_RULES_AT_ONCE = 48
_NOT_REACHED = "The standing rules do not all fit, and its turn has not come."


class Gatherer:
    def __init__(self, store: Store, config: Config, matcher: Matcher) -> None:
        self._memories = Memories(store)
        self._admission, self._matcher = Admission(store, config), matcher

    def match(
        self, request: ContextRequest, meaning: Meaning, unindexed: Sequence[Document], space: int
    ) -> list[Match]:
        """A larger budget looks deeper."""
        if not request.words:
            return []
        depths = {
            **DEPTHS,
            IndexKind.BELIEF: min(1000, DEPTHS[IndexKind.BELIEF] * max(1, space // 3900)),
        }
        partitions = partitions_of(DEPTHS, {None, request.project_id})
        return self._matcher.match(request.words, meaning, partitions, depths, unindexed)

    def shortlist(
        self,
        request: ContextRequest,
        matches: Sequence[Match],
        woken: Iterable[str],
        space: int,
    ) -> Shortlist:
        breadth, state = relevance.breadth(request.words), request.session
        bearing: list[Match] = []
        misses: list[Match] = []
        for match in matches:
            bears = relevance.bears(match.matched, breadth, match.document.length, match.cosine)
            (bearing if bears else misses).append(match)
        called = [parse(short_id) for short_id in woken]
        wanted: dict[int, Match | None] = {n: None for p, n in called if p is not Prefix.EPISODE}
        for sorts, most in (
            ((IndexKind.BELIEF, IndexKind.SKILL), max(BEARING_ITEMS, space // 100)),
            ((IndexKind.CLAIM, IndexKind.DRAFT), CLAIMS_EXPLAINED),
        ):
            chosen = [match for match in bearing if match.document.sort in sorts][:most]
            wanted.update((match.document.number, match) for match in chosen)

        shortlist = Shortlist()
        first = list(dict.fromkeys([*self._memories.pinned(request.project_id), *wanted]))
        shortlist.add(self._admission.items(first, request, wanted), state)
        near = {
            match.document.number: match
            for match in misses
            if match.document.sort <= IndexKind.SKILL and match.document.number not in first
        }
        listed = self._add_rules(shortlist, request, set(first), near, space)
        self._add_misses(shortlist, request, {n: m for n, m in near.items() if n not in listed})
        return shortlist

    def _add_rules(
        self,
        shortlist: Shortlist,
        request: ContextRequest,
        seen: set[int],
        near: Mapping[int, Match],
        space: int,
    ) -> set[int]:
        """Offer standing rules until the space is more than full; name the rest."""
        state = request.session
        limit = max(RULES_LISTED, space // 10) + len(state.held)
        numbers = self._memories.rules(request.project_id, state.turn, limit)
        waiting = [number for number in numbers if number not in seen]
        held = {int(short_id[1:]) for short_id in state.held if short_id[0] == Prefix.BELIEF}
        had = [number for number in waiting if number in held]
        # A rule that the session has is sent again only if its line has changed.
        shortlist.add(self._admission.items(had[:200], request, {}), state)
        waiting = [number for number in waiting if number not in held]
        # Rules that nearly bear on the action do not wait for their turn.
        closest = [number for number in near if number in waiting][:NEAR_RULES]
        waiting = list(dict.fromkeys([*closest, *waiting]))

        def offered() -> int:
            sizes = (offer.size for offer in shortlist.offers if offer.standing)
            return sum(size for size in sizes if size <= space)

        for _ in range(limit // _RULES_AT_ONCE + 1):
            if not waiting or offered() > space:
                break
            batch, waiting = waiting[:_RULES_AT_ONCE], waiting[_RULES_AT_ONCE:]
            shortlist.add(self._admission.items(batch, request, {}, near), state)
        shortlist.refused += [Decision(f"b{n}", Fate.NO_ROOM, _NOT_REACHED) for n in waiting]
        shortlist.unreached = len(waiting)
        listed = set(numbers)
        if len(numbers) == limit:
            others = sum(
                int(o.id[1:]) not in listed for o in shortlist.offers if o.standing and not o.pinned
            )
            beyond = self._memories.count_rules(request.project_id) - limit - others
            shortlist.unreached += max(0, beyond)
        return listed

    def _add_misses(
        self, shortlist: Shortlist, request: ContextRequest, near: Mapping[int, Match]
    ) -> None:
        """The accepted items that came closest to bearing on the action."""
        for item in self._memories.item_texts(list(near)[:NEAR_MISSES]):
            match = near[item.number]
            if item.project_id in (None, request.project_id) and not item.kind.is_personal:
                words = ", ".join(f'"{request.words[term]}"' for term in match.matched)
                shares = f"shares only {words} with" if words else "shares no word with"
                far = "" if match.cosine is None else ", and is not close to it in meaning"
                reason = f"It {shares} the action{far}."
                decision = left_out(match.document.id, item.text, Fate.IRRELEVANT, reason)
                shortlist.refused.append(decision)
