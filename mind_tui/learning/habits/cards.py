"""One card for each habit. A card is known again by the remarks that it quotes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from mind_tui.beliefs import rules
from mind_tui.beliefs.service import Beliefs
from mind_tui.domain.items import HUMAN, MIND, Flag, Item, Kind, Status
from mind_tui.domain.remarks import StoredRemark
from mind_tui.domain.review import Proposal, Testimony
from mind_tui.errors import Refused
from mind_tui.language.cues import LASTING, cues
from mind_tui.language.sentences.demands import asks_the_same, demand_in
from mind_tui.learning.habits.grouping import SURE, Habit, find_habits, sessions
from mind_tui.learning.habits.restatements import testimony
from mind_tui.learning.habits.similarity import content
from mind_tui.learning.inbox_limit import InboxLimit
from mind_tui.store.database import Store
from mind_tui.store.events import Events
from mind_tui.store.items import Items
from mind_tui.store.learned_cards import LearnedCards
from mind_tui.store.remarks import Citation, RemarkIndex

HABIT = "habit"
"""The family of every card raised here."""
_STANDING = (Status.REJECTED, Status.ACCEPTED, Status.RETIRED, Status.CANDIDATE, Status.SUPERSEDED)


class HabitCards:
    """For use inside a transaction. With the same habits, a second update changes nothing."""

    def __init__(self, store: Store, now: float) -> None:
        self._now = now
        self._beliefs, self._items, self._events = Beliefs(store), Items(store), Events(store)
        self._cards, self._remarks = LearnedCards(store), RemarkIndex(store)
        self._citations: dict[int, list[Citation]] = defaultdict(list)
        self._cited = Counter[int]()
        self._habits = set(self._cards.waiting(HABIT))
        self._kept: set[int] = set()
        self._inbox_limit = InboxLimit(store)

    def update(self, habits: Sequence[Habit], considered: Sequence[StoredRemark]) -> None:
        for citation in self._remarks.citations({one.event for one in considered}):
            self._citations[citation.event].append(citation)
        self._cited = self._citing(considered)
        for habit in habits:
            for scope, part in _by_scope(habit):
                self._update(scope, part)
        since = considered[0].time if considered else 0
        for card in self._items.many(sorted(self._habits)):
            dissolved = card.number not in self._kept and Flag.EXPIRED not in card.flags
            # One whose remarks have only grown too old to be grouped stays as it is.
            if dissolved and card.created_at >= since and self._is_open(card):
                self._beliefs.upkeep.expire(
                    card.id, "its remarks no longer form a habit", now=self._now
                )

    def _update(self, scope: int | None, habit: Habit) -> None:
        quoting = self._quoting(habit)
        ours = [card for card in quoting if card.project_id in (scope, None)]
        narrower = [card for card in quoting if scope is None and card.project_id is not None]
        if not ours and any(card.status is Status.REJECTED for card in narrower):
            for project in sorted({one.project for one in habit.occasions}):
                if part := _within(habit, project):
                    self._update(project, part)
            return
        proposal = self._proposal(scope, habit, narrower)
        card = ours[0] if ours else self._raise(proposal, habit)
        if card is None or card.number in self._kept:
            return
        self._kept.add(card.number)
        stands_alone = card.number not in self._habits and Flag.WEAK not in card.flags
        adds_little = proposal.weak or len(habit.occasions) == 1
        is_ours = self._is_open(card) and not (adds_little and stands_alone)
        for other in (*ours[1:], *narrower):
            if self._is_open(other) and not proposal.weak:
                self._give_way(other, card)
        if is_ours:
            self._beliefs.learned.reword(card, proposal, now=self._now)
            self._cards.set_family(card.number, HABIT)
        if card.status.is_live:
            is_accepted = card.status is Status.ACCEPTED
            said = self._repeats(card, habit) if is_accepted else proposal.evidence
            self._beliefs.learned.support(self._beliefs.get(card.id), said, HUMAN, now=self._now)
        if is_ours:
            self._place(card, habit)
        elif card.status.is_live:  # only the person can settle it now
            for rival in self._items.many(self._citing(_reversals(habit))):
                if rival.status is Status.CANDIDATE:
                    self._beliefs.upkeep.flag_conflict(rival.id, card.id, now=self._now)

    def _give_way(self, spare: Item, card: Item) -> None:
        """A merge would hand an accepted rule quotes that are only like it, to count as repeats."""
        if card.status is Status.ACCEPTED:
            self._beliefs.upkeep.expire(spare.id, f"{card.id} says it already", now=self._now)
        else:
            self._beliefs.learned.absorb(card, spare, now=self._now)

    def _repeats(self, rule: Item, habit: Habit) -> tuple[Testimony, ...]:
        """Evidence for an accepted rule says that it had to be repeated, so likeness is not enough.

        `Restatements` goes by a rule's words. This is for one that the person has reworded.
        """
        asked = demand_in(habit.wording.source.remark)
        if asked is None or self._beliefs.learned.was_own(rule):
            return ()
        demands = ((one, demand_in(one.remark)) for one in habit.occasions)
        return self._quotes(one for one, said in demands if said and asks_the_same(asked, said))

    def _place(self, before: Item, habit: Habit) -> None:
        """Only a change in the habit moves its card: other reasons may be holding it back."""
        was_sure = before.number in self._habits and before.confidence >= SURE
        if _reversals(habit):
            self._beliefs.upkeep.expire(
                before.id, "you later asked for the opposite", now=self._now
            )
        elif habit.strength < SURE:
            self._beliefs.learned.hold_back(before, "it may be only conversation", now=self._now)
        elif Flag.EXPIRED in before.flags or not was_sure:
            self._beliefs.upkeep.strengthen(before.id, now=self._now)
            self._inbox_limit.prefer_later(self._beliefs.get(before.id), self._now)

    def _is_open(self, card: Item) -> bool:
        """In the person's words or Mind's, with no model's or person's hand in it since."""
        return card.worded_by in ("", MIND.name) and self._beliefs.learned.is_untouched(card)

    def _citing(self, occasions: Sequence[StoredRemark]) -> Counter[int]:
        """The cards that quote these remarks, each with in how many sessions."""
        quoted = {
            (cited.item, one.session)
            for one in occasions
            for cited in self._citations[one.event]
            if cited.start < one.remark.end and one.remark.start < cited.end
        }
        return Counter(item for item, _ in quoted)

    def _quoting(self, habit: Habit) -> list[Item]:
        """The cards that are about this habit; those with a verdict first.

        One whose quotes lie mostly elsewhere is about something else, and must not swallow it.
        """
        hits, at_source = self._citing(habit.occasions), self._citing([habit.wording.source])
        cards = [
            card
            for card in self._items.many(sorted(hits))
            if card.kind.is_personal
            and (card.number in at_source or 2 * hits[card.number] >= self._cited[card.number])
            and (hits[card.number] > 1 or _says_no_more(card, habit))
        ]
        return sorted(cards, key=lambda card: (_STANDING.index(card.status), -hits[card.number]))

    def _raise(self, proposal: Proposal, habit: Habit) -> Item | None:
        try:
            proposed = self._beliefs.proposals.propose(proposal, HUMAN, now=habit.occasions[0].time)
        except Refused:  # forgotten
            return None
        if proposed.is_new:
            self._cards.add(proposed.item.number, self._now, family=HABIT)
        return proposed.item

    def _proposal(self, scope: int | None, habit: Habit, narrower: Sequence[Item]) -> Proposal:
        source = habit.wording.source
        best = {one.session: one for one in habit.closest or habit.occasions}
        said = self._events.find(source.event)
        assert said is not None
        return Proposal(
            rules.wording(habit.wording.text),
            scope,
            Kind.PREFERENCE if "taste" in cues(habit.wording.text) else Kind.DIRECTIVE,
            channel=said.client,
            episode=said.episode_id,
            weak=habit.strength < SURE,
            confidence=habit.strength,
            evidence=self._quotes((best | {source.session: source}).values()),
            promotes=tuple(card.id for card in narrower if card.status is Status.ACCEPTED),
            worded_by=MIND.name if habit.wording.by_mind else "",
        )

    def _quotes(self, occasions: Iterable[StoredRemark]) -> tuple[Testimony, ...]:
        return tuple(testimony(self._events, one) for one in occasions)


def _by_scope(habit: Habit) -> list[tuple[int | None, Habit]]:
    """Global if it shows in three projects, or more than once in each of two."""
    spread = Counter(project for project, _ in {(o.project, o.session) for o in habit.occasions})
    widespread = len(spread) >= 3 or sum(count > 1 for count in spread.values()) > 1
    if widespread and "project" not in cues(habit.wording.text):
        return [(None, habit)]
    return [(project, part) for project in spread if (part := _within(habit, project))]


def _within(habit: Habit, project: int) -> Habit | None:
    """The habit as one project knows it, with not a word from another."""
    own = [one for one in habit.occasions if one.project == project]
    if len(own) == len(habit.occasions):
        return habit
    return next(
        iter(find_habits([*own, *(o for o in habit.against if o.project == project)])), None
    )


def _says_no_more(card: Item, habit: Habit) -> bool:
    """Whether a card made of one sentence would lose nothing by becoming part of the habit."""
    said = Counter(term for one in habit.occasions for term in content(one.remark.wording))
    known = content(habit.wording.text) | {term for term, count in said.items() if count > 1}
    return Flag.WEAK in card.flags or content(card.text) <= known


def _reversals(habit: Habit) -> list[StoredRemark]:
    """Where, since it was last asked for, the opposite was laid down for good or asked twice."""
    later = [one for one in habit.against if one.time > habit.occasions[-1].time]
    standing = [one for one in later if "this once" not in cues(one.remark.wording)]
    for_good = any(cues(one.remark.wording) & LASTING for one in standing)
    return standing if for_good or sessions(standing) > 1 else []
