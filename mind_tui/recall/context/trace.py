"""Step 5 of a request: keeping its trace. Traces also tell what a session already has."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from mind_tui.config import Config
from mind_tui.domain.context import Decision, Request, Trace
from mind_tui.domain.durations import DAY
from mind_tui.domain.society import Selection
from mind_tui.domain.work import Project
from mind_tui.errors import StoreBusy, StoreError
from mind_tui.recall.context import paths, render
from mind_tui.recall.context.choose import Attention, Focus
from mind_tui.recall.context.offers import Offer
from mind_tui.recall.context.request import ContextRequest, SessionState
from mind_tui.store.database import Store
from mind_tui.store.held_lines import HeldLine, held_lines
from mind_tui.store.memories import Memories
from mind_tui.store.traces import Traces
from mind_tui.store.write_lock import writing_within

PRIVATE = "(not recorded: capture is off)"


class _Unsaved(NamedTuple):
    trace: Trace
    focus: Focus
    choice: Selection
    turn: int | None

    def is_of(self, client: str, session: str) -> bool:
        return (self.trace.request.client, self.trace.request.session) == (client, session)


def trace_of(
    request: ContextRequest, text: str, decisions: Sequence[Decision], overflow: int, mode: str
) -> Trace:
    """It has no number until it is saved."""
    head = Request(
        number=0,
        time=request.now,
        project_id=request.project_id,
        client=request.client,
        session=request.session.name,
        action=PRIVATE if request.private and request.action else request.action,
        budget=request.budget,
        used=len(text.encode()),
        sent=sum(decision.included for decision in decisions),
        overflow=overflow,
        mode=mode,
    )
    return Trace(head, text, tuple(decisions))


class TraceLog:
    """A client is owed its context even when the store is busy, so a trace may wait here."""

    def __init__(self, store: Store, config: Config) -> None:
        self._store, self._config, self._attention = store, config, Attention(store, config)
        self._traces, self._memories = Traces(store), Memories(store)
        self._unsaved: deque[_Unsaved] = deque(maxlen=100)
        self._unreleased: set[tuple[str, str]] = set()

    def save(
        self, trace: Trace, offers: Sequence[Offer], focus: Focus, choice: Selection, wait: float
    ) -> Trace:
        """Returns it with its number, which stays 0 if the store could not be written in time."""
        takes_turns = trace.request.session and trace.request.is_for_prompt
        turn = _next_turn(offers, choice) if takes_turns else None
        self._unsaved.append(_Unsaved(trace, focus, choice, turn))
        return replace(trace, request=replace(trace.request, number=self._flush(wait)))

    def session(
        self, client: str, name: str | None, project: Project | None, before: int | None = None
    ) -> SessionState:
        """What a session has now, or had `before` the request of that number."""
        if name is None:
            return SessionState()
        is_released = (client, name) in self._unreleased
        held = {} if is_released else held_lines(self._store, client, name, before)
        for unsaved in self._unsaved:
            if unsaved.is_of(client, name):
                sent, mode = unsaved.trace.decisions, unsaved.trace.request.mode
                held |= {d.id: HeldLine(0, d.line, d.revision, mode) for d in sent if d.included}
        activity = self._memories.session(client, name)
        history = self._traces.history(client, name)
        root = project.root if project else None
        return SessionState(
            name=name,
            held=held,
            session_id=activity.number,
            touched_paths=[paths.relative(path, root) for path in activity.changed_files],
            compacted_at=history.compacted_at,
            turn=self._traces.turn(project.id if project else None, before),
            is_under_way=activity.client_acted,
            is_starting=not (activity.client_acted or "/" in name),
            was_told_of_overflow=history.told_of_overflow,
        )

    def release(self, client: str, session: str, wait: float) -> None:
        """The session no longer has what it was sent."""
        self._flush(0)
        self._unreleased.add((client, session))
        for unsaved in list(self._unsaved):
            if unsaved.is_of(client, session):
                self._unsaved.remove(unsaved)
        self._flush(wait)
        if self._unreleased:
            raise StoreBusy("The store is busy, so only this process knows of the compaction.")

    def _flush(self, wait: float) -> int:
        """Save what is waiting and return the last request's number, or 0 if that fails."""
        number = 0
        if not self._unsaved and not self._unreleased:
            return number
        try:
            with writing_within(self._store, wait):
                for client, session in self._unreleased:
                    self._traces.release(client, session)
                for trace, focus, choice, turn in self._unsaved:
                    opening = render.opening(trace.request.budget)
                    number = self._traces.add(trace, opening, render.CLOSING, turn)
                    if trace.request.is_for_prompt:  # the B-brain watches prompts
                        self._attention.record(number, focus, choice)
                    self._traces.expire(trace.request.time - self._config.trace_days * DAY)
        except StoreError:
            return 0
        self._unsaved.clear()
        self._unreleased.clear()
        return number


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
