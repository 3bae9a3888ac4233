"""Step 2 of a request: which beliefs and skills a context may hold, and with what labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mind_tui.beliefs.freshness import Freshness, date_labels, last_known_true
from mind_tui.config import Config
from mind_tui.domain.checks import Caveat
from mind_tui.domain.context import Decision, Fate, MemoryType
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import Flag, Item, Kind, Status
from mind_tui.recall.context import render
from mind_tui.recall.context.offers import Offer, Shortlist, left_out, not_accepted
from mind_tui.recall.context.relevance import telling, terms_of
from mind_tui.recall.context.request import ContextRequest, day
from mind_tui.recall.search.matching import Match
from mind_tui.store.database import Store
from mind_tui.store.feedback import Feedback
from mind_tui.store.items import Items
from mind_tui.store.links import Links

ALIKE = 0.5
"""The share of the shorter action's terms that a like one has."""
MARK = 0.6
"""What is left of a memory's match, for any other action, after each mark."""
_DID_NOT_HELP = "You said that it did not help with a like request."


class Admission:
    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._items, self._links = Items(store), Links(store)
        self._freshness = Freshness(store, config)

    def items(
        self,
        numbers: Sequence[int],
        request: ContextRequest,
        bearing: Mapping[int, Match | None],
        near: Mapping[int, Match] | None = None,
    ) -> list[Offer | Decision]:
        """Judge items as they are now, whatever the index says. Another project's are dropped."""
        found = {item.number: item for item in self._items.many(numbers)} if numbers else {}
        scopes = (None, request.project_id)
        items = [found[n] for n in numbers if n in found and found[n].project_id in scopes]
        if any(item.undated for item in items):  # only hooks have run since the upgrade
            from mind_tui.beliefs.dating import with_dates

            items = [with_dates(self._store, item) if item.undated else item for item in items]
        accepted = [item for item in items if item.status is Status.ACCEPTED]
        caveats = self._freshness.inspect(accepted, request.root, request.now) if accepted else {}
        overridden: Mapping[int, int] = {}
        if request.project and any(item.project_id is None for item in accepted):
            overridden = self._items.overridden(request.project.id)
            disputed = self._links.disputed_in(request.project.id)
            items = [
                replace(item, flags=item.flags | {Flag.DISPUTED})
                if item.number in disputed
                else item
                for item in items
            ]
        judged: list[Offer | Decision] = []
        for item in items:
            caveat, bears = caveats.get(item.number), item.number in bearing
            if refusal := _refusal(item, request, overridden.get(item.number), caveat, bears):
                judged.append(left_out(item.id, item.text, *refusal, item.revision))
            else:
                match = bearing.get(item.number) or (near or {}).get(item.number)
                judged.append(_offer(item, request, caveat, bears, match))
        return judged


def _is_within(patterns: tuple[str, ...], request: ContextRequest) -> bool:
    """A scope that only excludes holds until the work is known to be there."""
    from mind_tui.language.globs import covers

    if paths := [*request.named_paths, *request.session.touched_paths]:
        return covers(patterns, paths)
    return all(pattern.startswith("!") for pattern in patterns)


def _refusal(
    item: Item, request: ContextRequest, overrider: int | None, caveat: Caveat | None, bears: bool
) -> tuple[Fate, str] | None:
    if item.status is Status.CANDIDATE and item.has_ended(request.now):
        return Fate.NOT_ACCEPTED, f"It has ended ({', '.join(date_labels(item))})."
    if item.status is not Status.ACCEPTED:
        return Fate.NOT_ACCEPTED, not_accepted(item.status)
    if overrider is not None:
        return (
            Fate.OVERRIDDEN,
            f"It is global, and {Prefix.BELIEF.of(overrider)} overrides it here.",
        )
    if item.kind is Kind.SKILL:
        from mind_tui.skills.content import is_manual  # most hooks meet no skill

        if is_manual(item.body):
            return Fate.WITHHELD, "Its frontmatter says that only a person may call it."
    if caveat and caveat.withhold:
        return Fate.WITHHELD, caveat.reason
    if item.paths and not _is_within(item.paths, request):
        # With no path named, the work may yet go there: its label says where it holds.
        is_wanted = bears or Flag.PINNED in item.flags
        if not is_wanted or any("/" in path for path in request.named_paths):
            reason = f"It holds only for {', '.join(item.paths)}, and this work is not there."
            return Fate.OTHER_PATHS, reason
    # The file cannot say that its rule is in doubt, nor when it was said.
    is_plain = not item.doubts and caveat is None and not date_labels(item)
    if is_plain and request.loaded and (file := request.loaded.holding(item.origin, item.text)):
        return Fate.ALREADY_LOADED, f"The client already loads it from {file}."
    return None


def _offer(
    item: Item, request: ContextRequest, caveat: Caveat | None, bears: bool, match: Match | None
) -> Offer:
    is_skill, pinned = item.kind is Kind.SKILL, Flag.PINNED in item.flags
    doubted = list(dict.fromkeys([*item.doubts, *([caveat.label] if caveat else [])]))
    labels = [str(item.kind), *doubted]
    if item.paths:
        labels.append(f"only for {' '.join(item.paths)}")
    is_dated = item.said_at or any(each.startswith("as of") for each in labels)
    if not (item.kind.is_personal or is_skill or is_dated):
        labels.append(day(last_known_true(item)))
    labels += date_labels(item)
    return Offer(
        item.id,
        MemoryType.SKILL if is_skill else MemoryType.BELIEF,
        item.text,
        render.line(item.id, labels, item.text),
        item.revision,
        max(item.updated_at, item.revalidated_at or 0),
        tuple(labels),
        kind=item.kind,
        standing=item.kind.is_personal or pinned,
        pinned=pinned,
        bears=bears or bool(item.paths),
        wording=match.wording if match else 0.0,
        matched=_words(match, request),
        meaning=match.cosine if match else None,
        supporting=item.proofs,
        contradicting=item.contradictions,
        doubted=bool(doubted),
    )


def _words(match: Match | None, request: ContextRequest) -> tuple[str, ...]:
    return tuple(request.words.get(term, term) for term in match.matched) if match else ()


def drop_unasked_skills(store: Store, shortlist: Shortlist, request: ContextRequest) -> None:
    """To share words with a prompt is not always to be wanted by it."""
    for offer in [o for o in shortlist.offers if o.type is MemoryType.SKILL and not o.pinned]:
        from mind_tui.recall.context.skill_requests import why_unwanted  # most hooks meet no skill
        from mind_tui.skills.content import from_body

        item = Items(store).find(int(offer.id[1:]))
        if item and (reason := why_unwanted(from_body(item.body), request.action)):
            shortlist.offers.remove(offer)
            decision = left_out(offer.id, offer.text, Fate.IRRELEVANT, reason, offer.revision)
            shortlist.refused.append(decision)


def apply_feedback(feedback: Feedback, shortlist: Shortlist, request: ContextRequest) -> None:
    """What the person said did not help stays out of a like request, and ranks lower in others.

    A standing rule only loses its place in the queue.
    """
    ids = [offer.id for offer in shortlist.offers]
    marks = feedback.unhelpful(ids, request.project_id) if ids else {}
    offers, shortlist.offers = shortlist.offers, []
    for offer in offers:
        actions = marks.get(offer.id, ())
        is_like = any(are_alike(action, request.action) for action in actions)
        if is_like and not offer.standing:
            shortlist.refused.append(left_out(offer.id, offer.text, Fate.UNHELPFUL, _DID_NOT_HELP))
        elif is_like:
            shortlist.offers.append(
                replace(offer, bears=False, wording=0, matched=(), meaning=None)
            )
        elif actions:
            left = MARK ** len(actions)
            meaning = offer.meaning and offer.meaning * left
            shortlist.offers.append(replace(offer, wording=offer.wording * left, meaning=meaning))
        else:
            shortlist.offers.append(offer)


def are_alike(one: str, other: str) -> bool:
    these, those = (set(telling(terms_of(action))) for action in (one, other))
    if not (these and those):
        return these == those
    return len(these & those) >= ALIKE * min(len(these), len(those))
