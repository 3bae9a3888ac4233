"""One request for context, from the action to the stored trace."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from mind_tui.clients.preloading import ClientEnvironment
from mind_tui.config import Config
from mind_tui.domain.context import Context, Decision, Fate, MemoryType, Part, Request, Trace
from mind_tui.domain.durations import DAY
from mind_tui.domain.index import IndexKind
from mind_tui.domain.society import Selection
from mind_tui.domain.work import Project
from mind_tui.errors import MindError, StoreBusy, StoreError
from mind_tui.language.intent import Intent, intent_of, subject_of
from mind_tui.language.tokens import query_terms, terms
from mind_tui.recall.context import paths, wrapper
from mind_tui.recall.context.admission import left_out
from mind_tui.recall.context.attention import Attention, Focus
from mind_tui.recall.context.feedback import heed
from mind_tui.recall.context.gathering import Gatherer, take
from mind_tui.recall.context.loaded import LoadedFiles
from mind_tui.recall.context.occasion import Occasion, SessionState
from mind_tui.recall.context.offers import Offer
from mind_tui.recall.context.recollection import Recollection
from mind_tui.recall.search.matching import Matcher, Meaning
from mind_tui.recall.search.queries import Queries
from mind_tui.store.backlog import writing_within
from mind_tui.store.database import Store
from mind_tui.store.feedback import Feedback
from mind_tui.store.memories import Memories
from mind_tui.store.owed import Owed
from mind_tui.store.traces import Traces

MOST_BUDGET = 1_000_000
PRIVATE = "(not recorded: capture is off)"


class _Draft(NamedTuple):
    trace: Trace
    focus: Focus
    choice: Selection
    turn: int | None


class Composer:
    def __init__(self, store: Store, config: Config, queries: Queries, matcher: Matcher) -> None:
        self._queries, self._feedback = queries, Feedback(store)
        self._recollection = Recollection(store, config, matcher)
        self._store, self._config = store, config
        self._traces, self._memories = Traces(store), Memories(store)
        self._gatherer = Gatherer(store, config, matcher)
        self._attention = Attention(store, config)
        self._unsaved: deque[_Draft] = deque(maxlen=100)
        self._unreleased: set[tuple[str, str]] = set()

    def answer(
        self,
        request: Request,
        project: Project | None,
        *,
        keep: bool,
        private: bool,
        seat: ClientEnvironment | None = None,
    ) -> Context:
        """`keep=False` stores no trace, and `private` stores one without the action's words."""
        if not 0 <= request.budget <= MOST_BUDGET:
            raise MindError(f"A budget is from 0 to {MOST_BUDGET:,} bytes, not {request.budget:,}.")
        hurried = request.session is not None or not keep
        unindexed, writable = self._queries.catch_up(IndexKind.EPISODE, hurried)
        occasion, was_told = self._occasion(request, project, seat)
        meaning = self._meaning(occasion, hurried or not writable)
        focus = self._attention.focus(
            request.action, project, request.client, request.session, request.time
        )
        space = wrapper.space(request.budget)

        with self._store.reading():
            matches = self._gatherer.match(occasion, meaning, unindexed, space)
            gathered = self._gatherer.gather(occasion, matches, focus.memories, space)
            claims = [m.document.number for m in matches if m.document.sort is IndexKind.CLAIM]
            episodes = self._recollection.episodes(occasion, meaning, claims, focus.memories, space)
        take(gathered, episodes, occasion.session)
        heed(self._feedback, gathered, occasion)
        if Owed(self._store).redaction:
            from mind_tui.recall.context.unredacted import screen

            screen(self._store, gathered)
        choice = self._attention.choose(focus, gathered.offers, space)

        decisions = [
            *_decisions(gathered.offers, choice, {} if private else occasion.words),
            *gathered.refused,
        ]
        if private:
            decisions = [each for each in decisions if each.fate is not Fate.IRRELEVANT]
        lines = [decision.line for decision in decisions if decision.included]
        text = wrapper.wrap(wrapper.opening(request.budget), lines)

        request = replace(
            request,
            number=0,
            action=PRIVATE if private and request.action else request.action,
            used=len(text.encode()),
            sent=len(lines),
            overflow=len(choice.overflow) + gathered.unreached,
            mode=self._queries.served,
        )
        trace = Trace(request, text, tuple(decisions))
        # A session's private trace serves only to spare it a repeat of what it was sent.
        if keep and (lines or not (private and request.session)):
            turn = _next_turn(gathered.offers, choice) if request.session else None
            self._unsaved.append(_Draft(trace, focus, choice, turn))
            number = self.flush(0.0 if not writable else 0.15 if hurried else 5.0)
            trace = replace(trace, request=replace(request, number=number))
        notices = [None if was_told else _overflow_notice(trace.request), focus.warning]
        return Context(
            trace.request.id if trace.request.number else None,
            text,
            " ".join(filter(None, notices)) or None,
            request.mode,
            trace,
        )

    def release(self, client: str, session: str, wait: float) -> None:
        self.flush(0)
        self._unreleased.add((client, session))
        for draft in list(self._unsaved):
            if (draft.trace.request.client, draft.trace.request.session) == (client, session):
                self._unsaved.remove(draft)
        self.flush(wait)
        if self._unreleased:
            raise StoreBusy("The store is busy, so only this process knows of the compaction.")

    def flush(self, wait: float) -> int:
        """Save what is waiting and return the last request's number, or 0 if that fails.

        A client is owed its context even then, so the trace stays here for the next chance.
        """
        number = 0
        if not self._unsaved and not self._unreleased:
            return number
        try:
            with writing_within(self._store, wait):
                for client, session in self._unreleased:
                    self._traces.release(client, session)
                for trace, focus, choice, turn in self._unsaved:
                    opening = wrapper.opening(trace.request.budget)
                    number = self._traces.add(trace, opening, wrapper.CLOSING, turn)
                    self._attention.record(number, focus, choice)
                    self._traces.expire(trace.request.time - self._config.trace_days * DAY)
        except StoreError:
            return 0
        self._unsaved.clear()
        self._unreleased.clear()
        return number

    def _meaning(self, occasion: Occasion, hurried: bool) -> Meaning:
        if occasion.words:
            return self._queries.meaning(
                occasion.action, occasion.project, IndexKind.DRAFT, hurried
            )
        self._queries.served = self._queries.mode(occasion.project)
        return lambda: None

    def _occasion(
        self, request: Request, project: Project | None, seat: ClientEnvironment | None
    ) -> tuple[Occasion, bool]:
        """And whether the person has been told, in this session, that rules overflow."""
        root, action = project.root if project else None, request.action
        subject = subject_of(action) if intent_of(action) is Intent.PAST else action
        occasion = Occasion(
            project,
            request.time,
            action,
            query_terms(subject) if terms(subject) else {},  # "ok, thanks" is about nothing
            paths.mentioned(action, root),
            loaded=LoadedFiles(request.client, root, seat),
        )
        client, session = request.client, request.session
        if session is None:
            return occasion, False
        before = request.number or None  # set when an earlier request is tried again
        is_released = (client, session) in self._unreleased
        held = {} if is_released else self._traces.held(client, session, before)
        for draft in self._unsaved:
            if (draft.trace.request.client, draft.trace.request.session) == (client, session):
                held.update((d.id, (0, d.line)) for d in draft.trace.decisions if d.included)
        session_id, changed, is_under_way = self._memories.session(client, session)
        compacted_at, was_told = self._traces.session_state(client, session)
        turn = self._traces.turn(request.project_id, before)
        is_starting = not (is_under_way or "/" in session)
        state = SessionState(held, session_id, compacted_at, turn, is_under_way, is_starting)
        touched = [paths.relative(path, root) for path in changed]
        return occasion._replace(touched_paths=touched, session=state), was_told


def _decisions(
    offers: Sequence[Offer], choice: Selection, typed: Mapping[str, str]
) -> Iterable[Decision]:
    """What was chosen, rules first, and last the episodes from the latest back, so that an outcome
    stands before what it replaced; then what lost, the strongest first. `typed` gives the
    action's word for each term, and is empty if those may not be stored.
    """
    won = {short_id: place for place, short_id in enumerate(choice.chosen)}

    def order(offer: Offer) -> tuple[float, ...]:
        if offer.id not in won:
            return (1, -choice.placings[offer.id].score)
        is_episode = offer.type is MemoryType.EPISODE
        place = -offer.time if is_episode else won[offer.id]
        return (0, not offer.pinned, not offer.standing, is_episode, place)

    for offer in sorted(offers, key=order):
        placing = choice.placings[offer.id]
        words = ", ".join(typed.get(term, term) for term in offer.matched[:4]) if typed else ""
        parts = tuple(
            Part(
                f"wording ({words})" if vote.agent == "wording" and words else vote.agent,
                round(vote.strength, 2),
            )
            for vote in placing.votes
        )
        if offer.id in won:
            fate, line = Fate.SENT, offer.line
        else:
            fate = Fate.SUPPRESSED if placing.suppressed else Fate.NO_ROOM
            line = left_out(offer.id, offer.text, fate, "").line
        yield Decision(offer.id, fate, placing.reason, line, offer.size, offer.revision, parts)


def _next_turn(offers: Sequence[Offer], choice: Selection) -> int | None:
    """The next request starts from the first rule that waited, bar one that was first already."""
    taking_turns = [
        offer.id
        for offer in offers
        if offer.standing and not (offer.bears or offer.pinned or offer.wording or offer.meaning)
    ]
    waited = set(choice.overflow)
    if not waited or not taking_turns:
        return None
    first = next((rule for rule in taking_turns[1:] if rule in waited), None)
    return int(first[1:]) - 1 if first else int(taking_turns[-1][1:])


def _overflow_notice(request: Request) -> str | None:
    if not request.overflow:
        return None
    rules = "1 standing rule" if request.overflow == 1 else f"{request.overflow:,} standing rules"
    why = f"mind why {request.id}" if request.number else "mind why"
    return (
        f"Mind: {rules} did not fit in {request.budget:,} bytes (see `{why}`). "
        "Pin what matters most, retire some, or raise `budget`."
    )
