"""The rules of standing and scope: which items a context may hold, and their labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mind_tui.beliefs.freshness import Freshness, date_labels, last_known_true
from mind_tui.config import Config
from mind_tui.domain.checks import Caveat
from mind_tui.domain.context import Decision, Fate, MemoryType
from mind_tui.domain.ids import Prefix
from mind_tui.domain.items import Flag, Item, Kind, Status
from mind_tui.recall.context import wrapper
from mind_tui.recall.context.occasion import Occasion, day
from mind_tui.recall.context.offers import Offer
from mind_tui.recall.search.matching import Match
from mind_tui.store.database import Store
from mind_tui.store.items import Items
from mind_tui.store.links import Links

PREVIEW = 120
"""How much of a memory that stayed out is kept in the trace."""

STATUSES = {
    Status.CANDIDATE: "is a candidate: nobody has accepted it yet",
    Status.REJECTED: "was rejected",
    Status.SUPERSEDED: "was superseded",
    Status.RETIRED: "was retired",
    Status.ACCEPTED: "has since been reworded",
}


def not_accepted(status: Status) -> str:
    return f"It {STATUSES[status]}."


def left_out(short_id: str, text: str, fate: Fate, reason: str, revision: int = 0) -> Decision:
    start = text if len(text) <= PREVIEW else f"{text[: PREVIEW - 1]}…"
    return Decision(short_id, fate, reason, start or "…", revision=revision)


class Admission:
    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._items, self._links = Items(store), Links(store)
        self._freshness = Freshness(store, config)

    def items(
        self,
        numbers: Sequence[int],
        occasion: Occasion,
        bearing: Mapping[int, Match | None],
        near: Mapping[int, Match] | None = None,
    ) -> list[Offer | Decision]:
        """Judge items as they are now, whatever the index says. Another project's are dropped."""
        found = {item.number: item for item in self._items.many(numbers)} if numbers else {}
        scopes = (None, occasion.project_id)
        items = [found[n] for n in numbers if n in found and found[n].project_id in scopes]
        if any(item.undated for item in items):  # only hooks have run since the upgrade
            from mind_tui.beliefs.dating import with_dates

            items = [with_dates(self._store, item) if item.undated else item for item in items]
        accepted = [item for item in items if item.status is Status.ACCEPTED]
        caveats = self._freshness.inspect(accepted, occasion.root, occasion.now) if accepted else {}
        overridden: Mapping[int, int] = {}
        if occasion.project and any(item.project_id is None for item in accepted):
            overridden = self._items.overridden(occasion.project.id)
            disputed = self._links.disputed_in(occasion.project.id)
            items = [
                replace(item, flags=item.flags | {Flag.DISPUTED})
                if item.number in disputed
                else item
                for item in items
            ]
        judged: list[Offer | Decision] = []
        for item in items:
            caveat, bears = caveats.get(item.number), item.number in bearing
            if refusal := _refusal(item, occasion, overridden.get(item.number), caveat, bears):
                judged.append(left_out(item.id, item.text, *refusal, item.revision))
            else:
                match = bearing.get(item.number) or (near or {}).get(item.number)
                judged.append(_offer(item, occasion, caveat, bears, match))
        return judged


def _is_within(patterns: tuple[str, ...], occasion: Occasion) -> bool:
    """A scope that only excludes holds until the work is known to be there."""
    from mind_tui.language.globs import covers

    if paths := [*occasion.named_paths, *occasion.touched_paths]:
        return covers(patterns, paths)
    return all(pattern.startswith("!") for pattern in patterns)


def _refusal(
    item: Item, occasion: Occasion, overrider: int | None, caveat: Caveat | None, bears: bool
) -> tuple[Fate, str] | None:
    if item.status is Status.CANDIDATE and item.has_ended(occasion.now):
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
    if item.paths and not _is_within(item.paths, occasion):
        # With no path named, the work may yet go there: its label says where it holds.
        is_wanted = bears or Flag.PINNED in item.flags
        if not is_wanted or any("/" in path for path in occasion.named_paths):
            reason = f"It holds only for {', '.join(item.paths)}, and this work is not there."
            return Fate.OTHER_PATHS, reason
    # The file cannot say that its rule is in doubt, nor when it was said.
    is_plain = not item.doubts and caveat is None and not date_labels(item)
    if is_plain and occasion.loaded and (file := occasion.loaded.holding(item.origin, item.text)):
        return Fate.ALREADY_LOADED, f"The client already loads it from {file}."
    return None


def _offer(
    item: Item, occasion: Occasion, caveat: Caveat | None, bears: bool, match: Match | None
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
        wrapper.line(item.id, labels, item.text),
        item.revision,
        max(item.updated_at, item.revalidated_at or 0),
        tuple(labels),
        kind=item.kind,
        standing=item.kind.is_personal or pinned,
        pinned=pinned,
        bears=bears or bool(item.paths),
        wording=match.wording if match else 0.0,
        matched=_words(match, occasion),
        meaning=match.cosine if match else None,
        supporting=item.proofs,
        contradicting=item.contradictions,
        doubted=bool(doubted),
    )


def _words(match: Match | None, occasion: Occasion) -> tuple[str, ...]:
    return tuple(occasion.words.get(term, term) for term in match.matched) if match else ()
